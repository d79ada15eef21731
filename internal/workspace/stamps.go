package workspace

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// stamp is metadata that differs after any change to a file. A folder's stamp says only that it is a folder.
type stamp struct {
	mode  fs.FileMode
	inode uint64
	ctime unix.Timespec
}

// stamps maps the paths of a checkout's files and folders to their stamps.
type stamps map[string]stamp

// walk visits everything in a checkout except its .git. It enters a folder only if visit returns true.
func walk(dir string, visit func(name string, s stamp) (enter bool)) error {
	return filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		var stat unix.Stat_t
		if err == nil {
			err = unix.Lstat(path, &stat)
		}
		if err != nil {
			return err
		}
		s := stamp{mode: d.Type()}
		if !d.IsDir() {
			s.inode = stat.Ino
			s.ctime = stat.Ctim
		}
		name, _ := filepath.Rel(dir, path) // This cannot fail, as path lies under dir.
		enter := false
		if name != ".git" {
			enter = visit(name, s)
		}
		if d.IsDir() && !enter {
			return fs.SkipDir
		}
		return nil
	})
}

func takeStamps(dir string) (stamps, error) {
	all := stamps{}
	return all, walk(dir, func(name string, s stamp) bool {
		all[name] = s
		return true
	})
}

func (all stamps) folders() (names []string) {
	for name, s := range all {
		if s.mode.IsDir() {
			names = append(names, name)
		}
	}
	return names
}

// changes lists the paths that were created or changed since the stamps were taken, and those that are gone.
// A new folder is listed without its contents.
func (all stamps) changes(dir string) (written, gone []string, err error) {
	unseen := maps.Clone(all)
	err = walk(dir, func(name string, s stamp) bool {
		old, known := all[name]
		delete(unseen, name)
		if !known || old != s {
			written = append(written, name)
		}
		return known && old == s
	})
	return written, slices.Collect(maps.Keys(unseen)), err
}
