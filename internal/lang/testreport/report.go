// Package testreport reads what test runners print, and compares two runs test
// by test, so that a deleted or skipped test counts as much as a failing one.
//
// What is particular to a runner is in its language's folder. Which runner wrote
// some output is not known, so this package asks them all in turn. Start reading
// at [Test], then [NewStream] and [ParseJUnit], which make reports, and [Compare].
package testreport

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"bob/internal/base/text"
	"bob/internal/lang"
	"bob/internal/lang/spec"
)

// Outcome is how a test ended.
type Outcome = spec.Outcome

// The ways a test can end.
const (
	Passed  = spec.Passed
	Failed  = spec.Failed
	Skipped = spec.Skipped
)

// Test is one execution of a test. It has the fields of [spec.Test], and methods that consult every runner.
type Test spec.Test

// ID returns the test's name for a reader, as in "example.com/x/pkg.TestFoo/sub".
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
	subCaseIn  = nameFinder(func(r spec.Runner) string { return r.SubCase })
	testNameIn = nameFinder(func(r spec.Runner) string { return r.TestName })
)

// nameFinder returns a function that finds a function's name in a test's, by the first runner whose pattern matches.
func nameFinder(field func(spec.Runner) string) func(name string) (function string, ok bool) {
	compiled := sync.OnceValue(func() (patterns []*regexp.Regexp) {
		for _, r := range lang.Runners() {
			if field(r) != "" {
				patterns = append(patterns, regexp.MustCompile(field(r)))
			}
		}
		return patterns
	})
	return func(name string) (string, bool) {
		for _, pattern := range compiled() {
			if m := pattern.FindStringSubmatch(name); m != nil {
				return m[1], true
			}
		}
		return "", false
	}
}

// Func returns the test's identifier or title as it stands in the source: TestFoo for
// TestFoo/sub, test_x for test_x[1-2], adds for "math > adds".
func (t Test) Func() string {
	if function, ok := subCaseIn(t.Name); ok {
		return function
	}
	if function, ok := testNameIn(t.Name); ok {
		return function
	}
	return t.Name
}

// IsSubCase reports whether a test is one case of a test function. The name of a case may vary from run to run.
func (t Test) IsSubCase() bool {
	_, ok := subCaseIn(t.Name)
	return ok
}

// IsDefinedIn reports whether a file, named from the top of the project, looks like the one that defines the test.
func (t Test) IsDefinedIn(file, content string) bool {
	language := lang.Of(file)
	dir := path.Dir(file)
	switch {
	case language.PackageIsFolder && dir != "." && !strings.HasSuffix(t.Suite, "/"+path.Base(dir)):
		return false
	case t.Name == file || strings.HasPrefix(t.Name, file+" - "):
		// A doctest is named after its file, and the item that it documents.
		return true
	case t.Suite == "" && language.TestsArePrograms && t.Name == strings.TrimSuffix(path.Base(file), path.Ext(file)):
		return true
	case t.Name == "" || strings.HasSuffix(t.Suite, file) && !language.FindTestsByName:
		return language.PackageIsFolder || strings.Contains(t.Suite, strings.TrimSuffix(path.Base(file), path.Ext(file)))
	}
	return t.IsMentionedIn(content)
}

// IsMentionedIn reports whether a text contains the name of the test's function as a whole word.
func (t Test) IsMentionedIn(content string) bool { return lang.Mentions(content, t.Func()) }

// Report is the tests of one run, sorted by ID. Tests that share an identity
// each keep an entry, in the order they were reported, so none hides another.
type Report []Test

// Count returns the number of named tests that ended as o.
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
