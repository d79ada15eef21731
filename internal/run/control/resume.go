package control

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"bob/internal/base/usage"
	"bob/internal/model/budget"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/lifecycle"
	"bob/internal/run/preflight"
	"bob/internal/workspace/home"
)

// Resume acquires a run again, and the caller must then call [Execution.Run]. It returns nil if there is nothing to run:
// either the run is green, or its own process is live and has been passed the options.
func Resume(ctx context.Context, h *home.Home, run string, o Options) (*Execution, error) {
	log, err := h.Find(ctx, run)
	if err != nil {
		return nil, err
	}
	r, err := state.Load(ctx, log)
	switch {
	case err != nil:
		return nil, err
	case r.Repo == "":
		return nil, usage.Errorf("%s is no run; repeat the command that began it to continue, or see how far it came with `bob log %[1]s`", r.ID)
	case r.Green() && (o.Board != "" || o.Retry != ""):
		return nil, alreadyGreenError(r)
	case r.Green() && r.Ended != nil:
		return nil, nil
	}
	if o.Retry != "" {
		if _, err := haltedSprint(r, o.Retry); err != nil {
			return nil, err
		}
	}
	process, err := lifecycle.Acquire(ctx, h, r.ID, home.RepoLock(r.Repo))
	if errors.Is(err, home.ErrLocked) {
		return nil, steerLiveRun(ctx, h, log, r, o)
	}
	if err != nil {
		return nil, err
	}
	e := newExecution(h, o)
	e.ID = r.ID
	e.process = process
	if err := e.resume(ctx, o); err != nil {
		e.close(nil)
		return nil, err
	}
	return e, nil
}

// resume loads and checks all that the acquired run needs, and records that it is resumed.
func (e *Execution) resume(ctx context.Context, o Options) error {
	h := e.home
	log := e.process.Log
	// The state is loaded again, because another process could change it until the run was acquired.
	r, err := state.Load(ctx, log)
	if err != nil {
		return err
	}
	e.Seq = r.Seq
	repo, fleetPath, err := resumeLocation(ctx, h, r)
	if err != nil {
		return err
	}
	boardEvents, err := reloadBoard(ctx, r, repo, o.Board)
	if err != nil {
		return err
	}
	// The checks and the sandbox below must follow the new board.
	for _, event := range boardEvents {
		r.Apply(journal.Entry{Seq: r.Seq, Event: event})
	}
	if r.Remote != "" {
		if err := checkShareable(r.Board); err != nil {
			return err
		}
	}
	f, err := h.LoadFleetAt(fleetPath)
	if err != nil {
		return err
	}
	lifecycle.KeepAgentCaps(h.Actor, f, r.Process.Caps)
	e.deps, err = preflight.Load(ctx, h, f, repo, o.NoSandbox, preflight.HiddenPaths(r.Board, r.BoardPath)...)
	if err != nil {
		return err
	}
	if err := e.deps.CheckBoard(ctx, r.Commit, r.Board, r.BoardPath); err != nil {
		return err
	}
	e.memory, err = e.store.ForBoard(ctx, e.deps, r.Board, r.BoardPath, r.Started)
	if err != nil {
		return err
	}
	// A killed process may have left git's lock files on the run's branches.
	if err := e.deps.User.Unlock(state.Branch(r.ID, "")); err != nil {
		return err
	}
	if o.Retry != "" {
		if err := log.For(o.Retry).Append(ctx, journal.RetryRequested{}); err != nil {
			return err
		}
	}
	resumed := []journal.Event{journal.RunResumed{Caps: o.Caps, By: h.Actor}}
	return log.Append(ctx, slices.Concat(resumed, lifecycle.StartEvents(f, e.deps.Sandbox), boardEvents)...)
}

// CheckCaps refuses new caps under which a run or a job would halt at once.
// It is for callers who would not see that halt, because it would happen in another process.
func CheckCaps(ctx context.Context, log journal.Log, caps journal.Caps) error {
	r, err := state.Load(ctx, log)
	if err != nil {
		return err
	}
	reason, err := budget.TooLow(ctx, log, r, caps)
	if reason != "" {
		return usage.Error(reason)
	}
	return err
}

func alreadyGreenError(r *state.Run) error {
	return usage.Errorf("run %s is green; merge it, and start a new run for more work", r.ID)
}

// steerLiveRun passes the options of a resume to the process that has the run, through the journal.
// That process then takes up a changed board or new caps, or tries again what it has paused.
func steerLiveRun(ctx context.Context, h *home.Home, log journal.Log, r *state.Run, o Options) error {
	live, err := h.IsLive(ctx, r.ID)
	if err != nil {
		return err
	}
	if !live {
		// It is the repository that is locked, by another run.
		return errBusy
	}
	paused := slices.ContainsFunc(r.Sprints(), func(s state.Sprint) bool { return s.Halt != nil && !s.Halt.Why.NeedsAnswer() })
	changesSprints := o.Board != "" || o.Retry != ""
	changesCaps := o.Caps != journal.Caps{}
	if !paused && !changesSprints && !changesCaps {
		return alreadyLiveError(ctx, h, r.ID)
	}
	if err := CheckCaps(ctx, log, o.Caps); err != nil {
		return err
	}
	if o.Board != "" {
		if err := changeLiveBoard(ctx, h, log, r, o.Board); err != nil {
			return err
		}
	}
	if o.Retry != "" {
		if err := log.For(o.Retry).Append(ctx, journal.RetryRequested{}); err != nil {
			return err
		}
	}
	if changesSprints && !changesCaps {
		return nil
	}
	return log.Append(ctx, journal.RunResumed{Caps: o.Caps, By: h.Actor})
}

func alreadyLiveError(ctx context.Context, h *home.Home, run string) error {
	// An error here only makes the message less precise.
	if elsewhere, _ := h.IsLeasedElsewhere(ctx, run); elsewhere {
		return fmt.Errorf("run %s is alive on another machine; watch it with `bob log --follow %[1]s`. "+
			"If that machine has just died, try again in %s", run, home.DefaultLeaseTimeout)
	}
	return fmt.Errorf("run %s is alive in another process; watch it with `bob log --follow %[1]s`, or end it with `bob stop %[1]s`", run)
}
