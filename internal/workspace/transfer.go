package workspace

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"bob/internal/record/journal"
	"bob/internal/workspace/sandbox"
)

// MaxPackBytes is the size of the largest git pack that the journal carries to other machines.
const MaxPackBytes = 64 << 20

// Effects returns the events to record with a tool's result, so that another machine could continue from it.
// It returns none if git cannot read the files or they are too large: the worker may fix that, and a later
// call sends them.
func (l *Lane) Effects(ctx context.Context) []journal.Event {
	if l.spec.Send == nil {
		return nil
	}
	changes, err := l.changes(ctx)
	if err != nil || len(changes.All()) == 0 {
		return nil
	}
	tree, err := l.TreeWith(ctx, changes)
	if err != nil {
		return nil
	}
	pack, err := l.pool.Clone.PackTree(ctx, cmp.Or(l.sentTree, l.spec.Base), tree)
	if err != nil || len(pack) > MaxPackBytes {
		return nil
	}
	// The tree may count as sent already, because this Lane is not used again if the event cannot be
	// recorded.
	l.sentTree = tree
	return []journal.Event{l.spec.Send(tree, pack)}
}

// RestoreLane sets the tree with which a lane that is missing on this machine will open.
func (p *Pool) RestoreLane(lane, tree string) error {
	root := filepath.Join(p.lanesDir(), lane)
	return errors.Join(os.MkdirAll(root, 0o755), writeAtomically(filepath.Join(root, archiveFile), []byte(tree)))
}

// RemoveSprintLanes removes the lanes of a sprint and of its tasks. Call it only when the journal has their
// work.
func (p *Pool) RemoveSprintLanes(sprint string) error {
	entries, _ := os.ReadDir(p.lanesDir()) // The folder may not exist yet.
	var errs []error
	for _, e := range entries {
		name, _, _ := strings.Cut(e.Name(), "+") // A task's lane is named SPRINT+TASK.
		if name == sprint {
			errs = append(errs, sandbox.Remove(filepath.Join(p.lanesDir(), e.Name())))
		}
	}
	return errors.Join(errs...)
}
