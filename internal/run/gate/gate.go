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

// Runner runs the gates of one run.
type Runner struct {
	Corpora []journal.Corpus // as they were cloned
	Machine string           // a node's name, since a suite's result is compared only with those from the same machine

	pool  *workspace.Pool
	log   journal.Log
	locks sync.Map // by suite thread: *sync.Mutex
}

// Open returns the keeper of a run's gates. It first clones the corpora, for
// every checkout of the yard.
func Open(ctx context.Context, pool *workspace.Pool, log journal.Log, corpora corpus.Set) (*Runner, error) {
	k := &Runner{pool: pool, log: log}
	for _, c := range corpora {
		taken, err := c.Sync(ctx)
		if err != nil {
			return nil, err
		}
		k.Corpora = append(k.Corpora, journal.Corpus(taken))
		pool.Corpora = append(pool.Corpora, sandbox.CorpusClone{Dir: c.Clone(), Of: c.Path})
	}
	return k, nil
}

// WithLog returns the same gates with another log.
func (k *Runner) WithLog(log journal.Log) *Runner {
	return &Runner{Corpora: k.Corpora, Machine: k.Machine, pool: k.pool, log: log}
}

func (k *Runner) lock(name string) (unlock func()) {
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
	journal.GatesRan
}

func (k *Runner) trial(ctx context.Context, b board.Board, s state.Sprint, base, commit string) (*trial, error) {
	changes, err := k.pool.Clone.Changes(ctx, base, commit)
	return &trial{site: k.site(b, commit), sprint: s, base: base, changes: changes, GatesRan: journal.GatesRan{Commit: commit}}, err
}

func (t *trial) pass(g journal.Gate, format string, args ...any) {
	t.Checks = append(t.Checks, journal.Check{Gate: g, Passed: true, Detail: fmt.Sprintf(format, args...)})
}

// moot says that a proof does not apply, and why.
func (t *trial) moot(g journal.Gate, format string, args ...any) {
	t.pass(g, format, args...)
	t.last().NotApplicable = true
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

// Check runs the gates on the commit that a sprint has submitted.
func (k *Runner) Check(ctx context.Context, b board.Board, s state.Sprint) (journal.GatesRan, error) {
	t, err := k.trial(ctx, b, s, s.Workspace.Base, s.Verdicts.Submitted.Commit)
	if err == nil {
		err = t.hold(ctx, t.proofs(t.trueAccount)...)
	}
	return t.GatesRan, err
}

// Inspect is Lane for a commit whose author is not here: it wants no account,
// and finds all that it can.
func (k *Runner) Inspect(ctx context.Context, b board.Board, s state.Sprint) (journal.GatesRan, error) {
	t, err := k.trial(ctx, b, s, s.Workspace.Base, s.Verdicts.Submitted.Commit)
	t.thorough = true
	if err == nil {
		err = t.hold(ctx, t.proofs()...)
	}
	return t.GatesRan, err
}

// CheckMerge runs the gates on a sprint's merge with the tip. Where other sprints
// have merged since its lane began, their checks and its own must still hold.
func (k *Runner) CheckMerge(ctx context.Context, b board.Board, s state.Sprint, tip, commit string, since []state.Sprint) (journal.SprintMerged, error) {
	t, err := k.trial(ctx, b, s, tip, commit)
	if err != nil {
		return journal.SprintMerged{}, err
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
	return journal.SprintMerged{Commit: commit, Checks: t.Checks, Suite: t.after.tally(), Retired: t.retired, Flaky: t.Flaky}, err
}
