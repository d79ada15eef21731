package gate

import (
	"context"
	"errors"
	"fmt"

	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/lang/testreport"
	"bob/internal/record/journal"
	"bob/internal/workspace/sandbox"
)

// ReviewBaseline is [Runner.Baseline] for a commit that already exists, and that [Runner.Inspect] is about to judge.
// Failures that the commit mends do not count against the base. It also returns a [BaselineError] if the set-up
// cannot judge this commit: it changes a module that the suite never builds, or its new tests need a server.
func (r *Runner) ReviewBaseline(ctx context.Context, b board.Board, base, commit string) (journal.BaselineRecorded, error) {
	if err := r.prepareBase(ctx, b, base); err != nil {
		return journal.BaselineRecorded{}, err
	}
	baseline, err := r.runReviewBaseline(ctx, b, base, commit)
	return baseline, asBaselineError(err)
}

func (r *Runner) runReviewBaseline(ctx context.Context, b board.Board, base, commit string) (journal.BaselineRecorded, error) {
	atBase := r.newTester(b, base)
	defer atBase.close()
	t := r.newTester(b, commit)
	defer t.close()
	cannotRun := false
	// Inspect finds both results in the journal, so neither suite runs twice.
	runBoth := func() (before, after suiteRun, err error) {
		if before, err = atBase.storedSuite(ctx, failedTests, nil); err != nil {
			return before, after, err
		}
		after, err = t.storedSuite(ctx, brokenSince(before), nil)
		if _, serviceFailed := errors.AsType[*sandbox.ServiceError](err); serviceFailed || isSetupError(err) {
			// Inspect finds out whether that is the commit's fault.
			cannotRun = true
			return before, before, nil
		}
		return before, after, err
	}

	baseline, err := atBase.baseline(ctx, func(_ context.Context, failures []testreport.Test) (map[string]bool, error) {
		_, after, err := runBoth()
		return mendedIn(after, failures), err
	})
	if err != nil {
		return baseline, err
	}
	before, after, err := runBoth()
	if err != nil || cannotRun {
		return baseline, err
	}
	if err := refuseMissingServer(before, after); err != nil {
		return baseline, err
	}
	sub, err := submission{board: b, base: base, commit: commit, inspecting: true}.read(ctx, r.repo)
	if err != nil {
		return baseline, err
	}
	c, err := classifyChange(ctx, sub)
	if err != nil || compareSuites(c, before, after).fault != "" {
		return baseline, err
	}
	m, found, err := t.unbuiltChange(ctx, c, after)
	if found {
		what := fmt.Sprintf("the suite %s never builds the module %s, which the commits change.", oneLineCommand(b.Test), text.Line(m.dir(), 200))
		return baseline, &BaselineError{What: what, Fix: m.advice(b)}
	}
	return baseline, err
}

// mendedIn returns the ids of the failures that pass in a later run. A whole suite is mended if any of its tests passes.
func mendedIn(later suiteRun, failures []testreport.Test) map[string]bool {
	outcomes := later.outcomes()
	mended := map[string]bool{}
	for _, test := range failures {
		suiteMended := isSuiteFailure(test) && outcomes[test.ID()] == "" && later.Tests.Count(testreport.Passed) > 0
		mended[test.ID()] = outcomes[test.ID()] == testreport.Passed || suiteMended
	}
	return mended
}

// refuseMissingServer returns a [BaselineError] if a commit breaks no test, and all of its new ones fail for want of a server.
func refuseMissingServer(before, after suiteRun) error {
	delta := testreport.Compare(before.Tests, after.Tests)
	// A test whose sub-case failed has no error of its own.
	failing := filter(delta.Failing, func(test testreport.Test) bool { return testreport.Diagnose(test.Output).Error != "" })
	needsServer := func(test testreport.Test) bool { return testreport.Diagnose(test.Output).Server }
	if len(delta.Broken) > 0 || len(failing) == 0 || !every(failing, needsServer) {
		return nil
	}
	explained := explainFailures(after, failing)
	return &BaselineError{What: "the new tests need a server that is not running.\n" + explained.evidence, Fix: explained.cure}
}
