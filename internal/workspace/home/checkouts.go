package home

import (
	"context"
	"os"
	"path/filepath"
	"time"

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
}

// OpenRepo finds the repository around dir, and opens a sandbox that hides it and BOB_HOME besides what o hides.
func (h *Home) OpenRepo(ctx context.Context, dir string, o sandbox.Options) (Repo, error) {
	if _, err := git.CheckGit(ctx); err != nil {
		return Repo{}, err
	}
	user, err := git.Find(ctx, dir)
	if err != nil {
		return Repo{}, err
	}
	o.Hide = append(o.Hide, user.Root, user.GitDir, h.Root)
	box, err := sandbox.Open(ctx, o)
	return Repo{User: user, Sandbox: box}, err
}

// RunPool returns the pool of a run's checkouts, which outlasts the process.
func (h *Home) RunPool(ctx context.Context, run string, repo Repo, commit string) (*workspace.Pool, error) {
	return openPool(ctx, h.RunDir(run), repo, commit)
}

func openPool(ctx context.Context, dir string, repo Repo, commit string) (*workspace.Pool, error) {
	clone, err := git.Open(ctx, filepath.Join(dir, "git"), repo.User, commit)
	return &workspace.Pool{Dir: dir, Clone: clone, Sandbox: repo.Sandbox, UserInstructions: repo.UserInstructions}, err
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
	pool, err = openPool(ctx, dir, s.Repo, s.Commit)
	if err != nil {
		remove()
		return nil, nil, err
	}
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
