package audit

import (
	"slices"
	"strings"
	"testing"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"bob/internal/workspace/git"
)

func TestDiffNumbersTheNewLines(t *testing.T) {
	script := git.Patch{File: &gitdiff.File{NewName: "run", OldName: "old", IsRename: true, NewMode: 0o100755, IsBinary: true}}
	got := formatPatches([]git.Patch{patchOf("a.txt", "one\ntwo\n", "one\n2\r\n"), script}).String()
	wantEqual(t, "the diff", got, "=== a.txt\n@@\n    -two\n  2 +2\n=== run\nrenamed from \"old\"; mode 100755; binary, not shown\n")
}

func TestSplitKeepsEveryLineAndPrefersFileBoundaries(t *testing.T) {
	d := formatPatches([]git.Patch{
		patchOf("a", "", table("a", 40)),
		patchOf("b", "", table("b", 40)),
		patchOf("minified", "", strings.Repeat("x", 5*maxLineRunes)),
	})
	parts := d.split(2000)
	if !slices.Equal(slices.Concat(parts...), d) {
		t.Fatal("the slices do not add up to the diff")
	}
	wantEqual(t, "the files of the first slice", strings.Join(parts[0].files(), " "), "a")
	wantEqual(t, "the files of the second slice", strings.Join(parts[1].files(), " "), "b")
	for i, part := range parts {
		if size := len(part.String()); size > 2100 {
			t.Errorf("slice %d has %d bytes", i, size)
		}
	}
}
