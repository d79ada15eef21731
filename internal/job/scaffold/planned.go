package scaffold

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"bob/internal/lang"
)

// MayWrite says whether a planned board may go to a path, and whether it
// then replaces a file. Without force, that may only be an untouched starter board.
func MayWrite(path, dir string, force bool) (replace bool, err error) {
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return false, fmt.Errorf("%s is no folder; make it, or name another file", filepath.Dir(path))
	}
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return force, nil //nolint:nilerr // nothing is there
	case info.IsDir():
		return false, fmt.Errorf("%s is a folder; name a file", path)
	}
	var starter bytes.Buffer
	err = templates.ExecuteTemplate(&starter, "board.tmpl", boardOf(path, dir))
	if !force && project(filepath.Dir(path)).read(filepath.Base(path)) != starter.String() {
		return false, fmt.Errorf("%s is there already. `bob run` builds it, and `bob resume` goes on with a run of it.\n"+
			"For a new plan, name another file, or replace it with --force, which keeps a backup", path)
	}
	return true, err
}

// Save writes a planned board.
func Save(path, text string, replace bool) (File, error) {
	f, err := save(path, []byte(text), 0o644, replace)
	if err == nil && !f.Written {
		err = fmt.Errorf("%s was made meanwhile; move it away", path)
	}
	return f, err
}

const mostPaperwork = 10

// IsEmptyProject reports whether a folder holds no project yet: nothing, or a few notes.
func IsEmptyProject(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && len(entries) <= mostPaperwork && dir != os.Getenv("HOME") && !slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		return e.Name() != ".git" && (e.IsDir() || lang.IsManifest(e.Name()) || !lang.IsPaperwork(e.Name()) && filepath.Ext(e.Name()) != ".bak")
	})
}
