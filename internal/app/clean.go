package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"bob/internal/record/state"
	"bob/internal/run/sprint"
	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
)

// Cleaned is what Clean did.
type Cleaned struct {
	Bytes    int64    `json:"freed_bytes"`
	Branches []string `json:"deleted_branches"`
	Live     []string `json:"live_runs"` // left alone
}

// Clean frees the space of this repository's runs, or of all. Unfinished work is
// first saved to its lane's branch, and every run can still be resumed.
func (a *App) Clean(ctx context.Context, all bool) (Cleaned, error) {
	a.sweepScratch()
	runs, err := a.journal.Runs(ctx, "")
	if !all {
		runs, err = a.Runs(ctx)
	}
	done := Cleaned{Branches: []string{}, Live: []string{}}
	errs := []error{err}
	if all {
		errs = append(errs, a.cleanNodes(ctx, &done))
	}
	for _, run := range runs {
		if err := a.clean(ctx, run, &done); errors.Is(err, errHeld) {
			done.Live = append(done.Live, run)
		} else if err != nil {
			errs = append(errs, fmt.Errorf("run %s: %w", run, err))
		}
	}
	return done, errors.Join(errs...)
}

func (a *App) clean(ctx context.Context, run string, done *Cleaned) error {
	release, err := a.take(ctx, run)
	if err != nil {
		return err
	}
	defer release()
	if held, err := a.elsewhere(ctx, run); held || err != nil {
		return cmp.Or(err, errHeld)
	}
	log := a.journal.Log(run)
	dir := a.runDir(run)
	r, err := state.Load(ctx, log)
	if err != nil {
		return err
	}
	_ = os.RemoveAll(a.snapshots(run)) // a status may be writing one
	before := size(dir)
	defer func() { done.Bytes += max(before-size(dir), 0) }()

	user, err := git.Find(ctx, r.Repo)
	if err != nil && before > 0 && !r.Green() {
		return fmt.Errorf("its work cannot be saved, since %s is gone; if you do not need it, delete %s", r.Repo, dir)
	}
	for _, s := range r.Sprints() {
		if branch := state.Branch(run, s.ID); s.Verdicts.Published && s.Verdicts.Submitted != nil && user.Root != "" {
			if deleted, err := user.DeleteBranch(ctx, branch, s.Verdicts.Submitted.Commit); err != nil {
				return err
			} else if deleted {
				done.Branches = append(done.Branches, branch)
			}
		}
	}
	if _, err := os.Stat(dir); err != nil || r.Green() || r.Tip == "" {
		return sandbox.Remove(dir)
	}

	pool, err := a.yard(ctx, run, user, r.Commit)
	if err != nil {
		return err
	}
	m := sprint.Runner{Log: log, Pool: pool}
	errs := []error{pool.RemoveCaches()}
	for _, s := range r.Sprints() {
		if s.Rounds.Current == 0 || s.Verdicts.Published {
			errs = append(errs, pool.RemoveLane(s.ID))
		} else {
			errs = append(errs, pool.ArchiveLane(ctx, m.LaneSpec(r.Board, s)), m.RemoveTaskLanes(r.Board, s))
			for _, t := range s.Tasks() {
				errs = append(errs, pool.ArchiveLane(ctx, m.TaskLaneSpec(r.Board, s, t)))
			}
		}
	}
	return errors.Join(errs...)
}

// cleanNodes removes what killed nodes have left. The journal has their work.
func (a *App) cleanNodes(ctx context.Context, done *Cleaned) (err error) {
	nodes, _ := os.ReadDir(a.nodeDir("")) // there may be none
	for _, n := range nodes {
		if release, held := a.take(ctx, nodeLock(n.Name())); held == nil {
			done.Bytes += size(a.nodeDir(n.Name()))
			err = errors.Join(err, sandbox.Remove(a.nodeDir(n.Name())))
			release()
		}
	}
	return err
}

func size(dir string) (bytes int64) {
	_ = filepath.WalkDir(dir, func(_ string, d fs.DirEntry, err error) error {
		if err == nil {
			if info, err := d.Info(); err == nil {
				bytes += info.Size()
			}
		}
		return nil // what cannot be read is not counted
	})
	return bytes
}
