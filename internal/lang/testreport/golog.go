package testreport

import (
	"regexp"
	"strings"
)

var (
	goResult  = regexp.MustCompile(`^\s*--- (PASS|FAIL|SKIP): (\S+) \(`)
	goSummary = regexp.MustCompile(`^(?:ok|FAIL)\s+\S+\s+(?:\(cached\)|\d+\.\d+s)`)
	goNothing = regexp.MustCompile(`^(?:\?\s+\S+\s+\[no test files\]|\s+\S+\s+coverage: 0\.0% of statements|` +
		`testing: warning: no tests to run|no packages to test|FAIL\s+\S+ \[(?:build|setup) failed\])`)
)

// goLog is what go test has printed about one package.
type goLog struct {
	verbose bool            // every test that runs is named
	ran     map[string]bool // by test; false if it was skipped or only holds subtests
}

// goRanTests reads go test's output: plain, -v or -json.
func goRanTests(output string) (found, ran bool) {
	logs := map[string]*goLog{} // only JSON interleaves packages
	for text := range strings.Lines(output) {
		e, isEvent := parseGoEvent([]byte(text))
		if !isEvent {
			e = goEvent{Output: text}
		}
		log := logs[e.Package]
		if log == nil {
			log = &goLog{verbose: isEvent, ran: map[string]bool{}}
			logs[e.Package] = log
		}
		switch m := goResult.FindStringSubmatch(e.Output); {
		case m != nil:
			log.add(m[2], m[1] != "SKIP")
		case e.Test != "" && (e.Action == "pass" || e.Action == "fail" || e.Action == "skip"):
			log.add(e.Test, e.Action != "skip")
		case strings.Contains(e.Output, " ns/op"):
			ran = true
		case goSummary.MatchString(e.Output):
			found = true
			ran = ran || !strings.Contains(e.Output, "[no tests to run]") && (!log.verbose || log.ranAny())
			delete(logs, e.Package)
		case goNothing.MatchString(e.Output):
			// Given no package, go test warns so in place of marking its summary.
			found = true
			log.verbose = log.verbose || strings.HasPrefix(e.Output, "testing: ")
		}
		found = found || e.Package != ""
	}
	for _, log := range logs { // a bare test binary prints no summary
		found = found || len(log.ran) > 0
		ran = ran || log.ranAny()
	}
	return found, ran
}

func (l *goLog) add(test string, ran bool) {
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

func (l *goLog) ranAny() bool {
	for _, ran := range l.ran {
		if ran {
			return true
		}
	}
	return false
}
