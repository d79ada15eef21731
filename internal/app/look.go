package app

import (
	"context"
	"time"

	"bob/internal/record/journal"
	"bob/internal/report/receipts"
	"bob/internal/report/status"
)

// look finds a run, and whether it is alive. That is asked before the journal
// is read, so a run that ends in between is not taken for a killed one.
func (a *App) look(ctx context.Context, run string) (log journal.Log, live bool, err error) {
	log, err = a.find(ctx, run)
	if err == nil {
		live, err = a.live(ctx, log.Run)
	}
	return log, live, err
}

// Status says where a run stands.
func (a *App) Status(ctx context.Context, run string) (status.Run, error) {
	log, live, err := a.look(ctx, run)
	if err != nil {
		return status.Run{}, err
	}
	r, err := a.loadCached(ctx, log)
	if err == nil && r.Repo == "" {
		err = noRun(r.ID)
	}
	return status.Of(r, live), err
}

func noRun(id string) error {
	return misuse("%s is no run; see it with `bob log %[1]s` or `bob receipts %[1]s`", id)
}

// Receipts account for a run.
func (a *App) Receipts(ctx context.Context, run string) (receipts.Receipts, error) {
	log, live, err := a.look(ctx, run)
	if err != nil {
		return receipts.Receipts{}, err
	}
	return receipts.Load(ctx, log, live)
}

// Reading says which of a run's events to read.
type Reading struct {
	Run     string
	Threads bool // the conversations too
	Follow  bool // until the run's process ends
}

const followEvery = 100 * time.Millisecond

// Read gives a run's events to each, in batches.
func (a *App) Read(ctx context.Context, r Reading, each func([]journal.Entry) error) error {
	log, err := a.find(ctx, r.Run)
	if err != nil {
		return err
	}
	read := log.Events
	if r.Threads {
		read = log.AllEvents
	}
	for seq := int64(0); ; {
		live, err := a.live(ctx, log.Run)
		if err != nil {
			return err
		}
		entries, err := read(ctx, seq)
		if err != nil {
			return err
		}
		if len(entries) > 0 {
			seq = entries[len(entries)-1].Seq
			if err := each(entries); err != nil {
				return err
			}
		}
		if !r.Follow || !live {
			return nil
		}
		select {
		case <-time.After(followEvery):
		case <-ctx.Done():
			r.Follow = false // one last look
		}
	}
}
