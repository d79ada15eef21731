package app

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"bob/internal/config/board"
	"bob/internal/model/budget"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/workspace/sandbox"
)

// Resume takes a run again. It returns nil where there is nothing to take: the
// run is green, or its own process is alive and has been told to go on.
func (a *App) Resume(ctx context.Context, run string, o Options) (_ *Held, err error) {
	log, err := a.find(ctx, run)
	if err != nil {
		return nil, err
	}
	r, err := state.Load(ctx, log)
	switch {
	case err != nil:
		return nil, err
	case r.Repo == "":
		return nil, misuse("%s is no run; the command that began it goes on with it, and `bob log %[1]s` shows how far it came", r.ID)
	case r.Green() && (o.Board != "" || o.Retry != ""):
		return nil, errGreen(r)
	case r.Green() && r.Ended != nil:
		return nil, nil
	}
	if o.Retry != "" {
		if _, err := halted(r, o.Retry); err != nil {
			return nil, err
		}
	}
	c, err := a.hold(ctx, r.ID, repoLock(r.Repo))
	if errors.Is(err, errHeld) {
		return nil, a.nudge(ctx, log, r, o)
	} else if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			c.release()
		}
	}()
	log = c.log
	if r, err = state.Load(ctx, log); err != nil { // now that nobody else can move it
		return nil, err
	}
	amendment, err := a.amend(ctx, r, o.Board)
	if err != nil {
		return nil, err
	}
	for _, e := range amendment { // the sandbox follows the new board
		r.Apply(journal.Entry{Seq: r.Seq, Event: e})
	}
	if err := portable(r.Board); err != nil && r.Remote != "" {
		return nil, err
	}
	dir, fleetPath, err := a.placeOf(ctx, r)
	if err != nil {
		return nil, err
	}
	k, err := a.equip(ctx, dir, fleetPath, o.NoSandbox, unseen(r.Board, r.BoardPath))
	if err != nil {
		return nil, err
	}
	a.holdTo(k.fleet, r.Process)
	if err := k.admits(ctx, r.Commit, r.Board, r.BoardPath); err != nil {
		return nil, err
	}
	if k.shelf, err = a.shelf(ctx, k, r.Board, r.BoardPath, r.Started); err != nil {
		return nil, err
	}
	if err := k.user.Unlock(state.Branch(r.ID, "")); err != nil {
		return nil, err
	}
	if o.Retry != "" {
		if err := log.For(o.Retry).Append(ctx, journal.RetryRequested{}); err != nil {
			return nil, err
		}
	}
	held := &Held{ID: r.ID, Seq: r.Seq, app: a, claim: c, kit: k, wait: o.Wait}
	return held, log.Append(ctx, slices.Concat([]journal.Event{journal.RunResumed{Caps: o.Caps, By: a.Actor}}, k.launched(), amendment)...)
}

// suffice refuses new caps that leave a run no room.
func suffice(ctx context.Context, log journal.Log, caps journal.Caps) error {
	r, err := state.Load(ctx, log)
	if err != nil {
		return err
	}
	why, err := budget.TooLow(ctx, log, r, caps)
	if why != "" {
		return Misuse(why)
	}
	return err
}

func errGreen(r *state.Run) error {
	return misuse("run %s is green; merge it, and start a new run for more work", r.ID)
}

// nudge steers a live run: it takes a changed board, or tries again what it has paused.
func (a *App) nudge(ctx context.Context, log journal.Log, r *state.Run, o Options) error {
	live, err := a.live(ctx, r.ID)
	paused := slices.ContainsFunc(r.Sprints(), func(s state.Sprint) bool { return s.Halt != nil && !s.Halt.Why.NeedsAnswer() })
	steers := o.Board != "" || o.Retry != ""
	switch {
	case err != nil:
		return err
	case !live:
		return errBusy
	case !paused && !steers && o.Caps == journal.Caps{}:
		if away, _ := a.elsewhere(ctx, r.ID); away { // live has just read that
			return fmt.Errorf("run %s is alive on another machine; watch it with `bob log --follow %[1]s`. If that machine has just died, try again in %s", r.ID, DefaultPatience)
		}
		return fmt.Errorf("run %s is alive in another process; watch it with `bob log --follow %[1]s`, or end it with `bob stop %[1]s`", r.ID)
	}
	if err := suffice(ctx, log, o.Caps); err != nil { // the halt would come in another process, out of sight
		return err
	}
	if o.Board != "" {
		err = a.amendLive(ctx, log, r, o.Board)
	}
	if o.Retry != "" && err == nil {
		err = log.For(o.Retry).Append(ctx, journal.RetryRequested{})
	}
	if err != nil || steers && o.Caps == (journal.Caps{}) {
		return err
	}
	return log.Append(ctx, journal.RunResumed{Caps: o.Caps, By: a.Actor})
}

// amend returns the events that give a run a changed board.
func (a *App) amend(ctx context.Context, r *state.Run, path string) ([]journal.Event, error) {
	if path == "" {
		if b, err := board.Load(r.BoardPath); err == nil && !reflect.DeepEqual(b, r.Written) {
			return []journal.Event{journal.Warned{Text: r.BoardPath + " has changed, but the run keeps the board that it has; `bob resume --board FILE` takes the new one"}}, nil
		}
		return nil, nil
	}
	b, abs, err := a.loadBoard(ctx, path)
	if err != nil {
		return nil, err
	}
	return amendment(r, b, abs)
}

func amendment(r *state.Run, b board.Board, path string) ([]journal.Event, error) {
	if reflect.DeepEqual(b, r.Written) {
		return nil, nil
	}
	if err := r.CheckBoardChange(b); err != nil {
		return nil, misuse("%s: %v", path, err)
	}
	return []journal.Event{journal.BoardChanged{Board: b, Path: path, Changes: board.Changes(r.Written, b)}}, nil
}

// amendLive changes the sprints of a live run. Its baseline and its sandbox were made for the rest of the board.
func (a *App) amendLive(ctx context.Context, log journal.Log, r *state.Run, path string) error {
	b, abs, err := a.loadBoard(ctx, path)
	if err == nil && b.NeedsBrowser() {
		var box *sandbox.Sandbox
		box, err = sandbox.Open(ctx, sandbox.Options{Off: r.Process.Sandbox == string(sandbox.None)})
		if err == nil {
			err = screens(b, box)
		}
	}
	if err != nil {
		return err
	}
	return state.Update(ctx, state.Track(log), "", func(r *state.Run) ([]journal.Event, error) {
		hidden := unseen(r.Board, r.BoardPath)
		switch {
		case r.Green():
			return nil, errGreen(r)
		case state.Commands(b) != state.Commands(r.Board) || !slices.Equal(b.Corpora, r.Board.Corpora) || !slices.Equal(b.Memory, r.Board.Memory) ||
			slices.ContainsFunc(unseen(b, abs), func(name string) bool { return !slices.Contains(hidden, name) }):
			return nil, misuse("run %s is alive, so only its sprints can change; for other commands, corpora or memory, or new held-out checks, first end it with `bob stop`", r.ID)
		case reflect.DeepEqual(b, r.Written):
			return nil, misuse("%s is the board that run %s has; save your changes to it first", path, r.ID)
		}
		return amendment(r, b, abs)
	})
}
