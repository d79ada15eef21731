// Package e2e tests the built binary, with real git, the real sandbox and
// scripted models over real HTTP.
package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	// So that a change to bob is a change to this package, and no cached result stands.
	_ "bob/internal/cli"
)

var binary, goCache string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "bob-e2e-")
	if err == nil {
		defer os.RemoveAll(dir)
		err = build(dir)
	}
	if err != nil {
		panic(err)
	}
	m.Run()
}

func build(dir string) error {
	binary = filepath.Join(dir, "bob")
	args := append([]string{"build", "-tags=crashpoints", "-o", binary}, strings.Fields(os.Getenv("BOB_TEST_BUILD_FLAGS"))...)
	if out, err := exec.Command("go", append(args, "../cmd/bob")...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	goCache = strings.TrimSpace(string(cache))
	return err
}
