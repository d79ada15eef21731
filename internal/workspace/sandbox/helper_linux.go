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

// The helper is this same program, started again with helperFlag. It confines a
// command, and stays to end whatever the command leaves behind.
const (
	helperFlag   = "--as-sandbox-helper"
	helperFailed = 125
)

type helperMode int

const (
	supervised helperMode = iota // no confinement of its own
	restrictedInPlace
	inNamespaces
)

// order is what the helper reads from its standard input.
type order struct {
	Mode helperMode
	Plan plan
}

// From here the helper need not wait, as it would in main, for the packages that
// are initialised later. Those cost each command some 7 ms.
func init() { Init() }

// Init returns at once, unless this process is the sandbox's helper. Importing
// the package calls it.
func Init() {
	if len(os.Args) != 2 || os.Args[1] != helperFlag {
		return
	}
	exit, err := help()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		exit = helperFailed
	}
	syscall.Exit(exit) // os.Exit would wait a second under the race detector
}

func viaHelper(mode helperMode) func(context.Context, plan, proc.Cmd) (proc.Result, error) {
	return func(ctx context.Context, p plan, cmd proc.Cmd) (proc.Result, error) {
		if mode == inNamespaces {
			release := func() {}
			defer func() { release() }()
			p.Mounts = append(kernelControls(), p.Mounts...)
			cmd.Attr = namespaces(p.Network)
			cmd.Started = func(pid int) { release = holdMounts(pid) }
			if p.Serve { // it would wait for the next command. As process 1, it ends last
				cmd.Stop = func(pid int) { _ = syscall.Kill(pid, syscall.SIGKILL) }
			}
		} else {
			cmd.Attr.Pdeathsig = syscall.SIGTERM // it must live to clear up
		}
		cmd.Path = "/proc/self/exe"
		cmd.Args = []string{helperFlag}
		cmd.Dir = "/"
		if err := (order{mode, p}).give(&cmd); err != nil {
			return proc.Result{}, err
		}
		return runWatched(ctx, cmd, p.limits)
	}
}

// give puts the order before the command's own input.
func (o order) give(cmd *proc.Cmd) error {
	var input bytes.Buffer
	cmd.Stdin = io.MultiReader(&input, cmp.Or[io.Reader](cmd.Stdin, &bytes.Buffer{}))
	return gob.NewEncoder(&input).Encode(o)
}

// exactly keeps gob from reading ahead, into what is the command's input.
type exactly struct{ io.Reader }

func (e exactly) ReadByte() (byte, error) {
	var b [1]byte
	_, err := io.ReadFull(e, b[:])
	return b[0], err
}

func help() (exit int, err error) {
	runtime.LockOSThread() // keeps the main thread out of start's hands
	var o order
	if err := gob.NewDecoder(exactly{os.Stdin}).Decode(&o); err != nil {
		return 0, fmt.Errorf("read the plan: %w", err)
	}
	if o.Mode == inNamespaces {
		if err := enter(o.Plan); err != nil {
			return 0, err
		}
	} else if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return 0, fmt.Errorf("adopt orphans: %w", err)
	}

	if o.Plan.Serve {
		return 0, serve(o)
	}
	orphaned := make(chan os.Signal, 1)
	signal.Notify(orphaned, syscall.SIGTERM)
	child, err := start(o, 0, 1, 2, 3)
	if err != nil {
		return 0, err
	}
	go func() {
		<-orphaned
		_ = syscall.Kill(child, syscall.SIGKILL)
	}()
	return reap(child), nil
}

// start starts the command from a thread that is confined and then thrown away.
// The helper thus stays outside, where the command cannot signal or trace it.
func start(o order, files ...uintptr) (pid int, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		err = confineThread(o)
		if err == nil {
			pid, err = syscall.ForkExec(o.Plan.Argv[0], o.Plan.Argv, &syscall.ProcAttr{
				Dir: o.Plan.Dir, Env: o.Plan.Env, Files: files,
				Sys: &syscall.SysProcAttr{Setsid: true},
			})
		}
	}()
	<-done
	return pid, err
}

// reap waits for child, and then kills processes until none is left.
func reap(child int) (exit int) {
	options := 0
	for {
		var status syscall.WaitStatus
		switch pid, err := syscall.Wait4(-1, &status, options, nil); {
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
