package workspace

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// stamp differs after any change to a file. A folder's tells only that it is one.
type stamp struct {
	mode    fs.FileMode
	inode   uint64
	changed unix.Timespec
}

// stamps are those of a checkout's files and folders, by path.
type stamps map[string]stamp

// walk visits all of a checkout but its .git, and enters a folder if told to.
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
			s.changed = stat.Ctim
		}
		name, _ := filepath.Rel(dir, path) // the one is under the other
		if (name == ".git" || !visit(name, s)) && d.IsDir() {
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

// changes lists what is new or changed since, without what lies in a new folder, and what is gone.
func (all stamps) changes(dir string) (made, gone []string, err error) {
	unseen := maps.Clone(all)
	err = walk(dir, func(name string, s stamp) bool {
		was, known := all[name]
		delete(unseen, name)
		if !known || was != s {
			made = append(made, name)
		}
		return known && was == s
	})
	return made, slices.Collect(maps.Keys(unseen)), err
}
