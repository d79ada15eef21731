package gate

import (
	"context"
	"fmt"
	"slices"

	"bob/internal/base/proc"
	"bob/internal/base/text"
	"bob/internal/lang"
	"bob/internal/lang/testreport"
	"bob/internal/workspace/git"
)

// scriptRun is the result of a script that judges a commit: a run criterion, the board's e2e, or a repro.
type scriptRun struct {
	proc.Result
	// flaky lists the ids of the old tests that failed in the script before it passed.
	flaky []string
}

// scriptFault returns why a script's result verifies nothing, or "" if it is a real pass.
func scriptFault(script string, result proc.Result) string {
	switch {
	case !result.OK():
		return describeFailure("the check", script, result)
	case testreport.RanNoTests(result.Output):
		return fmt.Sprintf("the check `%s` ran no test, so it shows nothing\nAdd tests that it runs.\n%s",
			text.Line(script, 200), text.Clip(result.Output, maxOutputBytes))
	}
	return ""
}

// verifyScript runs a script. If the sprint has changed files that the script judges by,
// the script must also pass with the base's version of those files.
func verifyScript(ctx context.Context, c change, t *tester, s suites, script string) (scriptRun, error) {
	run, err := retryScript(ctx, t, s, script)
	if err != nil || !run.OK() {
		return run, err
	}
	command, err := expandRecipes(ctx, c.submission, script)
	if err != nil {
		return run, err
	}
	var reverted []git.File
	scriptChanged := false
	for _, f := range c.changed {
		switch {
		case f.added() || c.allowed.coversFile(f.name):
		case changesScriptOf(command, f):
			reverted = append(reverted, f.Was)
			scriptChanged = true
		case isTestOnlyOf(command, f, c.allowed, s.before):
			reverted = append(reverted, f.Was)
		}
	}
	if len(reverted) == 0 {
		return run, nil
	}

	var old scriptRun
	err = t.withEdits(ctx, reverted, func() (err error) {
		old, err = retryScript(ctx, t, s, script)
		return err
	})
	run.flaky = append(run.flaky, old.flaky...)
	// If only tests were reverted and none ran, the script selects a test that the sprint added. The first result then stands.
	if scriptChanged || !testreport.RanNoTests(old.Output) {
		run.Result = old.Result
		run.Output += fmt.Sprintf("\nThat was with %s as it was before you changed it. %s", reverted[0].Path, c.oldTestsRule())
	}
	return run, err
}

// retryScript runs a script, and runs it again as long as it fails in an old test that has just passed in the suite.
func retryScript(ctx context.Context, t *tester, s suites, script string) (scriptRun, error) {
	var last proc.Result
	var suspects []testreport.Test
	err := t.repeat(maxReruns, s.after.Took, func() (done bool, err error) {
		last, err = t.runScript(ctx, script)
		if last.OK() || s.regressed {
			return true, err
		}
		suspects = oldTestsFailingIn(last.Output, s)
		return len(suspects) == 0, err
	})
	if !last.OK() {
		return scriptRun{Result: last}, err
	}
	return scriptRun{Result: last, flaky: testIDs(suspects)}, err
}

// oldTestsFailingIn returns the tests that exist at the base and pass in the suite, but that a script's output names as failed.
func oldTestsFailingIn(output string, s suites) []testreport.Test {
	failureLines := testreport.FailureLines(output)
	before := s.before.outcomes()
	return filter(s.after.Tests, func(test testreport.Test) bool {
		return test.Outcome == testreport.Passed && before[test.ID()] != "" && test.IsMentionedIn(failureLines)
	})
}

// changesScriptOf reports whether a changed file is a judging script that a command runs, or changes a recipe that it runs.
func changesScriptOf(command string, f changedFile) bool {
	oldRecipes := lang.Recipes(command, f.name, f.old)
	return lang.IsCheckOf(command, f.name) || oldRecipes != "" && oldRecipes != lang.Recipes(command, f.name, f.new)
}

// isTestOnlyOf reports whether a changed file is a test or fixture that a command uses and the suite does not run.
// checkOldTests cannot guard such a file.
func isTestOnlyOf(command string, f changedFile, allowed allowedTestChanges, before suiteRun) bool {
	usedByCommand := lang.Names(command, f.name) || lang.NamesTestsIn(command, f.name, f.old)
	if f.role != roleTest || !usedByCommand {
		return false
	}
	// Without per-test results, assume that the suite runs every test that is source code.
	if !before.PerTest && lang.IsSource(f.Path) {
		return false
	}
	mayChange := slices.ContainsFunc(allowed.patterns, func(name string) bool { return lang.Mentions(f.old, name) })
	runBySuite := slices.ContainsFunc(before.Tests, func(test testreport.Test) bool {
		return test.Outcome != testreport.Skipped && f.definedTest(test)
	})
	return !mayChange && !runBySuite
}

// expandRecipes returns a command followed by the base's version of the recipes that it runs, as `make check` runs one.
func expandRecipes(ctx context.Context, sub submission, command string) (string, error) {
	for _, f := range sub.files {
		name := sub.board.ProjectPath(f.Path)
		if !lang.HoldsRecipes(name) {
			continue
		}
		if i := slices.IndexFunc(sub.changes, func(c git.Change) bool { return c.Path == f.Path }); i >= 0 {
			f = sub.changes[i].Was
		}
		content, err := sub.repo.Read(ctx, f)
		if err != nil {
			return "", err
		}
		command += "\n" + lang.Recipes(command, name, content)
	}
	return command, nil
}
