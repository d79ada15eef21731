package js

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"bob/internal/lang/spec"
)

// jestReport is what "jest --json" writes. Jest has no JUnit reporter of its own.
type jestReport struct {
	NumTotalTests  *int
	WasInterrupted bool
	TestResults    []struct {
		// Name is the file's path, and Message is what Jest prints about its failures.
		Name, Status, Message string
		AssertionResults      []jestCase
	}
}

type jestCase struct {
	AncestorTitles  []string
	Title, Status   string
	FailureMessages []string
}

func readJestReport(content []byte) (tests []spec.Test, ok bool) {
	var report jestReport
	if json.Unmarshal(content, &report) != nil || report.NumTotalTests == nil || report.WasInterrupted {
		return nil, false
	}
	for _, file := range report.TestResults {
		suite := file.Name
		if path.IsAbs(suite) {
			// A folder outside the checkout may differ from run to run.
			suite = path.Base(suite)
		}
		explained := false
		for _, c := range file.AssertionResults {
			test := c.test(suite)
			explained = explained || test.Outcome == spec.Failed
			tests = append(tests, test)
		}
		if file.Status == "failed" && (!explained || strings.Contains(file.Message, "Test suite failed to run")) {
			tests = append(tests, spec.Test{Suite: suite, Outcome: spec.Failed, Output: excerpt(file.Message)})
		}
	}
	return tests, true
}

func (c jestCase) test(suite string) spec.Test {
	title := c.Title
	if strings.TrimSpace(title) == "" {
		// An empty name would stand for the whole file.
		title = "(no title)"
	}
	test := spec.Test{Suite: suite, Name: strings.Join(append(slices.Clip(c.AncestorTitles), title), " > "), Outcome: spec.Skipped}
	switch c.Status {
	case "passed":
		test.Outcome = spec.Passed
	case "failed":
		test.Outcome = spec.Failed
		test.Output = excerpt(strings.Join(c.FailureMessages, "\n"))
	}
	return test
}

func excerpt(output string) string {
	var e spec.Excerpt
	e.Add(output)
	return e.String()
}
