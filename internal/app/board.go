package app

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bob/internal/config/board"
	"bob/internal/evidence/screen/driver/chromium"
	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
)

// DefaultBoard is the board's usual name.
const DefaultBoard = "board.yaml"

// loadBoard reads a board. The usual one may also lie at the top of the repository.
func (a *App) loadBoard(ctx context.Context, path string) (b board.Board, abs string, err error) {
	if _, err := os.Stat(DefaultBoard); path == "" && err != nil {
		if user, err := git.Find(ctx, a.Dir); err == nil && user.Root != a.Dir {
			path = filepath.Join(user.Root, DefaultBoard)
		}
	}
	path = cmp.Or(path, DefaultBoard)
	if b, err = board.Load(path); err != nil {
		return b, "", err
	}
	abs, err = filepath.Abs(path)
	if real, err := filepath.EvalSymlinks(abs); err == nil { // a pipe has no path
		abs = real
	}
	return b, abs, err
}

// unseen lists what a board keeps from the models: its live corpora, its held-out
// files, and itself if it holds such checks.
func unseen(b board.Board, path string) []string {
	hide := b.ExternalFolders()
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && slices.ContainsFunc(b.Sprints, func(s board.Sprint) bool { return len(s.HeldOut) > 0 }) {
		hide = append(hide, path)
	}
	return hide
}

// admits refuses a board whose corpora would show what is hidden, or whose
// held-out checks every worker would find in its lane.
func (k kit) admits(ctx context.Context, commit string, b board.Board, path string) error {
	if err := screens(b, k.sandbox); err != nil {
		return err
	}
	for _, live := range b.Corpora {
		if err := k.sandbox.CheckCorpus(live); err != nil {
			return Misuse(err.Error())
		}
	}
	for _, s := range b.Sprints {
		for _, h := range s.HeldOut {
			holder := cmp.Or(h.Files, path)
			content, found, err := k.user.Committed(ctx, commit, holder)
			if err != nil {
				return err
			}
			if found && (h.Files != "" || strings.Contains(content, "held_out")) {
				return misuse("a held-out check of %s is in %s, which is committed, so workers could read it; keep it out of git, or outside the repository", s.ID, holder)
			}
		}
	}
	return nil
}

// screens refuses a board whose screen criteria this machine cannot check.
func screens(b board.Board, box *sandbox.Sandbox) error {
	if !b.NeedsBrowser() {
		return nil
	}
	if _, err := chromium.Find(); err != nil {
		return misuse("the board has a screen criterion, but %v", err)
	} else if !box.HasLoopback() {
		return Misuse("the board has a screen criterion, but this sandbox has no loopback for the app; install bubblewrap")
	}
	return nil
}
