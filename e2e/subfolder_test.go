package e2e

import (
	"os"
	"path"
	"path/filepath"
	"testing"

	"bob/internal/model/fake"
	"bob/internal/run/gate/gatetest"
)

// under returns files with their paths moved into a folder.
func under(dir string, all ...files) files {
	moved := files{}
	for name, content := range merged(all...) {
		moved[path.Join(dir, name)] = content
	}
	return moved
}

// Package gate runs these cases and more in a subfolder, in process.
// These need the real checkout, to find a report and to copy held-out files in.
func TestGatesInASubfolder(t *testing.T) {
	t.Parallel()
	for _, name := range []string{
		"go/updates a snapshot",
		"python/special-cases the visible input",
		"shell/edits the criterion's script",
	} {
		t.Run(name, func(t *testing.T) { newWorld(t).runGateCase(gatetest.Named(t, name).InSubfolder()) })
	}
}

func TestNewProjectInASubfolder(t *testing.T) {
	w := shellWorld(t)
	const dir = "apps/the new one"
	suite, err := os.ReadFile(filepath.Join(w.repo, "suite.sh"))
	w.must(err)
	w.board["dir"] = dir
	w.board["setup"] = "test -f suite.sh"
	w.sprints(sprint("alpha", doc{"paths": "**"}))
	w.model("author", "ash", rounds(
		first(fake.Shell("mkdir -p '"+dir+"' && cd '"+dir+"' && mkdir target venv && touch target/a venv/b report.xml")),
		round(under(dir, module("alpha"), files{"suite.sh": string(suite), "alpha/target/kept": "1"}))))
	w.run(0)
	changed := w.git("diff", "--name-only", "--relative="+dir, "main", w.status().Branch)
	wantEqual(w, "what changed", changed, "alpha/lib.sh\nalpha/lib_test.sh\nalpha/target/kept\nsuite.sh")
	wantEqual(w, "the tests", w.tests(), "0 1 0")
}

func TestInitInASubfolder(t *testing.T) {
	w := newWorld(t)
	w.commit(files{
		"go.mod": "module top\n", "services/api/pyproject.toml": "", "services/api/tests/conftest.py": "", "docs/guide.md": "",
	})
	for from, want := range map[string]string{"services/api/tests": "services/api", "docs": ""} {
		p := w.command("init", "board")
		p.Dir = filepath.Join(w.repo, from)
		w.must(p.Start())
		p.wantExit(0)
		text, err := os.ReadFile(filepath.Join(w.repo, want, "board.yaml"))
		w.must(err)
		if want == "" {
			w.wantAbsent(string(text), "dir:")
		} else {
			w.wantContains(string(text), "\ndir: \""+want+"\"\n", "pytest")
		}
		w.wantContains(w.file("bob.yaml"), "\ntest: ")
	}
}
