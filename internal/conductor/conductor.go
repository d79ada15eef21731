// Package conductor drives a run: it prepares the base, starts the sprints that
// are ready, and integrates them one at a time. Where the fleet has a model for
// the role, that chooses among them, and proposes moves for those that are stuck.
package conductor

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"bob/internal/corpus"
	"bob/internal/durable"
	"bob/internal/llm"
	"bob/internal/manager"
	"bob/internal/state"
)

// Conductor drives one run, in the one process that holds it.
type Conductor struct {
	manager.Manager
	State       *state.Tracker
	Checkpoints string // the path of the durable engine's file
	Wait        bool   // for a person, instead of ending

	corpora             corpus.Set
	merging, publishing sync.Mutex
}

// ErrStopped says that a person stopped the run.
var ErrStopped = errors.New("stopped")

// pollEvery is how soon another process's answer or stop is seen.
const pollEvery = 200 * time.Millisecond

// Run goes on until no sprint can. The journal says how they ended.
func (c *Conductor) Run(ctx context.Context) error {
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
		if err = context.Cause(ctx); errors.Is(err, context.Canceled) {
			return ErrStopped
		}
	}
	return err
}

// listen hears `bob stop`.
func (c *Conductor) listen(ctx context.Context, stop context.CancelCauseFunc) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pollEvery):
		}
		if asked, err := state.Read(ctx, c.State, func(r *state.Run) bool { return r.StopAsked }); err != nil {
			stop(err)
		} else if asked {
			stop(ErrStopped)
		}
	}
}

// prepare does all that comes before spending.
func (c *Conductor) prepare(ctx context.Context) error {
	if err := errors.Join(c.Yard.Sweep(), c.takeCorpora(ctx)); err != nil {
		return err
	}
	r, err := state.Load(ctx, c.Log)
	if err != nil || r.Prepared != nil {
		return err
	}
	base, err := c.Yard.Clone.Base(ctx, r.Started)
	if err != nil {
		return err
	}
	prepared, err := c.Gates.Baseline(ctx, r.Board, base)
	if err = errors.Join(err, c.corpora.Check(ctx)); err != nil {
		return err
	}
	if err := c.Yard.Clone.Publish(ctx, state.Branch(r.ID, state.Integration), cmp.Or(r.Tip, base)); err != nil {
		return err
	}
	return c.Log.Append(ctx, prepared)
}

type agenda struct {
	ready  []state.Sprint
	green  bool
	choice *choice
}

func (c *Conductor) schedule(ctx context.Context) (err error) {
	engine, err := durable.Start(c.Checkpoints, c.step)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, engine.Stop()) }()

	type ending struct {
		sprint string
		err    error
	}
	ended := make(chan ending, c.Limits.Parallel)
	running := map[string]bool{}
	for {
		now, err := state.Read(ctx, c.State, func(r *state.Run) agenda {
			now := agenda{ready: r.Ready(), green: r.Green()}
			if c.Models.Room(llm.Conductor, nil) > 0 {
				now.choice = c.choiceOf(r, running)
			}
			return now
		})
		if err != nil {
			return err
		}
		if now.choice != nil {
			if err := c.choose(ctx, *now.choice); err != nil {
				return err
			}
			continue
		}
		for _, s := range now.ready {
			if len(running) < c.Limits.Parallel && !running[s.ID] {
				running[s.ID] = true
				go func() { ended <- ending{s.ID, engine.Run(durable.Job{Sprint: s.ID, Episode: s.Episode})} }()
			}
		}
		if len(running) == 0 && (now.green || !c.Wait) {
			return nil
		}
		select {
		case e := <-ended:
			if e.err != nil {
				return e.err
			}
			delete(running, e.sprint)
		case err := <-engine.Broken():
			return err
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollEvery):
		}
	}
}
