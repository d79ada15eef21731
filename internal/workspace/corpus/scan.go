package corpus

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// The most that a corpus may hold, with its git history.
var (
	mostEntries       = 1_000_000
	mostBytes   int64 = 64 << 30
)

// extent says whether a scan lists git's own files, which only copying needs.
type extent bool

const withGit, withoutGit extent = true, false

type scanner struct {
	snapshot
	extent extent
	bytes  int64
}

// scan reads the state of a corpus. One that is gone is empty.
func scan(ctx context.Context, path string, extent extent) (snapshot, error) {
	s := scanner{snapshot: snapshot{Files: tree{}, Heads: map[string]head{}, Git: tree{}}, extent: extent}
	root, err := filepath.EvalSymlinks(path)
	if err == nil {
		err = s.walk(ctx, s.Files, ".", root)
	}
	return s.snapshot, unlessGone(err)
}

// unlessGone forgives a file for vanishing: comparing two scans shows that.
func unlessGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	return err
}

// walk enters path and all under it as name.
func (s *scanner) walk(ctx context.Context, into tree, name, path string) error {
	e, err := look(path)
	if err != nil || e.Mode.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 {
		return unreadable(path, unlessGone(err))
	}
	into[name] = e
	s.bytes += e.Size
	switch {
	case len(s.Files)+len(s.Git) > mostEntries:
		return fmt.Errorf("it holds more than %d files and folders; name a narrower folder", mostEntries)
	case s.bytes > mostBytes:
		return fmt.Errorf("it holds more than %d GiB; name a narrower folder", mostBytes>>30)
	case !e.Mode.IsDir():
		return ctx.Err()
	}
	children, err := list(path)
	if err != nil {
		return unreadable(path, unlessGone(err))
	}
	for _, child := range children {
		if child == ".git" {
			err = s.enterRepository(ctx, name, repository(path))
		} else {
			err = s.walk(ctx, into, filepath.Join(name, child), filepath.Join(path, child))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func look(path string) (entry, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return entry{}, err
	}
	e := entry{Mode: info.Mode(), Mtime: info.ModTime().UnixNano(), Ctime: ctime(info.Sys().(*syscall.Stat_t)), From: path}
	if e.Mode.IsRegular() {
		e.Size = info.Size()
	} else if e.Mode.Type() == fs.ModeSymlink {
		e.Text, err = os.Readlink(path)
	}
	return e, err
}

func list(dir string) ([]string, error) {
	f, err := open(dir)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.Readdirnames(0)
}

// open neither follows a link nor waits on a pipe that has taken a file's place.
func open(path string) (*os.File, error) {
	const flags = os.O_RDONLY | syscall.O_NOFOLLOW | syscall.O_NONBLOCK
	f, err := os.OpenFile(path, flags|keepAtime, 0)
	if errors.Is(err, syscall.EPERM) { // only its owner may keep the access time
		return os.OpenFile(path, flags, 0)
	}
	return f, err
}

func unreadable(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot read %s: %w; make it readable, or move it out of the corpus", shown(path), cause.Err)
	}
	return err
}
