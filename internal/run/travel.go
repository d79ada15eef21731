package run

import (
	"context"
	"fmt"
	"time"

	"bob/internal/base/wait"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/sprint"
	"bob/internal/workspace/git"
)

// arrive brings here all that a step needs, in a run whose sprints move between machines.
func (c *Scheduler) arrive(ctx context.Context, in sprint.Input) error {
	if !c.Sprints.Shared {
		return nil
	}
	if err := c.insist(ctx, func() error { return c.Sprints.Pool.Clone.FetchRemote(ctx, c.Remote, in.Tip) }); err != nil {
		return err
	}
	if _, here := c.arrived.Load(in.Sprint.ID); here || in.Sprint.Stage() == state.Publish {
		return nil
	}
	_, err := c.Sprints.Receive(ctx, in.Sprint)
	if err == nil {
		c.arrived.Store(in.Sprint.ID, true)
	}
	return err
}

// depart makes what a step's events name available to other machines, and returns what else to record for that.
func (c *Scheduler) depart(ctx context.Context, s state.Sprint, event journal.Event) ([]journal.Event, error) {
	if !c.Sprints.Shared {
		return nil, nil
	}
	if merged, ok := event.(journal.SprintMerged); ok {
		return nil, c.insist(ctx, func() error { return c.Sprints.Pool.Clone.Push(ctx, c.Remote, git.NextBranch, merged.Commit) })
	}
	return c.Sprints.Send(ctx, s, event)
}

// insist waits out an outage of the remote for as long as one of a provider.
func (c *Scheduler) insist(ctx context.Context, reach func() error) error {
	began := time.Now()
	for pause := time.Second; ; pause = min(2*pause, time.Minute) {
		err := reach()
		if err == nil || ctx.Err() != nil || time.Since(began)+pause > c.Sprints.Limits.Outage {
			return err
		}
		if pause == time.Second {
			if err := c.Sprints.Log.Append(ctx, journal.Warned{Text: fmt.Sprintf("waiting up to %s for the remote: %v", c.Sprints.Limits.Outage, err)}); err != nil {
				return err
			}
		}
		if wait.Sleep(ctx, pause) != nil {
			return err
		}
	}
}
