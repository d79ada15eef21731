package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"

	"bob/internal/base/proc"
)

// The helper is this same program, started again with helperFlag. It confines a command, waits for it, and
// then kills any process that the command left behind.
const (
	helperFlag   = "--as-sandbox-helper"
	helperFailed = 125
)

// helperMode says how the helper confines its command.
type helperMode int

const (
	// supervised adds no confinement. It serves under bubblewrap, and when the sandbox is off.
	supervised helperMode = iota
	// restrictedInPlace uses Landlock and seccomp on the host's own file system.
	restrictedInPlace
	// inNamespaces builds a new root file system in new namespaces, and adds Landlock to that.
	inNamespaces
)

// helperRequest is what the helper reads from its standard input.
type helperRequest struct {
	Mode helperMode
	Plan plan
}

// Starting the helper here and not in main skips the packages that are initialised later, which would cost
// each command about 7 ms.
func init() { Init() }

// Init runs the helper and exits if this process was started as one. Otherwise it returns at once. Importing
// the package calls it.
func Init() {
	if len(os.Args) != 2 || os.Args[1] != helperFlag {
		return
	}
	exit, err := runHelper()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		exit = helperFailed
	}
	syscall.Exit(exit) // os.Exit would wait a second under the race detector.
}

// viaHelper returns a driver's run function that starts the helper in the given mode.
func viaHelper(mode helperMode) func(context.Context, plan, proc.Cmd) (proc.Result, error) {
	return func(ctx context.Context, p plan, cmd proc.Cmd) (proc.Result, error) {
		if mode == inNamespaces {
			release := func() {}
			defer func() { release() }()
			p.Mounts = append(kernelControls(), p.Mounts...)
			cmd.Attr = namespaceAttr(p.Network)
			cmd.Started = func(pid int) { release = retainMounts(pid) }
			if p.Serve {
				// If only its children were killed, this helper would wait for the next command.
				// It is process 1, so killing it ends all the others first.
				cmd.Stop = func(pid int) { _ = syscall.Kill(pid, syscall.SIGKILL) }
			}
		} else {
			// If bob dies, the helper gets a signal that it can catch, because it must still kill the
			// command's processes.
			cmd.Attr.Pdeathsig = syscall.SIGTERM
		}
		cmd.Path = "/proc/self/exe"
		cmd.Args = []string{helperFlag}
		cmd.Dir = "/"
		if err := (helperRequest{mode, p}).prependToStdin(&cmd); err != nil {
			return proc.Result{}, err
		}
		return runWatched(ctx, cmd, p.limits)
	}
}

// prependToStdin puts the encoded request in front of the command's own standard input.
func (request helperRequest) prependToStdin(cmd *proc.Cmd) error {
	var input bytes.Buffer
	cmd.Stdin = io.MultiReader(&input, cmp.Or[io.Reader](cmd.Stdin, &bytes.Buffer{}))
	return gob.NewEncoder(&input).Encode(request)
}

// unbufferedReader is an [io.ByteReader], which keeps gob from buffering and so from consuming the command's input.
type unbufferedReader struct{ io.Reader }

func (r unbufferedReader) ReadByte() (byte, error) {
	var b [1]byte
	_, err := io.ReadFull(r, b[:])
	return b[0], err
}

// runHelper is the helper's main function. It returns the command's exit code.
func runHelper() (exit int, err error) {
	// Reserve the main thread, so that startCommand confines and discards a different one.
	runtime.LockOSThread()
	var request helperRequest
	if err := gob.NewDecoder(unbufferedReader{os.Stdin}).Decode(&request); err != nil {
		return 0, fmt.Errorf("read the plan: %w", err)
	}
	if request.Mode == inNamespaces {
		if err := enterRoot(request.Plan); err != nil {
			return 0, err
		}
	} else {
		// Without a PID namespace, orphans would pass to the host's init, where they could not be found and killed.
		if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
			return 0, fmt.Errorf("adopt orphans: %w", err)
		}
	}

	if request.Plan.Serve {
		return 0, serve(request)
	}
	orphaned := make(chan os.Signal, 1)
	signal.Notify(orphaned, syscall.SIGTERM)
	child, err := startCommand(request, 0, 1, 2, 3)
	if err != nil {
		return 0, err
	}
	go func() {
		<-orphaned
		_ = syscall.Kill(child, syscall.SIGKILL)
	}()
	return reap(child), nil
}

// startCommand starts the command from a thread that is confined and then discarded. The helper's other threads stay
// outside the confinement, where the command cannot signal or trace them.
func startCommand(request helperRequest, files ...uintptr) (pid int, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		// The thread is never unlocked, so Go ends it with this goroutine.
		runtime.LockOSThread()
		err = confineThread(request)
		if err == nil {
			pid, err = syscall.ForkExec(request.Plan.Argv[0], request.Plan.Argv, &syscall.ProcAttr{
				Dir: request.Plan.Dir, Env: request.Plan.Env, Files: files,
				Sys: &syscall.SysProcAttr{Setsid: true},
			})
		}
	}()
	<-done
	return pid, err
}

// reap waits for child and returns its exit code, after killing all the processes that it left.
func reap(child int) (exit int) {
	options := 0
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, options, nil)
		switch {
		case errors.Is(err, syscall.ECHILD):
			return exit
		case pid == child:
			exit = proc.ExitCode(status)
			options = syscall.WNOHANG
		case pid == 0:
			killDescendants(os.Getpid())
		}
	}
}
