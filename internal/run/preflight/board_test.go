package preflight

import (
	"path/filepath"
	"slices"
	"testing"

	"bob/internal/base/usage"
	"bob/internal/workspace/git"
	"bob/internal/workspace/home"
	"bob/internal/workspace/home/hometest"
)

const heldOutBoard = `test: "true"
sprints:
  - {id: alpha, goal: Add alpha., paths: [alpha], done: [{run: test -d alpha}], held_out: [{run: test -f alpha/x}]}
`

func TestHeldOutChecksAreHiddenAndNotCommitted(t *testing.T) {
	ctx := t.Context()
	h := hometest.Open(t)
	hometest.CreateRepo(t, h, map[string]string{DefaultBoard: hometest.Board, "committed.yaml": heldOutBoard, "sub/file": ""})
	hometest.WriteFiles(t, h.WorkDir, map[string]string{"private.yaml": heldOutBoard})
	user, err := git.Find(ctx, h.WorkDir)
	hometest.Check(t, err)
	deps := Deps{Repo: home.Repo{User: user}}
	for name, want := range map[string]struct{ hidden, refused bool }{
		DefaultBoard: {false, false}, "private.yaml": {true, false}, "committed.yaml": {true, true},
	} {
		file, err := LoadBoard(ctx, user, user.Head, filepath.Join(h.WorkDir, name))
		hometest.Check(t, err)
		b, path := file.Board, file.Path
		hidden := slices.Contains(HiddenPaths(b, path), path)
		if err := deps.CheckBoard(ctx, user.Head, b, path); hidden != want.hidden || usage.Is(err) != want.refused {
			t.Errorf("%s: hidden is %t, and the check gave %v", name, hidden, err)
		}
	}
	t.Chdir(filepath.Join(h.WorkDir, "sub"))
	if file, err := LoadBoard(ctx, user, user.Head, ""); err != nil || file.Path != filepath.Join(h.WorkDir, DefaultBoard) {
		t.Errorf("from a subfolder, got %s, %v", file.Path, err)
	}
}
