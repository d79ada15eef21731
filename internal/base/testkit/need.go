// Package testkit holds what the tests of several packages share.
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
