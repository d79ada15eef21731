// Package gate holds the mechanical checks. They run on a clean checkout of a
// commit, in the sandbox, and cheap ones come before dear ones.
package gate

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/workspace"
	"bob/internal/workspace/corpus"
	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
)

// Keeper runs the gates of one run.
type Keeper struct {
	Corpora []journal.Corpus // as they were cloned
	Machine string           // a node's name, since a suite's result is compared only with those from the same machine

	yard  *workspace.Yard
	log   journal.Log
	locks sync.Map // by suite thread: *sync.Mutex
}

// Open returns the keeper of a run's gates. It first clones the corpora, for
// every checkout of the yard.
func Open(ctx context.Context, yard *workspace.Yard, log journal.Log, corpora corpus.Set) (*Keeper, error) {
	k := &Keeper{yard: yard, log: log}
	for _, c := range corpora {
		taken, err := c.Take(ctx)
		if err != nil {
			return nil, err
		}
		k.Corpora = append(k.Corpora, journal.Corpus(taken))
		yard.Corpora = append(yard.Corpora, sandbox.Clone{Dir: c.Clone(), Of: c.Path})
	}
	return k, nil
}

// Writing returns the same gates with another log.
func (k *Keeper) Writing(log journal.Log) *Keeper {
	return &Keeper{Corpora: k.Corpora, Machine: k.Machine, yard: k.yard, log: log}
}

func (k *Keeper) lock(name string) (unlock func()) {
	held, _ := k.locks.LoadOrStore(name, new(sync.Mutex))
	mu := held.(*sync.Mutex)
	mu.Lock()
	return mu.Unlock
}

// trial is the gates' work on one commit.
type trial struct {
	*site
	sprint   state.Sprint
	base     string
	changes  []git.Change // from the base
	thorough bool         // go on after a failure

	// What one gate finds out for the next.
	before, after suite
	parts         []part
	leave         leave
	red           redness
	retired       []string
	journal.Gated
}

func (k *Keeper) trial(ctx context.Context, b board.Board, s state.Sprint, base, commit string) (*trial, error) {
	changes, err := k.yard.Clone.Changes(ctx, base, commit)
	return &trial{site: k.site(b, commit), sprint: s, base: base, changes: changes, Gated: journal.Gated{Commit: commit}}, err
}

func (t *trial) pass(g journal.Gate, format string, args ...any) {
	t.Checks = append(t.Checks, journal.Check{Gate: g, Passed: true, Detail: fmt.Sprintf(format, args...)})
}

// moot says that a proof does not apply, and why.
func (t *trial) moot(g journal.Gate, format string, args ...any) {
	t.pass(g, format, args...)
	t.last().Moot = true
}

func (t *trial) fail(g journal.Gate, format string, args ...any) {
	t.Checks = append(t.Checks, journal.Check{Gate: g, Detail: fmt.Sprintf(format, args...)})
}

// orAsk is advice for a worker, who alone has the tool ask.
func (t *trial) orAsk(advice string) string {
	if t.thorough {
		return ""
	}
	return " " + advice
}

func (t *trial) last() *journal.Check { return &t.Checks[len(t.Checks)-1] }

func (t *trial) failed(g journal.Gate) bool {
	return slices.ContainsFunc(t.Checks, func(c journal.Check) bool { return c.Gate == g && !c.Passed })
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
		if len(journal.Failures(t.Checks)) > 0 && !t.thorough {
			break
		}
	}
	return ctx.Err()
}

// proofs are the gates that need nothing but commits, so that anyone can repeat them.
func (t *trial) proofs(first ...func(context.Context) error) []stage {
	return []stage{
		append(first, t.withinPaths, t.noHazards, t.noMarkers, t.changedSomething),
		{t.noRegression, t.ownCriteria},
		{t.newTestsRepeat, t.oldTestsHold, t.redFirst, t.fixesProven},
		{t.testsBite},
		{t.ownHeldOut, t.rerunRepros},
	}
}

// Lane runs the gates on the commit that a sprint has submitted.
func (k *Keeper) Lane(ctx context.Context, b board.Board, s state.Sprint) (journal.Gated, error) {
	t, err := k.trial(ctx, b, s, s.Base, s.Submitted.Commit)
	if err == nil {
		err = t.hold(ctx, t.proofs(t.trueAccount)...)
	}
	return t.Gated, err
}

// Inspect is Lane for a commit whose author is not here: it wants no account,
// and finds all that it can.
func (k *Keeper) Inspect(ctx context.Context, b board.Board, s state.Sprint) (journal.Gated, error) {
	t, err := k.trial(ctx, b, s, s.Base, s.Submitted.Commit)
	t.thorough = true
	if err == nil {
		err = t.hold(ctx, t.proofs()...)
	}
	return t.Gated, err
}

// Merge runs the gates on a sprint's merge with the tip. Where other sprints
// have merged since its lane began, their checks and its own must still hold.
func (k *Keeper) Merge(ctx context.Context, b board.Board, s state.Sprint, tip, commit string, since []state.Sprint) (journal.Merged, error) {
	t, err := k.trial(ctx, b, s, tip, commit)
	if err != nil {
		return journal.Merged{}, err
	}
	stages := []stage{{t.withinPaths, t.noRegression}, {t.endToEnd}}
	if len(since) > 0 {
		stages = []stage{
			{t.withinPaths, t.noRegression, t.ownCriteria, func(ctx context.Context) error { return t.othersCriteria(ctx, since) }},
			{t.oldTestsHold, t.endToEnd},
			{func(ctx context.Context) error { return t.heldOut(ctx, append(since, s)...) }},
		}
	}
	err = t.hold(ctx, stages...)
	return journal.Merged{Commit: commit, Checks: t.Checks, Suite: t.after.tally(), Retired: t.retired, Flaky: t.Flaky}, err
}
