package workspace

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"bob/internal/base/testkit"
	"bob/internal/config/project"
	"bob/internal/record/journal"
	"bob/internal/workspace/sandbox"
)

// open returns a checkout of the base that is set up for a project.
func (f *fixture) open(p project.Project) *Checkout {
	f.Helper()
	c, err := f.pool.Checkout(f.Context(), f.base)
	f.check(err)
	result, err := c.Setup(f.Context(), p)
	f.check(err)
	if !result.OK() {
		f.Fatalf("setup failed: %+v", result)
	}
	return c
}

func (f *fixture) prints(c *Checkout, script, want string) {
	f.Helper()
	result, err := c.Run(f.Context(), sandbox.Command{Script: script, Services: sandbox.TryServices})
	f.check(err)
	if got := strings.TrimSpace(result.Output); got != want {
		f.Errorf("%s\nprinted %q, want %q", script, got, want)
	}
}

// counter is a service that needs no network. It appends a line to a file each time that it starts.
var counter = project.Service{
	Name:  "counter",
	Start: `sh ./serve`,
	Ready: `test -e "$TMPDIR/pid" && grep -qa 4321 "/proc/$(cat "$TMPDIR/pid")/cmdline"`,
}

const counterScript = `echo "$GREETING" >>"$TMPDIR/starts"; echo $$ >"$TMPDIR/pid"; exec sleep 4321`

const restartNote = "[The project's services were started again, so they have none of their earlier data.]\n"

func TestProjectsVariablesReachSetupAndCommandsButNotTheSandboxItself(t *testing.T) {
	testkit.Slow(t)
	f := newFixture(t, files{"a": ""})
	f.useSandbox(sandbox.Options{})
	// The dynamic linker writes its log to this folder, which only a process outside the box can reach.
	outside := t.TempDir()
	p := project.Project{Setup: `printf %s "$ODD" >seen`, Env: map[string]string{"ODD": "a 'b' $HOME\n`c`", "UID": "7", "CI": ""}}
	c := f.open(p)
	f.assertFiles(c.Dir, files{"seen": p.Env["ODD"]})
	f.prints(c, `printenv ODD; echo "ci=$CI"`, p.Env["ODD"]+"\nci=")

	p.Env = map[string]string{"ODD": "other", "LD_DEBUG": "libs", "LD_DEBUG_OUTPUT": filepath.Join(outside, "log")}
	p.Setup = ""
	c = f.open(p)
	_, err := c.Run(t.Context(), sandbox.Command{Script: "true"})
	f.check(err)
	defer c.KeepSandbox()()
	_, err = c.Run(t.Context(), sandbox.Command{Script: "true"})
	f.check(err)
	if logs, _ := os.ReadDir(outside); len(logs) > 0 {
		t.Errorf("a process outside the box got the project's variables, and wrote %v", logs)
	}
}

func TestSetupIsNotReusedWithOtherVariables(t *testing.T) {
	testkit.Slow(t)
	f := newFixture(t, files{"a": ""})
	f.useSandbox(sandbox.Options{})
	for _, value := range []string{"1", "2"} {
		c := f.open(project.Project{Setup: `printf %s "$N" >seen`, Env: map[string]string{"N": value}})
		f.assertFiles(c.Dir, files{"seen": value})
	}
}

func TestServiceStaysUpBetweenCommandsAndComesBack(t *testing.T) {
	testkit.Slow(t)
	f := newFixture(t, files{"serve": counterScript})
	f.useSandbox(sandbox.Options{})
	p := project.Project{Setup: "true", Env: map[string]string{"GREETING": "hi"}, Services: []project.Service{counter}}
	c := f.open(p)
	defer c.KeepSandbox()()
	const starts = `grep -c hi "$TMPDIR/starts"`
	f.prints(c, "sleep 9999 & (setsid sleep 9999 &); "+starts, "1")
	f.prints(c, "cat /proc/[0-9]*/cmdline | grep -ac '999[9]'; "+starts, "0\n1")

	result, err := c.Run(t.Context(), sandbox.Command{Script: "sleep 600", Timeout: 100 * time.Millisecond})
	if err != nil || !result.TimedOut {
		t.Fatalf("got %+v, %v", result, err)
	}
	f.prints(c, starts, restartNote+"2")
	_, err = c.Setup(t.Context(), p)
	f.check(err)
	f.prints(c, starts, restartNote+"3")
	if f.pool.Sandbox.Backend() == sandbox.Bubblewrap { // Landlock keeps one command from signalling another's processes.
		f.prints(c, `kill "$(cat "$TMPDIR/pid")"; sleep 0.2`, "")
		f.prints(c, starts, restartNote+"4")
	}
}

func TestBrokenServiceShowsItsLogAndLeavesAModelItsShell(t *testing.T) {
	testkit.Slow(t)
	f := newFixture(t, files{"serve": "echo no such table; exit 3", "good": counterScript})
	f.useSandbox(sandbox.Options{})
	c := f.open(project.Project{Services: []project.Service{counter}})
	const reason = "the service counter did not come up: it exited with 3.\nIts log ends with:\nno such table"

	_, err := c.Run(t.Context(), sandbox.Command{Script: "touch ran"})
	if !sandbox.IsProjectServiceError(err) || err.Error() != reason {
		t.Errorf("got %v", err)
	}
	f.assertFiles(c.Dir, files{"ran": absent})
	if repro, _, err := c.Reproduce(t.Context(), "false"); err != nil || repro != journal.ReproUnclear {
		t.Errorf("the repro is %q, %v", repro, err)
	}
	f.prints(c, "echo alone", "["+reason+"]\nalone")

	defer c.KeepSandbox()()
	f.prints(c, "cp good serve; echo mended", "["+reason+"]\nmended")
	f.prints(c, `wc -l <"$TMPDIR/starts"`, "1")
}

func TestCommandsTimeBeginsWhenItsServicesAreUp(t *testing.T) {
	testkit.Slow(t)
	f := newFixture(t, files{"serve": "sleep 2; " + counterScript})
	f.useSandbox(sandbox.Options{})
	c := f.open(project.Project{Services: []project.Service{counter}})
	var output strings.Builder
	cmd := sandbox.Command{Script: "cat; sleep 600", Timeout: 1500 * time.Millisecond, Stdin: strings.NewReader("input"), Stdout: &output}
	if result, err := c.Run(t.Context(), cmd); err != nil || !result.TimedOut || output.String() != "input" {
		t.Errorf("got %+v, %v, and the output %q", result, err, output.String())
	}
}

// freePort returns a port of the host's loopback, and the listener that keeps it taken until it is closed.
func freePort(t *testing.T) (string, net.Listener) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port), listener
}

var builtIns = []project.Service{{Name: "db", Kind: project.Postgres}, {Name: "cache", Kind: project.Redis}}

const useBuiltIns = `psql -qAt "$DATABASE_URL" -c 'create table once (n int)' -c 'select current_user, current_database()'
redis-cli -u "$REDIS_URL" incr n`

func TestEachCommandGetsNewBuiltInServicesAndAWorkerKeepsThem(t *testing.T) {
	testkit.Slow(t)
	testkit.Need(t, "psql", "redis-server")
	t.Run("best backend", func(t *testing.T) {
		f := newFixture(t, files{"a": ""})
		f.useSandbox(sandbox.Options{})
		f.tryBuiltIns()
	})
	t.Run("without bubblewrap", func(t *testing.T) {
		f := newFixture(t, files{"a": ""})
		bin := t.TempDir()
		f.check(os.WriteFile(filepath.Join(bin, "bwrap"), []byte("#!/bin/sh\nexit 1\n"), 0o755))
		t.Setenv("PATH", bin+":/usr/local/bin:/usr/bin:/bin")
		var err error
		f.pool.Sandbox, err = sandbox.Open(t.Context(), sandbox.Options{})
		if err != nil || !f.pool.Sandbox.HasFixedPaths() {
			testkit.Skip(t, "user namespaces do not work here")
		}
		f.tryBuiltIns()
	})
}

func (f *fixture) tryBuiltIns() {
	c := f.open(project.Project{Services: builtIns, Setup: `echo "$DATABASE_URL $PGHOST $REDIS_URL" >seen`})
	const none = "no-services-during-setup.invalid"
	f.assertFiles(c.Dir, files{"seen": "postgresql://postgres@" + none + ":5432/postgres " + none + " redis://" + none + ":6379\n"})
	for range 2 {
		f.prints(c, useBuiltIns, "postgres|postgres\n1")
	}

	c = f.open(project.Project{Services: builtIns, Env: map[string]string{
		"POSTGRES_USER": `o"dd`, "POSTGRES_PASSWORD": `p'@ss\`, "POSTGRES_DB": "my app", "PGPORT": "6543",
		"POSTGRES_HOST_AUTH_METHOD": "scram-sha-256", "REDIS_URL": "redis://localhost:7000/2",
	}})
	defer c.KeepSandbox()()
	f.prints(c, useBuiltIns, "o\"dd|my app\n1")
	f.prints(c, `psql -Atc 'select count(*), inet_server_port() from once'; redis-cli -p 7000 -n 2 incr n`, "0|6543\n2")
	f.prints(c, `PGPASSWORD=wrong psql -c '' 2>&1 | grep -c 'authentication failed'`, "1")
}

func TestServicesOnTheHostsLoopbackNeverUseAnotherServer(t *testing.T) {
	testkit.Slow(t)
	testkit.Need(t, "psql", "redis-server")
	f := newFixture(t, files{"a": ""})
	f.useSandbox(sandbox.Options{Off: true})
	pgPort, pgListener := freePort(t)
	redisPort, redisListener := freePort(t)
	c := f.open(project.Project{Services: builtIns, Env: map[string]string{"PGPORT": pgPort, "REDIS_PORT": redisPort}})
	refused := func(c *Checkout, want string) {
		t.Helper()
		_, err := c.Run(t.Context(), sandbox.Command{Script: "touch ran", Services: sandbox.TryServices})
		if failure, ok := errors.AsType[*sandbox.ServiceError](err); !ok || failure.OfProject || !strings.Contains(failure.Reason, want) {
			t.Errorf("got %v, want %q", err, want)
		}
		f.assertFiles(c.Dir, files{"ran": absent})
	}
	refused(c, "port "+pgPort)
	refused(f.open(project.Project{Services: []project.Service{{Name: "api", Start: "sleep 9", Ready: "true"}}}), "ready before it was started")

	f.check(errors.Join(pgListener.Close(), redisListener.Close()))
	for range 2 {
		f.prints(c, useBuiltIns, "postgres|postgres\n1")
	}
}

func TestOnlyAProjectWhoseRunnerNeedsItGetsCI(t *testing.T) {
	for want, content := range map[bool]files{
		true:  {"web/package.json": `{"scripts": {"test": "react-scripts test"}}`},
		false: {"package.json": `{"scripts": {"test": "node --test"}}`, "node_modules/dep/package.json": `{"test": "jest"}`},
	} {
		dir := t.TempDir()
		(&fixture{T: t}).write(dir, content)
		if needsCI(dir) != want {
			t.Errorf("needsCI is not %t for %v", want, content)
		}
	}
}
