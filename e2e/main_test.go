// Package e2e tests the built binary, with real git, the real sandbox and scripted models over real HTTP.
// Start with world_test.go, which sets up each test. Under -short, every test here is skipped.
package e2e

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

var binary, goCache string

// defaultTempDir is where temporary files go without BOB_TEST_TMPDIR.
var usualTemp = os.TempDir()

func TestMain(m *testing.M) {
	flag.Parse()
	if testing.Short() {
		m.Run()
		return
	}
	if dir := os.Getenv("BOB_TEST_TMPDIR"); dir != "" {
		// Setenv fails only on a NUL byte.
		_ = os.Setenv("TMPDIR", dir)
	}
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

// build links bob without symbols, which take most of the linker's time. A panic still names its lines.
func build(dir string) error {
	binary = filepath.Join(dir, "bob")
	args := append([]string{"build", "-tags=crashpoints", "-ldflags=-s", "-o", binary}, strings.Fields(os.Getenv("BOB_TEST_BUILD_FLAGS"))...)
	if out, err := exec.Command("go", append(args, "../cmd/bob")...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	goCache = strings.TrimSpace(string(cache))
	return err
}

// trackSources makes bob's sources inputs of these tests, so that a change to them discards cached results.
// It works because go test records the files that a running test looks at.
var noteSources = sync.OnceValue(func() (err error) {
	for _, root := range []string{"../cmd", "../internal", "../go.mod"} {
		err = errors.Join(err, filepath.Walk(root, func(_ string, _ fs.FileInfo, err error) error { return err }))
	}
	return err
})
