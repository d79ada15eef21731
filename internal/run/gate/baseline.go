package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"bob/internal/config/board"
	"bob/internal/lang/testreport"
	"bob/internal/record/journal"
)

// BaselineError says that the base cannot be built on with the board's commands.
type BaselineError struct {
	// What says what failed, and Fix what the user can do about it.
	What, Fix string
	// Withheld has a sentence for each thing that bob keeps from commands, and that they may need. No model is shown it.
	Withheld []string
	// Acceptable is set if the suite ran, and accept_baseline would accept its result.
	Acceptable bool
	// OfService is set if a service did not come up.
	OfService bool
	// OfChecks is set if only checks are at fault. The suite's baseline is then returned with the error.
	OfChecks bool
}

func (e *BaselineError) Error() string {
	return "the environment is not ready, and nothing was spent: on the base commit, " + e.Explain() + "\nThen run again."
}

// Explain returns what failed and all that the user can do about it.
func (e *BaselineError) Explain() string {
	advice := slices.Concat(e.Withheld, []string{e.Fix})
	if e.Acceptable {
		cost := "Those tests then guard nothing."
		if e.OfChecks {
			cost = "Such a check then guards nothing."
		}
		advice = append(advice, "If that result is expected, set `accept_baseline: true` in bob.yaml. "+cost)
	}
	return e.What + "\n\n" + strings.Join(advice, "\n")
}

// Baseline runs setup and the suite on the base commit, before any model is called.
// It returns a [BaselineError] for a base on which a worker's faults could not be told from the machine's,
// and for a suite that could not catch them.
func (r *Runner) Baseline(ctx context.Context, b board.Board, commit string) (journal.BaselineRecorded, error) {
	if err := r.prepareBase(ctx, b, commit); err != nil {
		return journal.BaselineRecorded{}, err
	}
	baseline, err := r.runBaseline(ctx, b, commit)
	return baseline, asBaselineError(err)
}

func (r *Runner) prepareBase(ctx context.Context, b board.Board, commit string) error {
	if err := r.clone.IgnoreArtifacts(b.Dir); err != nil {
		return err
	}
	return r.warnOfMissingFiles(ctx, b, commit)
}

func (r *Runner) runBaseline(ctx context.Context, b board.Board, commit string) (journal.BaselineRecorded, error) {
	t := r.newTester(b, commit)
	defer t.close()
	return t.baseline(ctx, t.failuresOfCriteria)
}

// baseline sets up and tests the tester's commit, and judges the result.
func (t *tester) baseline(ctx context.Context, findExpected expectedFailures) (baseline journal.BaselineRecorded, err error) {
	c, err := t.open(ctx)
	if isSetupError(err) {
		return baseline, t.refuseSetup(ctx, err)
	}
	if err != nil {
		return baseline, err
	}
	hasCode, err := t.hasCode(ctx)
	if err != nil {
		return baseline, err
	}
	failingChecks, notFound, err := t.failingChecks(ctx)
	if err != nil {
		return baseline, err
	}
	// A stored result is trusted only if all went well, because the user may have fixed the machine since.
	stale := func(run suiteRun) bool {
		doubtful := !t.runner.Lenient && (len(run.failures()) > 0 || run.PerTest && run.Tests.Count(testreport.Passed) == 0)
		return hasCode && (baselineAdvice(run) != "" || doubtful)
	}
	run, err := t.storedSuite(ctx, failedTests, stale)
	if err != nil {
		return baseline, err
	}

	baseline = journal.BaselineRecorded{Base: t.commit, Suite: run.summary(), FailingChecks: failingChecks}
	for _, f := range run.Flaky {
		baseline.Flaky = append(baseline.Flaky, f.ID)
	}
	for i, check := range failingChecks {
		if failingChecks[i].Withheld, err = t.findWithheld(ctx, failure{output: check.Output}); err != nil {
			return baseline, err
		}
	}
	if !hasCode {
		// A project with no code has no tests, whatever its test command did.
		baseline.Suite.PerTest = true
		return baseline, c.SaveCaches()
	}
	if err := t.judgeBaseline(ctx, run, &baseline, findExpected); err != nil {
		return journal.BaselineRecorded{}, err
	}
	if err := t.requirePathsBuilt(ctx, run); err != nil {
		return journal.BaselineRecorded{}, err
	}
	if err := c.SaveCaches(); err != nil {
		return baseline, err
	}
	err = t.judgeChecksNotFound(notFound, &baseline)
	return baseline, err
}

// judgeChecksNotFound returns a [BaselineError] if there are checks whose program is not found on the base, because
// they would fail on every commit and so block none. If the board accepts that, it notes so in the baseline instead.
func (t *tester) judgeChecksNotFound(notFound []journal.FailedCheck, baseline *journal.BaselineRecorded) error {
	if len(notFound) == 0 {
		return nil
	}
	var reasons, outputs []string
	for _, check := range notFound {
		reasons = append(reasons, fmt.Sprintf("the check %s needs a program that is not found", check.Name))
		outputs = append(outputs, strings.TrimSpace(check.Output))
	}
	reason := strings.Join(reasons, ", and ")
	if !t.board.AcceptBaseline && !t.runner.Lenient {
		return &BaselineError{
			What:       reason + ".\n" + strings.Join(outputs, "\n"),
			Fix:        "Correct the command, install the program in `setup`, or remove the check from `checks`.",
			Acceptable: true,
			OfChecks:   true,
		}
	}
	if baseline.Accepted != "" {
		baseline.Accepted += ", and "
	}
	baseline.Accepted += reason
	return nil
}

// refuseSetup returns the error for a setup that fails on the base.
func (t *tester) refuseSetup(ctx context.Context, setupErr error) error {
	withheld, err := t.findWithheld(ctx, failure{output: t.board.Setup + "\n" + t.setupErr.result.Output, guess: true})
	return cmp.Or[error](err, &BaselineError{What: setupErr.Error(), Fix: "Fix `setup`, or what it needs.", Withheld: withheld})
}

// judgeBaseline adds to a baseline what the suite cannot guard, and why. It returns a [BaselineError] if that is too much.
func (t *tester) judgeBaseline(ctx context.Context, run suiteRun, baseline *journal.BaselineRecorded, findExpected expectedFailures) error {
	files, err := t.readTestFiles(ctx, run)
	if err != nil {
		return err
	}
	failures := run.failures()
	baseline.Failing = testIDs(failures)
	baseline.Skipped = testIDs(filter(run.Tests, func(test testreport.Test) bool { return test.Outcome == testreport.Skipped }))
	baseline.Causes = commonestCauses(failures)
	if !run.ok() || len(failures) > 0 || len(run.Tests) > 0 && run.Tests.Count(testreport.Passed) == 0 {
		output := t.board.Test + "\n" + run.Output + testOutputsUpTo(failures, maxScriptOutputBytes)
		baseline.Withheld, err = t.findWithheld(ctx, failure{output: output, sources: files.defining(failures), guess: true})
		if err != nil {
			return err
		}
	}
	if advice := baselineAdvice(run); advice != "" {
		run.Output += testOutputs(failures)
		advice = strings.TrimSpace(testreport.Diagnose(run.Output).Cure + "\n" + advice)
		return &BaselineError{What: run.describeFailure(t.board.Test), Fix: advice, Withheld: baseline.Withheld}
	}
	baseline.Uncollected = files.uncollected().paths()

	doubt, err := t.findDoubt(ctx, run, files, findExpected)
	switch {
	case err != nil || doubt.reason == "":
		return err
	case t.board.AcceptBaseline || t.runner.Lenient:
		baseline.Accepted = doubt.reason
		return nil
	}
	what := fmt.Sprintf("%s.\nThe suite is: %s\n%s", doubt.reason, oneLineCommand(t.board.Test), doubt.evidence)
	return &BaselineError{What: strings.TrimSpace(what), Fix: doubt.cure, Withheld: baseline.Withheld, Acceptable: true}
}

// baselineAdvice returns how to fix a base whose suite cannot be built on, or "" if it can be.
func baselineAdvice(run suiteRun) string {
	failures := run.failures()
	download := testreport.MissingDownload(run.Output)
	for _, test := range filter(failures, isSuiteFailure) {
		download = cmp.Or(download, testreport.MissingDownload(test.Output))
	}
	switch {
	case run.TimedOut:
		return "Raise limits.command in the fleet file, or narrow `test`."
	case !run.ok() && download != "":
		return fmt.Sprintf("Only `setup` has the network: add `setup: %s` to the board.", download)
	case run.Fault != "":
		return fmt.Sprintf("Its report cannot be read: %s. Fix `test` or `test_report`, or install what it needs in `setup`.", run.Fault)
	case run.ok() || len(failures) > 0 || exitIsExplained(run, run, testreport.Delta{}):
		return ""
	}
	return "It names no failing test, so a new failure could hide behind this one. " +
		"Install what it needs in `setup` (a clean checkout has no ignored files), or make `test` give per-test results: " +
		"use the command that `bob init` writes, or write JUnit XML at `test_report`."
}
