package rust

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/lang/spec"
)

// libtestSuite is the suite of every test of "cargo test". The binaries' names go to
// standard error, so an identity that contained them would depend on a 2>&1.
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
	doctestName    = regexp.MustCompile(`^(.*?)(?:(?: -)? \(line (\d+)\))?$`)
	libtestOutcome = map[string]spec.Outcome{"ok": spec.Passed, "bench:": spec.Passed, "FAILED": spec.Failed, "ignored": spec.Skipped}
)

// libtest turns the text that Rust's test binaries print into tests.
type libtest struct {
	tests []spec.Test
	// binary is the one that is running, and started is set once any has run.
	binary  *libtestBinary
	started bool
	// quiet is set if a binary named none of its tests, as with -q.
	quiet      bool
	afterBlank bool
	// bytesLeft is what remains of spec.MaxReportBytes.
	bytesLeft int
}

// libtestBinary is what one binary has printed. Its tests can print anything, so
// no pass is believed until the summary agrees.
type libtestBinary struct {
	announced int
	results   []spec.Test
	// waiting is set while the last result lacks its verdict, which follows the test's own output.
	waiting bool
	// outputs has the captured output of each test, which is printed once all have ended.
	// From then on, section is where lines go. Before that, they go to rest.
	outputs map[string]*spec.Excerpt
	section *spec.Excerpt
	rest    spec.Excerpt
	// terse is set if the binary shows its progress as -q does.
	terse bool
}

// ReadLine consumes no line, since all are meant for users too.
func (l *libtest) ReadLine(line []byte) (consumed bool) {
	l.read(line)
	return false
}

func (l *libtest) read(raw []byte) {
	if l.bytesLeft < 0 || len(raw) > spec.MaxExcerptBytes && l.binary == nil {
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
		l.binary = &libtestBinary{announced: spec.Count(start[1]), outputs: map[string]*spec.Excerpt{}}
	case b == nil:
	case summary != nil && summary.Total() == b.announced:
		l.end(summary)
	default:
		l.bytesLeft -= b.read(line)
	}
	l.afterBlank = line == ""
}

func summaryOf(line string) *spec.Tally {
	m := libtestSummary.FindStringSubmatch(line)
	if m == nil {
		return nil
	}
	return &spec.Tally{Passed: spec.Count(m[1]) + spec.Count(m[4]), Failed: spec.Count(m[2]), Skipped: spec.Count(m[3])}
}

// read reads a line, and returns how many more bytes are kept because of it.
func (b *libtestBinary) read(line string) (kept int) {
	b.terse = b.terse || len(b.results) == 0 && libtestTerse.MatchString(line)
	allEnded := b.terse && len(b.results) == 0 || len(b.results) >= b.announced
	if allEnded && (line == "failures:" || line == "successes:") {
		b.section = &spec.Excerpt{}
		b.waiting = false
		return 0
	}
	if b.section != nil {
		if m := libtestSection.FindStringSubmatch(line); m != nil {
			b.section = &spec.Excerpt{}
			b.outputs[m[1]] = b.section
			return len(line) + spec.MaxExcerptBytes
		}
		b.section.Add(line + "\n")
		return 0
	}
	if m := libtestName.FindStringSubmatch(line); m != nil {
		b.results = append(b.results, spec.Test{Suite: libtestSuite, Name: m[1]})
		b.waiting = true
		kept = len(line) + spec.EntryBytes
		line = m[2]
	}
	if b.waiting && line != "" {
		last := &b.results[len(b.results)-1]
		if m := libtestVerdict.FindStringSubmatch(line); m != nil {
			last.Outcome = libtestOutcome[m[1]]
			b.waiting = false
			return kept
		}
		// A verdict at the end of the test's own output counts unless more output follows.
		last.Outcome = libtestOutcome[libtestGlued.FindString(line)]
	}
	b.rest.Add(line + "\n")
	return kept
}

// end records the running binary, which died if it has no summary.
func (l *libtest) end(summary *spec.Tally) {
	b := l.binary
	l.binary = nil
	if b == nil {
		return
	}
	if summary != nil && len(b.results) == 0 {
		l.quiet = l.quiet || b.announced > 0
		return
	}
	var seen spec.Tally
	for _, t := range b.results {
		seen = seen.With(cmp.Or(t.Outcome, spec.Failed))
	}
	trusted := summary != nil && seen == *summary

	// Doctests that share a name are told apart by their order, which threads would leave to chance.
	line := func(t spec.Test) int { return spec.Count(doctestName.FindStringSubmatch(t.Name)[2]) }
	slices.SortStableFunc(b.results, func(x, y spec.Test) int { return cmp.Compare(line(x), line(y)) })
	for _, t := range b.results {
		switch {
		case t.Outcome == "":
			t.Outcome = spec.Failed
			t.Output = strings.TrimSpace(b.rest.String() + "\n" + spec.NeverEnded)
		case t.Outcome == spec.Failed:
			t.Output = cmp.Or(b.outputs[t.Name], &b.rest).String()
		case !trusted:
			continue
		}
		t.Name = doctestName.FindStringSubmatch(t.Name)[1]
		l.record(t)
	}
	if !trusted {
		if summary == nil {
			b.rest.Add("\nA test binary ended without its summary.")
		} else {
			b.rest.Add("\nA test binary's summary disagrees with the results that it printed.")
		}
		l.record(spec.Test{Suite: libtestSuite, Outcome: spec.Failed, Output: b.rest.String()})
	}
}

func (l *libtest) record(t spec.Test) {
	l.bytesLeft -= len(t.Output)
	if l.bytesLeft >= 0 {
		l.tests = append(l.tests, t)
	}
}

// Finish returns the tests, and whether a run was found whose tests, if it had any, were named.
func (l *libtest) Finish() (tests []spec.Test, found bool) {
	l.end(nil)
	tests = slices.Clone(l.tests)
	if l.bytesLeft < 0 {
		tests = append(tests, spec.Overflow)
	}
	return tests, l.started && (!l.quiet || len(tests) > 0)
}
