package git

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const filteredProject = `mkdir private vault; echo cipher > private/old; echo pointer > logo.png; echo other > vault/old
	printf 'private/** filter=git-crypt\n*.png filter=lfs -text\n' > .gitattributes
	printf '* filter=vault\n.gitattributes !filter\n' > vault/.gitattributes
	mkdir .git/info; printf '*.local filter=mine\nprivate/** -filter\n' > .git/info/attributes`

func TestFilteredFilesAreNeverStaged(t *testing.T) {
	project := newFixture(t).after(filteredProject)
	for _, c := range []struct{ name, script, changed, refusal string }{
		{"new", "echo clear > private/new; echo x > c", "c", `private/new is under the git filter "git-crypt"`},
		{"changed", "echo clear > private/old", "", "private/old is under"},
		{"renamed into", "mv a private/a", "a", "private/a is under"},
		{"renamed out", "mv private/old out", "private/old", "out was moved from private/old"},
		{"rule removed", "rm .gitattributes; echo clear > private/new", "", ".gitattributes changes which files"},
		{"rule overridden", "echo '* -filter' > private/.gitattributes; echo clear > private/new", "", "private/new is under"},
		{"rule added", "echo 'c filter=x' >> .gitattributes; echo clear > c", "", `c is under the git filter "x"`},
		{"folder moved with its rules", "mv vault safe; echo clear > safe/new", "vault/old", "safe/new is under"},
		{"the user's own rule", "echo clear > x.local", "", `"mine"`},
		{"new in LFS", "echo image > new.png", "", "new.png belongs in Git LFS"},
		{"pointer moved", "mv logo.png moved.png", "logo.png moved.png", ""},
		{"removed", "rm private/old", "private/old", ""},
		{"made executable", "chmod +x private/old", "private/old", ""},
		{"other attributes", "echo '*.md text' >> .gitattributes", ".gitattributes", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			f := project
			f.T = t
			w := f.worktree()
			f.sh(w.Dir, c.script)
			_, changed := f.snapshot(w)
			f.equal("the changes", changed, c.changed)
			if got := strings.Join(w.Refusals(), "\n"); !strings.Contains(got, c.refusal) || (got == "") != (c.refusal == "") {
				t.Errorf("the refusals are %q, want %q", got, c.refusal)
			}
			if id, _ := f.clone.git.resolve(t.Context(), f.clone.objectID("blob", []byte("clear\n"))+"^{blob}"); id != "" {
				t.Error("the clear text is among the clone's objects")
			}
		})
	}
}

func TestFileStagedBeforeItsRuleIsTakenBack(t *testing.T) {
	f := newFixture(t)
	w := f.worktree()
	f.sh(w.Dir, "echo clear > key")
	f.snapshot(w)
	f.sh(w.Dir, "echo 'key filter=crypt' > .gitattributes")
	_, changed := f.snapshot(w)
	f.equal("the changes", changed, "")

	f.sh(w.Dir, "rm .gitattributes")
	_, changed = f.snapshot(w)
	f.equal("the changes without the rule", changed+strings.Join(w.Refusals(), ""), "key")
}

func TestFilterSettings(t *testing.T) {
	f := newFixture(t)
	global := filepath.Join(os.Getenv("HOME"), ".config", "git")
	f.check(os.MkdirAll(global, 0o700))
	f.check(os.WriteFile(filepath.Join(global, "attributes"), []byte("*.pem filter=crypt\n*.ipynb filter=strip\n"), 0o600))
	f = f.after("git config bob.optionalFilter strip; git config core.ignoreCase true")
	f.equal("a global filter", f.clone.Filters().Of("dir/KEY.PEM"), "crypt")
	f.equal("an optional filter", f.clone.Filters().Of("a.ipynb"), "")
}

func TestRunWithNoViewKeepsItsBytesAndGainsFilters(t *testing.T) {
	f := newFixture(t).after(`printf 'a eol=crlf\nkey filter=crypt\n' > .gitattributes`)
	dir := filepath.Join(t.TempDir(), "clone")
	for range 2 {
		var err error
		f.clone, err = OpenView(t.Context(), dir, f.user, f.base, nil)
		f.check(err)
		f.equal("the size", f.sh(f.worktree().Dir, "wc -c < a"), "4")
		f.equal("the filter", f.clone.Filters().Of("key"), "crypt")
	}
}
