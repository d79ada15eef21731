package provider_test

import (
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"bob/internal/base/proc"
	"bob/internal/base/testkit"
)

// isIsolated reports whether the test runs in a sandbox that has no network but loopback, and nothing of this
// machine's environment, homes or /etc. If it does not, isIsolated runs the test again in such a sandbox,
// with the program from BOB_TEST_CLIS.
func isIsolated(t *testing.T, program string) bool {
	if os.Getenv("BOB_TEST_ENCLOSED") != "" {
		interfaces, err := net.Interfaces()
		outward := func(i net.Interface) bool { return i.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp }
		if err != nil || slices.ContainsFunc(interfaces, outward) {
			t.Fatalf("want loopback only, got %v and %v", interfaces, err)
		}
		return true
	}

	prefix := os.Getenv("BOB_TEST_CLIS")
	if _, err := os.Stat(filepath.Join(prefix, "node_modules/.bin", program)); prefix == "" || err != nil {
		testkit.Skip(t, "BOB_TEST_CLIS names no npm prefix with "+program+"; see docs/providers.md")
	}
	testkit.Need(t, "bwrap")
	node, err := exec.LookPath(filepath.Join(prefix, "node"))
	if err != nil {
		testkit.Need(t, "node")
		node, _ = exec.LookPath("node")
	}
	t.Parallel()
	node, nodeErr := filepath.EvalSymlinks(node)
	self, selfErr := os.Executable()
	if err := errors.Join(nodeErr, selfErr); err != nil {
		t.Fatal(err)
	}

	args := []string{"--unshare-all", "--die-with-parent", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp",
		"--ro-bind", self, "/test", "--ro-bind", prefix, "/clis", "--ro-bind", node, "/node/bin/node",
		"--ro-bind-try", filepath.Join(node, "../../lib"), "/node/lib"}
	for _, dir := range []string{"/usr", "/bin", "/lib", "/lib64"} {
		args = append(args, "--ro-bind-try", dir, dir)
	}
	result, err := proc.Run(t.Context(), proc.Cmd{Path: "bwrap", Timeout: 5 * time.Minute,
		Args: append(args, "/test", "-test.v", "-test.run", "^"+t.Name()+"$"),
		Env:  []string{"BOB_TEST_ENCLOSED=1", "PATH=/clis/node_modules/.bin:/node/bin:/usr/bin:/bin"}})
	t.Log(result.Output)
	if err != nil || !result.OK() || !strings.Contains(result.Output, "--- PASS: "+t.Name()) {
		t.Fatalf("exit %d, %v", result.Exit, err)
	}
	return false
}
