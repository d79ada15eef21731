package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// File says what became of one file.
type File struct {
	Path string `json:"path"`
	// Written is false if a file was there already, and was left alone.
	Written bool `json:"written"`
	// Backup is where the replaced file is now.
	Backup string `json:"backup,omitempty"`
}

// save writes a file whole or not at all. One that is there stays, unless
// force moves it to a backup. A link is moved itself, never written through.
func save(path string, text []byte, mode fs.FileMode, force bool) (File, error) {
	f := File{Path: path}
	old, err := os.Lstat(path)
	exists := err == nil
	switch {
	case exists && !force:
		return f, nil
	case exists && old.Mode().Type()&^fs.ModeSymlink != 0:
		return f, fmt.Errorf("%s is not a plain file, so bob will not replace it", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return f, err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".bob-init-")
	if err != nil {
		return f, err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(text)
	if err := errors.Join(err, draft.Chmod(mode), draft.Sync(), draft.Close()); err != nil {
		return f, err
	}
	if exists {
		f.Backup, err = backUp(path)
		if err == nil {
			err = os.Rename(draft.Name(), path)
		}
	} else {
		err = linkIfFree(draft.Name(), path)
		if errors.Is(err, fs.ErrExist) {
			return f, nil
		}
	}
	f.Written = err == nil
	return f, err
}

// backUp keeps a file under the first free name of path.bak, path.bak2 and so on.
func backUp(path string) (string, error) {
	backup := path + ".bak"
	for n := 2; ; n++ {
		if err := linkIfFree(path, backup); !errors.Is(err, fs.ErrExist) {
			return backup, err
		}
		backup = fmt.Sprint(path, ".bak", n)
	}
}

// linkIfFree gives a file a second name, or returns [fs.ErrExist] if that name is in use.
func linkIfFree(file, name string) error {
	if os.Link(file, name) == nil {
		return nil
	}
	if _, err := os.Lstat(name); err == nil {
		return fs.ErrExist
	}
	// Some file systems have no hard links.
	return os.Rename(file, name)
}
