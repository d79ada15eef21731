package app

import (
	"context"
	"errors"
	"os"

	"bob/internal/config/board"
	"bob/internal/record/state"
	"bob/internal/workspace/git"
)

// remote checks that a board can be shared with nodes through a remote, and returns its address.
func (a *App) remote(ctx context.Context, user git.UserRepo, b board.Board, name string) (string, error) {
	if name == "" {
		return "", nil
	}
	if !a.journal.Shared() {
		return "", Misuse("--remote shares a run with nodes, which meet in Postgres; set BOB_DATABASE_URL")
	}
	if err := portable(b); err != nil {
		return "", err
	}
	address, err := user.ResolveRemote(ctx, a.Dir, name)
	if err != nil {
		return "", misuse("--remote takes a URL, a path, or a name that `git remote` lists, and this one will not do: %v", err)
	}
	return address, nil
}

func portable(b board.Board) error {
	if len(b.Corpora)+len(b.Memory) > 0 {
		return Misuse("the board's `corpora` and `memory` are on this machine alone, so nodes cannot build it; take them out, or run without --remote")
	}
	return nil
}

func remoteOf(r *state.Run) git.Remote {
	return git.Remote{URL: r.Remote, Prefix: state.Branch(r.ID, "")}
}

// placeOf is the repository and the fleet file with which a run goes on. One with a remote may move to another machine's.
func (a *App) placeOf(ctx context.Context, r *state.Run) (dir, fleet string, err error) {
	dir = r.Repo
	fleet = a.fleetOf(r)
	if r.Remote == "" {
		if _, err := os.Stat(a.runDir(r.ID)); err != nil && a.journal.Shared() && r.Baseline != nil && !r.Green() {
			return "", "", misuse("the work of run %s is on the machine that began it, in %s; resume it there", r.ID, r.Repo)
		}
		return dir, fleet, nil
	}
	if _, err := os.Stat(fleet); err != nil {
		if fleet, err = a.FleetPath(); err != nil {
			return "", "", err
		}
	}
	if here, err := git.Find(ctx, a.Dir); err == nil && r.Commit != "" && here.Has(ctx, r.Commit) {
		return here.Root, fleet, nil
	}
	user, err := git.Find(ctx, a.near(ctx, r.Repo))
	if errors.Is(err, git.ErrNoRepository) {
		err = misuse("run %s needs a repository to go on in; clone %s, and resume it there", r.ID, r.Remote)
	} else if err == nil && r.Commit != "" && !user.Has(ctx, r.Commit) {
		err = misuse("%s lacks the commit that run %s began from; fetch %s there, or go to a clone of it", user.Root, r.ID, r.Remote)
	}
	return user.Root, fleet, err
}

// near is a run's repository if this machine has it, and else the working directory, which may be a clone.
func (a *App) near(ctx context.Context, root string) string {
	if !a.journal.Shared() {
		return root
	}
	if _, err := git.Find(ctx, root); err != nil {
		return a.Dir
	}
	return root
}
