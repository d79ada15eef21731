package gate

import (
	"context"
	"path"
	"slices"

	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/lang"
	"bob/internal/lang/testreport"
	"bob/internal/record/journal"
	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
)

// redTests says how the tests that pass on the commit fared without some of its code.
type redTests struct {
	// found is set if any of them did not pass.
	found bool
	// failed is set if one of them ran and failed, which is stronger evidence than not building.
	failed bool
	// tests lists those that did not pass, if the suite gives per-test results.
	tests []testreport.Test
}

func (r redTests) String() string {
	if len(r.tests) == 0 {
		return "the suite"
	}
	return text.List(testIDs(r.tests), 3)
}

// checkRedFirst requires a feature to bring a test that fails without the new code.
// criteria is the evidence from checkCriteria. The red tests that it returns are for checkMutants.
func checkRedFirst(ctx context.Context, c change, t *tester, s suites, criteria []journal.Evidence) (redTests, result, error) {
	kind := c.sprint.Kind
	if kind != board.Feature && kind != "" {
		return redTests{}, resultOf(notApplicable(journal.GateRed, "a sprint of the kind %s needs no test that fails first", kind)), nil
	}
	// If no test changed, the base's own result shows the tests that were waiting for this code, or that live in it.
	red := redTestsIn(s.before, s, nil)
	if slices.ContainsFunc(c.changed, changedFile.changesTests) {
		var err error
		red, err = runWithoutCode(ctx, t, s, c.changed)
		if err != nil {
			return redTests{}, result{}, err
		}
	}
	return red, resultOf(judgeRedFirst(c, red, criteria)), nil
}

func judgeRedFirst(c change, red redTests, criteria []journal.Evidence) journal.Check {
	codeChanged := slices.ContainsFunc(c.changed, changedFile.changesCode)
	testsChanged := slices.ContainsFunc(c.changed, changedFile.changesTests)
	// A branch under review has no kind, so it may be a refactor or only tests.
	kindUnknown := c.sprint.Kind == ""
	criterionBecameTrue := slices.ContainsFunc(criteria, func(e journal.Evidence) bool {
		return e.State == journal.Verified && !e.AtBase
	})
	switch {
	case red.found:
		return pass(journal.GateRed, "failing without the new code: %s", red)
	case !codeChanged && (!testsChanged || kindUnknown):
		return notApplicable(journal.GateRed, "no code changed")
	case kindUnknown:
		return notApplicable(journal.GateRed, "no test fails without the new code: it is a refactor, or it is untested")
	case !codeChanged:
		return fail(journal.GateRed, "only tests changed, and they pass without any new code\nBuild what the task asks for.%s",
			c.askAdvice("If it asks only for tests, call ask: that takes a sprint of the kind tests."))
	case testsChanged:
		return fail(journal.GateRed, "the tests also pass without the new code, so they do not test it\n"+
			"Add a test, which the suite runs, that calls what you built and checks the result.")
	case criterionBecameTrue && !c.pathsAllowTest():
		return notApplicable(journal.GateRed,
			"the sprint's paths leave no room for a test; a criterion that failed at the base now holds")
	}
	return fail(journal.GateRed, "no test fails without the new code\n"+
		"Add a test, which the suite runs, that calls what you built and checks the result.%s",
		c.askAdvice("If nothing here can be tested, call ask: only a sprint of the kind refactor or docs needs no test."))
}

// pathsAllowTest reports whether the sprint may change an existing test file, or add one where the changed code's tests usually go.
func (c change) pathsAllowTest() bool {
	allowedTest := func(f git.File) bool { return lang.IsTest(c.board.ProjectPath(f.Path)) && c.sprint.Allows(f.Path) }
	allowedPlace := func(place string) bool { return c.sprint.Allows(path.Join(c.board.Dir, place)) }
	hasAllowedPlace := func(f changedFile) bool {
		return f.changesCode() && slices.ContainsFunc(lang.TestPlaces(f.name), allowedPlace)
	}
	return slices.ContainsFunc(c.files, allowedTest) || slices.ContainsFunc(c.changed, hasAllowedPlace)
}

// runWithoutCode runs the tests with the changes to code in some files undone.
func runWithoutCode(ctx context.Context, t *tester, s suites, files []changedFile) (redTests, error) {
	repo := t.runner.repo
	edits, err := revertCode(ctx, repo, files)
	if err != nil || len(edits) == 0 {
		return redTests{}, err
	}
	affected := s.affectedTests(files)
	run, err := t.runVariant(ctx, variant{edits: edits, only: affected, timeout: s.after.variantTimeout()})
	if err != nil {
		return redTests{}, err
	}
	red := redTestsIn(run, s, affected)
	if red.found && !red.failed && s.after.PerTest && len(affected) == 0 {
		// The build broke, but in no test that runs: a skipped test can do that, and shows nothing.
		return redTests{}, nil
	}
	if red.found {
		return red, nil
	}

	// The tests may have passed because setup installed a copy of the new code. A new checkout rules that out.
	tree, err := repo.Overlay(ctx, t.commit, edits)
	if err != nil {
		return redTests{}, err
	}
	commit, err := repo.Commit(ctx, tree, t.commit, "New tests on old code")
	if err != nil {
		return redTests{}, err
	}
	fresh := t.at(commit)
	defer fresh.close()
	run, err = fresh.runSuite(ctx, variant{})
	if isSetupError(err) || sandbox.IsProjectServiceError(err) {
		t.setupCopiesCode = true
		return redTests{found: true}, nil
	}
	if err != nil {
		return redTests{}, err
	}
	if redTestsIn(run, s, affected).found {
		t.setupCopiesCode = true
	}
	return redTestsIn(run, s, nil), nil
}

// redTestsIn returns how some tests that pass on the commit fared in another run. No tests stands for all that pass.
func redTestsIn(run suiteRun, s suites, tests []testreport.Test) redTests {
	if !s.after.PerTest {
		return redTests{found: !run.ok(), failed: !run.ok() && !testreport.DidNotBuild(run.Output)}
	}
	if len(tests) == 0 {
		tests = s.passingTests()
	}
	outcomes := run.outcomes()
	failing := filter(tests, func(test testreport.Test) bool { return outcomes[test.ID()] == testreport.Failed })
	if len(failing) > 0 {
		return redTests{found: true, failed: true, tests: failing}
	}
	// A sub-case may have another name in each run, so its absence counts only if the run failed.
	missing := filter(tests, func(test testreport.Test) bool { return outcomes[test.ID()] == "" && (!run.ok() || !test.IsSubCase()) })
	return redTests{found: len(missing) > 0, tests: missing}
}
