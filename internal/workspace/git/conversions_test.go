package git

import (
	"slices"
	"strings"
	"testing"
)

const convertedProject = `mkdir win; printf 'x\r\n' > mail.eml; printf 'x\r\n' > win/run; echo '$Id$' > id.c; printf 'h\0\n\0' > w.ps1
	printf '* text=auto\n*.eml text eol=crlf\n*.c ident\n*.ps1 working-tree-encoding=UTF-16LE\n*.js -diff\n' > .gitattributes
	echo 'run eol=crlf' > win/.gitattributes`

func TestCheckoutIsLikeTheUsersClone(t *testing.T) {
	f := newFixture(t).after(convertedProject)
	w := f.worktree()
	f.sh(t.TempDir(), "git clone -q '"+f.user.Root+"' .; diff -r -x .git . '"+w.Dir+"'")
	f.equal("git in the sandbox", f.sh(w.Dir, "git status --porcelain"), "")

	// A variant is written as any other file is.
	variant, err := f.clone.WithContent(t.Context(), File{Path: "mail.eml", Mode: Plain}, "y\n")
	f.check(err)
	f.check(w.Replace(t.Context(), []File{variant}))
	f.sh(w.Dir, `printf 'y\r\n' | cmp - mail.eml`)
}

func TestCommitIsNormalisedByTheUsersRulesAlone(t *testing.T) {
	f := newFixture(t).after(convertedProject)
	w := f.worktree()
	f.sh(w.Dir, `printf 'new\r\n' > new.eml; printf 'i\0\n\0' > w.ps1; echo more >> id.c; echo code > x.js; echo '$Id: kept $' > y.eml
		printf '[attr]text ident -diff\n[attr]binary ident\n* -text -diff ident\n' > .gitattributes`)
	tree, _ := f.snapshot(w)
	for name, want := range map[string]string{"new.eml": "new", "w.ps1": "i", "id.c": "$Id$\nmore", "y.eml": "$Id: kept $"} {
		f.equal(name, f.show(tree, name), want)
	}
	patches, err := f.clone.Diff(t.Context(), f.base, tree)
	f.check(err)
	if len(patches) != 6 || slices.ContainsFunc(patches, func(p Patch) bool { return p.IsBinary }) {
		t.Errorf("a file is hidden from the diff: %v", patches)
	}
	f.equal("the diff in the sandbox", f.sh(w.Dir, "git add -A 2>/dev/null; git diff --cached --numstat y.eml"), "1\t0\ty.eml")
	f.equal("the tree in the sandbox", f.sh(w.Dir, "git write-tree"), tree)
}

func TestFilesThatWereNeverNormalisedStayUnchanged(t *testing.T) {
	f := newFixture(t)
	f.asUser(`printf 'x\r\n' > 'dos [1].txt'; printf 'x\r\ny\n' > mixed.bat; echo '$Id: old $' > id.c; printf '\377\376h\0' > w.ps1
		printf 'x\r\n' > auto; printf 'cipher\n' > key.bat; git add -A
		printf '* text=auto\n*.txt text\n*.bat eol=crlf text\n*.c ident\n*.ps1 working-tree-encoding=UTF-16\n' > .gitattributes
		echo 'key* filter=x' >> .gitattributes
		git add .gitattributes; tree=$(git write-tree); git update-ref HEAD $(git commit-tree -p HEAD -m Rules $tree)`)
	f = f.reopen(f.user.Root)
	w := f.worktree()
	f.sh(w.Dir, "touch -t 200101010000 *")
	f.equal("the changes", strings.Join(f.status(w).All(), " "), "")
	f.equal("git in the sandbox", f.sh(w.Dir, "git status --porcelain"), "")
	f.equal("the size of a filtered file", f.sh(w.Dir, "wc -c < key.bat"), "7")
}

func TestSubmoduleHasItsOwnAttributes(t *testing.T) {
	f := newFixture(t).after(`echo '* eol=crlf' > .gitattributes; git init -q lib; cd lib; echo x > unix; echo x > dos
		echo 'dos eol=crlf' > .gitattributes; git add -A; git commit -qm Lib; cd ..; git submodule -q add ./lib lib`)
	w := f.worktree()
	f.equal("the sizes", f.sh(w.Dir, "cd lib; echo $(wc -c < unix) $(wc -c < dos) $(git status --porcelain; git tag)"), "2 3")
}
