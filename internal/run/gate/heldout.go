package gate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"

	"bob/internal/record/journal"
	"bob/internal/record/state"
)

func (t *trial) ownHeldOut(ctx context.Context) error { return t.heldOut(ctx, t.sprint) }

// heldOut runs the checks that no model sees. They come last, so that no output
// that goes to a worker is from a checkout that holds them.
func (t *trial) heldOut(ctx context.Context, sprints ...state.Sprint) error {
	for _, s := range sprints {
		for _, h := range s.HeldOut {
			c, err := t.tidy(ctx)
			if err != nil {
				return err
			}
			if h.Files != "" {
				if err := layOver(c.Dir, t.board.Dir, h.Files); err != nil {
					return fmt.Errorf("the held-out files of %s: %w", s.ID, err)
				}
			}
			result, err := check(ctx, c, h.Run)
			if err != nil {
				return err
			}
			if fault := faultOf(h.Run, result); fault == "" {
				t.pass(journal.GateHeldOut, "a held-out check of %s passed", s.ID)
			} else {
				t.fail(journal.GateHeldOut, "a held-out check of %s failed\nYou are not shown it. It tries other inputs than your tests do: "+
					"read the task again, and make the code right for every case that it describes.", s.ID)
				t.last().Private = fault
			}
		}
	}
	return nil
}

// layOver copies files straight into a folder of a checkout. As git objects, a worker could read them.
func layOver(top, dir, from string) error {
	root, err := os.OpenRoot(top)
	if err != nil {
		return err
	}
	defer root.Close()
	files := os.DirFS(from)
	return fs.WalkDir(files, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		info, err := fs.Stat(files, name)
		if err != nil || !info.Mode().IsRegular() {
			return err
		}
		content, err := fs.ReadFile(files, name)
		name = path.Join(dir, name)
		return errors.Join(err, root.MkdirAll(path.Dir(name), 0o755), root.RemoveAll(name), root.WriteFile(name, content, info.Mode().Perm()))
	})
}
