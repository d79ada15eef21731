package git

import (
	"strings"
	"testing"
)

func TestWorktreeIgnoresWhatCommandsTellGit(t *testing.T) {
	f := newFixture(t)
	w := f.worktree()
	f.sh(w.Dir, `git update-index --assume-unchanged a; printf 'changed\r\n' > a; echo '* text' > .gitattributes
		echo hidden >> .git/info/exclude; touch hidden
		git init -q --template= nested; touch nested/file
		mkdir __pycache__; touch __pycache__/x`)
	status := f.status(w)
	f.equal("the changes", strings.Join(status.All(), " "), "a .gitattributes hidden nested/file")
	tree, err := w.TreeWith(t.Context(), status)
	f.check(err)
	f.equal("the file's bytes", f.show(tree, "a"), "changed\r")
}

func TestDiscardFollowsNoLink(t *testing.T) {
	f := newFixture(t)
	w := f.worktree()
	outside := t.TempDir()
	f.sh(outside, "echo kept > file")
	f.sh(w.Dir, "ln -sf '"+outside+"/file' a; ln -s '"+outside+"' link; rm b")
	f.check(w.Discard(t.Context(), f.status(w)))
	f.equal("the worktree", f.sh(w.Dir, "ls; cat a b"), "a\nb\none\ntwo")
	f.equal("the file outside", f.sh(outside, "cat file"), "kept")
}

// Git compares times by the second. It notices an edit that keeps a file's size and time only
// because the index is no newer than the file.
func TestTreeWithSeesAnEditInTheSecondOfTheSnapshot(t *testing.T) {
	f := newFixture(t)
	w := f.worktree()
	const backdate = "touch -t 200101010000 "
	f.sh(w.Dir, "echo old > new; "+backdate+"new")
	f.check(w.Stage(t.Context(), Status{New: []string{"new"}}))
	f.sh(w.Dir, "echo NEW > new; "+backdate+"new '"+w.index+"'")

	status := f.status(w)
	f.equal("the changes", strings.Join(status.All(), " "), "new")
	tree, err := w.TreeWith(t.Context(), status)
	f.check(err)
	f.equal("the file", f.show(tree, "new"), "NEW")
}
