package control

import (
	"context"
	"reflect"
	"slices"

	"bob/internal/base/usage"
	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/preflight"
	"bob/internal/workspace/home"
	"bob/internal/workspace/sandbox"
)

// reloadBoard returns the events that give a resumed run the board at path.
// With an empty path the run keeps its board, and there is only a warning if its file has changed.
func reloadBoard(ctx context.Context, h *home.Home, r *state.Run, path string) ([]journal.Event, error) {
	if path == "" {
		if b, err := board.Load(r.BoardPath); err == nil && !reflect.DeepEqual(b, r.Written) {
			warning := r.BoardPath + " has changed, but the run keeps the board that it has; `bob resume --board FILE` takes the new one"
			return []journal.Event{journal.Warned{Text: warning}}, nil
		}
		return nil, nil
	}
	b, abs, err := preflight.LoadBoard(ctx, h.WorkDir, path)
	if err != nil {
		return nil, err
	}
	return boardChange(r, b, abs)
}

// boardChange returns the event that replaces a run's board with b, or none if they are equal.
func boardChange(r *state.Run, b board.Board, path string) ([]journal.Event, error) {
	if reflect.DeepEqual(b, r.Written) {
		return nil, nil
	}
	if err := r.CheckBoardChange(b); err != nil {
		return nil, usage.Errorf("%s: %v", path, err)
	}
	return []journal.Event{journal.BoardChanged{Board: b, Path: path, Changes: board.Changes(r.Written, b)}}, nil
}

// changeLiveBoard gives a live run the board at path, if it differs only in its sprints.
func changeLiveBoard(ctx context.Context, h *home.Home, log journal.Log, r *state.Run, path string) error {
	b, abs, err := preflight.LoadBoard(ctx, h.WorkDir, path)
	if err != nil {
		return err
	}
	if b.NeedsBrowser() {
		box, err := sandbox.Open(ctx, sandbox.Options{Off: r.Process.Sandbox == string(sandbox.None)})
		if err != nil {
			return err
		}
		if err := preflight.CheckBrowser(b, box); err != nil {
			return err
		}
	}
	return state.Update(ctx, state.Track(log), "", func(r *state.Run) ([]journal.Event, error) {
		switch {
		case r.Green():
			return nil, alreadyGreenError(r)
		case needsRestart(r, b, abs):
			return nil, usage.Errorf("run %s is alive, so only its sprints can change; "+
				"for other commands, corpora or memory, or new held-out checks, first end it with `bob stop`", r.ID)
		case reflect.DeepEqual(b, r.Written):
			return nil, usage.Errorf("%s is the board that run %s has; save your changes to it first", path, r.ID)
		}
		return boardChange(r, b, abs)
	})
}

// needsRestart reports whether b changes anything from which the live process made its baseline, sandbox or memory.
func needsRestart(r *state.Run, b board.Board, path string) bool {
	hidden := preflight.HiddenPaths(r.Board, r.BoardPath)
	hidesMore := slices.ContainsFunc(preflight.HiddenPaths(b, path), func(name string) bool { return !slices.Contains(hidden, name) })
	return hidesMore ||
		state.Commands(b) != state.Commands(r.Board) ||
		!slices.Equal(b.Corpora, r.Board.Corpora) ||
		!slices.Equal(b.Memory, r.Board.Memory)
}
