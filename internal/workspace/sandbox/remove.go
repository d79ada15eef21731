package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Remove deletes a box's Dir or Private folder, whatever modes a command left
// in it. It follows no link, and a missing path is no error.
func Remove(path string) error {
	err := os.RemoveAll(path)
	if !errors.Is(err, fs.ErrPermission) {
		return err
	}
	path = filepath.Clean(path)
	parent, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer parent.Close()
	makeWritable(parent, filepath.Base(path))
	return os.RemoveAll(path)
}

// makeWritable makes name and every folder under it writable. It works from open handles, so no path can be too
// long. It ignores failures, which the removal that follows will report.
func makeWritable(parent *os.Root, name string) {
	if info, err := parent.Lstat(name); err != nil || !info.IsDir() {
		return
	}
	if err := parent.Chmod(name, 0o700); err != nil {
		return
	}
	dir, err := parent.OpenRoot(name)
	if err != nil {
		return
	}
	defer dir.Close()
	entries, _ := fs.ReadDir(dir.FS(), ".")
	for _, entry := range entries {
		if entry.IsDir() {
			makeWritable(dir, entry.Name())
		}
	}
}
