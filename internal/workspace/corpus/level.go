package corpus

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// level makes dir hold want, given that it was last known to hold had. It trusts
// no file whose size or time is off, and a file gets its time last, so a copy
// that was cut short is made again.
func level(ctx context.Context, dir string, had, want tree) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	// Stale entries go first, so that nothing is written through an old link.
	kept := map[string]bool{}
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name, _ := filepath.Rel(dir, path)
		is, err := look(path)
		if err != nil {
			return err
		}
		e, wanted := want[name]
		fresh := had[name] == e && is.Size == e.Size && is.Mtime == e.Mtime
		kept[name] = wanted && is.Mode.Type() == e.Mode.Type() && (fresh || e.Mode.IsDir())
		if kept[name] {
			return ctx.Err()
		}
		if err := os.RemoveAll(path); err != nil || !is.Mode.IsDir() {
			return err
		}
		return fs.SkipDir
	})
	if err != nil {
		return err
	}
	for _, name := range want.names() { // parents first
		if !want[filepath.Dir(name)].Mode.IsDir() { // merged object stores can disagree
			return fmt.Errorf("%s is both a link and a folder", shown(filepath.Dir(name)))
		}
		if !kept[name] {
			if err := want[name].create(ctx, filepath.Join(dir, name)); err != nil {
				return err
			}
		}
	}
	// Filling a folder changed its time.
	for name, e := range want {
		if e.Mode.IsDir() {
			if err := e.stamp(filepath.Join(dir, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e entry) create(ctx context.Context, path string) error {
	err := ctx.Err()
	switch {
	case err != nil:
	case e.Mode.IsDir():
		return os.Mkdir(path, 0o700)
	case !e.Mode.IsRegular():
		err = os.Symlink(e.Text, path)
	case e.From == "":
		err = os.WriteFile(path, []byte(e.Text), 0o600)
	default:
		err = copyFile(ctx, e.From, path)
	}
	if err != nil {
		return err
	}
	return e.stamp(path)
}

// stamp gives path the entry's mode and time. We can always read a copy, and clear a folder.
func (e entry) stamp(path string) error {
	mode := e.Mode.Perm() | 0o400
	if e.Mode.IsDir() {
		mode |= 0o700
	}
	if e.Mode.Type() != fs.ModeSymlink {
		if err := os.Chmod(path, mode); err != nil {
			return err
		}
	}
	at := unix.NsecToTimespec(e.Mtime)
	return os.NewSyscallError("set the time of "+shown(path), unix.UtimesNanoAt(unix.AT_FDCWD, path, []unix.Timespec{at, at}, unix.AT_SYMLINK_NOFOLLOW))
}

func copyFile(ctx context.Context, from, to string) error {
	f, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(read(ctx, f, from), f.Close())
}

// read copies a file to w, in pieces so that a large one can be interrupted.
func read(ctx context.Context, w io.Writer, path string) error {
	f, err := open(path)
	if err != nil {
		return unreadable(path, err)
	}
	defer f.Close()
	for err == nil {
		_, err = io.CopyN(w, f, 64<<20)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = ctx.Err()
		}
	}
	return err
}
