package testreport

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"bob/internal/base/text"
	"bob/internal/lang"
	"bob/internal/lang/spec"
)

// anyRunner returns a function that gives [lang.RunnerPattern], compiled at the first call.
func anyRunner(field func(spec.Runner) []string, shared ...string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return lang.RunnerPattern(field, shared...) })
}

// Several languages name their exceptions alike, so the patterns for those names are shared.
var (
	timeouts      = anyRunner(func(r spec.Runner) []string { return r.Timeouts })
	assertions    = anyRunner(func(r spec.Runner) []string { return r.Assertions }, `\bAssertionError\b`)
	crashes       = anyRunner(func(r spec.Runner) []string { return r.Crashes }, regexp.QuoteMeta(spec.NeverEnded), `^[\w.]+(?:Error|Exception)(?::|$)`)
	buildFailures = anyRunner(func(r spec.Runner) []string { return r.BuildFailures })
	failureCounts = anyRunner(func(r spec.Runner) []string { return []string{r.JUnitFailureComment} })
	failureMarks  = anyRunner(func(r spec.Runner) []string { return []string{r.FailureMark} }, `FAIL|not ok`)
)

// Crashed reports whether a failed test died of a timeout or a run-time error, such as a panic or an
// unexpected exception, and not of a check that it made. It returns false when that is unclear.
func (t Test) Crashed() bool {
	if t.Outcome != Failed {
		return false
	}
	return timeouts().MatchString(t.Output) || crashes().MatchString(t.Output) && !assertions().MatchString(t.Output)
}

// DidNotBuild reports whether output shows that code failed to compile, parse, type-check or be imported.
func DidNotBuild(output string) bool {
	output = text.Sanitize(output)
	recognises := func(r spec.Runner) bool { return r.DidNotBuild != nil && r.DidNotBuild(output) }
	return buildFailures().MatchString(output) || slices.ContainsFunc(lang.Runners(), recognises)
}

// RanNoTests reports whether output is that of a test run in which no test really
// ran: none was found, none matched, or all were skipped. It returns false if any
// runner in the output ran a test, and if there is no known runner in it.
func RanNoTests(output string) bool {
	output = text.Sanitize(output)
	anyFound := false
	for _, r := range lang.Runners() {
		if r.RanTests == nil {
			continue
		}
		found, ran := r.RanTests(output)
		if ran {
			return false
		}
		anyFound = anyFound || found
	}
	return anyFound
}

// FailureLines returns the lines of a runner's plain output that may name a failed test.
func FailureLines(output string) string {
	var lines strings.Builder
	for line := range strings.Lines(output) {
		if failureMarks().MatchString(line) {
			lines.WriteString(line)
		}
	}
	return lines.String()
}

// IsNoTestsExit reports whether an exit code is one by which a runner says that a project has no tests yet.
func IsNoTestsExit(code int) bool {
	return code != 0 && slices.ContainsFunc(lang.Runners(), func(r spec.Runner) bool { return r.NoTestsExit == code })
}

// MissingDownload returns the command that fetches the dependencies, if output shows that a run lacked them. Otherwise it returns "".
func MissingDownload(output string) string {
	for _, r := range lang.Runners() {
		if r.MissingDependency != "" && regexp.MustCompile(`(?m)`+r.MissingDependency).MatchString(output) {
			return r.Download
		}
	}
	return ""
}
