package git

import (
	"strings"
	"testing"
)

func TestMerge(t *testing.T) {
	f := newFixture(t)
	// With this attribute git would keep both sides and report no conflict.
	base := f.commit(f.base, ".gitattributes", "* merge=union\n")
	ours := f.commit(base, "a", "ours\n")

	tree, conflicts, err := f.clone.Merge(t.Context(), ours, f.commit(base, "b", "theirs\n"))
	f.check(err)
	f.equal("the conflicts of separate files", strings.Join(conflicts, " "), "")
	f.equal("the merged files", f.show(tree, "a")+" "+f.show(tree, "b"), "ours theirs")

	theirs := f.commit(base, "a", "theirs\n")
	tree, conflicts, err = f.clone.Merge(t.Context(), ours, theirs)
	f.check(err)
	f.equal("the conflicts", strings.Join(conflicts, " "), "a")
	f.equal("the file in conflict", f.show(tree, "a"), "<<<<<<< "+ours+"\nours\n=======\ntheirs\n>>>>>>> "+theirs)

	_, _, err = f.clone.Merge(t.Context(), ours, strings.Repeat("1", 40))
	f.refused(err, "could not merge")
}

func TestPackCarriesACommitToAnotherClone(t *testing.T) {
	f := newFixture(t)
	commit := f.commit(f.base, "dir/new", "text\n")
	pack, err := f.clone.Pack(t.Context(), f.base, commit)
	f.check(err)

	f.clone, err = Open(t.Context(), t.TempDir(), f.user, f.base)
	f.check(err)
	f.check(f.clone.Unpack(t.Context(), pack))
	changes, err := f.clone.Changes(t.Context(), f.base, commit)
	f.check(err)
	f.equal("the changes", strings.Join(Paths(changes), " "), "dir/new")
	f.equal("the file", f.show(commit, "dir/new"), "text")
}
