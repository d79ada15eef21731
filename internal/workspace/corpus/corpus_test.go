package corpus

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"bob/internal/base/testkit"
)

func TestPlainFolderIsClonedAsItIs(t *testing.T) {
	f := newFixture(t, `mkdir -p data/empty outside; cd data; echo x > 'odd
name'; echo x > run; chmod 555 run; mkfifo pipe; echo secret > ../outside/key; ln -s ../outside out; ln -s nowhere broken
cd ..; ln -s data named`, "named")
	if state := f.mustSync(); state.Files != 4 || state.Head != "" || state.Path != f.Path {
		t.Errorf("got %+v", state)
	}
	f.assertMirrored()
	if got := sh(t, f.Clone(), "find . -name pipe -o -name key"); got != "" {
		t.Errorf("the clone contains %s", got)
	}
	sh(t, f.root, "echo more >> outside/key; cat data/run")
	check(t, f.tryCheck())
}

func TestCloneHasAGitOfItsOwn(t *testing.T) {
	const edit = "echo staged > staged; git add staged; echo edited >> a; echo new > untracked"
	for name, script := range map[string]string{
		"ordinary":  "mv notes live",
		"packed":    "mv notes live; cd live; git gc -q; git update-index --split-index",
		"detached":  "mv notes live; git -C live checkout -q HEAD~",
		"worktree":  "git -C notes worktree add -qb side ../live HEAD~",
		"borrowing": "git clone -q --shared notes live",
		"shallow":   `git clone -q --depth 1 "file://$PWD/notes" live`,
		"separate":  "git clone -q --separate-git-dir store notes live",
		"sha256":    "git init -q --object-format=sha256 live; cd live; touch a; git add a; git commit -qm first",
		"submodule": "git clone -q notes live; cd live; git -c protocol.file.allow=always submodule -q add ../notes sub; " +
			"git commit -qm sub; echo x >> sub/a",
	} {
		t.Run(name, func(t *testing.T) {
			if name != "ordinary" {
				testkit.Slow(t)
			}
			f := newFixture(t, notes+script, "live")
			const look = "git rev-parse HEAD; git status --short --branch | sed 's/\\.\\.\\..*//'; git log -p; git diff --cached"
			sh(t, f.Path, edit+"; git config remote.up.url https://me:secret@example.com/x")
			want := sh(t, f.Path, look)
			if state := f.mustSync(); state.Head != strings.Fields(want)[0] {
				t.Errorf("got %+v", state)
			}
			f.assertMirrored()
			check(t, f.tryCheck())

			check(t, os.Rename(f.root, f.root+" gone")) // The clone must need nothing from there.
			if got := sh(t, f.Clone(), look); got != want {
				t.Errorf("in the clone git says\n%s\nwant\n%s", got, want)
			}
			if got := sh(t, f.Clone(), "find . -type f -links +1; grep secret .git/config || true"); got != "" {
				t.Errorf("the clone shares %s", got)
			}
			sh(t, f.Clone(), "git fsck --no-dangling; git commit -qam more")
		})
	}
}

func TestCorporaWithoutACommit(t *testing.T) {
	testkit.Slow(t)
	for path, hasGit := range map[string]bool{"notes/deep": false, "new": true, "leftover": false} {
		f := newFixture(t, notes+"git init -q new; touch new/b; mkdir -p leftover/x/.git; touch leftover/b", path)
		state := f.mustSync()
		if _, err := os.Stat(f.Clone() + "/.git"); state.Head != "" || state.Files != 1 || (err == nil) != hasGit {
			t.Errorf("%s: got %+v, and .git: %v", path, state, err)
		}
		check(t, f.tryCheck())
	}
}

func TestChangeIsNamedAndThenSynced(t *testing.T) {
	for script, want := range map[string]string{
		"git commit -q --allow-empty -m more":       "(HEAD went from main ",
		"git checkout -qb side":                     " to side ",
		"rm -rf .git":                               " to none",
		"echo x > deep/new":                         "(added: deep/new)",
		"touch 1 2 3 4 5 6 7":                       "(added: 1, 2, 3, 4, 5 and 2 more)",
		`touch "$(printf 'x\033[2J')"`:              `(added: x\u001b[2J)`,
		"rm -r deep":                                "(removed: deep, deep/b)",
		"echo more >> a":                            "(changed: a)",
		"echo eno > a; touch -t 200101010000 a":     "(changed: a)",
		"chmod +x a":                                "(changed: a)",
		"ln -sf c link":                             "(changed: link)",
		"rm a; mkdir a; touch a/x":                  "(added: a/x; changed: a)",
		"mv deep ../moved; ln -s ../moved deep":     "(removed: deep/b; changed: deep)",
		"rm link; mkdir link; echo x > link/a":      "(added: link/a; changed: link)",
		"touch a":                                   "(only touched: a)",
		"touch a; touch -t 200101010000 a":          "(only touched: a)",
		"touch deep/passing; rm deep/passing":       "(only touched: deep)",
		"touch passing; rm passing; touch deep/b c": "(only touched: c, deep/b)",
	} {
		t.Run(script, func(t *testing.T) {
			if script != "echo eno > a; touch -t 200101010000 a" {
				testkit.Slow(t)
			}
			f := newFixture(t, notes, "notes")
			first := f.mustSync()
			sh(t, f.Path, script)
			err := f.tryCheck()
			f.assertError(err, want)
			f.assertError(err, "its owner may have edited it")
			if _, ok := errors.AsType[*ChangedError](err); !ok {
				t.Errorf("got a %T", err)
			}
			if f.mustSync().Digest == first.Digest {
				t.Error("the digest is the same")
			}
			f.assertMirrored()
			check(t, f.tryCheck())
		})
	}
}

func TestCorpusThatIsGoneHasChanged(t *testing.T) {
	f := newFixture(t, notes, "notes")
	f.assertError(f.tryCheck(), "no state")
	f.mustSync()
	check(t, os.RemoveAll(f.Path))
	f.assertError(f.tryCheck(), "removed: the folder itself, a, c")
}

func TestHousekeepingIsNoChange(t *testing.T) {
	f := newFixture(t, notes, "notes")
	first := f.mustSync()
	sh(t, f.Path, "cat a deep/b; git update-index --refresh; git gc -q; git tag v1; touch .git/index.lock")
	check(t, f.tryCheck())
	if again := f.mustSync(); again != first {
		t.Errorf("got %+v, want %+v", again, first)
	}
	sh(t, f.Clone(), "git fsck; git rev-parse v1")
}

func TestSyncCopiesOnlyWhatChanged(t *testing.T) {
	f := newFixture(t, notes, "notes")
	f.mustSync()
	before := stamps(t, f.Clone()+"/deep/b") + stamps(t, f.Clone()+"/.git/index")
	sh(t, f.Path, "echo more >> a")
	f.mustSync()
	if after := stamps(t, f.Clone()+"/deep/b") + stamps(t, f.Clone()+"/.git/index"); after != before {
		t.Errorf("copied again:\n%s%s", before, after)
	}
}

func TestSyncRepairsADamagedHome(t *testing.T) {
	testkit.Slow(t)
	for _, damage := range []string{"echo junk > state", "rm -r clone", ": > clone/a; touch clone/stray state.new; rm -r clone/.git/refs"} {
		f := newFixture(t, notes, "notes")
		first := f.mustSync()
		sh(t, f.Home, damage)
		if again := f.mustSync(); again != first {
			t.Errorf("%s: got %+v, want %+v", damage, again, first)
		}
		f.assertMirrored()
	}
}

// hookedContext is a context whose Err method calls a function, so that a test can act at each point where Sync
// checks for cancellation.
type hookedContext struct {
	context.Context
	err func() error
}

func (h hookedContext) Err() error { return h.err() }

func TestSyncCanStopAtAnyPoint(t *testing.T) {
	testkit.Slow(t)
	done := false
	for steps := int32(0); !done; steps++ {
		f := newFixture(t, "mkdir -p data/deep; cd data; echo one > a; echo two > deep/b; echo three > c", "data")
		f.mustSync()
		sh(t, f.Path, "echo eno > a; rm c; mv deep other; ln -s other deep")
		var asked atomic.Int32
		err := f.assertUnchanged(func() error {
			_, err := f.Sync(hookedContext{t.Context(), func() error {
				if asked.Add(1) > steps {
					return context.Canceled
				}
				return nil
			}})
			return err
		})
		done = err == nil
		sh(t, f.Path, "rm deep; mv other deep")
		f.mustSync()
		f.assertMirrored()
	}
}

func TestCorpusThatChangesDuringSyncIsRefused(t *testing.T) {
	testkit.Slow(t)
	for script, want := range map[string]string{"echo more >> a": "changed: a", "rm deep/b": "removed: deep/b", "git gc -q": ""} {
		f := newFixture(t, notes, "notes")
		var edited atomic.Bool
		_, err := f.Sync(hookedContext{t.Context(), func() error {
			_, err := os.Stat(f.Clone())
			if copyBegun := err == nil; copyBegun && !edited.Load() {
				edited.Store(true)
				sh(t, f.Path, script)
			}
			return nil
		}})
		if want == "" {
			check(t, err)
		} else {
			f.assertError(err, "changed while it was being copied")
			f.assertError(err, want)
		}
		f.mustSync()
		f.assertMirrored()
	}
}

func TestInvalidCorporaAreRefused(t *testing.T) {
	for script, want := range map[string]string{
		"true":               "no such folder",
		"touch data":         "no such folder",
		"mkdir -p data/.git": "git cannot read its .git",
	} {
		f := newFixture(t, script, "data")
		_, err := f.trySync()
		f.assertError(err, want)
	}
}

func TestHomeMustNotOverlapTheCorpus(t *testing.T) {
	f := newFixture(t, notes+"ln -s notes/deep alias", "notes")
	for _, home := range []string{"notes", "notes/.bob/x", "alias/x", "."} {
		f.Home = filepath.Join(f.root, home)
		_, err := f.trySync()
		f.assertError(err, "one lies inside the other")
	}
}

func TestLimitsAreCheckedBeforeAnyCopying(t *testing.T) {
	f := newFixture(t, "mkdir data; touch data/a data/b data/c", "data")
	check(t, os.Truncate(f.Path+"/a", maxBytes+1))
	_, err := f.trySync()
	f.assertError(err, "more than 64 GiB")

	check(t, os.Truncate(f.Path+"/a", 0))
	defer func(limit int) { maxEntries = limit }(maxEntries)
	maxEntries = 3
	_, err = f.trySync()
	f.assertError(err, "more than 3 files")
	if _, err := os.Stat(f.Clone()); err == nil {
		t.Error("a clone was begun")
	}
}
