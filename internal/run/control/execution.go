package control

import (
	"context"
	"errors"
	"path/filepath"

	"bob/internal/evidence/memory/tool"
	"bob/internal/model"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run"
	"bob/internal/run/lifecycle"
	"bob/internal/run/preflight"
	"bob/internal/run/recall"
	"bob/internal/run/sprint"
	"bob/internal/workspace/home"
	"bob/internal/workspace/sandbox"
)

// Execution is a run that this process has acquired, and that is ready to be run.
type Execution struct {
	ID string
	// Seq is the sequence number of the run's last event before this process acquired it.
	Seq int64

	home    *home.Home
	process *lifecycle.Process
	deps    preflight.Deps
	store   *recall.Store
	memory  *tool.Memory
	wait    bool
}

// Run runs the scheduler until no sprint can continue or the run is stopped, and then releases the run.
// The outcome is in the journal. Run returns an error only if the outcome could not be recorded.
func (e *Execution) Run(ctx context.Context) (err error) {
	defer func() { e.close(err) }()
	e.process.Notify(ctx, e.deps.Fleet)
	ctx = e.process.Watch(ctx, e.Seq, nil)
	tracker := state.Track(e.process.Log)
	for {
		ended := endEvent(ctx, e.schedule(ctx, tracker))
		// If this read fails, so does recordEnd, which reports it.
		if green, _ := state.Read(ctx, tracker, (*state.Run).Green); green {
			// If the removal fails, `bob clean` tries again and reports why.
			_ = sandbox.Remove(e.home.RunDir(e.ID))
		}
		recorded, err := recordEnd(ctx, tracker, ended)
		if err != nil && ended.Error != "" {
			return errors.Join(errors.New(ended.Error), err)
		}
		if err != nil || recorded {
			return err
		}
	}
}

// close releases the run, if it was acquired, and closes the memory.
func (e *Execution) close(unrecorded error) {
	if e.process != nil {
		e.process.Release(unrecorded)
	}
	// The memory's writes are already committed.
	_ = e.store.Close()
}

// endEvent returns the event that records how the scheduler ended.
func endEvent(ctx context.Context, err error) journal.ProcessEnded {
	switch {
	case err == nil:
		return journal.ProcessEnded{}
	case errors.Is(err, run.ErrStopped) || ctx.Err() != nil:
		return journal.ProcessEnded{Stopped: true}
	}
	return journal.ProcessEnded{Error: err.Error()}
}

// recordEnd records the end of the process, unless a sprint has become ready since the scheduler ran out of work.
// That happens if the user answers at the last moment, and that user has been told that the run continues.
func recordEnd(ctx context.Context, tracker *state.Tracker, ended journal.ProcessEnded) (recorded bool, err error) {
	err = state.Update(ctx, tracker, "", func(r *state.Run) ([]journal.Event, error) {
		interrupted := ended != journal.ProcessEnded{}
		recorded = interrupted || len(r.Ready()) == 0
		if !recorded {
			return nil, nil
		}
		return []journal.Event{ended}, nil
	})
	return recorded, err
}

// schedule opens the models and the checkouts, builds the scheduler from them, and runs it.
func (e *Execution) schedule(ctx context.Context, tracker *state.Tracker) error {
	f := e.deps.Fleet
	log := e.process.Log
	models, err := model.Open(ctx, f, log, tracker)
	if err != nil {
		return err
	}
	router, err := models.Router(ctx)
	if err != nil {
		return err
	}
	remote, err := state.Read(ctx, tracker, preflight.RemoteOf)
	if err != nil {
		return err
	}
	started, err := state.Read(ctx, tracker, func(r *state.Run) journal.RunStarted { return r.RunStarted })
	if err != nil {
		return err
	}
	pool, err := e.home.RunPool(ctx, e.ID, e.deps.Repo, started)
	if err != nil {
		return err
	}
	pool.Timeout = f.Limits.Command
	e.memory.Log = log
	e.memory.Embedder = recall.Embedder(f, models, e.ID)
	scheduler := &run.Scheduler{
		Sprints: sprint.Deps{
			Models:  router,
			Log:     log,
			Pool:    pool,
			Limits:  f.Limits,
			Memory:  e.memory,
			Screens: preflight.ScreenDeps(f, router, log, e.home.ScreenDir(e.ID)),
			Shared:  remote.URL != "",
		},
		State:       tracker,
		Checkpoints: filepath.Join(pool.Dir, "checkpoints.db"),
		Wait:        e.wait,
		Remote:      remote,
		Database:    e.home.Database,
	}
	return scheduler.Run(ctx)
}
