package app

import (
	"context"
	"errors"
	"path/filepath"

	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run"
	"bob/internal/run/sprint"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
)

// Held is a run that this process has taken, and no other can.
type Held struct {
	ID  string
	Seq int64 // of the last event before it was taken

	app *App
	claim
	kit
	wait bool
}

// Run drives the run until no sprint can go on or ctx ends, and lets go of it.
// How it went is in the journal: the error says only that this is not so.
func (h *Held) Run(ctx context.Context) (err error) {
	leave := h.app.notifying(ctx, h.fleet, h.log, h.release)
	defer func() { leave(err) }()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(h.held, stop)() // the next write says why
	tracker := state.Track(h.log)
	var ended journal.ProcessEnded
	for again := true; again; {
		switch err := h.conduct(ctx, tracker); {
		case errors.Is(err, run.ErrStopped) || err != nil && ctx.Err() != nil:
			ended.Stopped = true
		case err != nil:
			ended.Error = err.Error()
		}
		if green, _ := state.Read(ctx, tracker, (*state.Run).Green); green { // a failure shows below
			_ = sandbox.Remove(h.app.runDir(h.ID)) // `bob clean` tries again, and reports
		}
		// A person who steered at the last moment has been told that the run goes on.
		err := state.Update(ctx, tracker, "", func(r *state.Run) ([]journal.Event, error) {
			again = ended == (journal.ProcessEnded{}) && len(r.Ready()) > 0
			if again {
				return nil, nil
			}
			return []journal.Event{ended}, nil
		})
		if err != nil && ended.Error != "" {
			return errors.Join(errors.New(ended.Error), err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (h *Held) conduct(ctx context.Context, tracker *state.Tracker) error {
	set, models, err := routed(ctx, h.fleet, h.log, tracker)
	if err != nil {
		return err
	}
	var remote git.Remote
	commit, err := state.Read(ctx, tracker, func(r *state.Run) string {
		remote = remoteOf(r)
		return r.Commit
	})
	if err != nil {
		return err
	}
	pool, err := h.app.yard(ctx, h.ID, h.user, commit)
	if err != nil {
		return err
	}
	pool.Sandbox = h.sandbox
	pool.Timeout = h.fleet.Limits.Command
	c := &run.Scheduler{
		Sprints: sprint.Runner{Models: models, Log: h.log, Pool: pool, Limits: h.fleet.Limits, Memory: h.stocked(h.log, set),
			Screens: screenKit(h.fleet, models, h.log, h.app.ScreenDir(h.log.Run)), Shared: remote.URL != ""},
		State:       tracker,
		Checkpoints: filepath.Join(pool.Dir, "checkpoints.db"),
		Wait:        h.wait,
		Remote:      remote,
		Database:    h.app.Database,
	}
	return c.Run(ctx)
}

func (a *App) yard(ctx context.Context, run string, user git.UserRepo, commit string) (*workspace.Pool, error) {
	clone, err := git.Open(ctx, filepath.Join(a.runDir(run), "git"), user, commit)
	return &workspace.Pool{Dir: a.runDir(run), Clone: clone}, err
}
