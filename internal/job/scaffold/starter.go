// Package scaffold writes a first fleet file and board, from what the machine
// and the repository hold. It never sees the value of a key.
package scaffold

import (
	"bytes"
	"context"
	"embed"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"text/template"

	"bob/internal/config/board"
)

//go:embed *.tmpl
var templateFiles embed.FS

var templates = template.Must(template.New("").
	Funcs(template.FuncMap{"quote": strconv.Quote, "join": strings.Join}).ParseFS(templateFiles, "*.tmpl"))

// Options say where to look for models.
type Options struct {
	IsSet     func(variable string) bool
	OnPath    func(program string) bool
	Local     bool     // ask the usual loopback ports,
	LocalURLs []string // or these servers instead
}

// Fleet is what was found, and the fleet file that was made of it.
type Fleet struct {
	File
	Presets  string        `json:"presets"` // their date
	Found    []ModelSource `json:"found"`
	Families []string      `json:"families"`
	Workers  []string      `json:"workers"`
	Critics  []string      `json:"critics"`
	Wanted   []string      `json:"wanted,omitempty"` // with fewer than two families: the keys that would bring another
}

// WriteFleet looks for models, and writes a fleet file of them.
func WriteFleet(ctx context.Context, path string, force bool, o Options) (*Fleet, error) {
	known, err := loadPresets()
	if err != nil {
		return nil, err
	}
	servers, err := namedServers(o.LocalURLs)
	if err != nil {
		return nil, err
	}
	if o.Local && len(servers) == 0 {
		servers = known.Servers
	}
	providers, found := known.survey(ctx, o, servers)
	if err := ctx.Err(); err != nil { // the servers were not heard out
		return nil, err
	}
	r := known.roster(providers)
	file, err := render("fleet.tmpl", r, path, 0o600, force)
	if err != nil {
		return nil, err
	}
	return &Fleet{File: file, Presets: r.Date, Found: found, Families: r.Families, Workers: r.Workers, Critics: r.Critics, Wanted: r.Wanted}, nil
}

// Board is a starter board.
type Board struct {
	File
	Stack string `json:"stack"` // empty if none was recognised
	Note  string `json:"note,omitempty"`
}

// ProjectDir returns the nearest folder at or above dir that holds a project, as
// a path from the top of the repository. It is "" for the top.
func ProjectDir(top, dir string) string {
	if real, err := filepath.EvalSymlinks(dir); err == nil { // as git gives the top
		dir = real
	}
	rel, _ := filepath.Rel(top, dir) // both are absolute
	for ; filepath.IsLocal(rel) && rel != "."; rel = filepath.Dir(rel) {
		// A folder of tests has signs of pytest too, but is no project.
		if p := project(filepath.Join(top, rel)); p.stack().Name != "" && p.has(manifests...) {
			return rel
		}
	}
	return ""
}

var manifests = []string{"go.mod", "go.work", "Cargo.toml", "pom.xml", "package.json", "pyproject.toml", "setup.py", "pytest.ini", "requirements.txt"}

// WriteBoard writes a starter board for the project in the same folder, which
// is dir from the top of the repository.
func WriteBoard(path, dir string, force bool) (*Board, error) {
	s := boardOf(path, dir)
	file, err := render("board.tmpl", s, path, 0o644, force)
	if err != nil {
		return nil, err
	}
	return &Board{File: file, Stack: s.Name, Note: s.Note}, nil
}

type starterBoard struct {
	stack
	Dir string
}

func boardOf(path, dir string) starterBoard {
	return starterBoard{project(filepath.Dir(path)).stack(), dir}
}

// Commands returns the setup, test and test_report that a starter board would
// have, for the project in a folder. Test is empty if no runner is recognised.
func Commands(dir string) board.Board {
	s := project(dir).stack()
	return board.Board{Setup: strings.Join(s.Setup, "\n"), Test: s.Test, TestReport: s.Report}
}

func render(name string, data any, path string, mode fs.FileMode, force bool) (File, error) {
	var text bytes.Buffer
	if err := templates.ExecuteTemplate(&text, name, data); err != nil {
		return File{}, err
	}
	return save(path, text.Bytes(), mode, force)
}
