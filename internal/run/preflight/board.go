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
	"bob/internal/evidence/screen/driver/chromium"
	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
)

// DefaultBoard is the default name of a board's file.
const DefaultBoard = "board.yaml"

// LoadBoard reads a board, and returns it with its absolute path. An empty path means [DefaultBoard] in the working
// directory, or else at the top of the repository.
func LoadBoard(ctx context.Context, workDir, path string) (b board.Board, abs string, err error) {
	if path == "" {
		path = defaultBoardPath(ctx, workDir)
	}
	b, err = board.Load(path)
	if err != nil {
		return b, "", err
	}
	abs, err = filepath.Abs(path)
	// This fails for a pipe, which has no real path.
	if resolved, err := filepath.EvalSymlinks(abs); err == nil {
		abs = resolved
	}
	return b, abs, err
}

func defaultBoardPath(ctx context.Context, workDir string) string {
	if _, err := os.Stat(DefaultBoard); err == nil {
		return DefaultBoard
	}
	if user, err := git.Find(ctx, workDir); err == nil && user.Root != workDir {
		return filepath.Join(user.Root, DefaultBoard)
	}
	return DefaultBoard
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

// CheckBoard refuses a board that cannot be run safely from a commit: one that needs a browser that is missing, one
// whose corpora contain something hidden, or one whose held-out checks are committed and so would be in every lane.
func (d Deps) CheckBoard(ctx context.Context, commit string, b board.Board, path string) error {
	if err := CheckBrowser(b, d.Sandbox); err != nil {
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
