package corpus

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

func TestPlainFolderIsClonedAsItIs(t *testing.T) {
	s := newScene(t, `mkdir -p data/empty outside; cd data; echo x > 'odd
name'; echo x > run; chmod 555 run; mkfifo pipe; echo secret > ../outside/key; ln -s ../outside out; ln -s nowhere broken
cd ..; ln -s data named`, "named")
	if state := s.mustTake(); state.Files != 4 || state.Head != "" || state.Path != s.Path {
		t.Errorf("got %+v", state)
	}
	s.isLevel()
	if got := sh(t, s.Clone(), "find . -name pipe -o -name key"); got != "" {
		t.Errorf("the clone holds %s", got)
	}
	sh(t, s.root, "echo more >> outside/key; cat data/run")
	check(t, s.tryCheck())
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
		"submodule": "git clone -q notes live; cd live; git -c protocol.file.allow=always submodule -q add ../notes sub; git commit -qm sub; echo x >> sub/a",
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, notes+script, "live")
			const look = "git rev-parse HEAD; git status --short --branch | sed 's/\\.\\.\\..*//'; git log -p; git diff --cached"
			sh(t, s.Path, edit+"; git config remote.up.url https://me:secret@example.com/x")
			want := sh(t, s.Path, look)
			if state := s.mustTake(); state.Head != strings.Fields(want)[0] {
				t.Errorf("got %+v", state)
			}
			s.isLevel()
			check(t, s.tryCheck())

			check(t, os.Rename(s.root, s.root+" gone")) // the clone must need nothing there
			if got := sh(t, s.Clone(), look); got != want {
				t.Errorf("in the clone git says\n%s\nwant\n%s", got, want)
			}
			if got := sh(t, s.Clone(), "find . -type f -links +1; grep secret .git/config || true"); got != "" {
				t.Errorf("the clone shares %s", got)
			}
			sh(t, s.Clone(), "git fsck --no-dangling; git commit -qam more")
		})
	}
}

func TestCorporaWithoutACommit(t *testing.T) {
	for path, hasGit := range map[string]bool{"notes/deep": false, "new": true, "leftover": false} {
		s := newScene(t, notes+"git init -q new; touch new/b; mkdir -p leftover/x/.git; touch leftover/b", path)
		state := s.mustTake()
		if _, err := os.Stat(s.Clone() + "/.git"); state.Head != "" || state.Files != 1 || (err == nil) != hasGit {
			t.Errorf("%s: got %+v, and .git: %v", path, state, err)
		}
		check(t, s.tryCheck())
	}
}

func TestMovementIsNamedAndThenTaken(t *testing.T) {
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
			s := newScene(t, notes, "notes")
			first := s.mustTake()
			sh(t, s.Path, script)
			err := s.tryCheck()
			s.says(err, want)
			s.says(err, "its owner may have edited it")
			if _, ok := errors.AsType[*ChangedError](err); !ok {
				t.Errorf("got a %T", err)
			}
			if s.mustTake().Digest == first.Digest {
				t.Error("the digest is the same")
			}
			s.isLevel()
			check(t, s.tryCheck())
		})
	}
}

func TestCorpusThatIsGoneHasMoved(t *testing.T) {
	s := newScene(t, notes, "notes")
	s.says(s.tryCheck(), "no state")
	s.mustTake()
	check(t, os.RemoveAll(s.Path))
	s.says(s.tryCheck(), "removed: the folder itself, a, c")
}

func TestHousekeepingIsNoMovement(t *testing.T) {
	s := newScene(t, notes, "notes")
	first := s.mustTake()
	sh(t, s.Path, "cat a deep/b; git update-index --refresh; git gc -q; git tag v1; touch .git/index.lock")
	check(t, s.tryCheck())
	if again := s.mustTake(); again != first {
		t.Errorf("got %+v, want %+v", again, first)
	}
	sh(t, s.Clone(), "git fsck; git rev-parse v1")
}

func TestTakeCopiesOnlyWhatChanged(t *testing.T) {
	s := newScene(t, notes, "notes")
	s.mustTake()
	before := stamps(t, s.Clone()+"/deep/b") + stamps(t, s.Clone()+"/.git/index")
	sh(t, s.Path, "echo more >> a")
	s.mustTake()
	if after := stamps(t, s.Clone()+"/deep/b") + stamps(t, s.Clone()+"/.git/index"); after != before {
		t.Errorf("copied again:\n%s%s", before, after)
	}
}

func TestTakeMendsADamagedHome(t *testing.T) {
	for _, damage := range []string{"echo junk > state", "rm -r clone", ": > clone/a; touch clone/stray state.new; rm -r clone/.git/refs"} {
		s := newScene(t, notes, "notes")
		first := s.mustTake()
		sh(t, s.Home, damage)
		if again := s.mustTake(); again != first {
			t.Errorf("%s: got %+v, want %+v", damage, again, first)
		}
		s.isLevel()
	}
}

// hooked is a context that runs a function each time that it is asked whether it has ended.
type hooked struct {
	context.Context
	err func() error
}

func (h hooked) Err() error { return h.err() }

func TestTakeCanStopAtAnyPoint(t *testing.T) {
	for steps, done := int32(0), false; !done; steps++ {
		s := newScene(t, "mkdir -p data/deep; cd data; echo one > a; echo two > deep/b; echo three > c", "data")
		s.mustTake()
		sh(t, s.Path, "echo eno > a; rm c; mv deep other; ln -s other deep")
		var asked atomic.Int32
		done = nil == s.unmoved(func() error {
			_, err := s.Sync(hooked{t.Context(), func() error {
				if asked.Add(1) > steps {
					return context.Canceled
				}
				return nil
			}})
			return err
		})
		sh(t, s.Path, "rm deep; mv other deep")
		s.mustTake()
		s.isLevel()
	}
}

func TestCorpusThatChangesWhileTakenIsRefused(t *testing.T) {
	for script, want := range map[string]string{"echo more >> a": "changed: a", "rm deep/b": "removed: deep/b", "git gc -q": ""} {
		s := newScene(t, notes, "notes")
		var edited atomic.Bool
		_, err := s.Sync(hooked{t.Context(), func() error {
			if _, err := os.Stat(s.Clone()); err == nil && !edited.Swap(true) {
				sh(t, s.Path, script)
			}
			return nil
		}})
		if want == "" {
			check(t, err)
		} else {
			s.says(err, "changed while it was being copied")
			s.says(err, want)
		}
		s.mustTake()
		s.isLevel()
	}
}

func TestUnfitCorporaAreRefused(t *testing.T) {
	for script, want := range map[string]string{
		"true":               "no such folder",
		"touch data":         "no such folder",
		"mkdir -p data/.git": "git cannot read its .git",
	} {
		s := newScene(t, script, "data")
		_, err := s.tryTake()
		s.says(err, want)
	}
}

func TestHomeMustLieApart(t *testing.T) {
	s := newScene(t, notes+"ln -s notes/deep alias", "notes")
	for _, home := range []string{"notes", "notes/.bob/x", "alias/x", "."} {
		s.Home = filepath.Join(s.root, home)
		_, err := s.tryTake()
		s.says(err, "one lies inside the other")
	}
}

func TestLimitsAreMetBeforeAnyCopying(t *testing.T) {
	s := newScene(t, "mkdir data; touch data/a data/b data/c", "data")
	check(t, os.Truncate(s.Path+"/a", mostBytes+1))
	_, err := s.tryTake()
	s.says(err, "more than 64 GiB")

	check(t, os.Truncate(s.Path+"/a", 0))
	defer func(most int) { mostEntries = most }(mostEntries)
	mostEntries = 3
	_, err = s.tryTake()
	s.says(err, "more than 3 files")
	if _, err := os.Stat(s.Clone()); err == nil {
		t.Error("a clone was begun")
	}
}
