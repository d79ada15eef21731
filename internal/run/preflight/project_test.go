package preflight

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"bob/internal/base/usage"
	"bob/internal/workspace/git"
	"bob/internal/workspace/home/hometest"
)

type files = map[string]string

// newRepo returns a repository with one commit of the files, after a shell script has run in it.
func newRepo(t *testing.T, committed files, script string) git.UserRepo {
	t.Helper()
	dir := t.TempDir()
	hometest.WriteFiles(t, dir, committed)
	hometest.Check(t, git.Create(t.Context(), dir))
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", `save() { git add -A; git -c user.name=u -c user.email=u@example.com commit -qm x; }
		`+script)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GIT_CONFIG_GLOBAL=/dev/null")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	user, err := git.Find(t.Context(), dir)
	hometest.Check(t, err)
	return user
}

const goMod = "module example.com/m\n"

func TestBoardIsCompleted(t *testing.T) {
	const file = "setup: fetch\ntest: suite\ntest_report: r.xml\nchecks: {lint: vet}\n"
	for name, c := range map[string]struct {
		committed      files
		script, fields string
		// want is a part of the settings as JSON, or of the error.
		want, source string
	}{
		"committed":   {files{"bob.yaml": file}, "", "", `"test":"suite","test_report":"r.xml","checks"`, "bob.yaml"},
		"untracked":   {files{"go.mod": goMod}, "echo 'test: mine' >bob.yaml", "", `{"test":"mine"}`, "bob.yaml"},
		"edited":      {files{"bob.yaml": file}, "echo 'test: mine' >bob.yaml", "", `{"test":"mine"}`, "bob.yaml"},
		"own wins":    {files{"bob.yaml": file}, "", "test: own\n", `{"setup":"fetch","test":"own","checks"`, "the board and bob.yaml"},
		"off":         {files{"bob.yaml": file}, "", "test: own\nsetup: ''\nchecks: {}\n", `{"test":"own"}`, "the board"},
		"dir":         {files{"bob.yaml": file}, "", "dir: api\nsetup: own\n", `"cd api || exit; own","test":"suite"`, "the board and bob.yaml"},
		"detected":    {files{"go.mod": goMod}, "", "", `go test`, "detection (Go)"},
		"in dir":      {files{"api/go.mod": goMod}, "", "dir: api\n", `"test":"cd api || exit; go test`, "detection (Go)"},
		"only checks": {files{"go.mod": goMod, "bob.yaml": "checks: {mine: x}"}, "", "", `"name":"mine"`, "bob.yaml and detection (Go)"},
		"own test":    {files{"go.mod": goMod}, "", "test: own\n", `{"test":"own"}`, "the board"},
		"uncommitted": {files{"a": ""}, "echo 'module m' >go.mod", "", "test is missing", ""},
		"broken":      {files{"bob.yaml": "\ntests: x"}, "", "test: own\n", `bob.yaml:2: the file has the unknown field "tests"`, ""},
		"folder":      {files{"bob.yaml/x": ""}, "", "test: own\n", "not a plain file", ""},
		"misnamed":    {files{"bob.yml": file}, "", "test: own\n", "rename the file", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			user := newRepo(t, c.committed, c.script)
			dir := t.TempDir()
			hometest.WriteFiles(t, dir, files{"b.yaml": c.fields + "sprints: [{id: a, goal: A., paths: [a], done: [{run: x}]}]"})
			loaded, err := LoadBoard(t.Context(), user, user.Head, filepath.Join(dir, "b.yaml"))
			got := loaded.Board.Fingerprint()
			if err != nil {
				got = err.Error()
			}
			if !strings.Contains(got, c.want) || loaded.Source != c.source {
				t.Errorf("got %s from %q", got, loaded.Source)
			}
			if name == "uncommitted" && !usage.Is(err) {
				t.Errorf("%v is no usage error", err)
			}
		})
	}
}

func TestBranchDoesNotChooseHowItIsReviewed(t *testing.T) {
	const (
		branch   = "git switch -qc topic; echo 'test: theirs' >bob.yaml; save; "
		innocent = "git switch -qc topic; echo >b; save; "
	)
	withFile := files{"bob.yaml": "test: base"}
	plain := files{"go.mod": goMod}
	for name, c := range map[string]struct {
		committed    files
		script, test string
		noted        bool
	}{
		"changed":             {withFile, branch, "base", true},
		"removed":             {withFile, "git switch -qc topic; rm bob.yaml; save", "base", false},
		"unchanged":           {withFile, innocent, "base", false},
		"added":               {plain, branch, "go test", true},
		"added and edited":    {plain, branch + "echo 'setup: x' >>bob.yaml", "go test", true},
		"added, half merged":  {plain, branch + "git switch -q main; git checkout topic -- .", "go test", true},
		"untracked":           {plain, innocent + "echo 'test: mine' >bob.yaml", "mine", false},
		"untracked and added": {plain, branch + "git switch -q main; echo 'test: mine' >bob.yaml", "mine", true},
		"after the fork":      {plain, innocent + "git switch -q main; echo 'test: trunk' >bob.yaml; save", "trunk", false},
		"a runner is added":   {files{"tool.sh": ""}, "git switch -qc topic; echo 'module m' >go.mod; save", "", false},
		"the first code":      {files{"README.md": ""}, "git switch -qc topic; echo 'module m' >go.mod; save", "go test", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			user := newRepo(t, c.committed, c.script)
			commits, err := user.Range(t.Context(), "main..topic")
			hometest.Check(t, err)
			p, err := ResolveProject(t.Context(), user, ProjectQuery{Review: &commits})
			hometest.Check(t, err)
			noted := strings.Contains(strings.Join(p.Notes, ""), "branch's own")
			if !strings.HasPrefix(p.Test, c.test) || (p.Test == "") != (c.test == "") || noted != c.noted {
				t.Errorf("got %q from %q, with the notes %q", p.Test, p.Source, p.Notes)
			}
		})
	}
}
