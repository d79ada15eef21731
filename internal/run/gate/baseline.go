package gate

import (
	"cmp"
	"context"
	"fmt"

	"bob/internal/config/board"
	"bob/internal/lang/testreport"
	"bob/internal/record/journal"
)

// BaselineError says that the base cannot be built on with the board's commands.
type BaselineError struct {
	// What says what failed, and Fix what the user can do about it.
	What, Fix string
}

func (e *BaselineError) Error() string {
	return fmt.Sprintf("the environment is not ready, and nothing was spent: on the base commit, %s\n\n%s Then run again",
		e.What, e.Fix)
}

// Baseline runs setup and the suite on the base commit, before any model is called.
// It returns a [BaselineError] for a base on which a worker's faults could not be told from the machine's.
func (r *Runner) Baseline(ctx context.Context, b board.Board, commit string) (journal.BaselineRecorded, error) {
	if err := r.clone.IgnoreArtifacts(b.Dir); err != nil {
		return journal.BaselineRecorded{}, err
	}
	if err := r.warnOfMissingFiles(ctx, commit); err != nil {
		return journal.BaselineRecorded{}, err
	}
	baseline, err := r.runBaseline(ctx, b, commit)
	return baseline, asBaselineError(err)
}

func (r *Runner) runBaseline(ctx context.Context, b board.Board, commit string) (journal.BaselineRecorded, error) {
	t := r.newTester(b, commit)
	defer t.close()
	c, err := t.open(ctx)
	if isSetupError(err) {
		return journal.BaselineRecorded{}, &BaselineError{What: err.Error(), Fix: "Fix `setup`, or what it needs."}
	}
	if err != nil {
		return journal.BaselineRecorded{}, err
	}
	hasCode, err := t.hasCode(ctx)
	if err != nil {
		return journal.BaselineRecorded{}, err
	}
	failingChecks, err := t.failingChecks(ctx)
	if err != nil {
		return journal.BaselineRecorded{}, err
	}
	// A stored result that is unusable is not trusted, because the user may have fixed the machine since.
	unusable := func(run suiteRun) bool { return hasCode && baselineAdvice(run) != "" }
	run, err := t.storedSuite(ctx, failedTests, unusable)
	if err != nil {
		return journal.BaselineRecorded{}, err
	}
	if unusable(run) {
		advice := baselineAdvice(run)
		run.Output += testOutputs(run.failures())
		return journal.BaselineRecorded{}, &BaselineError{What: run.describeFailure(b.Test), Fix: advice}
	}

	baseline := journal.BaselineRecorded{Base: commit, Suite: run.summary(), Failing: testIDs(run.failures())}
	baseline.FailingChecks = failingChecks
	for _, f := range run.Flaky {
		baseline.Flaky = append(baseline.Flaky, f.ID)
	}
	if !hasCode {
		// A project with no code has no tests, whatever its test command did.
		baseline.Suite.PerTest = true
		baseline.Failing = nil
	}
	return baseline, c.SaveCaches()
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
