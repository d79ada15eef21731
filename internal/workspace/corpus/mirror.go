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

// mirror updates dir to contain want, given that it was last known to contain had. It copies again any file
// whose size or time is wrong. A file's time is set last, so that includes a copy that was cut short.
func mirror(ctx context.Context, dir string, had, want tree) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	// Stale entries are removed first, so that nothing is written through an old link.
	kept := map[string]bool{}
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name, _ := filepath.Rel(dir, path)
		current, err := statEntry(path)
		if err != nil {
			return err
		}
		e, wanted := want[name]
		fresh := had[name] == e && current.Size == e.Size && current.Mtime == e.Mtime
		kept[name] = wanted && current.Mode.Type() == e.Mode.Type() && (fresh || e.Mode.IsDir())
		if kept[name] {
			return ctx.Err()
		}
		if err := os.RemoveAll(path); err != nil || !current.Mode.IsDir() {
			return err
		}
		return fs.SkipDir
	})
	if err != nil {
		return err
	}
	for _, name := range want.names() { // Sorted names put parents first.
		// Two object stores that are merged into one can disagree on what a name is.
		if !want[filepath.Dir(name)].Mode.IsDir() {
			return fmt.Errorf("%s is both a link and a folder", displayName(filepath.Dir(name)))
		}
		if !kept[name] {
			if err := want[name].create(ctx, filepath.Join(dir, name)); err != nil {
				return err
			}
		}
	}
	// Folders get their times last, because filling a folder changes its time.
	for name, e := range want {
		if e.Mode.IsDir() {
			if err := e.setMetadata(filepath.Join(dir, name)); err != nil {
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
	return e.setMetadata(path)
}

// setMetadata gives path the entry's mode and time. It adds the permissions that bob needs to read a copy and to
// empty a folder.
func (e entry) setMetadata(path string) error {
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
	err := unix.UtimesNanoAt(unix.AT_FDCWD, path, []unix.Timespec{at, at}, unix.AT_SYMLINK_NOFOLLOW)
	return os.NewSyscallError("set the time of "+displayName(path), err)
}

func copyFile(ctx context.Context, from, to string) error {
	f, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(copyTo(ctx, f, from), f.Close())
}

// copyTo copies a file to w, in pieces so that a large one can be interrupted.
func copyTo(ctx context.Context, w io.Writer, path string) error {
	f, err := open(path)
	if err != nil {
		return explainReadError(path, err)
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
