package workspace

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"bob/internal/base/testkit"
	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
)

// files maps paths to their content.
type files map[string]string

// fixture is a pool whose clone has one commit. It has no sandbox until useSandbox is called.
type fixture struct {
	*testing.T
	pool *Pool
	base string
}

func newFixture(t *testing.T, content files) *fixture {
	testkit.Need(t, "git")
	t.Setenv("HOME", t.TempDir())
	f := &fixture{T: t}
	clone, err := git.Open(t.Context(), t.TempDir(), git.NoUserRepo("sha1"), "")
	f.check(err)
	f.pool = &Pool{Dir: t.TempDir(), Clone: clone, Timeout: time.Minute}
	t.Cleanup(func() { f.check(sandbox.Remove(f.pool.Dir)) })
	empty, err := clone.Base(t.Context(), time.Unix(1e9, 0))
	f.check(err)
	f.base = f.commit(empty, content)
	return f
}

// useSandbox gives the pool a sandbox. A short PATH keeps it quick to open.
func (f *fixture) useSandbox(o sandbox.Options) {
	f.Setenv("PATH", "/usr/local/bin:/usr/bin:/bin")
	var err error
	f.pool.Sandbox, err = sandbox.Open(f.Context(), o)
	if err != nil {
		testkit.Skip(f, err.Error())
	}
	if !o.Off && !f.pool.Sandbox.HasFixedPaths() {
		testkit.Skip(f, "setup is never reused on this sandbox backend")
	}
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) commit(parent string, content files) string {
	f.Helper()
	var changed []git.File
	for path, text := range content {
		file, err := f.pool.Clone.WithContent(f.Context(), git.File{Path: path, Mode: git.Plain}, text)
		f.check(err)
		changed = append(changed, file)
	}
	tree, err := f.pool.Clone.Overlay(f.Context(), parent, changed)
	f.check(err)
	commit, err := f.pool.Clone.Commit(f.Context(), tree, parent, "Change")
	f.check(err)
	return commit
}

func (f *fixture) write(dir string, content files) {
	f.Helper()
	for name, text := range content {
		path := filepath.Join(dir, name)
		f.check(os.MkdirAll(filepath.Dir(path), 0o755))
		f.check(os.WriteFile(path, []byte(text), 0o644))
	}
}

// absent is what assertFiles expects for a file that must not exist.
const absent = "(absent)"

func (f *fixture) assertFiles(dir string, want files) {
	f.Helper()
	for name, text := range want {
		got, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			got = []byte(absent)
		}
		if string(got) != text {
			f.Errorf("%s is %q, want %q", name, got, text)
		}
	}
}

// assertWork checks all the files in which a tree differs from the base commit.
func (f *fixture) assertWork(tree string, want files) {
	f.Helper()
	changes, err := f.pool.Clone.Changes(f.Context(), f.base, tree)
	f.check(err)
	if len(changes) != len(want) {
		f.Errorf("the tree changes %q, want %q", git.Paths(changes), want)
	}
	for _, c := range changes {
		got, err := f.pool.Clone.Read(f.Context(), c.File)
		f.check(err)
		if got != want[c.Path] {
			f.Errorf("the tree has %q in %s, want %q", got, c.Path, want[c.Path])
		}
	}
}
