package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/lang"
	"bob/internal/lang/mutate"
	"bob/internal/lang/testreport"
	"bob/internal/record/journal"
	"bob/internal/workspace/git"
)

const (
	// maxMutants and maxSurvivors end the search for a mutant that the tests kill.
	maxMutants   = 20
	maxSurvivors = 12
	// convincingSurvivors is how many mutants must survive before the gate fails on evidence that is otherwise mixed.
	convincingSurvivors = 3
)

// checkMutants plants faults in the changed lines, one at a time, and requires the sprint's tests to notice one.
// red is what checkRedFirst found. The survivors that it returns are shown to the critic.
func checkMutants(ctx context.Context, c change, t *tester, s suites, red redTests) (result, error) {
	targets, err := mutationTargets(ctx, c)
	if err != nil {
		return result{}, err
	}
	mutants, err := makeMutants(ctx, c.submission, targets, maxMutants)
	if err != nil {
		return result{}, err
	}
	if len(mutants) == 0 {
		reason := cmp.Or(describeMissingMutants(filter(c.changed, changedFile.changesCode)), "no changed line takes a mutant")
		return resultOf(notApplicable(journal.GateMutants, "%s", reason)), nil
	}

	// If a test failed on the old version of code that is only edited, that version has served as a mutant.
	// So a kill is required only for new functions, or if no test ran and failed.
	testsOnly := c.sprint.Kind == board.Tests
	killRequired := (red.found || testsOnly) && (!red.failed || slices.ContainsFunc(c.changed, changedFile.addsFunction))
	tests := s.affectedTests(c.changed)
	if killRequired && red.found {
		// A kill by an old test would say nothing about the new ones.
		// An old test counts only if it ran and failed without the new code, and not if it merely shares a file that did not build.
		written := setOf(testIDs(s.writtenTests(c.changed)))
		tests = filter(tests, func(test testreport.Test) bool {
			return written[test.ID()] || red.failed && slices.Contains(red.tests, test)
		})
	}
	score, err := tryMutants(ctx, c, t, s, mutants, tests, killRequired)
	if err != nil {
		return result{}, err
	}
	// In a sprint that only adds tests, it is those tests that must assert something.
	if !testsOnly && !judgeMutants(score, len(mutants), killRequired, testsOnly).Passed {
		if score, err = retrySurvivors(ctx, c, t, s, score, tests); err != nil {
			return result{}, err
		}
	}
	res := resultOf(judgeMutants(score, len(mutants), killRequired, testsOnly))
	res.survivors = score.survivors
	return res, nil
}

// mutationScore counts what became of the mutants that were tried. Those that did not build are not counted.
type mutationScore struct {
	killed, crashed int
	survivors       []journal.Mutant
	// surviving has the same mutants as survivors, in the form in which they can be run again.
	surviving []mutate.Mutant
	// killedByOthers counts the mutants that only the rest of the suite killed.
	killedByOthers int
	// outOfTime is set if the search for a kill ended because it took too long.
	outOfTime bool
}

func judgeMutants(score mutationScore, made int, killRequired, testsOnly bool) journal.Check {
	survived := len(score.survivors)
	tried := score.killed + score.crashed + survived
	mixedEvidence := score.crashed > 0 || score.outOfTime || testsOnly
	switch {
	case score.killed > 0:
		return pass(journal.GateMutants, "the tests caught %d of %s", score.killed+score.crashed, text.Count(tried, "planted fault"))
	case score.killedByOthers > 0 && survived == 0:
		return pass(journal.GateMutants, "the existing tests caught a planted fault in each changed function that the new ones do not check")
	case killRequired && (survived >= convincingSurvivors || survived > 0 && !mixedEvidence):
		var examples strings.Builder
		for _, m := range score.survivors[:min(survived, 5)] {
			examples.WriteString("\n- " + text.Line(m.String(), 300))
		}
		subject := "the tests"
		if testsOnly {
			subject = "the new tests"
		}
		check := fail(journal.GateMutants, "%s assert nothing about the code: they passed with each of %s\nFor example:%s\n"+
			"Make the tests compare real results with expected values.", subject, text.Count(survived, "planted fault"), &examples)
		check.File = score.survivors[0].File
		check.Line = score.survivors[0].Line
		return check
	case tried == 0:
		return notApplicable(journal.GateMutants, "none of the %s would build", text.Count(made, "planted fault"))
	}
	return notApplicable(journal.GateMutants,
		"no check of a test caught a planted fault (%d crashed, %d survived), which proves nothing here either way",
		score.crashed, survived)
}

// tryMutants runs some tests on each mutant in turn. While a required kill is missing, it goes on looking for one.
// Otherwise it only gathers survivors for the critic, for a fraction of the suite's time.
func tryMutants(
	ctx context.Context, c change, t *tester, s suites, mutants []mutate.Mutant, tests []testreport.Test, killRequired bool,
) (mutationScore, error) {
	var score mutationScore
	elapsed := t.stopwatch()
	for i, m := range mutants {
		if killRequired && score.killed == 0 {
			score.outOfTime = elapsed() > max(3*s.after.Took, 2*time.Minute)
			if score.outOfTime || len(score.survivors) == maxSurvivors {
				break
			}
		} else if !hasTimeForExtraMutant(i, elapsed(), s.after.Took) {
			break
		}
		mutated, err := storeMutant(ctx, c.submission, m)
		if err != nil {
			return score, err
		}
		run, err := t.runVariant(ctx, variant{edits: []git.File{mutated}, only: tests, timeout: s.after.variantTimeout()})
		if err != nil {
			return score, err
		}
		switch fateOf(run, catchingTests(run, s, tests)) {
		case mutantKilled:
			score.killed++
		case mutantCrashed:
			score.crashed++
		case mutantSurvived:
			score.survivors = append(score.survivors, journalMutant(m))
			score.surviving = append(score.surviving, m)
		case mutantDidNotBuild:
		}
	}
	return score, nil
}

// retrySurvivors runs the whole suite on the mutants that survived some of its tests, before they are held against the work.
// Existing tests may check new code, as they do when a function is extracted. A kill clears only the function that it is in,
// so that it cannot cover for another which no test checks. Mutants for which there is no time are dropped.
func retrySurvivors(ctx context.Context, c change, t *tester, s suites, score mutationScore, tried []testreport.Test) (mutationScore, error) {
	if len(tried) == 0 || len(tried) == len(s.passingTests()) {
		return score, nil
	}
	checked := map[string]bool{}
	var confirmed []mutate.Mutant
	elapsed := t.stopwatch()
	for _, m := range score.surviving {
		if checked[functionOf(c, m)] {
			continue
		}
		if len(confirmed) >= convincingSurvivors && elapsed() > max(3*s.after.Took, 2*time.Minute) {
			score.outOfTime = true
			break
		}
		mutated, err := storeMutant(ctx, c.submission, m)
		if err != nil {
			return score, err
		}
		run, err := t.runVariant(ctx, variant{edits: []git.File{mutated}, timeout: s.after.variantTimeout()})
		if err != nil {
			return score, err
		}
		switch fateOf(run, catchingTests(run, s, nil)) {
		case mutantKilled:
			score.killedByOthers++
			checked[functionOf(c, m)] = true
		case mutantCrashed:
			score.crashed++
		case mutantSurvived:
			confirmed = append(confirmed, m)
		case mutantDidNotBuild:
		}
	}
	score.surviving = filter(confirmed, func(m mutate.Mutant) bool { return !checked[functionOf(c, m)] })
	score.survivors = nil
	for _, m := range score.surviving {
		score.survivors = append(score.survivors, journalMutant(m))
	}
	return score, nil
}

// functionOf identifies the innermost function that a mutant is in. A line outside any function stands for itself.
func functionOf(c change, m mutate.Mutant) string {
	start := m.Line
	for _, f := range filter(c.changed, func(f changedFile) bool { return f.Path == m.Path }) {
		for _, function := range lang.Functions(f.Path, f.new) {
			if function.Start <= m.Line && m.Line <= function.End {
				start = function.Start
			}
		}
	}
	return fmt.Sprint(m.Path, ":", start)
}

// mutantFate is what became of one mutant.
type mutantFate int

const (
	// mutantKilled means that an assertion failed.
	mutantKilled mutantFate = iota
	// mutantCrashed means that the tests crashed or hung, which they would also do if they asserted nothing.
	mutantCrashed
	mutantSurvived
	mutantDidNotBuild
)

// fateOf classifies a run on a mutant, given the tests that caught it.
func fateOf(run suiteRun, caught []testreport.Test) mutantFate {
	anyCrash := slices.ContainsFunc(caught, testreport.Test.Crashed)
	// When a sub-case crashes, its parent fails with no output. That is not a failed assertion.
	assertionFailed := slices.ContainsFunc(caught, func(test testreport.Test) bool {
		return !test.Crashed() && (!anyCrash || test.Output != "")
	})
	didNotBuild := testreport.DidNotBuild(run.Output) || slices.ContainsFunc(run.failures(), func(test testreport.Test) bool {
		return isSuiteFailure(test) && testreport.DidNotBuild(test.Output)
	})
	switch {
	case assertionFailed && !run.TimedOut:
		return mutantKilled
	case len(caught) > 0 || run.TimedOut:
		return mutantCrashed
	case !run.ok() && didNotBuild:
		return mutantDidNotBuild
	case !run.ok() && (len(run.Tests) == 0 || hasSuiteFailure(run.Tests)):
		return mutantCrashed
	}
	return mutantSurvived
}

// mutationTargets returns the lines to mutate: the changed lines of code or,
// in a sprint that only adds tests, the lines of the functions that the new tests call.
func mutationTargets(ctx context.Context, c change) ([]mutate.File, error) {
	patches, err := c.repo.Diff(ctx, c.base, c.commit)
	if err != nil {
		return nil, err
	}
	var targets []mutate.File
	var testPaths []string
	var testCode strings.Builder
	for _, patch := range patches {
		f := c.changed[slices.IndexFunc(c.changed, func(f changedFile) bool { return f.Path == patch.Path() })]
		target := mutate.File{Path: f.Path, Content: f.new}
		var added strings.Builder
		for number, line := range patch.Added() {
			target.Lines = append(target.Lines, number)
			added.WriteString(line)
		}
		if f.changesTests() {
			testPaths = append(testPaths, f.Path)
			testCode.WriteString(added.String())
		}
		if f.changesCode() && f.Mode.Regular() && mutate.Supports(f.Path) {
			targets = append(targets, target)
		}
	}
	if c.sprint.Kind != board.Tests || len(targets) > 0 {
		return targets, nil
	}
	return calledFunctions(ctx, c.submission, testPaths, testCode.String())
}
