package python

import (
	"regexp"
	"strings"

	"bob/internal/lang/spec"
)

// verboseReader reads what unittest prints with -v, and Django with -v 2.
//
// A test's own output may come between its name and its result, so the list of failures at the end of a run decides.
// The results on the way count for skips, and for a run that crashes.
type verboseReader struct {
	tests []spec.Test
	// index finds a test of the current run by its suite and name.
	index map[[2]string]int
	// running is the test that has no result yet, and failure the one whose traceback is being printed. Each is -1 for none.
	running, failure int
	output           spec.Excerpt
	// afterRule is set if the previous line was the rule that precedes the heading of a failure.
	afterRule, found bool
	bytesLeft        int
}

func newVerboseReader() spec.OutputReader {
	return &verboseReader{index: map[[2]string]int{}, running: -1, failure: -1, bytesLeft: spec.MaxReportBytes}
}

var (
	// A name that is indented is that of a subtest. Before Python 3.11, a test whose subtest fails leaves its line unfinished.
	testStart      = regexp.MustCompile(`^(test[\pL\pN_]*|runTest) \(([\pL\pN_.]+)\)(?:$| \.\.\.)`)
	doctestStart   = regexp.MustCompile(`^Doctest: (?:(\S+)\.)?(\S+) \.\.\. `)
	testResult     = regexp.MustCompile(`(?:^| \.\.\. )(ok|FAIL|ERROR|skipped ['"].*|expected failure|unexpected success)$`)
	failureHeading = regexp.MustCompile(`^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+) \(([^\s()]*)\)`)
	runEnd         = regexp.MustCompile(`^Ran \d+ tests? in [\d.]+s$`)
	// fixtureName matches what is reported like a test, but stands for a class or a module.
	fixtureName = regexp.MustCompile(`^(?:setUp|tearDown)(?:Class|Module)$`)
)

const failedImport = "unittest.loader._FailedTest"

// ReadLine consumes nothing, since people read the same lines.
func (r *verboseReader) ReadLine(data []byte) (consumed bool) {
	line := strings.TrimRight(string(data), "\r\n")
	afterRule := r.afterRule
	r.afterRule = line == strings.Repeat("=", 70)
	switch {
	case r.bytesLeft < 0:
	case r.afterRule:
		r.endFailure()
	case afterRule && failureHeading.MatchString(line):
		match := failureHeading.FindStringSubmatch(line)
		r.settle()
		r.failure = r.find(match[1], match[2])
		r.tests[r.failure].Outcome = spec.Failed
	case strings.HasPrefix(line, "Ran ") && runEnd.MatchString(line):
		r.settle()
		r.endFailure()
		clear(r.index)
	case r.failure >= 0:
		if strings.Trim(line, "-") != "" {
			r.output.Add(line + "\n")
		}
	case r.running >= 0 || strings.Contains(line, " (") || strings.HasPrefix(line, "Doctest: "):
		r.readProgress(line)
	}
	return false
}

func (r *verboseReader) readProgress(line string) {
	var starts [][]string
	for part := range strings.SplitAfterSeq(line, " ... ") {
		if match := testStart.FindStringSubmatch(part); match != nil {
			starts = append(starts, match)
		}
	}
	if match := doctestStart.FindStringSubmatch(line); match != nil {
		starts = [][]string{{"", match[2], match[1]}}
	}
	for _, match := range starts {
		r.settle()
		r.running = r.find(match[1], match[2])
	}
	if r.running >= 0 && strings.Contains(line, " ... ") || strings.Contains(line, "("+failedImport) {
		r.found = true
	}
	result := testResult.FindStringSubmatch(line)
	if result == nil || r.running < 0 || strings.HasPrefix(line, "  ") {
		return
	}
	switch t := &r.tests[r.running]; {
	case result[1] == "ok" || t.Outcome == spec.Failed:
	case strings.HasPrefix(result[1], "skipped") || result[1] == "expected failure":
		t.Outcome = spec.Skipped
	case strings.HasSuffix(line, "... "+result[1]):
		t.Outcome = spec.Failed
	default:
		// A test may have printed this word itself.
		return
	}
	r.settle()
}

// settle ends the running test. It has passed, unless it has an outcome or the list of failures names it.
func (r *verboseReader) settle() {
	if r.running >= 0 && r.tests[r.running].Outcome == "" {
		r.tests[r.running].Outcome = spec.Passed
	}
	r.running = -1
}

// find returns the index of a test, which it adds if it is new. Since Python 3.11, id ends in the test's name.
func (r *verboseReader) find(name, id string) int {
	key := [2]string{strings.TrimSuffix(id, "."+name), name}
	switch {
	case strings.HasPrefix(id, failedImport):
		key = [2]string{name, ""}
	case fixtureName.MatchString(name):
		key[1] = ""
	}
	if _, known := r.index[key]; !known {
		r.index[key] = len(r.tests)
		r.tests = append(r.tests, spec.Test{Suite: key[0], Name: key[1]})
		r.bytesLeft -= 2*(len(id)+len(name)) + spec.EntryBytes
	}
	return r.index[key]
}

func (r *verboseReader) endFailure() {
	if r.failure >= 0 && r.tests[r.failure].Output == "" {
		r.tests[r.failure].Output = r.output.String()
		r.bytesLeft -= len(r.tests[r.failure].Output)
	}
	r.failure = -1
	r.output = spec.Excerpt{}
}

// Finish returns nothing for a run without -v, which names only its failures.
func (r *verboseReader) Finish() ([]spec.Test, bool) {
	if !r.found {
		return nil, false
	}
	r.endFailure()
	if r.running >= 0 {
		r.tests[r.running].Outcome = spec.Failed
		r.tests[r.running].Output = spec.NeverEnded
	}
	if r.bytesLeft < 0 {
		return append(r.tests, spec.Overflow), true
	}
	return r.tests, true
}
