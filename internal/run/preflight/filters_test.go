package preflight

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bob/internal/base/testkit"
	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/workspace/git"
)

func TestBoardThatNeedsAFilteredFileIsRefused(t *testing.T) {
	testkit.Need(t, "git")
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	for name, content := range map[string]string{
		".gitattributes": "app/private/** filter=crypt\n*.png filter=lfs\n", "app/main.go": "", "app/private/key": "", "art/a.png": "",
	} {
		check(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		check(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	check(git.Create(t.Context(), dir))
	user, err := git.Find(t.Context(), dir)
	check(err)
	for path, want := range map[string]string{
		"**": "", "app": "", "new": "", "art": "",
		"app/private": "app/private/key is under", "app/private/new": "bob.optionalFilter", "img/*.png": "Git LFS",
	} {
		b := board.Board{Sprints: []board.Sprint{{ID: "one", Paths: []string{path}}}}
		err := CheckFilters(t.Context(), user, &journal.RepoView{}, b)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}
