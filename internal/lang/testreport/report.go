// Package testreport reads what test runners say, and compares two runs test
// by test, so that a deleted or skipped test counts as much as a failing one.
package testreport

import (
	"regexp"
	"slices"
	"strings"

	"bob/internal/base/text"
)

// Outcome is how a test ended.
type Outcome string

// The ways a test can end.
const (
	Passed  Outcome = "pass"
	Failed  Outcome = "fail"
	Skipped Outcome = "skip"
)

// Test is one execution of a test.
type Test struct {
	// Suite is a Go package, a JUnit class or file, or "cargo".
	Suite string `json:"suite"`
	// Name is empty for a failure of the suite as a whole, such as a build
	// failure or a crash outside any test.
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
	// Output is the head and tail of what a failed test said, as clean text.
	Output string `json:"output,omitempty"`
}

// ID names the test for a reader, as in "example.com/x/pkg.TestFoo/sub".
func (t Test) ID() string {
	switch {
	case t.Suite == "" && t.Name == "":
		return "(test run)"
	case t.Suite == "" || t.Name == "":
		return t.Suite + t.Name
	}
	return t.Suite + "." + t.Name
}

var (
	goSubtest    = regexp.MustCompile(`^((?:Test|Fuzz|Benchmark)[\pL\pN_]*)/`)
	parametrised = regexp.MustCompile(`^([\pL\pN_]+)(?:\([^)]*\)|\{[^}]*\})?\[.*\]$`)
	javaMethod   = regexp.MustCompile(`^([\pL\pN_]+)(?:\([\w, .\[\]]*\)|\{[\w, .\[\]]*\})$`)
	rustPath     = regexp.MustCompile(`^(?:\w+::)+(\w+)$`)
	nestedTitle  = regexp.MustCompile(`^.* > (.+)$`)
)

// Func is the identifier or title as it would stand in source: TestFoo for
// TestFoo/sub, test_x for test_x[1-2], adds for "math > adds".
func (t Test) Func() string {
	for _, form := range []*regexp.Regexp{goSubtest, parametrised, javaMethod, rustPath, nestedTitle} {
		if m := form.FindStringSubmatch(t.Name); m != nil {
			return m[1]
		}
	}
	return t.Name
}

// Report is the tests of one run, sorted by ID. Tests that share an identity
// each keep an entry, in the order they were reported, so none hides another.
type Report []Test

// Count is the number of named tests that ended as o.
func (r Report) Count(o Outcome) int {
	n := 0
	for _, t := range r {
		if t.Name != "" && t.Outcome == o {
			n++
		}
	}
	return n
}

// newReport cleans the names in tests and sorts them, in place.
func newReport(tests []Test) Report {
	oneLine := strings.NewReplacer("\n", " ", "\t", " ")
	for i, t := range tests {
		tests[i].Suite = strings.TrimSpace(oneLine.Replace(text.Sanitize(t.Suite)))
		tests[i].Name = strings.TrimSpace(oneLine.Replace(text.Sanitize(t.Name)))
	}
	slices.SortStableFunc(tests, func(a, b Test) int { return strings.Compare(a.ID(), b.ID()) })
	return tests
}
