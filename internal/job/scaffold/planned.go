package scaffold

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"bob/internal/lang"
	"bob/internal/lang/spec"
)

// MayWrite reports whether a planned board may go to a path, and whether it
// then replaces a file. Without force, that may only be an untouched starter board.
func MayWrite(path, top, dir string, force bool) (replace bool, err error) {
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return false, fmt.Errorf("%s is no folder; make it, or name another file", filepath.Dir(path))
	}
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return force, nil //nolint:nilerr // There is no file to protect.
	case info.IsDir():
		return false, fmt.Errorf("%s is a folder; name a file", path)
	}
	existing := spec.Project{FS: os.DirFS(filepath.Dir(path))}.Read(filepath.Base(path))
	if !force && !isStarterBoard(existing, top, dir) {
		return false, fmt.Errorf("%s is there already. `bob run` builds it, and `bob resume` goes on with a run of it.\n"+
			"For a new plan, name another file, or replace it with --force, which keeps a backup", path)
	}
	return true, nil
}

// isStarterBoard reports whether a text is a board as `bob init` writes it, with or without commands of its own.
func isStarterBoard(text, top, dir string) bool {
	starter := newStarterBoard(top, dir)
	return slices.ContainsFunc([]string{starter.Own, ""}, func(own string) bool {
		starter.Own = own
		var rendered bytes.Buffer
		return templates.ExecuteTemplate(&rendered, "board.tmpl", starter) == nil && rendered.String() == text
	})
}

// Save writes a planned board.
func Save(path, text string, replace bool) (File, error) {
	f, err := save(path, []byte(text), 0o644, replace)
	if err == nil && !f.Written {
		err = fmt.Errorf("%s was made meanwhile; move it away", path)
	}
	return f, err
}

// maxEmptyProjectFiles is the most files that a folder may have and still count as no project.
const maxEmptyProjectFiles = 10

// IsEmptyProject reports whether a folder contains no project yet: nothing, or a few notes.
func IsEmptyProject(dir string) bool {
	entries, err := os.ReadDir(dir)
	if err != nil || len(entries) > maxEmptyProjectFiles || dir == os.Getenv("HOME") {
		return false
	}
	return !slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		isNote := lang.IsStarterFile(e.Name()) || filepath.Ext(e.Name()) == ".bak"
		return e.Name() != ".git" && (e.IsDir() || lang.IsManifest(e.Name()) || !isNote)
	})
}
