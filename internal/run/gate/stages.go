package gate

import (
	"cmp"
	"context"
	"slices"

	"bob/internal/record/journal"
	"bob/internal/workspace/sandbox"
)

// gateSequence runs some gates in order, and adds their results to a verdict. The gates come in stages.
// All gates of a stage run even if one fails, so that the worker hears of their failures together.
type gateSequence func(ctx context.Context, sub submission, t *tester, v *verdict) error

// sprintGates is the sequence for a submitted commit.
// Apart from checkReport, its gates need nothing but commits, so anyone can repeat them.
func sprintGates(ctx context.Context, sub submission, t *tester, v *verdict) error {
	// Stage 1 only reads the commit.
	for _, gate := range []func(context.Context, submission) (result, error){
		checkReport, checkPaths, checkProtected, checkHazards, checkConflicts, checkChanged,
	} {
		if err := v.add(gate(ctx, sub)); err != nil {
			return err
		}
	}
	if v.stops(sub) {
		return nil
	}

	// Stage 2 runs the board's commands on the commit as it is.
	c, err := classifyChange(ctx, sub)
	if err != nil {
		return err
	}
	if err := v.add(checkLocks(ctx, sub, t)); err != nil {
		return err
	}
	if err := v.add(checkProjectChecks(ctx, c, t)); err != nil {
		return err
	}
	if err := v.addSuites(checkSuite(ctx, c, t)); err != nil {
		return err
	}
	if err := v.add(checkCriteria(ctx, c, t, v.suites)); err != nil {
		return err
	}
	if v.stops(sub) {
		return nil
	}

	// Stages 3 and 4 run the suite on variants of the commit, which shows nothing unless it passes on the commit itself.
	if !v.suites.regressed {
		if err := variantGates(ctx, c, t, v); err != nil {
			return err
		}
		if v.stops(sub) {
			return nil
		}
	}

	// Stage 5 comes last, so that no output that a worker sees is from a checkout with held-out files in it.
	if err := v.add(checkHeldOut(ctx, t, sub.sprint)); err != nil {
		return err
	}
	return v.add(rerunRepros(ctx, t, sub.sprint))
}

// variantGates runs stages 3 and 4 of sprintGates.
func variantGates(ctx context.Context, c change, t *tester, v *verdict) error {
	// Stage 3 runs old tests on new code, and new tests on old code.
	if err := v.add(checkNewTestsRepeat(ctx, c, t, v.suites)); err != nil {
		return err
	}
	if err := v.add(checkOldTests(ctx, c, t, v.suites)); err != nil {
		return err
	}
	red, res, err := checkRedFirst(ctx, c, t, v.suites, v.Criteria)
	if err := v.add(res, err); err != nil {
		return err
	}
	if err := v.add(checkFixes(ctx, c, t, v.suites)); err != nil {
		return err
	}
	if v.stops(c.submission) || v.failed(journal.GateRed) {
		return nil
	}

	// Stage 4 runs the tests on mutants.
	return v.add(checkMutants(ctx, c, t, v.suites, red))
}

// mergeGates is the sequence for a sprint's merge with the integration branch.
// If other sprints have merged meanwhile, it repeats the gates that their work could have broken, and their own.
func mergeGates(ctx context.Context, sub submission, t *tester, v *verdict) error {
	c, err := classifyChange(ctx, sub)
	if err != nil {
		return err
	}
	othersMerged := len(sub.mergedSince) > 0

	// Stage 1.
	if err := v.add(checkPaths(ctx, sub)); err != nil {
		return err
	}
	if othersMerged {
		if err := v.add(checkLocks(ctx, sub, t)); err != nil {
			return err
		}
	}
	if err := v.add(checkProjectChecks(ctx, c, t)); err != nil {
		return err
	}
	if err := v.addSuites(checkSuite(ctx, c, t)); err != nil {
		return err
	}
	if othersMerged {
		if err := v.add(checkCriteria(ctx, c, t, v.suites)); err != nil {
			return err
		}
		if err := v.add(checkMergedCriteria(ctx, c, t, v.suites)); err != nil {
			return err
		}
	}
	if v.stops(sub) {
		return nil
	}

	// Stage 2.
	if othersMerged {
		if err := v.add(checkOldTests(ctx, c, t, v.suites)); err != nil {
			return err
		}
	}
	if err := v.add(checkEndToEnd(ctx, c, t, v.suites)); err != nil {
		return err
	}
	if v.stops(sub) || !othersMerged {
		return nil
	}

	// Stage 3.
	return v.add(checkHeldOut(ctx, t, append(slices.Clone(sub.mergedSince), sub.sprint)...))
}

// commandGates is the sequence for a finished branch, after the board's commands were changed.
func commandGates(ctx context.Context, sub submission, t *tester, v *verdict) error {
	c, err := classifyChange(ctx, sub)
	if err != nil {
		return err
	}
	if err := v.add(checkProjectChecks(ctx, c, t)); err != nil {
		return err
	}
	if err := v.addSuites(checkSuite(ctx, c, t)); err != nil {
		return err
	}
	return v.add(checkEndToEnd(ctx, c, t, v.suites))
}

// runGates reads a submission and runs a sequence of gates on it.
// A failure of the board's setup ends the sequence, and becomes a failed check instead of an error.
func (r *Runner) runGates(ctx context.Context, sub submission, gates gateSequence) (verdict, error) {
	v := verdict{GatesRan: journal.GatesRan{Commit: sub.commit}}
	sub, err := sub.read(ctx, r.repo)
	if err != nil {
		return v, err
	}
	t := r.newTester(sub.board, sub.commit)
	defer t.close()
	err = gates(ctx, sub, t, &v)
	switch {
	case isSetupError(err):
		v.Checks = append(v.Checks, fail(journal.GateSetup, "%v", err))
	case sandbox.IsProjectServiceError(err):
		check, err := blameServiceFailure(ctx, t, sub.base, err)
		if err == nil {
			v.Checks = append(v.Checks, check)
		}
		return v, err
	case err != nil:
		return v, err
	}
	return v, cmp.Or(t.adviseOnFailedCommands(ctx, v.Checks), ctx.Err())
}
