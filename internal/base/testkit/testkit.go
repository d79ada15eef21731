// Package testkit holds the helpers that the tests of several packages use: [Slow], [Need], [Skip] and
// [RequireUnchanged]. Its sub-packages start real servers for a test.
package testkit

import (
	"os"
	"os/exec"
	"testing"
)

// Skip skips a test that this machine cannot run. Where BOB_TEST_NO_SKIP is
// set, as in CI, the test fails instead: a skip there would hide a gap.
func Skip(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("BOB_TEST_NO_SKIP") != "" {
		t.Fatal("may not skip: " + reason)
	}
	t.Skip(reason)
}

// Need skips the test unless all the programs are on PATH.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	for _, p := range programs {
		if _, err := exec.LookPath(p); err != nil {
			Skip(t, p+" is not installed")
		}
	}
}

// Slow skips the test under `go test -short`. It marks a test that needs a browser, a database server,
// a vendor's program, a language's toolchain or the built binary, or that takes more than about a second.
func Slow(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("slow; run without -short")
	}
}
