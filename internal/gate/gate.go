// Package gate holds the mechanical checks. Each runs on a clean checkout of a
// commit, in the sandbox, and cheap ones come before dear ones.
package gate

import (
	"context"
	"fmt"
	"sync"

	"bob/internal/board"
	"bob/internal/checkout"
	"bob/internal/journal"
	"bob/internal/repo"
	"bob/internal/state"
)

// Keeper runs the gates of one run.
type Keeper struct {
	yard  *checkout.Yard
	log   journal.Log
	locks sync.Map // by suite thread: *sync.Mutex
}

// New returns the keeper of a run's gates.
func New(yard *checkout.Yard, log journal.Log) *Keeper { return &Keeper{yard: yard, log: log} }

func (k *Keeper) lock(name string) (unlock func()) {
	held, _ := k.locks.LoadOrStore(name, new(sync.Mutex))
	mu := held.(*sync.Mutex)
	mu.Lock()
	return mu.Unlock
}

// trial is the gates' work on one commit.
type trial struct {
	*site
	sprint  state.Sprint
	base    string
	changes []repo.Change // from the base

	checks   []journal.Check
	criteria []journal.Evidence
	after    suite
	retired  []string
}

func (k *Keeper) trial(ctx context.Context, b board.Board, s state.Sprint, base, commit string) (*trial, error) {
	changes, err := k.yard.Clone.Changes(ctx, base, commit)
	return &trial{site: k.site(b, commit), sprint: s, base: base, changes: changes}, err
}

func (t *trial) pass(g journal.Gate, format string, args ...any) {
	t.checks = append(t.checks, journal.Check{Gate: g, Passed: true, Detail: fmt.Sprintf(format, args...)})
}

func (t *trial) fail(g journal.Gate, format string, args ...any) {
	t.checks = append(t.checks, journal.Check{Gate: g, Detail: fmt.Sprintf(format, args...)})
}

// stage is gates that run together, so that the worker hears of all at once.
type stage []func(context.Context) error

// hold runs the stages up to the first with a failure.
func (t *trial) hold(ctx context.Context, stages ...stage) error {
	defer t.close()
	for _, gates := range stages {
		for _, gate := range gates {
			if err := gate(ctx); isSetupFailure(err) {
				t.fail(journal.GateSetup, "%v", err)
				return nil
			} else if err != nil {
				return err
			}
		}
		if len(journal.Failures(t.checks)) > 0 {
			break
		}
	}
	return ctx.Err()
}

// Lane runs the gates on the commit that a sprint has submitted.
func (k *Keeper) Lane(ctx context.Context, b board.Board, s state.Sprint) (journal.Gated, error) {
	t, err := k.trial(ctx, b, s, s.Base, s.Submitted.Commit)
	if err != nil {
		return journal.Gated{}, err
	}
	err = t.hold(ctx,
		stage{t.withinPaths, t.trueAccount, t.noMarkers},
		stage{t.noRegression, t.ownCriteria},
		stage{t.changedSomething},
		stage{t.fixesProven})
	return journal.Gated{Commit: t.commit, Checks: t.checks, Criteria: t.criteria}, err
}

// Merge runs the gates on a sprint's merge with the tip. Where other sprints
// have merged since its lane began, their criteria and its own must still hold.
func (k *Keeper) Merge(ctx context.Context, b board.Board, s state.Sprint, tip, commit string, since []state.Sprint) (journal.Merged, error) {
	t, err := k.trial(ctx, b, s, tip, commit)
	if err != nil {
		return journal.Merged{}, err
	}
	together := stage{t.withinPaths, t.noRegression}
	if len(since) > 0 {
		together = append(together, t.ownCriteria, func(ctx context.Context) error { return t.othersCriteria(ctx, since) })
	}
	err = t.hold(ctx, together, stage{t.endToEnd})
	return journal.Merged{Commit: commit, Checks: t.checks, Suite: t.after.tally(), Retired: t.retired}, err
}
