package scan

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"bob/internal/workspace/git"
)

// fakeRepository has one commit, with these changes. A file's id is its content.
type fakeRepository []git.Change

func (r fakeRepository) Changes(context.Context, string, string) ([]git.Change, error) { return r, nil }

func (fakeRepository) Read(_ context.Context, f git.File) (string, error) { return f.ID, nil }

func (fakeRepository) Sizes(_ context.Context, files []git.File) (sizes []int, _ error) {
	for _, f := range files {
		sizes = append(sizes, len(f.ID))
	}
	return sizes, nil
}

func edited(path, old, new string) git.Change {
	return git.Change{File: git.File{Path: path, Mode: git.Plain, ID: new}, Was: git.File{Path: path, Mode: git.Plain, ID: old}}
}

func TestCommit(t *testing.T) {
	binary := strings.Repeat("\x00", maxBinaryBytes+1)
	link := git.Change{File: git.File{Path: "samples/link", Mode: git.Link, ID: "/etc"}}
	for name, c := range map[string]struct {
		changes fakeRepository
		want    string
	}{
		"a new secret":         {fakeRepository{edited("a", "", "\n"+github)}, "a:2: what looks like a GitHub token"},
		"an old secret":        {fakeRepository{edited("a", github, github+"\nmore")}, ""},
		"a moved secret":       {fakeRepository{edited("a", github, ""), edited("b", "", github)}, ""},
		"an exempt secret":     {fakeRepository{edited("samples/a", "", github)}, ""},
		"a large binary":       {fakeRepository{edited("a", "", binary)}, "a: a file of 1.0 MiB"},
		"a small binary":       {fakeRepository{edited("a", "", "\x00")}, ""},
		"a large text":         {fakeRepository{edited("a", "", strings.Repeat("a", maxTextBytes+1))}, "a: a file of 10 MiB"},
		"newly hidden source":  {fakeRepository{edited("a.py", "x", "x\x00")}, "a.py: source code with a NUL byte, which hides it from review"},
		"source hidden before": {fakeRepository{edited("a.py", "x\x00", "y\x00")}, ""},
		"no link is exempt":    {fakeRepository{link}, "samples/link: a link that leaves the repository"},
	} {
		got, err := Commit(t.Context(), c.changes, "base", "commit", []string{"samples"})
		if err != nil || fmt.Sprint(got) != "["+c.want+"]" {
			t.Errorf("%s: got %v, %v; want %s", name, got, err, c.want)
		}
	}
}

func TestLinksThatEscape(t *testing.T) {
	for target, want := range map[string]bool{
		"b": false, "./b/": false, "../b": false,
		"../../b": true, "/etc": true, "b/../c": true, "../.git/config": true, "../.GIT": true,
	} {
		if got := linkEscapes("docs/link", target); got != want {
			t.Errorf("a link to %s: got %v", target, got)
		}
	}
}
