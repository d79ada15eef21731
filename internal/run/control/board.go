package control

import (
	"context"
	"os"
	"slices"

	"bob/internal/base/usage"
	"bob/internal/config/board"
	"bob/internal/config/project"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/preflight"
	"bob/internal/workspace/git"
	"bob/internal/workspace/home"
	"bob/internal/workspace/sandbox"
)

// reloadBoard returns the events that give a resumed run the board at path, with the bob.yaml of the repository at repo.
// With an empty path the run keeps its board, and there is only a warning if one of those files has changed.
func reloadBoard(ctx context.Context, r *state.Run, repo, path string) ([]journal.Event, error) {
	if path != "" {
		file, err := loadBoardFor(ctx, r, repo, path)
		if err != nil {
			return nil, err
		}
		return boardChange(r, file)
	}
	file, err := loadBoardFor(ctx, r, repo, r.BoardPath)
	if err != nil || board.Equal(file.Board, r.Written) {
		return nil, nil //nolint:nilerr // The run does not need its files.
	}
	changed := r.BoardPath
	if file.Board.Fingerprint() != r.Written.Fingerprint() {
		changed += " or " + project.FileName
	}
	warning := changed + " has changed, but the run keeps the board that it has; `bob resume --board FILE` takes the new one"
	return []journal.Event{journal.Warned{Text: warning}}, nil
}

// loadBoardFor loads a board for a run that has begun. Detection reads the run's own base, wherever the user has moved since.
func loadBoardFor(ctx context.Context, r *state.Run, repo, path string) (preflight.BoardFile, error) {
	user, err := git.Find(ctx, repo)
	if err != nil {
		return preflight.BoardFile{}, err
	}
	return preflight.LoadBoard(ctx, user, r.Commit, path)
}

// boardChange returns the event that replaces a run's board with that of a file, or none if they are equal.
func boardChange(r *state.Run, file preflight.BoardFile) ([]journal.Event, error) {
	b := file.Board
	if board.Equal(b, r.Written) {
		return nil, nil
	}
	if err := r.CheckBoardChange(b); err != nil {
		return nil, usage.Errorf("%s: %v", file.Path, err)
	}
	changed := journal.BoardChanged{Board: b, Path: file.Path, Changes: board.Changes(r.Written, b), CommandsFrom: file.Source}
	return []journal.Event{changed}, nil
}

// changeLiveBoard gives a live run the board at path, if it differs only in its sprints.
func changeLiveBoard(ctx context.Context, h *home.Home, log journal.Log, r *state.Run, path string) error {
	repo := r.Repo
	// The process of a run may be on another machine, where the repository has another path.
	if _, err := os.Stat(repo); err != nil {
		repo = h.WorkDir
	}
	file, err := loadBoardFor(ctx, r, repo, path)
	if err != nil {
		return err
	}
	b := file.Board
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
		case needsRestart(r, b, file.Path):
			return nil, usage.Errorf("run %s is alive, so only its sprints can change; "+
				"for other commands (also in %s), corpora or memory, or new held-out checks, first end it with `bob stop`",
				r.ID, project.FileName)
		case board.Equal(b, r.Written):
			return nil, usage.Errorf("%s is the board that run %s has; save your changes to it first", path, r.ID)
		}
		return boardChange(r, file)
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
