package scaffold

import (
	"os"
	"path/filepath"
	"strings"

	"bob/internal/config/project"
	"bob/internal/lang"
	"bob/internal/lang/detect"
)

// Board is a starter board.
type Board struct {
	File
	// Stack is the kind of project, or "" if none was recognised.
	Stack string `json:"stack"`
	Note  string `json:"note,omitempty"`
	// OwnCommands is set if the board has commands of its own, because bob.yaml is for another folder.
	OwnCommands bool `json:"own_commands,omitempty"`
}

// WriteBoard writes a starter board to path, for the project in the folder dir of the repository at top.
func WriteBoard(path, top, dir string, force bool) (*Board, error) {
	starter := newStarterBoard(top, dir)
	file, err := render("board.tmpl", starter, path, 0o644, force)
	if err != nil {
		return nil, err
	}
	return &Board{File: file, Stack: starter.Stack, Note: strings.Join(starter.Notes, " "), OwnCommands: starter.Own != ""}, nil
}

// starterBoard is the data of board.tmpl.
type starterBoard struct {
	detect.Result
	Dir string
	// Own is the YAML of the board's own commands. It is empty if those of bob.yaml serve.
	Own string
}

func newStarterBoard(top, dir string) starterBoard {
	starter := starterBoard{Result: Detect(top, dir), Dir: dir}
	// A file that is missing or faulty has no commands that the board could take by mistake.
	content, _ := os.ReadFile(filepath.Join(top, project.FileName))
	if file, err := project.Parse(project.FileName, content); err == nil && starter.Test != "" {
		starter.Own = Apart(file, starter.Project, dir).YAML()
	}
	return starter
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
