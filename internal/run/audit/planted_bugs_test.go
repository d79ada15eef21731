package audit

import (
	"os"
	"path/filepath"
	"testing"

	"bob/internal/config/board"
	"bob/internal/config/project"
	"bob/internal/run/roletest"
)

const clampInPython = "def clamp(n, top):\n    if n > top:\n        return top\n    return n + 1\n"

func TestBugsArePlantedOnlyInAddedProductCode(t *testing.T) {
	w := &memoryWorkspace{commits: map[string]files{
		"base":    {"old.py": clampInPython},
		"tests":   {"old.py": clampInPython + "# A comment.\n", "test_calc.py": clampInPython, "calc.txt": clampInPython},
		"product": {"old.py": clampInPython, "calc.py": clampInPython},
	}}
	for commit, want := range map[string]bool{"tests": false, "product": true} {
		bugs, _, err := PlantableBugs(t.Context(), w, board.Board{}, "base", commit, 1)
		must(t, err)
		wantEqual(t, "a bug can be planted in "+commit, len(bugs) > 0, want)
		for _, bug := range bugs {
			wantEqual(t, "the file", bug.Path, "calc.py")
		}
	}
}

func TestPlantedBugMustCompile(t *testing.T) {
	// This stands in for the compiler, and accepts any file once the board's setup has made the file "compiles".
	bin := t.TempDir()
	must(t, os.WriteFile(filepath.Join(bin, "python3"), []byte("#!/bin/sh\ntest -e compiles\n"), 0o755))
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))

	ctx := t.Context()
	pool, base := roletest.NewPool(t, files{"calc.py": "\n"})
	tracked, err := pool.Clone.Files(ctx, base)
	must(t, err)
	written, err := pool.Clone.WithContent(ctx, tracked[0], clampInPython)
	must(t, err)
	commit, err := Recommit(ctx, pool.Clone, base, base, written)
	must(t, err)

	bug, err := PlantBug(ctx, pool, board.Board{}, base, commit, 1)
	if bug != nil || err != nil {
		t.Fatalf("got %+v and the error %v, although nothing compiles", bug, err)
	}
	bug, err = PlantBug(ctx, pool, board.Board{Project: project.Project{Setup: "touch compiles"}}, base, commit, 1)
	if bug == nil || err != nil {
		t.Fatalf("got no bug, and the error %v", err)
	}
	patches, err := pool.Clone.Diff(ctx, commit, bug.Commit)
	must(t, err)
	wantContains(t, formatPatches(patches).String(), "=== calc.py", bug.Was, bug.Now)
}
