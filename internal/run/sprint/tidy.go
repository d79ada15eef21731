package sprint

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"bob/internal/base/proc"
	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/lang"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/lockfile"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
)

// Tidied is a sprint's work after its lock files were updated and its changed files formatted.
type Tidied struct {
	Tree string
	// Files lists the files in which Tree differs from what the worker left.
	Files []string
	// Warnings describes the commands that failed. Nothing that such a command wrote is in Tree.
	Warnings []string
}

// tidy updates the lock files and formats the changed files of a tree, and records any warning.
func (l Loop) tidy(ctx context.Context, in Input, tree string) (Tidied, error) {
	tidied, err := l.Lanes.Tidy(ctx, in.Board, in.Sprint, tree)
	if err != nil {
		return tidied, err
	}
	for _, warning := range tidied.Warnings {
		if err := l.Log.For(in.Sprint.ID).Append(ctx, journal.Warned{Text: warning}); err != nil {
			return tidied, err
		}
	}
	return tidied, nil
}

// Tidy works on a throwaway checkout, so a crash or a faulty formatter cannot harm the lane, and it is safe to repeat.
func (l realLanes) Tidy(ctx context.Context, b board.Board, s state.Sprint, tree string) (Tidied, error) {
	clone := l.pool.Clone
	base := s.Workspace.Base
	changes, err := clone.Changes(ctx, base, tree)
	if err != nil {
		return Tidied{}, err
	}
	locks, err := lockfile.Find(ctx, clone, lockfile.Work{Board: b, Allows: s.Allows, Tree: tree, Changes: changes})
	if err != nil {
		return Tidied{}, err
	}
	t := tidier{pool: l.pool, board: b, base: base, Tidied: Tidied{Tree: tree}}
	for _, c := range changes {
		if c.Mode.Regular() && s.Allows(c.Path) && !lang.IsLock(c.Path) {
			t.own = append(t.own, c.Path)
		}
	}
	for _, lock := range locks.Affected() {
		if err := t.updateLock(ctx, lock, locks); err != nil {
			return Tidied{}, err
		}
	}
	if b.Format != "" && len(t.own) > 0 {
		if err := t.format(ctx); err != nil {
			return Tidied{}, err
		}
	}
	tidied, err := clone.Changes(ctx, tree, t.Tree)
	t.Files = git.Paths(tidied)
	return t.Tidied, err
}

// tidier runs commands on some work, and takes over chosen parts of what they write.
type tidier struct {
	Tidied
	pool  *workspace.Pool
	board board.Board
	base  string
	// own lists the files that the sprint has added or changed, apart from lock files.
	own []string
}

func (t *tidier) updateLock(ctx context.Context, lock lockfile.Lock, all lockfile.Locks) error {
	// A package manager may complete the manifest too, as Go does with indirect requirements.
	keep := func(path string) bool { return all.Has(path) || path == lock.Manifest }
	return t.rewrite(ctx, lock.Path+" was not updated", keep, func(c *workspace.Checkout) (proc.Result, error) {
		if _, err := c.Setup(ctx, lockfile.WithoutSetup(t.board)); err != nil {
			return proc.Result{}, err
		}
		return c.Run(ctx, lock.UpdateCommand(t.board, t.base))
	})
}

func (t *tidier) format(ctx context.Context) error {
	keep := func(path string) bool { return slices.Contains(t.own, path) }
	return t.rewrite(ctx, "the work was not formatted", keep, func(c *workspace.Checkout) (proc.Result, error) {
		// If setup fails, the gates say so. The formatter may not need it.
		if _, err := c.Setup(ctx, t.board.Project); err != nil {
			return proc.Result{}, err
		}
		// What setup did to the files is not formatting.
		status, err := c.Status(ctx)
		if err != nil {
			return proc.Result{}, err
		}
		if err := c.Discard(ctx, status.Without(func(path string) bool { return !keep(path) })); err != nil {
			return proc.Result{}, err
		}
		cmd := workspace.Script(t.board.Format)
		cmd.Services = sandbox.NoServices
		result, err := c.Run(ctx, cmd)
		if err != nil || result.OK() || result.TimedOut {
			return result, err
		}
		// Some formatters exit with 1 whenever they have changed a file.
		return c.Run(ctx, cmd)
	})
}

// rewrite calls run on a checkout of the work. If that succeeds, the work gets the new content of the files that keep selects.
// Otherwise the work stays as it is, and gets a warning that starts with consequence.
func (t *tidier) rewrite(
	ctx context.Context, consequence string, keep func(path string) bool, run func(*workspace.Checkout) (proc.Result, error),
) error {
	clone := t.pool.Clone
	commit, err := clone.Commit(ctx, t.Tree, t.base, "Work in progress")
	if err != nil {
		return err
	}
	c, err := t.pool.Checkout(ctx, commit)
	if err != nil {
		return err
	}
	defer c.Close()
	result, err := run(c)
	if err != nil {
		return err
	}
	if !result.OK() {
		ending := fmt.Sprint("exited ", result.Exit)
		if result.TimedOut {
			ending = "ran past limits.command"
		}
		t.Warnings = append(t.Warnings, fmt.Sprintf("%s, because the command %s: %s", consequence, ending, text.Line(result.Output, 400)))
		return nil
	}
	files, err := t.rewrittenFiles(ctx, c, keep)
	if err != nil {
		// The command has left something that git cannot store, which is no reason to stop the run.
		t.Warnings = append(t.Warnings, fmt.Sprintf("%s: %v", consequence, err))
		return ctx.Err()
	}
	if len(files) > 0 {
		t.Tree, err = clone.Overlay(ctx, commit, files)
	}
	return err
}

// rewrittenFiles returns the new versions of the files that keep selects.
// It leaves out a file that was removed, emptied or made a link, since that would lose work.
func (t *tidier) rewrittenFiles(ctx context.Context, c *workspace.Checkout, keep func(path string) bool) ([]git.File, error) {
	clone := t.pool.Clone
	status, err := c.Status(ctx)
	if err != nil {
		return nil, err
	}
	tree, err := c.TreeWith(ctx, status.Without(func(path string) bool { return !keep(path) }))
	if err != nil {
		return nil, err
	}
	changes, err := clone.Changes(ctx, t.Tree, tree)
	if err != nil {
		return nil, err
	}
	var files []git.File
	for _, change := range changes {
		if !change.Mode.Regular() || !keep(change.Path) {
			continue
		}
		emptied, err := t.isEmptied(ctx, change)
		if err != nil {
			return nil, err
		}
		if change.Was.Mode.Regular() {
			change.Mode = change.Was.Mode
		}
		if !emptied {
			files = append(files, change.File)
		}
	}
	return files, nil
}

// isEmptied reports whether a file that had more than white space now has nothing.
func (t *tidier) isEmptied(ctx context.Context, c git.Change) (bool, error) {
	sizes, err := t.pool.Clone.Sizes(ctx, []git.File{c.File})
	if err != nil || sizes[0] > 0 {
		return false, err
	}
	old, err := t.pool.Clone.Read(ctx, c.Was)
	return strings.TrimSpace(old) != "", err
}

// filesAfterTidying corrects a worker's list of changed files for what tidying did, which the worker could not know.
// A file that it has changed and not named stays unnamed, so that the gate still objects.
func (l Loop) filesAfterTidying(ctx context.Context, s state.Sprint, named []string, written string, tidied Tidied) ([]string, error) {
	if len(tidied.Files) == 0 {
		return named, nil
	}
	reported := cmp.Or(s.Workspace.ReportedTree, s.Workspace.Base)
	byWorker, err := l.Git.Changes(ctx, reported, written)
	if err != nil {
		return nil, err
	}
	inAll, err := l.Git.Changes(ctx, reported, tidied.Tree)
	if err != nil {
		return nil, err
	}
	files := slices.Clone(named)
	for _, path := range tidied.Files {
		switch {
		case !slices.Contains(git.Paths(inAll), path):
			files = slices.DeleteFunc(files, func(other string) bool { return other == path })
		case !slices.Contains(git.Paths(byWorker), path) && !slices.Contains(files, path):
			files = append(files, path)
		}
	}
	return files, nil
}
