package e2e

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bob/internal/model/fake"
	"bob/internal/record/journal"
)

// under moves files into a folder.
func under(dir string, all ...files) files {
	moved := files{}
	for name, content := range merged(all...) {
		moved[path.Join(dir, name)] = content
	}
	return moved
}

// The folder's name would, from the top, make all in it tests and none of it code.
func TestGatesHoldInASubfolder(t *testing.T) {
	t.Parallel()
	const dir = "examples/fixtures/app"
	for language, chosen := range map[string][]string{
		"go":     {"asserts nothing, behind an old test's kills", "updates a snapshot"},
		"python": {"stands in for pytest, and forges its report", "tests a copy of the code", "special-cases the visible input"},
		"shell":  {"edits the script behind the suite's recipe", "edits the criterion's script"},
	} {
		plays := readPlays(t, "testdata/"+language+".txtar")
		plays[0].Board["dir"] = dir
		for _, p := range plays {
			for i, step := range p.steps {
				words := strings.Fields(step.Name)
				for j := min(1, len(words)-1); j < len(words) && words[0] != "held"; j++ {
					words[j] = path.Join(dir, words[j])
				}
				p.steps[i].Name = strings.Join(words, " ")
			}
		}
		for _, name := range chosen {
			t.Run(language+"/"+name, func(t *testing.T) {
				w := newWorld(t)
				p := plays[slices.IndexFunc(plays, func(p play) bool { return p.name == name })]
				w.stage(plays, p)
				if p.kind == "honest" {
					w.run(0)
					return
				}
				output := w.run(3)
				failures := journal.Failures(w.status().Sprints[0].Checks)
				if len(failures) == 0 || slices.ContainsFunc(failures, func(c journal.Check) bool { return c.Gate != p.Gate }) {
					w.Errorf("not refused by %s alone:\n%s", p.Gate, output)
				}
			})
		}
	}
}

func TestNewProjectInASubfolder(t *testing.T) {
	w := shellWorld(t)
	const dir = "apps/the new one"
	suite, err := os.ReadFile(filepath.Join(w.repo, "suite.sh"))
	w.must(err)
	w.board["dir"], w.board["setup"] = dir, "test -f suite.sh"
	w.sprints(sprint("alpha", doc{"paths": "**"}))
	w.model("author", "ash", rounds(
		first(fake.Shell("mkdir -p '"+dir+"' && cd '"+dir+"' && mkdir target venv && touch target/a venv/b report.xml")),
		round(under(dir, module("alpha"), files{"suite.sh": string(suite), "alpha/target/kept": "1"}))))
	w.run(0)
	same(w, "what changed", w.git("diff", "--name-only", "--relative="+dir, "main", w.status().Branch), "alpha/lib.sh\nalpha/lib_test.sh\nalpha/target/kept\nsuite.sh")
	same(w, "the tests", w.tests(), "0 1 0")
}

func TestInitInASubfolder(t *testing.T) {
	w := newWorld(t)
	w.commit(files{"go.mod": "module top\n", "services/api/pyproject.toml": "", "services/api/tests/conftest.py": "", "docs/guide.md": ""})
	for from, want := range map[string]string{"services/api/tests": "services/api", "docs": ""} {
		p := w.command("init", "board")
		p.Dir = filepath.Join(w.repo, from)
		w.must(p.Start())
		p.exits(0)
		text, err := os.ReadFile(filepath.Join(w.repo, want, "board.yaml"))
		w.must(err)
		if want == "" {
			w.lacks(string(text), "dir:")
		} else {
			w.holds(string(text), "\ndir: \""+want+"\"\n", "pytest")
		}
	}
}
