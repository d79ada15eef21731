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

// MaxPackBytes is in bytes, packed.
const MaxPackBytes = 64 << 20

// Effects is what to record with a tool's result, so that another machine could go on from it.
// Files that git cannot read or that are too large wait for a later call: the worker may mend them.
func (l *Lane) Effects(ctx context.Context) []journal.Event {
	if l.spec.Send == nil {
		return nil
	}
	dirt, err := l.dirt(ctx)
	if err != nil || len(dirt.All()) == 0 {
		return nil
	}
	tree, err := l.TreeWith(ctx, dirt)
	if err != nil {
		return nil
	}
	pack, err := l.yard.Clone.PackTree(ctx, cmp.Or(l.shipped, l.spec.Base), tree)
	if err != nil || len(pack) > MaxPackBytes {
		return nil
	}
	l.shipped = tree // a result that cannot be recorded ends the use of this Lane
	return []journal.Event{l.spec.Send(tree, pack)}
}

// RestoreLane makes a lane that is not there open with a tree.
func (y *Pool) RestoreLane(lane, tree string) error {
	home := filepath.Join(y.lanes(), lane)
	return errors.Join(os.MkdirAll(home, 0o755), replace(filepath.Join(home, shelfFile), []byte(tree)))
}

// RemoveSprintLanes removes a sprint's lane and those of its tasks, whose work the journal has.
func (y *Pool) RemoveSprintLanes(sprint string) error {
	entries, _ := os.ReadDir(y.lanes()) // there may be none yet
	var errs []error
	for _, e := range entries {
		if name, _, _ := strings.Cut(e.Name(), "+"); name == sprint {
			errs = append(errs, sandbox.Remove(filepath.Join(y.lanes(), e.Name())))
		}
	}
	return errors.Join(errs...)
}
