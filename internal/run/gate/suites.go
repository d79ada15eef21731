package gate

import (
	"slices"

	"bob/internal/lang/testreport"
)

// suites is what checkSuite found out. The gates after it take it as an argument.
type suites struct {
	// before and after are the suite's results on the base and on the commit.
	before, after suiteRun
	// regressed is set if the commit failed the gate suite.
	regressed bool
	// retired lists the ids of the tests that are gone because they were renamed, or because changes_tests allows it.
	retired []string
	// flaky lists the ids of the tests that have been found flaky so far. Their failures are evidence of nothing.
	flaky []string
}

// withFlaky returns a copy in which some more tests are known to be flaky.
func (s suites) withFlaky(ids []string) suites {
	s.flaky = slices.Clone(s.flaky)
	for _, id := range ids {
		if !slices.Contains(s.flaky, id) {
			s.flaky = append(s.flaky, id)
		}
	}
	return s
}

func (s suites) isFlaky(test testreport.Test) bool { return slices.Contains(s.flaky, test.ID()) }

// passingTests returns the tests that pass on the commit and are not flaky.
func (s suites) passingTests() []testreport.Test {
	return filter(s.after.Tests, func(test testreport.Test) bool { return test.Outcome == testreport.Passed && !s.isFlaky(test) })
}

// affectedTests returns the passing tests that did not pass at the base, or that are in a file whose tests changed.
// It returns none if that cannot be told, and a variant then runs all tests.
func (s suites) affectedTests(files []changedFile) []testreport.Test {
	before := s.before.outcomes()
	testFiles := filter(files, changedFile.changesTests)
	return filter(s.passingTests(), func(test testreport.Test) bool {
		return before[test.ID()] != testreport.Passed ||
			slices.ContainsFunc(testFiles, func(f changedFile) bool { return test.IsDefinedIn(f.name, f.new) })
	})
}

// writtenTests returns the passing tests that the changes added, edited or made to pass.
// Unlike affectedTests, it leaves out an old test that only shares a file with one of them.
func (s suites) writtenTests(files []changedFile) []testreport.Test {
	old, new := changedTestFuncs(files)
	edited := new.notIn(old)
	before := s.before.outcomes()
	return filter(s.affectedTests(files), func(test testreport.Test) bool {
		return before[test.ID()] != testreport.Passed || len(edited.matching(test)) > 0
	})
}
