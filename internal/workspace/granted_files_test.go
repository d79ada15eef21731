package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
)

// grantFiles gives the pool the files that the patterns match in a new repository of the user's.
func (f *fixture) grantFiles(patterns ...string) {
	f.Setenv("MODEL_KEY", "made-up-model-key")
	dir := f.TempDir()
	f.check(git.Init(f.Context(), dir))
	f.write(dir, files{
		".gitignore": ".env*\nconfig/\nfleet.yaml\n", ".env.test": "A=1 K=made-up-model-key", ".env": "real",
		"config/deep/a": "a", "fleet.yaml": "own",
	})
	f.check(os.Symlink("fleet.yaml", filepath.Join(dir, ".env.link")))
	user, err := git.Find(f.Context(), dir)
	f.check(err)
	f.useSandbox(sandbox.Options{Off: true, Checkout: user.Root, Own: []string{filepath.Join(dir, "fleet.yaml")}, Keys: []string{"MODEL_KEY"}})
	f.pool.UserFiles, err = ReadUserFiles(f.Context(), user, f.pool.Sandbox, patterns)
	f.check(err)
}

func TestGrantedFilesAreCopiedAndNeverCommitted(t *testing.T) {
	f := newFixture(t, files{".gitignore": ".env*\nconfig/\n"})
	f.grantFiles(".env.*", "config/", "*.yaml", "missing")
	spec := LaneSpec{Sprint: "a", Base: f.base, Ignore: func(string) bool { return false }}
	l, err := f.pool.Lane(t.Context(), spec)
	f.check(err)
	f.assertFiles(l.Dir, files{
		".env.test": "A=1 K=key-withheld-by-bob", "config/deep/a": "a", ".env": absent, "fleet.yaml": absent, ".env.link": absent,
	})
	if withheld, err := f.pool.WithheldFiles(t.Context()); err != nil || !slices.Equal(withheld, []string{".env"}) {
		t.Errorf("withheld: %q, %v", withheld, err)
	}

	f.write(l.Dir, files{".gitignore": "", ".env.test": "edited"})
	// A later process, such as that of `bob clean`, may know nothing of the grant.
	f.pool.UserFiles = UserFiles{}
	l, err = f.pool.Lane(t.Context(), spec)
	f.check(err)
	tree, err := l.Snapshot(t.Context())
	f.check(err)
	f.assertWork(tree, files{".gitignore": ""})
}

func TestCommitCannotRedirectOrLoseItsFilesToAGrant(t *testing.T) {
	f := newFixture(t, files{".env.test": "committed", "src/a": ""})
	f.grantFiles(".env.test", "config")
	link, err := f.pool.Clone.WithContent(t.Context(), git.File{Path: "config", Mode: git.Link}, "src")
	f.check(err)
	tree, err := f.pool.Clone.Overlay(t.Context(), f.base, []git.File{link})
	f.check(err)
	commit, err := f.pool.Clone.Commit(t.Context(), tree, f.base, "Link")
	f.check(err)
	c, err := f.pool.Checkout(t.Context(), commit)
	f.check(err)
	f.assertFiles(c.Dir, files{".env.test": "committed", "src/deep/a": absent})
}
