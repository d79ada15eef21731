package preflight

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bob/internal/base/usage"
	"bob/internal/config/board"
	"bob/internal/config/project"
	"bob/internal/evidence/screen/driver/chromium"
	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
	"bob/internal/workspace/services"
)

// DefaultBoard is the default name of a board's file.
const DefaultBoard = "board.yaml"

// BoardFile is a board as a run gets it, with all of the project's settings.
type BoardFile struct {
	Board board.Board
	// Path is the absolute path of the board's file.
	Path string
	// Source and Notes are those of the board's [Project].
	Source string
	Notes  []string
}

// LoadBoard reads a board, and completes it with [ResolveProject] for a run from a commit. An empty path means
// [DefaultBoard] in the working directory, or else at the top of the repository.
func LoadBoard(ctx context.Context, user git.UserRepo, commit, path string) (BoardFile, error) {
	if path == "" {
		path = defaultBoardPath(user)
	}
	b, err := board.Load(path)
	if err != nil {
		return BoardFile{}, err
	}
	p, err := ResolveProject(ctx, user, ProjectQuery{Own: b.Project, OwnSource: "the board", Dir: b.Dir, Commit: commit})
	if err != nil {
		return BoardFile{}, err
	}
	if p.Test == "" {
		return BoardFile{}, usage.Errorf("%s: test is missing, and bob recognises no test runner in the committed files; "+
			"give the command that runs the full suite, here or in %s, such as: test: make test", path, project.FileName)
	}
	b.Project = p.Project
	abs, err := filepath.Abs(path)
	// This fails for a pipe, which has no real path.
	if resolved, err := filepath.EvalSymlinks(abs); err == nil {
		abs = resolved
	}
	return BoardFile{Board: b, Path: abs, Source: p.Source, Notes: p.Notes}, err
}

func defaultBoardPath(user git.UserRepo) string {
	if _, err := os.Stat(DefaultBoard); err == nil {
		return DefaultBoard
	}
	if here, _ := os.Getwd(); here == user.Root {
		return DefaultBoard
	}
	return filepath.Join(user.Root, DefaultBoard)
}

// HiddenPaths lists what the models must not read: the board's live corpora, its held-out files, and the board's own
// file if it has held-out checks.
func HiddenPaths(b board.Board, path string) []string {
	hidden := b.ExternalFolders()
	hasHeldOut := slices.ContainsFunc(b.Sprints, func(s board.Sprint) bool { return len(s.HeldOut) > 0 })
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && hasHeldOut {
		hidden = append(hidden, path)
	}
	return hidden
}

// CheckBoard refuses a board that cannot be run safely from a commit: one that needs a browser or a server that is missing,
// one whose corpora contain something hidden, or one whose held-out checks are committed and so would be in every lane.
func (d Deps) CheckBoard(ctx context.Context, commit string, b board.Board, path string) error {
	if err := CheckBrowser(b, d.Sandbox); err != nil {
		return err
	}
	if err := services.Check(d.Sandbox, b.Project); err != nil {
		return err
	}
	for _, corpus := range b.Corpora {
		if err := d.Sandbox.CheckCorpus(corpus); err != nil {
			return usage.Error(err.Error())
		}
	}
	for _, s := range b.Sprints {
		for _, check := range s.HeldOut {
			file := cmp.Or(check.Files, path)
			content, committed, err := d.User.Committed(ctx, commit, file)
			if err != nil {
				return err
			}
			if committed && (check.Files != "" || strings.Contains(content, "held_out")) {
				return usage.Errorf("a held-out check of %s is in %s, which is committed, so workers could read it; "+
					"keep it out of git, or outside the repository", s.ID, file)
			}
		}
	}
	return nil
}

// CheckBrowser refuses a board whose screen criteria this machine cannot check.
func CheckBrowser(b board.Board, box *sandbox.Sandbox) error {
	if !b.NeedsBrowser() {
		return nil
	}
	if _, err := chromium.Find(); err != nil {
		return usage.Errorf("the board has a screen criterion, but %v", err)
	}
	if !box.HasLoopback() {
		return usage.Error("the board has a screen criterion, but this sandbox has no loopback for the app; install bubblewrap")
	}
	return nil
}
