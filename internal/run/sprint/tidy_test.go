package sprint

import (
	"maps"
	"slices"
	"testing"
	"time"

	"bob/internal/base/testkit"
	"bob/internal/config/board"
	"bob/internal/config/project"
	"bob/internal/record/state"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
)

// tidyFixture is a sprint that may change any file, with real git and real commands.
type tidyFixture struct {
	*testing.T
	pool   *workspace.Pool
	sprint state.Sprint
}

func newTidyFixture(t *testing.T, base map[string]string) *tidyFixture {
	testkit.Need(t, "git")
	t.Setenv("HOME", t.TempDir())
	f := &tidyFixture{T: t}
	clone, err := git.Open(t.Context(), t.TempDir(), git.NoUserRepo("sha1"), "")
	f.must(err)
	box, err := sandbox.Open(t.Context(), sandbox.Options{Off: true})
	f.must(err)
	f.pool = &workspace.Pool{Dir: t.TempDir(), Clone: clone, Sandbox: box, Timeout: time.Minute}
	t.Cleanup(func() { f.must(sandbox.Remove(f.pool.Dir)) })
	f.sprint.Paths = []string{"**"}
	empty, err := clone.Base(t.Context(), time.Unix(1e9, 0))
	f.must(err)
	f.sprint.Workspace.Base = empty
	f.sprint.Workspace.Base, err = clone.Commit(t.Context(), f.tree(base), empty, "Base")
	f.must(err)
	return f
}

func (f *tidyFixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// tree returns the sprint's base with some files written.
func (f *tidyFixture) tree(contents map[string]string) string {
	var files []git.File
	for path, content := range contents {
		file, err := f.pool.Clone.WithContent(f.Context(), git.File{Path: path, Mode: git.Plain}, content)
		f.must(err)
		files = append(files, file)
	}
	tree, err := f.pool.Clone.Overlay(f.Context(), f.sprint.Workspace.Base, files)
	f.must(err)
	return tree
}

func TestFormatChangesOnlyTheSprintsFilesAndLosesNoWork(t *testing.T) {
	f := newTidyFixture(t, map[string]string{"old": "old  \n"})
	work := map[string]string{"new": "new  \n"}
	formatted := map[string]string{"new": "new\n"}
	for _, c := range []struct {
		format   string
		want     map[string]string
		warnings int
	}{
		{"echo new >new; echo old >old; touch cache", formatted, 0},
		{"grep -qx new new || { echo new >new; exit 1; }", formatted, 0},
		{"echo ne >new; exit 2", work, 1},
		{": >new", work, 0},
		{"rm new", work, 0},
	} {
		tidied, err := realLanes{f.pool}.Tidy(t.Context(), board.Board{Project: project.Project{Format: c.format}}, f.sprint, f.tree(work))
		if err != nil || tidied.Tree != f.tree(c.want) || len(tidied.Warnings) != c.warnings {
			t.Errorf("%s: got %+v, %v", c.format, tidied, err)
		}
	}
}

func TestLaneTakesFormattedFilesInPlace(t *testing.T) {
	f := newTidyFixture(t, map[string]string{".gitignore": "built\n"})
	spec := workspace.LaneSpec{Sprint: "alpha", Base: f.sprint.Workspace.Base, Ignore: func(string) bool { return false }}
	spec.Tree = f.tree(map[string]string{"new": "new  \n"})
	run := func(script string) {
		f.must(f.pool.PrepareLane(t.Context(), spec))
		lane, err := f.pool.Lane(t.Context(), spec)
		f.must(err)
		if result, err := lane.Run(t.Context(), workspace.Script(script)); err != nil || !result.OK() {
			t.Fatalf("%s: %+v, %v", script, result, err)
		}
	}
	run("touch built")
	spec.Tree = f.tree(map[string]string{"new": "new\n"})
	spec.Tidied = []string{"new"}
	run("test -e built && grep -qx new new")
}

func TestFormattingCostsTheWorkerNoRound(t *testing.T) {
	f := newTidyFixture(t, map[string]string{"same": "a\n"})
	f.sprint.Workspace.ReportedTree = f.tree(map[string]string{"earlier": "b \n"})
	written := f.tree(map[string]string{"earlier": "b \n", "same": "a \n", "scratch": "c \n"})
	tidied := Tidied{Tree: f.tree(map[string]string{"earlier": "b\n", "scratch": "c\n"}), Files: []string{"earlier", "same", "scratch"}}
	files, err := Loop{Git: realGit{f.pool.Clone}}.filesAfterTidying(t.Context(), f.sprint, []string{"same"}, written, tidied)
	if err != nil || !slices.Equal(files, []string{"earlier"}) {
		t.Errorf("got %v, %v", files, err)
	}
}

func TestLockIsUpdatedAlthoughSetupInstallsElsewhere(t *testing.T) {
	testkit.Slow(t)
	testkit.Need(t, "npm")
	f := newTidyFixture(t, map[string]string{"package-lock.json": `{"lockfileVersion": 3}`, "web/package.json": "{}"})
	b := board.Board{Project: project.Project{Setup: "cd web && npm install --offline --no-audit"}}
	tidied, err := realLanes{f.pool}.Tidy(t.Context(), b, f.sprint, f.tree(map[string]string{"package.json": `{"name": "top"}`}))
	if err != nil || !slices.Equal(tidied.Files, []string{"package-lock.json"}) {
		t.Errorf("got %+v, %v", tidied, err)
	}
}

func TestLockOfAWorkspaceIsUpdatedDespiteAFrozenSetup(t *testing.T) {
	testkit.Slow(t)
	testkit.Need(t, "npm")
	f := newTidyFixture(t, map[string]string{
		".gitignore":        "node_modules\n",
		"package.json":      `{"name": "top", "workspaces": ["apps/*"]}`,
		"package-lock.json": `{"lockfileVersion": 3}`,
	})
	f.sprint.Paths = []string{"apps/**"}
	b := board.Board{Project: project.Project{Setup: "npm ci --offline --no-audit"}}
	work := map[string]string{"apps/web/package.json": `{"name": "web", "version": "1.0.0"}`}
	conflicted := maps.Clone(work)
	conflicted["package-lock.json"] = "<<<<<<< ours\n"
	for _, files := range []map[string]string{work, conflicted} {
		tidied, err := realLanes{f.pool}.Tidy(t.Context(), b, f.sprint, f.tree(files))
		if err != nil || !slices.Equal(tidied.Files, []string{"package-lock.json"}) {
			t.Errorf("got %+v, %v", tidied, err)
		}
	}
}
