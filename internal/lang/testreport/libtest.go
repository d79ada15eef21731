package testreport

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"bob/internal/base/text"
)

// libtestSuite holds every test of "cargo test". The binaries' names go to
// standard error, so an identity that held them would depend on a 2>&1.
const libtestSuite = "cargo"

var (
	libtestStart = regexp.MustCompile(`^running (\d+) tests?$`)
	// Output that was not captured, and lacks its newline, can precede a name or a verdict.
	libtestName    = regexp.MustCompile(`^.*?test (\S+(?: - .*?)??)(?: - (?:should panic|compile fail|compile))? +\.\.\. ?(.*)$`)
	libtestVerdict = regexp.MustCompile(`^(ok|FAILED|ignored|bench:)(?:$|, | [<( \d])`)
	libtestGlued   = regexp.MustCompile(`(?:ok|FAILED)$`)
	libtestTerse   = regexp.MustCompile(`^[.iF]+(?: \d+/\d+)?$| --- FAILED$`)
	libtestSection = regexp.MustCompile(`^---- (.+) stdout ----$`)
	libtestSummary = regexp.MustCompile(`^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored; (\d+) measured;`)
	doctest        = regexp.MustCompile(`^(.*?)(?:(?: -)? \(line (\d+)\))?$`)
	libtestOutcome = map[string]Outcome{"ok": Passed, "bench:": Passed, "FAILED": Failed, "ignored": Skipped}
)

// libtest turns the text that Rust's test binaries print into tests.
type libtest struct {
	tests      []Test
	binary     *libtestBinary // the one that is running
	started    bool
	quiet      bool // a binary named none of its tests, as with -q
	afterBlank bool
	room       int // what is left of maxHeld
}

// libtestBinary is what one binary has said. Its tests can print anything, so
// no pass is believed until the summary agrees.
type libtestBinary struct {
	announced int
	results   []Test
	waiting   bool                // for the last one's verdict, which follows its own output
	outputs   map[string]*excerpt // by test
	section   *excerpt            // where lines go once all the tests have ended
	terse     bool                // it shows its progress as -q does
	rest      excerpt
}

func (l *libtest) read(raw []byte) {
	if l.room < 0 || len(raw) > excerptSize && l.binary == nil {
		return
	}
	line := strings.TrimSuffix(text.Sanitize(string(raw)), "\n")
	b := l.binary
	start := libtestStart.FindStringSubmatch(line)
	summary := summaryOf(line)
	switch {
	case start != nil && (l.started || l.afterBlank) && (b == nil || b.section == nil):
		l.end(nil)
		l.started = true
		l.binary = &libtestBinary{announced: number(start[1]), outputs: map[string]*excerpt{}}
	case b == nil:
	case summary != nil && summary.total() == b.announced:
		l.end(summary)
	default:
		l.room -= b.read(line)
	}
	l.afterBlank = line == ""
}

func summaryOf(line string) *tally {
	m := libtestSummary.FindStringSubmatch(line)
	if m == nil {
		return nil
	}
	return &tally{passed: number(m[1]) + number(m[4]), failed: number(m[2]), skipped: number(m[3])}
}

// read returns how many more bytes it holds.
func (b *libtestBinary) read(line string) (held int) {
	b.terse = b.terse || len(b.results) == 0 && libtestTerse.MatchString(line)
	if (line == "failures:" || line == "successes:") && (b.terse && len(b.results) == 0 || len(b.results) >= b.announced) {
		b.section = &excerpt{}
		b.waiting = false
		return 0
	}
	if b.section != nil {
		if m := libtestSection.FindStringSubmatch(line); m != nil {
			b.section = &excerpt{}
			b.outputs[m[1]] = b.section
			return len(line) + excerptSize
		}
		b.section.add(line + "\n")
		return 0
	}
	if m := libtestName.FindStringSubmatch(line); m != nil {
		b.results = append(b.results, Test{Suite: libtestSuite, Name: m[1]})
		b.waiting = true
		held = len(line) + entrySize
		line = m[2]
	}
	if b.waiting && line != "" {
		last := &b.results[len(b.results)-1]
		if m := libtestVerdict.FindStringSubmatch(line); m != nil {
			last.Outcome = libtestOutcome[m[1]]
			b.waiting = false
			return held
		}
		last.Outcome = libtestOutcome[libtestGlued.FindString(line)] // unless more follows
	}
	b.rest.add(line + "\n")
	return held
}

// end records the running binary, which died if it has no summary.
func (l *libtest) end(summary *tally) {
	b := l.binary
	l.binary = nil
	if b == nil {
		return
	}
	if summary != nil && len(b.results) == 0 {
		l.quiet = l.quiet || b.announced > 0
		return
	}
	var seen tally
	for _, t := range b.results {
		seen = seen.with(cmp.Or(t.Outcome, Failed))
	}
	trusted := summary != nil && seen == *summary

	// Compare tells twins by their order, which threads would leave to chance.
	line := func(t Test) int { return number(doctest.FindStringSubmatch(t.Name)[2]) }
	slices.SortStableFunc(b.results, func(x, y Test) int { return cmp.Compare(line(x), line(y)) })
	for _, t := range b.results {
		switch {
		case t.Outcome == "":
			t.Outcome = Failed
			t.Output = strings.TrimSpace(b.rest.String() + "\n" + neverEnded)
		case t.Outcome == Failed:
			t.Output = cmp.Or(b.outputs[t.Name], &b.rest).String()
		case !trusted:
			continue
		}
		t.Name = doctest.FindStringSubmatch(t.Name)[1]
		l.record(t)
	}
	if !trusted {
		if summary == nil {
			b.rest.add("\nA test binary ended without its summary.")
		} else {
			b.rest.add("\nA test binary's summary disagrees with the results that it printed.")
		}
		l.record(Test{Suite: libtestSuite, Outcome: Failed, Output: b.rest.String()})
	}
}

func (l *libtest) record(t Test) {
	l.room -= len(t.Output)
	if l.room >= 0 {
		l.tests = append(l.tests, t)
	}
}

// finish says whether a run was found whose tests, if it had any, were named.
func (l *libtest) finish() (tests []Test, found bool) {
	l.end(nil)
	tests = slices.Clone(l.tests)
	if l.room < 0 {
		tests = append(tests, overflow)
	}
	return tests, l.started && (!l.quiet || len(tests) > 0)
}
