package git

import (
	"testing"
	"time"

	"bob/internal/base/testkit"
)

func TestOnlyIDsAreCached(t *testing.T) {
	testkit.Need(t, "git")
	ctx := t.Context()
	must := func(text string, err error) string {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	c, err := Open(ctx, t.TempDir(), UserRepo{format: "sha1"}, "")
	must("", err)
	empty := must(c.Base(ctx, time.Now()))
	file, err := c.WithContent(ctx, File{Path: "a", Mode: Plain}, "text")
	must("", err)
	filled := must(c.Commit(ctx, must(c.Overlay(ctx, empty, []File{file})), empty, "Add"))

	for _, commit := range []string{empty, filled} {
		must("", c.git.exec(ctx, "update-ref", "refs/heads/cafe", commit))
		if got, want := must(c.Tree(ctx, "cafe")), must(c.Tree(ctx, commit)); got != want {
			t.Errorf("the branch has the tree %s, not %s", got, want)
		}
	}
	// Without git on PATH, only the cache can answer.
	t.Setenv("PATH", "")
	must(c.Tree(ctx, filled))
}
