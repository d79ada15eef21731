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

// These limit the size of a corpus, including its git history. They are variables so that tests can lower
// them.
var (
	maxEntries       = 1_000_000
	maxBytes   int64 = 64 << 30
)

// scanMode says whether a scan lists git's own files, which only copying needs.
type scanMode bool

const withGit, withoutGit scanMode = true, false

type scanner struct {
	snapshot
	mode  scanMode
	bytes int64
}

// scan returns a snapshot of a corpus, which is empty if the folder is gone.
func scan(ctx context.Context, path string, mode scanMode) (snapshot, error) {
	s := scanner{snapshot: snapshot{Files: tree{}, Heads: map[string]head{}, Git: tree{}}, mode: mode}
	root, err := filepath.EvalSymlinks(path)
	if err == nil {
		err = s.walk(ctx, s.Files, ".", root)
	}
	return s.snapshot, ignoreMissing(err)
}

// ignoreMissing returns err, or nil if it only says that a file has vanished. Comparing two scans shows that
// anyway.
func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	return err
}

// walk adds the entry at path, and all under it, to a tree as name. It skips pipes, sockets and devices.
func (s *scanner) walk(ctx context.Context, into tree, name, path string) error {
	e, err := statEntry(path)
	if err != nil || e.Mode.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 {
		return explainReadError(path, ignoreMissing(err))
	}
	into[name] = e
	s.bytes += e.Size
	switch {
	case len(s.Files)+len(s.Git) > maxEntries:
		return fmt.Errorf("it contains more than %d files and folders; name a narrower folder", maxEntries)
	case s.bytes > maxBytes:
		return fmt.Errorf("it contains more than %d GiB; name a narrower folder", maxBytes>>30)
	case !e.Mode.IsDir():
		return ctx.Err()
	}
	children, err := listFolder(path)
	if err != nil {
		return explainReadError(path, ignoreMissing(err))
	}
	for _, child := range children {
		if child == ".git" {
			err = s.scanRepository(ctx, name, repository(path))
		} else {
			err = s.walk(ctx, into, filepath.Join(name, child), filepath.Join(path, child))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// statEntry returns the entry for a path, without following a link.
func statEntry(path string) (entry, error) {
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

func listFolder(dir string) ([]string, error) {
	f, err := open(dir)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.Readdirnames(0)
}

// open opens a file for reading, keeping its access time if it can. If a link or a pipe has replaced the
// file, it neither follows the link nor blocks.
func open(path string) (*os.File, error) {
	const flags = os.O_RDONLY | syscall.O_NOFOLLOW | syscall.O_NONBLOCK
	f, err := os.OpenFile(path, flags|keepAtime, 0)
	if errors.Is(err, syscall.EPERM) { // Only a file's owner may keep its access time.
		return os.OpenFile(path, flags, 0)
	}
	return f, err
}

func explainReadError(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot read %s: %w; make it readable, or move it out of the corpus", displayName(path), cause.Err)
	}
	return err
}
