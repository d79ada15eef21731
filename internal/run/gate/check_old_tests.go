package gate

import (
	"context"
	"fmt"
	"path"
	"slices"

	"bob/internal/base/text"
	"bob/internal/lang"
	"bob/internal/lang/testreport"
	"bob/internal/record/journal"
	"bob/internal/workspace/git"
)

// checkOldTests runs the base's tests, fixtures and runner settings on the new code.
// New test files are left out of that run, because one can patch what the old tests see.
// If the old tests pass, it goes on to checkWeakerTests. It returns no check if the change cannot have affected them.
func checkOldTests(ctx context.Context, c change, t *tester, s suites) (result, error) {
	touched := filter(c.changed, func(f changedFile) bool {
		return (f.changesTests() || f.role == roleRunner) && !c.allowed.coversFile(f.name)
	})
	rewritten := filter(touched, changedFile.rewritesTests)
	// A new test file matters only if it could hide a failure: one that the change causes, or one that the base had.
	mayHideFailure := len(touched) > 0 && (slices.ContainsFunc(c.changed, c.altersOldCode) || !s.before.ok())
	if len(rewritten) == 0 && !mayHideFailure {
		return result{}, nil
	}
	if s.before.PerTest && len(s.before.Tests) == 0 || !s.before.PerTest && !s.before.ok() {
		return resultOf(notApplicable(journal.GateOldTests, "the base had no tests to run")), nil
	}

	old, err := runOldTests(ctx, c, t, s, touched)
	if err == nil && old.didNotBuild && len(c.allowed.patterns) > 0 {
		// The old version of a test that may change can keep its whole file or package from building.
		// So try again with the new version of each file that has such a test, and with the new test files.
		touched = filter(touched, func(f changedFile) bool {
			hasAllowedTest := slices.ContainsFunc(s.before.Tests, func(test testreport.Test) bool {
				return f.definedTest(test) && c.allowed.coversTest(test)
			})
			isNewTest := f.added() && f.role == roleTest
			return !hasAllowedTest && !isNewTest
		})
		old, err = runOldTests(ctx, c, t, s, touched)
	}
	if err != nil {
		return result{}, err
	}

	res := result{flaky: old.flaky}
	if old.fault != "" {
		check := fail(journal.GateOldTests, "the base's tests, as they were, fail on the new code: %s\n\n%s", old.fault, c.oldTestsRule())
		if len(rewritten) > 0 {
			check.File = rewritten[0].Path
		}
		res.add(check)
		return res, nil
	}
	res.add(pass(journal.GateOldTests, "the base's tests pass, as they were, on the new code"))
	if reason := describeMissingMutants(filter(rewritten, changedFile.changesTests)); reason != "" {
		res.add(notApplicable(journal.GateOldTests, "%s, so it cannot tell whether an edited test was made weaker", reason))
	}
	weaker, err := checkWeakerTests(ctx, c, t, s.withFlaky(old.flaky), touched)
	res.checks = append(res.checks, weaker.checks...)
	return res, err
}

// rewritesTests reports, of a file that changes tests or the runner, whether it does more than bring tests where there were none.
func (f changedFile) rewritesTests() bool {
	switch {
	case f.role == roleRunner:
		return true
	case f.added():
		return false
	case f.role == roleProduct:
		oldTests, _ := f.inlineTests()
		return oldTests != ""
	}
	return true
}

// altersOldCode reports whether a changed file can alter the code that the old tests run. A change of dependencies can.
// So can a new file in an old folder, in a language that compiles a folder's files together without their being imported.
func (c change) altersOldCode(f changedFile) bool {
	if f.role == roleProduct && f.added() && lang.PackageIsFolder(f.Path) {
		return slices.ContainsFunc(c.files, func(other git.File) bool {
			return path.Dir(other.Path) == path.Dir(f.Path) && !c.changesPath(other.Path)
		})
	}
	return f.role == roleManifest || f.role == roleProduct && !f.added()
}

// oldTestsRun is the result of runOldTests.
type oldTestsRun struct {
	// fault says how the old tests failed. It is empty if they passed.
	fault       string
	didNotBuild bool
	// flaky lists the ids of the tests that failed, and then passed on a rerun.
	flaky []string
}

// runOldTests runs the suite with the changes to tests in some files undone.
func runOldTests(ctx context.Context, c change, t *tester, s suites, files []changedFile) (oldTestsRun, error) {
	edits, err := revertTests(ctx, c.repo, files)
	if err != nil {
		return oldTestsRun{}, err
	}
	run, err := t.runVariant(ctx, variant{edits: edits})
	if err != nil {
		return oldTestsRun{}, err
	}
	commandFailure := run.describeFailure(c.board.Test)
	if !s.before.PerTest || run.TimedOut {
		if run.ok() {
			return oldTestsRun{}, nil
		}
		return oldTestsRun{fault: commandFailure, didNotBuild: testreport.DidNotBuild(run.Output)}, nil
	}

	failing := hiddenFailures(run, s, c.allowed)
	old := oldTestsRun{didNotBuild: hasSuiteFailure(failing) || len(run.Tests) == 0}
	if len(failing) > 0 && len(failing) <= maxSuspects && !old.didNotBuild {
		failing, old.flaky, err = separateFlaky(ctx, t, s, variant{edits: edits, only: failing})
		if err != nil {
			return oldTestsRun{}, err
		}
	}
	lost := filter(testreport.Compare(s.before.Tests, run.Tests).Lost, func(test testreport.Test) bool {
		return !c.allowed.coversTest(test) && !movedWithCode(test, c, s)
	})
	switch {
	case len(failing) > 0:
		old.fault = text.List(testIDs(failing), 10) + testOutputs(failing)
	case len(lost) > 0:
		old.fault = fmt.Sprintf("%s did not run\n%s", text.List(testIDs(lost), 10), commandFailure)
	}
	return old, nil
}

// hiddenFailures returns the failures in a run of the old tests that the sprint's changes to tests hide.
// A test that failed at the base, and passes only as it was rewritten, counts too.
func hiddenFailures(oldTests suiteRun, s suites, allowed allowedTestChanges) []testreport.Test {
	before := s.before.outcomes()
	after := s.after.outcomes()
	return filter(oldTests.failures(), func(test testreport.Test) bool {
		switch {
		case after[test.ID()] == testreport.Failed:
			return false
		case isSuiteFailure(test):
			return true
		case allowed.coversTest(test):
			return false
		}
		// If the base's suite failed, an old test may be missing from its results because it did not build there.
		return before[test.ID()] != "" || !s.before.ok() && !test.IsSubCase()
	})
}

// movedWithCode reports whether an inline test moved, unchanged, out of a file of code that was removed.
func movedWithCode(test testreport.Test, c change, s suites) bool {
	return slices.Contains(s.retired, test.ID()) &&
		slices.ContainsFunc(c.changed, func(f changedFile) bool { return f.role == roleProduct && f.removed() && f.definedTest(test) })
}

// separateFlaky reruns the failed tests in v.only. It returns those that always fail, and the ids of the others.
func separateFlaky(ctx context.Context, t *tester, s suites, v variant) (failing []testreport.Test, flaky []string, err error) {
	counts, err := t.countFailures(ctx, s.after, v, maxReruns, passedOnce)
	for i, count := range counts {
		if passedOnce(count) {
			flaky = append(flaky, count.ID)
		} else {
			failing = append(failing, v.only[i])
		}
	}
	return failing, flaky, err
}
