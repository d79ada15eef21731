package workspace

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"bob/internal/base/proc"
	"bob/internal/config/project"
	"bob/internal/lang"
	"bob/internal/record/journal"
	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
)

// Lane is a sprint's own checkout, which lasts across rounds and crashes.
//
// Its git index is a snapshot of the files as they were before the current tool call. A call that a crash cut
// short can therefore be undone and run again, so that it takes effect exactly once.
type Lane struct {
	*Checkout
	spec LaneSpec
	// setupStamps maps each path that setup wrote to its stamp. While the stamp is the same, the file is not the worker's work.
	setupStamps map[string]string
	// snapshotDone receives the result of the snapshot that runs in the background. It is nil if none was started.
	snapshotDone chan error
	// sentTree is the last tree that was sent to other machines.
	sentTree string
	// lastWarning is what Warning last had to say.
	lastWarning string
}

// LaneSpec describes a lane.
type LaneSpec struct {
	Sprint string
	// Base is the commit on which the work builds.
	Base string
	// Tree is the work so far, or empty if there is none.
	Tree string
	// Tidied lists the files that were rewritten in Tree after the worker had left the lane.
	Tidied []string
	// Project has the board's setup command, variables and services.
	Project project.Project
	// Ignore reports whether a file must never be committed.
	Ignore func(path string) bool

	// Save records a tree of work that is about to be undone or removed.
	Save func(ctx context.Context, tree string) error
	// Send returns the event that carries a tree to other machines. It is nil for a run on one machine.
	Send func(tree string, pack []byte) journal.Event
}

// These files lie in a lane's folder, beside its working copy.
const (
	// setupStampsFile stores the stamps of what setup wrote. It is written last, so it also marks the lane as complete.
	setupStampsFile = "residue.json"
	// callFile names the tool call that began after the last snapshot.
	callFile = "call"
	// archiveFile names the tree of a lane whose files are not on this disk.
	archiveFile = "shelf"
)

func (l *Lane) file(name string) string { return filepath.Join(l.root, name) }

// Lane opens a sprint's lane. If the lane is missing or incomplete, it is created from its archived tree, or
// else from the spec.
func (p *Pool) Lane(ctx context.Context, spec LaneSpec) (*Lane, error) {
	l, complete, err := p.loadLane(spec)
	if complete || err != nil {
		return l, err
	}
	archived, err := os.ReadFile(l.file(archiveFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err := l.removeFiles(); err != nil {
		return nil, err
	}
	if err := l.populate(ctx, cmp.Or(string(archived), spec.Tree, spec.Base), spec.Base); err != nil {
		return nil, err
	}
	// If setup exits with a failure, the lane still opens. The gates run setup too, and tell the worker.
	if _, err := l.Setup(ctx, func(string) bool { return false }); err != nil {
		return nil, err
	}
	return l, os.RemoveAll(l.file(archiveFile))
}

// loadLane returns the lane as it is on disk, and reports whether it is complete.
func (p *Pool) loadLane(spec LaneSpec) (l *Lane, complete bool, err error) {
	l = &Lane{Checkout: p.checkoutAt(filepath.Join(p.lanesDir(), spec.Sprint)), spec: spec, setupStamps: map[string]string{}}
	l.useProject(spec.Project)
	data, err := os.ReadFile(l.file(setupStampsFile))
	if errors.Is(err, fs.ErrNotExist) {
		return l, false, nil
	}
	return l, true, errors.Join(err, json.Unmarshal(data, &l.setupStamps), l.Unlock())
}

// removeFiles removes the lane's files, except for the name of its archived tree.
func (l *Lane) removeFiles() error {
	return errors.Join(
		os.RemoveAll(l.file(setupStampsFile)),
		os.RemoveAll(l.file(callFile)),
		os.RemoveAll(l.file("index")),
		l.Unlock(),
		sandbox.Remove(l.Dir),
		sandbox.Remove(l.box.Private),
	)
}

// Setup runs the board's setup in the lane. A file that it changes counts as the worker's work only if keep
// returns true, as for a lock file that must list a new dependency.
//
// The commands that update lock files come first. If one of them fails, and so does setup, the result is that of the update.
func (l *Lane) Setup(ctx context.Context, keep func(path string) bool, updates ...sandbox.Command) (proc.Result, error) {
	var updated proc.Result
	for _, cmd := range updates {
		ran, err := l.Run(ctx, cmd)
		if err != nil {
			return ran, err
		}
		if !ran.OK() {
			updated = ran
		}
	}
	result, err := l.Checkout.Setup(ctx, l.spec.Project)
	if !result.OK() && !updated.OK() {
		result = updated
	}
	if err != nil {
		return result, err
	}
	changes, err := l.changes(ctx)
	if err != nil {
		return result, err
	}
	for _, path := range changes.Without(keep).All() {
		l.setupStamps[path] = l.stamp(path)
	}
	data, err := json.Marshal(l.setupStamps)
	if err != nil {
		return result, err
	}
	return result, writeAtomically(l.file(setupStampsFile), data)
}

func writeAtomically(path string, data []byte) error {
	if err := os.WriteFile(path+".new", data, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// stamp returns a text that changes when the file is written or removed.
func (l *Lane) stamp(path string) string {
	info, err := os.Lstat(filepath.Join(l.Dir, path))
	if err != nil {
		return "absent"
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// changes returns what the worker has changed since the last snapshot.
func (l *Lane) changes(ctx context.Context) (git.Status, error) {
	changes, err := l.Status(ctx)
	return changes.Without(func(path string) bool {
		stamp, fromSetup := l.setupStamps[path]
		return (fromSetup && stamp == l.stamp(path)) || l.spec.Ignore(path)
	}), err
}

// stage takes a snapshot. It removes the call's marker first, since that call can no longer be undone once
// the index moves.
func (l *Lane) stage(ctx context.Context) error {
	if err := os.RemoveAll(l.file(callFile)); err != nil {
		return err
	}
	changes, err := l.changes(ctx)
	if err != nil {
		return err
	}
	return l.Stage(ctx, changes)
}

// Before prepares the lane for a tool call. A call must have the same name when it is repeated after a crash:
// that is how Before knows to undo its first try.
func (l *Lane) Before(ctx context.Context, call string) error {
	if l.snapshotDone == nil {
		if begun, _ := os.ReadFile(l.file(callFile)); string(begun) == call {
			return l.undo(ctx)
		}
		l.After(ctx)
	}
	// A failed snapshot does not stop the call, because the worker needs its tools to fix files that git
	// cannot read.
	if l.Wait() != nil {
		return ctx.Err()
	}
	return os.WriteFile(l.file(callFile), []byte(call), 0o600)
}

// After starts the next snapshot in the background, while the model thinks. Call it once the tool's result is
// recorded.
func (l *Lane) After(ctx context.Context) {
	done := make(chan error, 1)
	l.snapshotDone = done
	go func() { done <- l.stage(ctx) }()
}

// Wait waits for the background snapshot, if there is one, and returns its error.
func (l *Lane) Wait() error {
	if l.snapshotDone == nil {
		return nil
	}
	defer func() { l.snapshotDone = nil }()
	return <-l.snapshotDone
}

// undo returns the files to the last snapshot, after saving what it is about to discard.
func (l *Lane) undo(ctx context.Context) error {
	changes, err := l.changes(ctx)
	if err != nil || len(changes.All()) == 0 {
		return err
	}
	tree, err := l.TreeWith(ctx, changes)
	if err != nil {
		return err
	}
	if err := l.spec.Save(ctx, tree); err != nil {
		return err
	}
	return l.Discard(ctx, changes)
}

// Reset discards all changes since the last snapshot. Ignored files, and those that setup wrote, stay.
func (l *Lane) Reset(ctx context.Context) error {
	changes, err := l.changes(ctx)
	if err != nil {
		return err
	}
	return l.Discard(ctx, changes)
}

// Snapshot stages all of the lane's work and returns its tree.
func (l *Lane) Snapshot(ctx context.Context) (string, error) {
	// Whatever failed in the background is tried again below.
	_ = l.Wait()
	if err := l.stage(ctx); err != nil {
		return "", err
	}
	// An earlier snapshot may have staged a file before the worker added it to .gitignore.
	if err := l.UnstageIgnored(ctx, l.spec.Base); err != nil {
		return "", err
	}
	if err := l.UnstageFiltered(ctx, l.spec.Base); err != nil {
		return "", err
	}
	return l.Tree(ctx)
}

// PrepareLane prepares the lane for a round. If its snapshot is not the spec's tree, as after a merge, the
// lane is created again.
func (p *Pool) PrepareLane(ctx context.Context, spec LaneSpec) error {
	want, err := p.Clone.Tree(ctx, cmp.Or(spec.Tree, spec.Base))
	if err != nil {
		return err
	}
	l, complete, err := p.loadLane(spec)
	if err != nil {
		return err
	}
	if complete {
		current, err := l.Tree(ctx)
		if err != nil {
			return err
		}
		updated, err := l.takeFormatted(ctx, current, want)
		if err != nil {
			return err
		}
		if updated {
			return errors.Join(l.copyGrantedFiles(ctx), l.InitSandboxGit(ctx, spec.Base))
		}
	}
	if err := errors.Join(l.removeFiles(), os.RemoveAll(l.file(archiveFile))); err != nil {
		return err
	}
	_, err = p.Lane(ctx, spec)
	return err
}

// takeFormatted moves the lane from one tree to another if only a formatter has come between them, which keeps what was
// installed and built. It reports whether the lane now has the second tree.
func (l *Lane) takeFormatted(ctx context.Context, from, to string) (bool, error) {
	if from == to {
		return true, nil
	}
	changes, err := l.pool.Clone.Changes(ctx, from, to)
	if err != nil {
		return false, err
	}
	var files []git.File
	for _, c := range changes {
		// A new lock file needs a new setup.
		if !slices.Contains(l.spec.Tidied, c.Path) || lang.IsLock(c.Path) {
			return false, nil
		}
		files = append(files, c.File)
	}
	// While the stamps are set aside the lane counts as incomplete, so after a crash it is created again.
	stamps := l.file(setupStampsFile)
	if err := os.Rename(stamps, stamps+".new"); err != nil {
		return false, err
	}
	if err := l.Replace(ctx, files); err != nil {
		return false, err
	}
	return true, os.Rename(stamps+".new", stamps)
}

// ArchiveLane saves a lane's work and frees its disk space. [Pool.Lane] restores it.
func (p *Pool) ArchiveLane(ctx context.Context, spec LaneSpec) error {
	l, complete, err := p.loadLane(spec)
	if !complete || err != nil {
		return err
	}
	tree, err := l.Snapshot(ctx)
	if err != nil {
		return err
	}
	if err := spec.Save(ctx, tree); err != nil {
		return err
	}
	if err := writeAtomically(l.file(archiveFile), []byte(tree)); err != nil {
		return err
	}
	return l.removeFiles()
}

// RemoveLane removes the lane of a sprint that has merged.
func (p *Pool) RemoveLane(sprint string) error {
	return sandbox.Remove(filepath.Join(p.lanesDir(), sprint))
}

// RemoveCaches removes the throwaway checkouts and the caches that all checkouts share.
func (p *Pool) RemoveCaches() error {
	return errors.Join(p.RemoveLeftovers(), sandbox.Remove(p.seedDir()), sandbox.Remove(p.templatesDir()))
}
