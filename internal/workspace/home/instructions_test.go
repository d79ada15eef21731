package home

import (
	"os"
	"path/filepath"
	"testing"
)

func TestUserInstructionsNeverComeFromTheRepository(t *testing.T) {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	if err := os.WriteFile(filepath.Join(dir, "AGENTS.md"), []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	for repo, want := range map[string]string{filepath.Join(dir, "repo"): "mine", dir: "", filepath.Dir(dir): ""} {
		if got, err := UserInstructions(filepath.Join(dir, "fleet.yaml"), repo); got != want || err != nil {
			t.Errorf("with the repository at %s: got %q, %v", repo, got, err)
		}
	}
}
