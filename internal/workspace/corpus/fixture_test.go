package corpus

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"bob/internal/base/proc"
	"bob/internal/base/testkit"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sh runs a script in dir, as the corpus's owner would.
func sh(t testing.TB, dir, script string) string {
	t.Helper()
	r, err := proc.Run(t.Context(), proc.Cmd{
		Path: "sh", Args: []string{"-ec", script}, Dir: dir, Timeout: time.Minute,
		Env: append(proc.Environ("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_OPTIONAL_LOCKS=0",
			"GIT_AUTHOR_NAME=me", "GIT_AUTHOR_EMAIL=me@example.com", "GIT_COMMITTER_NAME=me", "GIT_COMMITTER_EMAIL=me@example.com"),
	})
	if err != nil || !r.OK() {
		t.Fatalf("%s: %v\n%s", script, err, r.Output)
	}
	return strings.TrimSpace(r.Output)
}

const notes = `git init -qb main notes; cd notes; mkdir deep; echo one > a; echo two > deep/b; ln -s a link
git add .; git commit -qm first; echo three > c; git add .; git commit -qm second; touch -t 200101010000 a deep/b; cd ..
`

// fixture is a corpus, inside a folder that also contains whatever it depends on.
type fixture struct {
	*testing.T
	Corpus
	root string
}

// newFixture runs a script in an empty folder, and uses path in that folder as the corpus.
func newFixture(t *testing.T, script, path string) fixture {
	testkit.Need(t, "git")
	root := filepath.Join(t.TempDir(), "a b,é")
	check(t, os.Mkdir(root, 0o755))
	sh(t, root, script)
	return fixture{t, Corpus{Path: filepath.Join(root, path), Home: filepath.Join(t.TempDir(), "home")}, root}
}

// assertUnchanged asserts that action changes no HEAD and no timestamp, inside .git or outside it.
func (f fixture) assertUnchanged(action func() error) error {
	f.Helper()
	before := stamps(f, f.root)
	err := action()
	if after := stamps(f, f.root); after != before {
		f.Errorf("the corpus changed from\n%s\nto\n%s", before, after)
	}
	return err
}

func stamps(t testing.TB, dir string) string {
	var all strings.Builder
	check(t, filepath.Walk(dir, func(path string, info fs.FileInfo, _ error) error {
		fmt.Fprintln(&all, path, info.Mode(), info.Size(), info.ModTime(), ctime(info.Sys().(*syscall.Stat_t)))
		if info.Name() == "HEAD" {
			head, err := os.ReadFile(path)
			all.Write(head)
			return err
		}
		return nil
	}))
	return all.String()
}

func (f fixture) trySync() (state State, err error) {
	f.Helper()
	err = f.assertUnchanged(func() error {
		state, err = f.Sync(f.Context())
		return err
	})
	return state, err
}

func (f fixture) mustSync() State {
	f.Helper()
	state, err := f.trySync()
	check(f, err)
	return state
}

func (f fixture) tryCheck() error {
	f.Helper()
	return f.assertUnchanged(func() error { return f.Check(f.Context()) })
}

func (f fixture) assertError(err error, want string) {
	f.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), f.Path) {
		f.Errorf("got %v, want %q and the corpus's path", err, want)
	}
}

// assertMirrored asserts that the clone has the corpus's files, with their modes and times.
func (f fixture) assertMirrored() {
	f.Helper()
	if live, clone := contents(f, f.Path+"/"), contents(f, f.Clone()+"/"); live != clone {
		f.Errorf("the corpus contains\n%s\nand its clone\n%s", live, clone)
	}
}

func contents(t testing.TB, dir string) string {
	var all strings.Builder
	check(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		switch {
		case err != nil:
			return err
		case info.Name() == ".git" && info.IsDir():
			return fs.SkipDir
		case info.Name() == ".git" || info.Mode()&fs.ModeNamedPipe != 0:
			return nil
		}
		var text []byte
		if info.Mode().IsRegular() {
			text, err = os.ReadFile(path)
		}
		target, _ := os.Readlink(path)
		fmt.Fprintf(&all, "%q %v %v %q %q\n", strings.TrimPrefix(path, dir), info.Mode(), info.ModTime(), text, target)
		return err
	}))
	return all.String()
}
