// Package query answers the commands that only read a run: it finds the run by its id, checks whether it is live, and
// builds one of the views of the other report packages. Start with [Status].
package query

import (
	"context"
	"slices"
	"time"

	"bob/internal/base/usage"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/report/follow"
	"bob/internal/report/receipts"
	"bob/internal/report/status"
	"bob/internal/workspace/home"
)

// Status returns where a run stands.
func Status(ctx context.Context, h *home.Home, run string) (status.Run, error) {
	log, live, err := h.FindLive(ctx, run)
	if err != nil {
		return status.Run{}, err
	}
	r, err := loadCached(ctx, h.CacheDir(log.Run), log)
	if err == nil && r.Repo == "" {
		err = notRunError(r.ID)
	}
	return status.Of(r, live), err
}

func notRunError(id string) error {
	return usage.Errorf("%s is no run; see it with `bob log %[1]s` or `bob receipts %[1]s`", id)
}

// AwaitChange returns a run's [Status] once the state of the run or of one of its sprints has changed, or the timeout
// has passed. It does not wait for a run that is not running. Meanwhile it passes each new event to handle.
func AwaitChange(ctx context.Context, h *home.Home, run string, timeout time.Duration, handle func(journal.Entry)) (status.Run, error) {
	log, live, err := h.FindLive(ctx, run)
	if err != nil {
		return status.Run{}, err
	}
	r, err := state.Load(ctx, log)
	if err != nil {
		return status.Run{}, err
	}
	before := status.Of(r, live)
	if r.Repo == "" || before.State != status.Running {
		return Status(ctx, h, log.Run)
	}
	deadline := time.Now().Add(timeout)
	cursor := follow.Cursor{Log: log, Seq: r.Seq}
	err = follow.Poll(ctx.Done(), func() (bool, error) {
		live, err := h.IsLive(ctx, log.Run)
		if err != nil {
			return false, err
		}
		entries, err := cursor.Next(ctx)
		if err != nil {
			return false, err
		}
		for _, entry := range entries {
			r.Apply(entry)
			handle(entry)
		}
		return !sameStates(before, status.Of(r, live)) || time.Now().After(deadline), ctx.Err()
	})
	if err != nil {
		return status.Run{}, err
	}
	return Status(ctx, h, log.Run)
}

func sameStates(a, b status.Run) bool {
	return a.State == b.State && slices.EqualFunc(a.Sprints, b.Sprints, func(x, y status.Sprint) bool { return x.State == y.State })
}

// Receipts returns the bill of a run or a job, and what it proved.
func Receipts(ctx context.Context, h *home.Home, id string) (receipts.Receipts, error) {
	log, live, err := h.FindLive(ctx, id)
	if err != nil {
		return receipts.Receipts{}, err
	}
	return receipts.Load(ctx, log, live)
}

// EventOptions say which events to read.
type EventOptions struct {
	Run string
	// Threads includes the conversations.
	Threads bool
	// Follow keeps reading until the run's process ends or the context is cancelled.
	Follow bool
}

// Events passes the events of a run or a job to handle, in batches.
func Events(ctx context.Context, h *home.Home, o EventOptions, handle func([]journal.Entry) error) error {
	log, err := h.Find(ctx, o.Run)
	if err != nil {
		return err
	}
	cursor := follow.Cursor{Log: log, Threads: o.Threads}
	return follow.Poll(ctx.Done(), func() (bool, error) {
		// Liveness is checked first, so that the last read comes after the process's last write.
		live, err := h.IsLive(ctx, log.Run)
		if err != nil {
			return false, err
		}
		entries, err := cursor.Next(ctx)
		if len(entries) > 0 {
			err = handle(entries)
		}
		return !o.Follow || !live, err
	})
}
