package app

import (
	"context"
	"slices"
	"time"

	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/report/status"
)

// Await is Status, once the state of a running run or of one of its sprints has
// changed, or some time has passed. Meanwhile each gets the run's new events.
func (a *App) Await(ctx context.Context, run string, within time.Duration, each func(journal.Entry)) (status.Run, error) {
	log, live, err := a.look(ctx, run)
	if err != nil {
		return status.Run{}, err
	}
	r, err := state.Load(ctx, log)
	if err != nil {
		return status.Run{}, err
	}
	was := status.Of(r, live)
	deadline := time.Now().Add(within)
	for now := was; r.Repo != "" && now.State == status.Running && sameStates(was, now) && time.Now().Before(deadline); now = status.Of(r, live) {
		select {
		case <-time.After(followEvery):
		case <-ctx.Done():
			return now, ctx.Err()
		}
		if live, err = a.live(ctx, log.Run); err != nil {
			return now, err
		}
		entries, err := log.Events(ctx, r.Seq)
		if err != nil {
			return now, err
		}
		for _, e := range entries {
			r.Apply(e)
			each(e)
		}
	}
	return a.Status(ctx, log.Run)
}

func sameStates(a, b status.Run) bool {
	return slices.EqualFunc(a.Sprints, b.Sprints, func(x, y status.Sprint) bool { return x.State == y.State })
}
