package control

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/sprint"
	"bob/internal/workspace/git"
	"bob/internal/workspace/home"
	"bob/internal/workspace/sandbox"
)

// CleanResult says what [Clean] did.
type CleanResult struct {
	Bytes    int64    `json:"freed_bytes"`
	Branches []string `json:"deleted_branches"`
	// Live lists the runs that were left alone because a process is working on them.
	Live []string `json:"live_runs"`
}

// Clean frees the disk space of this repository's runs, or of all runs and dead nodes. Unfinished work is first saved to
// its lane's branch, so every run can still be resumed.
func Clean(ctx context.Context, h *home.Home, all bool) (CleanResult, error) {
	h.SweepScratch()
	result := CleanResult{Branches: []string{}, Live: []string{}}
	var runs []string
	var err error
	if all {
		runs, err = h.Journal.Runs(ctx, "")
		err = errors.Join(err, result.cleanNodes(ctx, h))
	} else {
		runs, err = h.Runs(ctx)
	}
	errs := []error{err}
	for _, run := range runs {
		err := result.cleanRun(ctx, h, run)
		if errors.Is(err, home.ErrLocked) {
			result.Live = append(result.Live, run)
		} else if err != nil {
			errs = append(errs, fmt.Errorf("run %s: %w", run, err))
		}
	}
	return result, errors.Join(errs...)
}

// cleanRun cleans one run. It returns [home.ErrLocked] if the run is live on any machine.
func (c *CleanResult) cleanRun(ctx context.Context, h *home.Home, run string) error {
	unlock, err := h.Lock(ctx, run)
	if err != nil {
		return err
	}
	defer unlock()
	elsewhere, err := h.IsLeasedElsewhere(ctx, run)
	if err != nil {
		return err
	}
	if elsewhere {
		return home.ErrLocked
	}
	log := h.Journal.Log(run)
	r, err := state.Load(ctx, log)
	if err != nil {
		return err
	}
	// This may fail while `bob status` is writing a snapshot, which does no harm.
	_ = os.RemoveAll(h.CacheDir(run))

	dir := h.RunDir(run)
	before := dirSize(dir)
	defer func() { c.Bytes += max(before-dirSize(dir), 0) }()
	user, err := git.Find(ctx, r.Repo)
	if err != nil && before > 0 && !r.Green() {
		return fmt.Errorf("its work cannot be saved, since %s is gone; if you do not need it, delete %s", r.Repo, dir)
	}
	if user.Root != "" {
		if err := c.deleteLaneBranches(ctx, user, r); err != nil {
			return err
		}
	}
	if _, err := os.Stat(dir); err != nil || r.Green() || r.Tip == "" {
		return sandbox.Remove(dir)
	}
	return archiveLanes(ctx, h, log, user, r)
}

// deleteLaneBranches deletes the branches of published sprints, unless the user has moved them.
func (c *CleanResult) deleteLaneBranches(ctx context.Context, user git.UserRepo, r *state.Run) error {
	for _, s := range r.Sprints() {
		if !s.Verdicts.Published || s.Verdicts.Submitted == nil {
			continue
		}
		branch := state.Branch(r.ID, s.ID)
		deleted, err := user.DeleteBranch(ctx, branch, s.Verdicts.Submitted.Commit)
		if err != nil {
			return err
		}
		if deleted {
			c.Branches = append(c.Branches, branch)
		}
	}
	return nil
}

// archiveLanes removes an unfinished run's caches and lanes, after saving the work in each lane to its branch.
func archiveLanes(ctx context.Context, h *home.Home, log journal.Log, user git.UserRepo, r *state.Run) error {
	pool, err := h.RunPool(ctx, r.ID, home.Repo{User: user}, r.RunStarted)
	if err != nil {
		return err
	}
	runner := sprint.Deps{Log: log, Pool: pool}
	errs := []error{pool.RemoveCaches()}
	for _, s := range r.Sprints() {
		if s.Rounds.Current == 0 || s.Verdicts.Published {
			errs = append(errs, pool.RemoveLane(s.ID))
			continue
		}
		errs = append(errs, pool.ArchiveLane(ctx, runner.LaneSpec(r.Board, s)), runner.RemoveTaskLanes(r.Board, s))
		for _, task := range s.Tasks() {
			errs = append(errs, pool.ArchiveLane(ctx, runner.TaskLaneSpec(r.Board, s, task)))
		}
	}
	return errors.Join(errs...)
}

// cleanNodes removes the folders that killed nodes have left. Their work is in the journal.
func (c *CleanResult) cleanNodes(ctx context.Context, h *home.Home) error {
	// The folder is missing if no node has run here.
	nodes, _ := os.ReadDir(h.NodeDir(""))
	var errs []error
	for _, node := range nodes {
		if unlock, err := h.Lock(ctx, home.NodeLock(node.Name())); err == nil {
			dir := h.NodeDir(node.Name())
			c.Bytes += dirSize(dir)
			errs = append(errs, sandbox.Remove(dir))
			unlock()
		}
	}
	return errors.Join(errs...)
}

// dirSize returns the size of the files under dir. It does not count those that cannot be read.
func dirSize(dir string) (bytes int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil {
				bytes += info.Size()
			}
		}
		return nil
	})
	return bytes
}
