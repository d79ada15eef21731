package app

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"bob/internal/workspace"
	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
)

func (a *App) scratchDir() string { return filepath.Join(a.Home, "scratch") }

// scratch returns a yard for a job that is no run, and so keeps nothing.
func (a *App) scratch(ctx context.Context, id string, k kit, commit string, timeout time.Duration) (_ *workspace.Pool, done func(), err error) {
	a.sweepScratch()
	release, err := a.take(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	dir := filepath.Join(a.scratchDir(), id)
	done = func() {
		_ = errors.Join(sandbox.Remove(dir), os.Remove(a.lock(id).Path())) // the next sweep tries again
		release()
	}
	clone, err := git.Open(ctx, filepath.Join(dir, "git"), k.user, commit)
	if err != nil {
		done()
		return nil, nil, err
	}
	return &workspace.Pool{Dir: dir, Clone: clone, Sandbox: k.sandbox, Timeout: timeout}, done, nil
}

// sweepScratch removes what killed jobs have left.
func (a *App) sweepScratch() {
	jobs, _ := os.ReadDir(a.scratchDir())
	for _, job := range jobs {
		if live, err := a.locked(job.Name()); err == nil && !live {
			_ = sandbox.Remove(filepath.Join(a.scratchDir(), job.Name()))
		}
	}
}
