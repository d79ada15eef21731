// Package run drives a run: it prepares the base, starts the sprints that
// are ready, and integrates them one at a time. Where the fleet has a model for
// the role, that chooses among them, and proposes moves for those that are stuck.
package run

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"bob/internal/base/wait"
	"bob/internal/record/state"
	"bob/internal/run/sprint"
	"bob/internal/workspace/corpus"
	"bob/internal/workspace/git"
)

// Scheduler drives one run, in the one process that holds it.
type Scheduler struct {
	Sprints     sprint.Runner
	State       *state.Tracker
	Checkpoints string // the path of the durable engine's file
	Wait        bool   // for a person, instead of ending

	// If its sprints move between machines.
	Remote   git.Remote
	Database string
	arrived  sync.Map // sprints whose lanes here are up to date

	corpora             corpus.Set
	merging, publishing sync.Mutex
}

// ErrStopped says that a person stopped the run.
var ErrStopped = errors.New("stopped")

// pollEvery is how soon another process's answer or stop is seen.
const pollEvery = 200 * time.Millisecond

// Run goes on until no sprint can. The journal says how they ended.
func (c *Scheduler) Run(ctx context.Context) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go c.listen(ctx, stop)

	err := c.prepare(ctx)
	if err == nil {
		err = c.schedule(ctx)
	}
	if err == nil {
		err = c.lastLook(ctx)
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
		if errors.Is(err, context.Canceled) {
			return ErrStopped
		}
	}
	return err
}

// listen hears `bob stop`.
func (c *Scheduler) listen(ctx context.Context, stop context.CancelCauseFunc) {
	for wait.Sleep(ctx, pollEvery) == nil {
		if asked, err := state.Read(ctx, c.State, func(r *state.Run) bool { return r.StopRequested }); err != nil {
			stop(err)
		} else if asked {
			stop(ErrStopped)
		}
	}
}

// prepare does all that comes before spending.
func (c *Scheduler) prepare(ctx context.Context) error {
	if err := errors.Join(c.Sprints.Pool.RemoveLeftovers(), c.takeCorpora(ctx)); err != nil {
		return err
	}
	r, err := state.Load(ctx, c.Sprints.Log)
	if err != nil {
		return err
	}
	if c.Sprints.Shared && r.Tip != "" { // it may have been held elsewhere
		err = errors.Join(c.Sprints.Pool.Clone.IgnoreArtifacts(r.Board.Dir), c.insist(ctx, func() error { return c.Sprints.Pool.Clone.FetchRemote(ctx, c.Remote, r.Tip) }))
	}
	if err != nil || r.Baseline != nil {
		return err
	}
	base, err := c.Sprints.Pool.Clone.Base(ctx, r.Started)
	if err != nil {
		return err
	}
	prepared, err := c.Sprints.Gates.Baseline(ctx, r.Board, base)
	if err = errors.Join(err, c.corpora.Check(ctx)); err != nil {
		return err
	}
	if err := c.Sprints.Pool.Clone.Publish(ctx, state.Branch(r.ID, state.Integration), cmp.Or(r.Tip, base)); err != nil {
		return err
	}
	return c.Sprints.Log.Append(ctx, prepared)
}
