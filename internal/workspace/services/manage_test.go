package services

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"bob/internal/config/project"
	"bob/internal/workspace/sandbox"
)

func TestCustomServiceIsUpOnlyIfBothOfItsCommandsWork(t *testing.T) {
	path := os.Getenv("PATH")
	box := openWith(t)
	for name, c := range map[string]struct {
		start, ready, seconds string
		want                  []string
		timedOut              bool
	}{
		"missing ready": {"true", "no-such-client", "60", []string{"service api cannot be checked", "no-such-client"}, false},
		"missing start": {"no-such-server", "true", "60", []string{"service api did not come up", "127", "no-such-server"}, false},
		"failed start":  {"sleep 0.1; exit 3", "true", "60", []string{"exited with 3"}, false},
		"daemon":        {"true &", "true", "60", nil, false},
		// The deadline applies from the first try, so the second, which would pass, is not made.
		"late": {"true", "test -e tried || { touch tried; false; }", "0", []string{"service api was not ready"}, true},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			p := project.Project{Services: []project.Service{{Name: "api", Start: c.start, Ready: c.ready}}}
			prepared, err := Prepare(t.Context(), box, p, dir)
			if err != nil {
				t.Fatal(err)
			}
			// On a shared loopback, a `ready` that always passes is refused before the start.
			script := strings.Replace(prepared.Services.Script, "shared_loopback=true", "shared_loopback=false", 1)
			cmd := exec.CommandContext(t.Context(), "/bin/sh", "-c", script, "manage", "start", dir, c.seconds)
			cmd.Dir = dir
			cmd.Env = []string{"PATH=" + path, "SHELL=/bin/sh"}
			output, err := cmd.CombinedOutput()
			wantExit := 0
			if c.want != nil {
				wantExit = sandbox.ExitProjectFault
			}
			if cmd.ProcessState.ExitCode() != wantExit || TimedOut(&sandbox.ServiceError{Reason: string(output)}) != c.timedOut {
				t.Errorf("got %v: %s", err, output)
			}
			for _, want := range c.want {
				if !strings.Contains(string(output), want) {
					t.Errorf("got %q, want %q", output, want)
				}
			}
		})
	}
}
