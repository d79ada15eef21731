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

	"bob/internal/base/proc"
	"bob/internal/record/journal"
	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
)

// Lane is a sprint's checkout, which lasts across rounds and crashes.
//
// Its index holds the files as they were before the tool call now running. So a
// call that a crash cut short is undone and run again, and takes effect once.
type Lane struct {
	*Checkout
	spec     LaneSpec
	residue  map[string]string // what setup left, which is not the worker's: path to stamp
	snapshot chan error        // of the staging in the background, if any
	shipped  string            // the last tree that other machines have
}

// LaneSpec says what a lane holds.
type LaneSpec struct {
	Sprint string
	Base   string // the commit under the work
	Tree   string // the work so far; empty for none
	Setup  string
	Ignore func(path string) bool // files that are never committed

	// Save keeps a tree of work that is about to be undone or removed.
	Save func(ctx context.Context, tree string) error
	// Send, if set, makes the event by which other machines get a tree.
	Send func(tree string, pack []byte) journal.Event
}

// The files in a lane's home.
const (
	residueFile = "residue.json" // written last, so it also says that the lane is whole
	callFile    = "call"         // names the tool call that the index precedes
	shelfFile   = "shelf"        // the tree of a lane whose files were removed
)

func (l *Lane) file(name string) string { return filepath.Join(l.home, name) }

// Lane opens a sprint's lane, and first makes it if need be.
func (y *Pool) Lane(ctx context.Context, spec LaneSpec) (*Lane, error) {
	l, whole, err := y.existing(spec)
	if whole || err != nil {
		return l, err
	}
	shelved, err := os.ReadFile(l.file(shelfFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err := l.empty(); err != nil {
		return nil, err
	}
	if err := l.populate(ctx, cmp.Or(string(shelved), spec.Tree, spec.Base), spec.Base); err != nil {
		return nil, err
	}
	// A failure is left to the gates, which tell the worker.
	if _, err := l.Setup(ctx, func(string) bool { return false }); err != nil {
		return nil, err
	}
	return l, os.RemoveAll(l.file(shelfFile))
}

func (y *Pool) existing(spec LaneSpec) (l *Lane, whole bool, err error) {
	l = &Lane{Checkout: y.at(filepath.Join(y.lanes(), spec.Sprint)), spec: spec, residue: map[string]string{}}
	data, err := os.ReadFile(l.file(residueFile))
	if errors.Is(err, fs.ErrNotExist) {
		return l, false, nil
	}
	return l, true, errors.Join(err, json.Unmarshal(data, &l.residue), l.Unlock())
}

// empty removes all but the shelf.
func (l *Lane) empty() error {
	return errors.Join(os.RemoveAll(l.file(residueFile)), os.RemoveAll(l.file(callFile)), os.RemoveAll(l.file("index")),
		l.Unlock(), sandbox.Remove(l.Dir), sandbox.Remove(l.box.Private))
}

// Setup runs the board's setup. What it changes counts as the worker's only
// where keep says so, as for a lock file that a new dependency belongs in.
func (l *Lane) Setup(ctx context.Context, keep func(path string) bool) (proc.Result, error) {
	result, err := l.Checkout.Setup(ctx, l.spec.Setup)
	if err != nil {
		return result, err
	}
	dirt, err := l.dirt(ctx)
	if err != nil {
		return result, err
	}
	for _, path := range dirt.Without(keep).All() {
		l.residue[path] = l.stamp(path)
	}
	data, err := json.Marshal(l.residue)
	if err != nil {
		return result, err
	}
	return result, replace(l.file(residueFile), data)
}

func replace(path string, data []byte) error {
	if err := os.WriteFile(path+".new", data, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

func (l *Lane) stamp(path string) string {
	info, err := os.Lstat(filepath.Join(l.Dir, path))
	if err != nil {
		return "absent"
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// dirt is what the worker has changed since the last snapshot.
func (l *Lane) dirt(ctx context.Context) (git.Status, error) {
	dirt, err := l.Status(ctx)
	return dirt.Without(func(path string) bool {
		stamp, left := l.residue[path]
		return left && stamp == l.stamp(path) || l.spec.Ignore(path)
	}), err
}

func (l *Lane) stage(ctx context.Context) error {
	if err := os.RemoveAll(l.file(callFile)); err != nil {
		return err
	}
	dirt, err := l.dirt(ctx)
	if err != nil {
		return err
	}
	return l.Stage(ctx, dirt)
}

// Before readies the lane for a tool call, which is named the same each time.
func (l *Lane) Before(ctx context.Context, call string) error {
	if l.snapshot == nil {
		if begun, _ := os.ReadFile(l.file(callFile)); string(begun) == call {
			return l.undo(ctx)
		}
		l.After(ctx)
	}
	// Files that git cannot read must not keep the worker from mending them.
	if l.Wait() != nil {
		return ctx.Err()
	}
	return os.WriteFile(l.file(callFile), []byte(call), 0o600)
}

// After takes the next snapshot while the model thinks. Call it once the
// tool's result is recorded.
func (l *Lane) After(ctx context.Context) {
	done := make(chan error, 1)
	l.snapshot = done
	go func() { done <- l.stage(ctx) }()
}

// Wait waits for the snapshot that is being taken, if any.
func (l *Lane) Wait() error {
	if l.snapshot == nil {
		return nil
	}
	defer func() { l.snapshot = nil }()
	return <-l.snapshot
}

func (l *Lane) undo(ctx context.Context) error {
	dirt, err := l.dirt(ctx)
	if err != nil || len(dirt.All()) == 0 {
		return err
	}
	tree, err := l.TreeWith(ctx, dirt)
	if err != nil {
		return err
	}
	if err := l.spec.Save(ctx, tree); err != nil {
		return err
	}
	return l.Discard(ctx, dirt)
}

// Reset undoes all that commands have done since the last snapshot.
func (l *Lane) Reset(ctx context.Context) error {
	dirt, err := l.dirt(ctx)
	if err != nil {
		return err
	}
	return l.Discard(ctx, dirt)
}

// Snapshot returns the tree of all that the lane holds.
func (l *Lane) Snapshot(ctx context.Context) (string, error) {
	_ = l.Wait() // whatever failed there is tried again here
	if err := l.stage(ctx); err != nil {
		return "", err
	}
	// A snapshot may have taken in a file before the worker told git to ignore it.
	if err := l.Unstage(ctx, l.spec.Base); err != nil {
		return "", err
	}
	return l.Tree(ctx)
}

// PrepareLane readies the lane for a round. After a merge, its files are made anew.
func (y *Pool) PrepareLane(ctx context.Context, spec LaneSpec) error {
	want, err := y.Clone.Tree(ctx, cmp.Or(spec.Tree, spec.Base))
	if err != nil {
		return err
	}
	l, whole, err := y.existing(spec)
	if err != nil {
		return err
	}
	if whole {
		held, err := l.Tree(ctx)
		if err != nil {
			return err
		}
		if held == want {
			return l.InitSandboxGit(ctx, spec.Base)
		}
	}
	if err := errors.Join(l.empty(), os.RemoveAll(l.file(shelfFile))); err != nil {
		return err
	}
	_, err = y.Lane(ctx, spec)
	return err
}

// ArchiveLane saves a lane's work and frees its space. The lane opens again as it was.
func (y *Pool) ArchiveLane(ctx context.Context, spec LaneSpec) error {
	l, whole, err := y.existing(spec)
	if !whole || err != nil {
		return err
	}
	tree, err := l.Snapshot(ctx)
	if err != nil {
		return err
	}
	if err := spec.Save(ctx, tree); err != nil {
		return err
	}
	if err := replace(l.file(shelfFile), []byte(tree)); err != nil {
		return err
	}
	return l.empty()
}

// RemoveLane removes the lane of a sprint that has merged.
func (y *Pool) RemoveLane(sprint string) error {
	return sandbox.Remove(filepath.Join(y.lanes(), sprint))
}

// RemoveCaches removes the caches that the checkouts share.
func (y *Pool) RemoveCaches() error {
	return errors.Join(y.RemoveLeftovers(), sandbox.Remove(y.seed()))
}
