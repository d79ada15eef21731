package git

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"bob/internal/base/proc"
	"bob/internal/base/testkit"
)

// fixture is a user's repository with one commit, and a run's clone of it.
type fixture struct {
	*testing.T
	user  UserRepo
	clone *Clone
	base  string
}

func newFixture(t *testing.T) fixture {
	testkit.Need(t, "git")
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	f := fixture{T: t}
	dir := t.TempDir()
	f.sh(dir, "echo one > a; echo two > b")
	f.check(Create(t.Context(), dir))
	var err error
	f.user, err = Find(t.Context(), dir)
	f.check(err)
	f.base = f.user.Head
	f.clone, err = Open(t.Context(), filepath.Join(t.TempDir(), "clone"), f.user, f.base)
	f.check(err)
	return f
}

func (f fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) equal(what, got, want string) {
	f.Helper()
	if got != want {
		f.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func (f fixture) refused(err error, want string) {
	f.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		f.Errorf("got %v, want an error with %q", err, want)
	}
}

// sh runs a script in dir, and returns its output.
func (f fixture) sh(dir, script string) string {
	f.Helper()
	r, err := proc.Run(f.Context(), proc.Cmd{
		Path: "sh", Args: []string{"-ec", script}, Dir: dir, Timeout: time.Minute,
		Env: append(proc.Environ("PATH"), "GIT_CONFIG_NOSYSTEM=1",
			"GIT_AUTHOR_NAME=me", "GIT_AUTHOR_EMAIL=me@example.com", "GIT_COMMITTER_NAME=me", "GIT_COMMITTER_EMAIL=me@example.com"),
	})
	if err != nil || !r.OK() {
		f.Fatalf("%s: %v\n%s", script, err, r.Output)
	}
	return strings.TrimSpace(r.Output)
}

// asUser runs a script in the user's repository.
func (f fixture) asUser(script string) string {
	f.Helper()
	return f.sh(f.user.Root, script)
}

// commit makes a commit in the clone that writes one file.
func (f fixture) commit(parent, path, content string) string {
	f.Helper()
	file, err := f.clone.WithContent(f.Context(), File{Path: path, Mode: Plain}, content)
	f.check(err)
	tree, err := f.clone.Overlay(f.Context(), parent, []File{file})
	f.check(err)
	commit, err := f.clone.Commit(f.Context(), tree, parent, "Write "+path)
	f.check(err)
	return commit
}

// show returns a file of one of the clone's commits or trees.
func (f fixture) show(rev, path string) string {
	f.Helper()
	content, err := f.clone.git.line(f.Context(), "cat-file", "blob", rev+":"+path)
	f.check(err)
	return content
}

// worktree returns a new worktree of the base commit.
func (f fixture) worktree() *Worktree {
	f.Helper()
	w := f.clone.Worktree(f.TempDir(), filepath.Join(f.TempDir(), "index"))
	f.check(w.Populate(f.Context(), f.base))
	f.check(w.InitSandboxGit(f.Context(), f.base))
	return w
}

func (f fixture) status(w *Worktree) Status {
	f.Helper()
	status, err := w.Status(f.Context())
	f.check(err)
	return status
}

// reopen makes a new clone of the commit that the user has checked out in dir.
func (f fixture) reopen(dir string) fixture {
	f.Helper()
	var err error
	f.user, err = Find(f.Context(), dir)
	f.check(err)
	f.base = f.user.Head
	f.clone, err = Open(f.Context(), filepath.Join(f.TempDir(), "clone"), f.user, f.base)
	f.check(err)
	return f
}

// after runs a script as the user, commits what it leaves, and makes a new clone.
func (f fixture) after(script string) fixture {
	f.Helper()
	f.asUser(script + "\ngit add -A; git commit -q --allow-empty -m More")
	return f.reopen(f.user.Root)
}

// snapshot stages a worktree as a lane does, and returns its tree and the paths at which that differs from the base.
func (f fixture) snapshot(w *Worktree) (tree, changed string) {
	f.Helper()
	f.check(w.Stage(f.Context(), f.status(w)))
	f.check(w.UnstageFiltered(f.Context(), f.base))
	tree, err := w.Tree(f.Context())
	f.check(err)
	changes, err := f.clone.Changes(f.Context(), f.base, tree)
	f.check(err)
	return tree, strings.Join(Paths(changes), " ")
}
