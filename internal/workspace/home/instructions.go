package home

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"bob/internal/base/text"
)

// UserInstructions returns the text of the AGENTS.md beside a fleet file, or "" if there is none.
// If the fleet lies in the repository at repoRoot, that file is the repository's own, and may be the very version that is
// under review, so it is left out.
func UserInstructions(fleetPath, repoRoot string) (string, error) {
	dir, err := filepath.Abs(filepath.Dir(fleetPath))
	if err != nil {
		return "", err
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	if relative, err := filepath.Rel(repoRoot, dir); err == nil && filepath.IsLocal(relative) {
		return "", nil
	}
	content, err := os.ReadFile(filepath.Join(dir, "AGENTS.md"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("your instructions for the models cannot be read: %w; make the file readable, or remove it", err)
	}
	return text.Decode(content), nil
}
