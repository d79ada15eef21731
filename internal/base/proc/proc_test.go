package proc

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"bob/internal/base/testkit"
)

func shell(script string) Cmd {
	return Cmd{Path: "sh", Args: []string{"-c", script}, Env: Environ("PATH"), Timeout: time.Minute}
}

func run(t testing.TB, c Cmd) Result {
	t.Helper()
	r, err := Run(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// trackProcesses returns a pipe for processes to inherit, and a function that fails the test unless they have
// all exited.
func trackProcesses(t *testing.T) (files []*os.File, requireExited func()) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	return []*os.File{w}, func() {
		t.Helper()
		defer r.Close()
		w.Close()
		if err := r.SetReadDeadline(time.Now().Add(time.Minute)); err != nil {
			t.Fatal(err)
		}
		if _, err := io.ReadAll(r); err != nil {
			t.Fatalf("a process lives on: %v", err)
		}
	}
}

func TestExitAndOutput(t *testing.T) {
	for script, want := range map[string]Result{
		"echo a; echo b >&2; echo c": {Output: "a\nb\nc\n"},
		"cat; exit 3":                {Exit: 3},
		"kill -TERM $$":              {Exit: 143},
	} {
		got := run(t, shell(script))
		got.Took = 0
		if got != want || got.OK() != (want.Exit == 0) {
			t.Errorf("%s: got %+v, want %+v", script, got, want)
		}
	}
}

func TestEnvironmentIsNeverInherited(t *testing.T) {
	t.Setenv("PROC_SECRET", "x")
	if r := run(t, Cmd{Path: "env", Dir: t.TempDir(), Timeout: time.Minute}); r.Output != "" {
		t.Errorf("inherited %q", r.Output)
	}
	if got := Environ("PROC_UNSET", "PROC_SECRET"); !slices.Equal(got, []string{"PROC_SECRET=x"}) {
		t.Errorf("Environ = %q", got)
	}
}

func TestStreamsPassWhole(t *testing.T) {
	in := bytes.Repeat([]byte("\x00\xff\x1b"), 1<<20)
	var out bytes.Buffer
	c := shell("cat; echo note >&2")
	c.Stdin = bytes.NewReader(in)
	c.Stdout = &out
	if r := run(t, c); r.Output != "note\n" || !bytes.Equal(out.Bytes(), in) {
		t.Errorf("got %q and %d of %d bytes", r.Output, out.Len(), len(in))
	}
}

func TestInputThatNeverEndsIsNotAwaited(t *testing.T) {
	r, w := io.Pipe()
	defer w.Close()
	c := shell("exit 4")
	c.Stdin = r
	if got := run(t, c); got.Exit != 4 {
		t.Errorf("got %+v", got)
	}
}

func TestFailingWriterEndsTheProgram(t *testing.T) {
	r, w := io.Pipe()
	r.Close()
	c := shell("yes")
	c.Stdout = w
	if got := run(t, c); got.OK() || got.TimedOut {
		t.Errorf("got %+v", got)
	}
}

func TestLongOutputIsBounded(t *testing.T) {
	c := shell("echo first; yes | head -c 50000000; echo last")
	c.MaxOutput = 100
	out := run(t, c).Output
	if len(out) > 200 || !strings.HasPrefix(out, "first\n") || !strings.HasSuffix(out, "last\n") {
		t.Errorf("got %q", out)
	}
}

func TestGroupEndsAfterExit(t *testing.T) {
	c := shell("sleep 600 & echo done")
	files, requireExited := trackProcesses(t)
	c.Files = files
	if r := run(t, c); !r.OK() || r.Output != "done\n" {
		t.Errorf("got %+v", r)
	}
	requireExited()
}

// slowWriter keeps output waiting in the pipe until the program has exited.
type slowWriter struct{ written int }

func (s *slowWriter) Write(p []byte) (int, error) {
	time.Sleep(20 * time.Millisecond)
	s.written += len(p)
	return len(p), nil
}

func TestEscapedChildNeitherDelaysNorLosesOutput(t *testing.T) {
	testkit.Need(t, "setsid")
	var out slowWriter
	c := shell("setsid sleep 600 & echo $! >&2; head -c 200000 /dev/zero")
	c.Stdout = &out
	pid, err := strconv.Atoi(strings.TrimSpace(run(t, c).Output))
	if err != nil {
		t.Fatal(err)
	}
	_ = syscall.Kill(pid, syscall.SIGKILL)
	if out.written != 200000 {
		t.Errorf("got %d bytes", out.written)
	}
}

func TestTimeoutEndsTheGroup(t *testing.T) {
	c := shell("trap '' TERM; sleep 600 & sleep 600")
	files, requireExited := trackProcesses(t)
	c.Files = files
	c.Timeout = 100 * time.Millisecond
	if r := run(t, c); !r.TimedOut || r.OK() || r.Exit != 137 {
		t.Errorf("got %+v", r)
	}
	requireExited()
}

func TestCancellationIsAnError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	c := shell("exec sleep 600")
	c.Started = func(int) { cancel() }
	c.Stop = func(pid int) { _ = syscall.Kill(pid, syscall.SIGTERM) }
	if r, err := Run(ctx, c); !errors.Is(err, context.Canceled) || r.TimedOut || r.Exit != 143 {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestFailureToStartIsAnError(t *testing.T) {
	if _, err := Run(t.Context(), Cmd{Path: "no-such-program", Timeout: time.Minute}); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("missing program: %v", err)
	}
	if _, err := Run(t.Context(), Cmd{Path: "true"}); err == nil {
		t.Error("ran without a timeout")
	}
}

func BenchmarkRun(b *testing.B) {
	for b.Loop() {
		run(b, Cmd{Path: "true", Timeout: time.Minute})
	}
}

func TestChildDoesNotInheritTheParentsDescriptors(t *testing.T) {
	if os.Getenv("PROC_PARENT") != "" {
		if run(t, shell(": >&3")).OK() {
			t.Fatal("the child has descriptor 3")
		}
		return
	}
	files, requireExited := trackProcesses(t)
	if r := run(t, selfCommand(t, files)); !r.OK() {
		t.Error(r.Output)
	}
	requireExited()
}

// selfCommand returns a command that runs the current test in a new process, with PROC_PARENT set.
func selfCommand(t *testing.T, files []*os.File) Cmd {
	return Cmd{
		Path: os.Args[0], Args: []string{"-test.run=^" + t.Name() + "$"},
		Env: append(Environ("PATH"), "PROC_PARENT=1"), Files: files, Timeout: time.Minute,
	}
}
