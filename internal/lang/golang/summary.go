package golang

import (
	"regexp"
	"strings"
)

var (
	resultLine     = regexp.MustCompile(`^\s*--- (PASS|FAIL|SKIP): (\S+) \(`)
	summaryLine    = regexp.MustCompile(`^(?:ok|FAIL)\s+\S+\s+(?:\(cached\)|\d+\.\d+s)`)
	nothingRanLine = regexp.MustCompile(`^(?:\?\s+\S+\s+\[no test files\]|\s+\S+\s+coverage: 0\.0% of statements|` +
		`testing: warning: no tests to run|no packages to test|FAIL\s+\S+ \[(?:build|setup) failed\])`)
)

// packageLog is what go test has printed about one package.
type packageLog struct {
	// verbose is set if every test that runs is named.
	verbose bool
	// ran is false for a test that was skipped, or that only contains subtests.
	ran map[string]bool
}

// ranTests reports whether output is that of go test, plain or with -v or -json, and whether a test ran.
func ranTests(output string) (found, ran bool) {
	// Only JSON interleaves packages. Other output has one log at a time, under the name "".
	logs := map[string]*packageLog{}
	for text := range strings.Lines(output) {
		e, isEvent := parseEvent([]byte(text))
		if !isEvent {
			e = event{Output: text}
		}
		log := logs[e.Package]
		if log == nil {
			log = &packageLog{verbose: isEvent, ran: map[string]bool{}}
			logs[e.Package] = log
		}
		switch m := resultLine.FindStringSubmatch(e.Output); {
		case m != nil:
			log.add(m[2], m[1] != "SKIP")
		case e.Test != "" && (e.Action == "pass" || e.Action == "fail" || e.Action == "skip"):
			log.add(e.Test, e.Action != "skip")
		case strings.Contains(e.Output, " ns/op"):
			ran = true
		case summaryLine.MatchString(e.Output):
			found = true
			ran = ran || !strings.Contains(e.Output, "[no tests to run]") && (!log.verbose || log.ranAny())
			delete(logs, e.Package)
		case nothingRanLine.MatchString(e.Output):
			// When it is given no package, go test prints a warning in place of "[no tests to run]".
			found = true
			log.verbose = log.verbose || strings.HasPrefix(e.Output, "testing: ")
		}
		found = found || e.Package != ""
	}
	// A test binary that is run directly prints no summary.
	for _, log := range logs {
		found = found || len(log.ran) > 0
		ran = ran || log.ranAny()
	}
	return found, ran
}

func (l *packageLog) add(test string, ran bool) {
	l.verbose = true
	if _, known := l.ran[test]; !known {
		l.ran[test] = ran
	}
	for i, c := range test {
		if c == '/' {
			l.ran[test[:i]] = false
		}
	}
}

func (l *packageLog) ranAny() bool {
	for _, ran := range l.ran {
		if ran {
			return true
		}
	}
	return false
}
