package scaffold

import (
	"path/filepath"
	"strings"
	"testing"

	"bob/internal/config/board"
	"bob/internal/config/project"
)

type files map[string]string

func tree(t *testing.T, all files) string {
	t.Helper()
	top := t.TempDir()
	for name, text := range all {
		put(t, filepath.Join(top, name), text)
	}
	return top
}

var fillIn = strings.NewReplacer("goal:\n", "goal: x\n", "paths: []", "paths: [x]", "- run:\n", "- run: x\n",
	"\n  # - id", "\n  - id", "\n  #   ", "\n    ")

// initialise writes both files for the project in dir, and returns them once the board is filled in.
func initialise(t *testing.T, top, dir string) (project.Project, board.Board) {
	t.Helper()
	file, err := WriteProject(top, dir, false)
	if err != nil {
		t.Fatal(err)
	}
	settings, err := project.Parse(file.Path, []byte(read(t, file.Path)))
	if err != nil {
		t.Fatal(err)
	}
	written, err := WriteBoard(filepath.Join(top, dir, "board.yaml"), top, dir, false)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := board.Load(written.Path); err == nil || !strings.Contains(err.Error(), "goal is empty") {
		t.Errorf("the placeholder gave %v", err)
	}
	if _, err := MayWrite(written.Path, top, dir, false); err != nil {
		t.Errorf("a plan may not replace the starter board: %v", err)
	}
	put(t, written.Path, fillIn.Replace(read(t, written.Path)))
	b, err := board.Load(written.Path)
	if err != nil || len(b.Sprints) != 2 || b.Dir != dir {
		t.Fatalf("got %+v, %v", b, err)
	}
	return settings, b
}

func TestProjectFileHasWhatWasDetected(t *testing.T) {
	const jest = `{"scripts": {"test": "jest --config ci.js", "lint": "eslint ."}}`
	for name, all := range map[string]files{
		"go":      {"go.mod": "", "Makefile": "lint:\n\tgo vet ./...\n"},
		"cargo":   {"Cargo.toml": "[workspace]"},
		"maven":   {"pom.xml": "", "mvnw": ""},
		"pytest":  {"pyproject.toml": "[project]\nname = 'x'\n[project.optional-dependencies]\ntest = ['six']\n"},
		"jest":    {"package.json": jest, "package-lock.json": ""},
		"several": {"package.json": jest, "pyproject.toml": "", "Cargo.toml": ""},
		"nothing": {"README.md": ""},
	} {
		for _, dir := range []string{"", "my services/api"} {
			t.Run(name+"/"+dir, func(t *testing.T) {
				moved := files{}
				for file, text := range all {
					moved[filepath.Join(dir, file)] = text
				}
				top := tree(t, moved)
				settings, b := initialise(t, top, dir)
				if want := Detect(top, dir).In(dir); settings.Fingerprint() != want.Fingerprint() || (want.Test == "") != (name == "nothing") {
					t.Errorf("got  %s\nwant %s", settings.Fingerprint(), want.Fingerprint())
				}
				if b.YAML() != "" {
					t.Errorf("the board repeats:\n%s", b.YAML())
				}
			})
		}
	}
}

func TestBoardDoesNotTakeTheSuiteOfAnotherFolder(t *testing.T) {
	for _, second := range []string{"web", ""} {
		top := tree(t, files{"api/go.mod": "", filepath.Join(second, "Cargo.toml"): "[package]"})
		initialise(t, top, "api")
		settings, b := initialise(t, top, second)
		want := Detect(top, second).In(second)
		if got := b.Over(settings); settings.TestDir() != "api" || got.Fingerprint() != want.Fingerprint() {
			t.Errorf("in %q, got %s", second, got.Fingerprint())
		}
	}
}

func TestOfferSparesTheUsersFile(t *testing.T) {
	top := tree(t, files{"go.mod": ""})
	initialise(t, top, "")
	for _, c := range []struct {
		text, want string
		force      bool
	}{{"test: a", project.FileName, false}, {"test: b", ProposalName, false}, {"test: c", project.FileName, true}} {
		file, err := OfferProject(top, "", c.text, c.force)
		if err != nil || filepath.Base(file.Path) != c.want || read(t, file.Path) != c.text || (file.Backup == "") != (c.want == ProposalName) {
			t.Errorf("%s: got %+v, %v", c.text, file, err)
		}
	}
	if file, err := WriteProject(top, "", false); err != nil || file.Written || read(t, file.Path) != "test: c" {
		t.Errorf("got %+v, %v", file, err)
	}
}
