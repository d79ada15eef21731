package scaffold

import (
	"os"
	"path/filepath"
	"strings"

	"bob/internal/config/board"
	"bob/internal/config/project"
	"bob/internal/lang"
	"bob/internal/lang/spec"
)

// Board is a starter board.
type Board struct {
	File
	// Stack is the kind of project, or "" if none was recognised.
	Stack string `json:"stack"`
	Note  string `json:"note,omitempty"`
}

// WriteBoard writes a starter board for the project in the same folder, which
// is dir from the top of the repository.
func WriteBoard(path, dir string, force bool) (*Board, error) {
	starter := newStarterBoard(path, dir)
	file, err := render("board.tmpl", starter, path, 0o644, force)
	if err != nil {
		return nil, err
	}
	return &Board{File: file, Stack: starter.Name, Note: starter.Note}, nil
}

// starterBoard is the data of board.tmpl.
type starterBoard struct {
	spec.Commands
	Dir string
}

func newStarterBoard(path, dir string) starterBoard {
	return starterBoard{detect(filepath.Dir(path)), dir}
}

// Commands returns the setup, test and test_report that a starter board would
// have, for the project in a folder. Test is empty if no runner is recognised.
func Commands(dir string) board.Board {
	c := detect(dir)
	return board.Board{Project: project.Project{Setup: strings.Join(c.Setup, "\n"), Test: c.Test, TestReport: c.Report}}
}

// detect returns the commands of the likeliest runner of the project in a folder, with a note on any others.
func detect(dir string) spec.Commands {
	found := lang.Detect(os.DirFS(filepath.Clean(dir)))
	if len(found) == 0 {
		return spec.Commands{ExamplePaths: `"src/**", "tests/**"`, ExampleCheck: "make test-durations"}
	}
	commands := found[0]
	var others []string
	for _, other := range found[1:] {
		others = append(others, other.Name)
	}
	if len(others) > 0 {
		commands.Note = "There are also signs of " + strings.Join(others, " and ") + ", which setup and test do not cover."
	}
	return commands
}

// ProjectDir returns the nearest folder at or above dir that contains a project, as
// a path from the top of the repository. It returns "" for the top. Both arguments are absolute.
func ProjectDir(top, dir string) string {
	// Git reports the top with its links resolved.
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	rel, _ := filepath.Rel(top, dir)
	for ; filepath.IsLocal(rel) && rel != "."; rel = filepath.Dir(rel) {
		if lang.IsProjectTop(os.DirFS(filepath.Join(top, rel))) {
			return rel
		}
	}
	return ""
}
