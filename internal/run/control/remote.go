package control

import (
	"context"
	"errors"
	"os"

	"bob/internal/base/usage"
	"bob/internal/config/board"
	"bob/internal/record/state"
	"bob/internal/workspace/git"
	"bob/internal/workspace/home"
)

// resolveRemote checks that a board can be shared with nodes through the named remote, and returns the remote's address.
// An empty name means that the run is not shared.
func resolveRemote(ctx context.Context, h *home.Home, user git.UserRepo, b board.Board, name string) (string, error) {
	if name == "" {
		return "", nil
	}
	if !h.Journal.Shared() {
		return "", usage.Error("--remote shares a run with nodes, which needs a Postgres journal; set BOB_DATABASE_URL")
	}
	if err := checkShareable(b); err != nil {
		return "", err
	}
	address, err := user.ResolveRemote(ctx, h.WorkDir, name)
	if err != nil {
		return "", usage.Errorf("--remote takes a URL, a path, or a name that `git remote` lists, and this one cannot be used: %v", err)
	}
	return address, nil
}

func checkShareable(b board.Board) error {
	if len(b.Corpora)+len(b.Memory) > 0 {
		return usage.Error("the board's `corpora` and `memory` are on this machine alone, so nodes cannot build it; " +
			"remove them, or run without --remote")
	}
	return nil
}

// resumeLocation returns the repository and the fleet file with which a run continues.
// A run that has a remote may continue on another machine, with that machine's clone and fleet.
func resumeLocation(ctx context.Context, h *home.Home, r *state.Run) (repo, fleetPath string, err error) {
	fleetPath = resumeFleetPath(h.Config, r)
	if r.Remote == "" {
		_, statErr := os.Stat(h.RunDir(r.ID))
		hasWork := r.Baseline != nil && !r.Green()
		if statErr != nil && hasWork && h.Journal.Shared() {
			return "", "", usage.Errorf("the work of run %s is on the machine that began it, in %s; resume it there", r.ID, r.Repo)
		}
		return r.Repo, fleetPath, nil
	}
	if _, err := os.Stat(fleetPath); err != nil {
		fleetPath, err = h.FleetPath()
		if err != nil {
			return "", "", err
		}
	}
	repo, err = findClone(ctx, h, r)
	return repo, fleetPath, err
}

// findClone returns a repository on this machine that has the commit from which a shared run began.
func findClone(ctx context.Context, h *home.Home, r *state.Run) (string, error) {
	if here, err := git.Find(ctx, h.WorkDir); err == nil && r.Commit != "" && here.Has(ctx, r.Commit) {
		return here.Root, nil
	}
	user, err := git.Find(ctx, h.LocalRepo(ctx, r.Repo))
	switch {
	case errors.Is(err, git.ErrNoRepository):
		return "", usage.Errorf("run %s needs a repository to continue in; clone %s, and resume it there", r.ID, r.Remote)
	case err == nil && r.Commit != "" && !user.Has(ctx, r.Commit):
		return "", usage.Errorf("%s lacks the commit that run %s began from; fetch %s there, or go to a clone of it", user.Root, r.ID, r.Remote)
	}
	return user.Root, err
}
