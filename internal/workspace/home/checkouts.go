package home

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"bob/internal/config/fleet"
	"bob/internal/record/journal"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
)

// Repo is the user's repository, with a sandbox that hides it.
type Repo struct {
	User    git.UserRepo
	Sandbox *sandbox.Sandbox
	// UserInstructions is the result of [UserInstructions], if there is a fleet.
	UserInstructions string
	// Files are those that the fleet grants.
	Files workspace.UserFiles
}

// OpenRepo is [Home.OpenRepoFor] for a command that needs no fleet. If there is a fleet file, its grants apply, and its keys
// need not be set. A fault in that file is an error only if the file has grants.
func (h *Home) OpenRepo(ctx context.Context, dir string, o sandbox.Options) (Repo, error) {
	path, err := h.FleetPath()
	if err != nil {
		return h.OpenRepoFor(ctx, dir, &fleet.Fleet{}, o)
	}
	f, err := h.LoadFleetWithoutKeys(path)
	if err != nil && fleet.HasGrants(path) {
		return Repo{}, err
	}
	return h.OpenRepoFor(ctx, dir, cmp.Or(f, &fleet.Fleet{Path: path}), o)
}

// OpenRepoFor finds the repository around dir, and opens a sandbox as [Home.OpenSandbox] does that also hides the repository.
func (h *Home) OpenRepoFor(ctx context.Context, dir string, f *fleet.Fleet, o sandbox.Options) (Repo, error) {
	if _, err := git.CheckGit(ctx); err != nil {
		return Repo{}, err
	}
	user, err := git.Find(ctx, dir)
	if err != nil {
		return Repo{}, err
	}
	o.Checkout = user.Root
	o.Hide = append(o.Hide, user.GitDir)
	box, err := h.OpenSandbox(ctx, f, o)
	if err != nil {
		return Repo{}, err
	}
	files, err := workspace.ReadUserFiles(ctx, user, box, f.Sandbox.Files)
	return Repo{User: user, Sandbox: box, Files: files}, err
}

// OpenSandbox opens a sandbox with the fleet's grants. It hides BOB_HOME, the fleet's file and its keys, besides what o hides.
func (h *Home) OpenSandbox(ctx context.Context, f *fleet.Fleet, o sandbox.Options) (*sandbox.Sandbox, error) {
	o.Own = []string{h.Root, f.Path}
	o.Keys = f.KeyEnvs()
	o.Read = f.Sandbox.Read
	o.Env = f.Sandbox.Env
	return sandbox.Open(ctx, o)
}

// RunPool returns the pool of a run's checkouts, which outlasts the process.
func (h *Home) RunPool(ctx context.Context, run string, repo Repo, started journal.RunStarted) (*workspace.Pool, error) {
	dir := h.RunDir(run)
	clone, err := git.OpenView(ctx, filepath.Join(dir, "git"), repo.User, started.Commit, started.View)
	return repo.newPool(dir, clone), err
}

func (r Repo) newPool(dir string, clone *git.Clone) *workspace.Pool {
	return &workspace.Pool{Dir: dir, Clone: clone, Sandbox: r.Sandbox, UserInstructions: r.UserInstructions, UserFiles: r.Files}
}

// Scratch describes a temporary pool of checkouts.
type Scratch struct {
	Repo
	Commit string
	// Timeout limits each command.
	Timeout time.Duration
}

func (h *Home) scratchRoot() string { return filepath.Join(h.Root, "scratch") }

// ScratchPool returns a temporary pool of checkouts, and the function that removes it. The caller must have the lock
// of that name, which protects the pool from [Home.SweepScratch].
func (h *Home) ScratchPool(ctx context.Context, lock string, s Scratch) (pool *workspace.Pool, remove func(), err error) {
	h.SweepScratch()
	dir := filepath.Join(h.scratchRoot(), lock)
	// The sweep spares what a killed process left under the same name, because the caller now has that lock.
	if err := sandbox.Remove(dir); err != nil {
		return nil, nil, err
	}
	// If the removal fails, the next sweep tries again.
	remove = func() { _ = sandbox.Remove(dir) }
	clone, err := git.Open(ctx, filepath.Join(dir, "git"), s.User, s.Commit)
	if err != nil {
		remove()
		return nil, nil, err
	}
	pool = s.newPool(dir, clone)
	pool.Timeout = s.Timeout
	return pool, remove, nil
}

// NewScratchPool is [Home.ScratchPool] for work that has no lock. It acquires one under a new name with this prefix.
func (h *Home) NewScratchPool(ctx context.Context, prefix string, s Scratch) (pool *workspace.Pool, remove func(), err error) {
	name := prefix + "-" + NewID()
	unlock, err := h.Lock(ctx, name)
	if err != nil {
		return nil, nil, err
	}
	release := func() {
		h.RemoveLockFile(name)
		unlock()
	}
	pool, removePool, err := h.ScratchPool(ctx, name, s)
	if err != nil {
		release()
		return nil, nil, err
	}
	return pool, func() {
		removePool()
		release()
	}, nil
}

// SweepScratch removes the temporary pools that killed processes have left.
func (h *Home) SweepScratch() {
	pools, _ := os.ReadDir(h.scratchRoot())
	for _, pool := range pools {
		if locked, err := h.IsLocked(pool.Name()); err == nil && !locked {
			_ = sandbox.Remove(filepath.Join(h.scratchRoot(), pool.Name()))
		}
	}
}
