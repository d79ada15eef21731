// Package proc is the only way in which bob starts a process. Each gets an explicit environment, a process
// group of its own, a timeout and a limit on its output. Start reading at [Run].
package proc

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"time"
)

// Cmd is a program to run.
type Cmd struct {
	// Path is looked up on this process's PATH, unless it holds a slash.
	Path string
	Args []string
	Dir  string
	// Env is the whole environment: nothing is inherited.
	Env []string

	// Stdin may be nil, for no input.
	Stdin io.Reader
	// Stdout, when set, gets all of standard output, and Result.Output holds
	// only standard error. If a write fails, the program finds its pipe closed.
	Stdout io.Writer

	// Timeout is required.
	Timeout time.Duration
	// MaxOutput is how many bytes of output are kept. Zero means [DefaultMaxOutput].
	MaxOutput int

	// Files are inherited as descriptors 3 and up.
	Files []*os.File
	// Attr is the base to which Run adds a new session and the parent-death signal.
	Attr syscall.SysProcAttr
	// Started, if set, is called once the process exists.
	Started func(pid int)
	// Stop, if set, is called first to end the program on a timeout or cancellation. The process group is
	// killed after a short grace period.
	Stop func(pid int)
}

// Result is how a program ended.
type Result struct {
	Exit     int // 128+n after signal n
	TimedOut bool
	// Output is the sanitized head and tail of what the program printed.
	Output string
	Took   time.Duration
}

// OK reports whether the program succeeded in time.
func (r Result) OK() bool { return r.Exit == 0 && !r.TimedOut }

const stopGrace = 2 * time.Second

// Run runs c, and then kills what is left of its process group. It returns an error only if c could not
// start, or if ctx ended, in which case the result holds the output so far.
func Run(ctx context.Context, c Cmd) (Result, error) {
	if c.Timeout <= 0 {
		return Result{}, fmt.Errorf("start %s: no timeout given", c.Path)
	}
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	markInheritedCloseOnExec()
	limited, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()

	cmd := exec.CommandContext(limited, c.Path, c.Args...)
	cmd.Dir = c.Dir
	cmd.ExtraFiles = c.Files
	cmd.SysProcAttr = &c.Attr
	cmd.Env = append([]string{}, c.Env...)
	// A new session is a process group that also has no terminal to prompt on.
	c.Attr.Setsid = true
	cleansUpItself := setParentDeathSignal(&c.Attr)

	stopped := false
	cmd.WaitDelay = stopGrace
	cmd.Cancel = func() error {
		stopped = true
		if c.Stop == nil {
			killGroup(cmd.Process.Pid)
		} else {
			c.Stop(cmd.Process.Pid)
		}
		return nil
	}

	output := NewTail(c.MaxOutput)
	var pipes pipes
	start := time.Now()
	err := pipes.connect(cmd, c.Stdin, c.Stdout, output)
	if err == nil {
		err = execute(cmd, cleansUpItself, c.Started)
	}
	pipes.finish()

	switch {
	case err == nil:
	case ctx.Err() != nil:
		return Result{}, ctx.Err()
	case limited.Err() != nil:
		return Result{Exit: 128 + int(syscall.SIGKILL), TimedOut: true, Took: time.Since(start)}, nil
	default:
		return Result{}, fmt.Errorf("start %s: %w", c.Path, err)
	}
	result := Result{
		Exit:   ExitCode(cmd.ProcessState.Sys().(syscall.WaitStatus)),
		Output: output.String(),
		Took:   time.Since(start),
	}
	if stopped && ctx.Err() != nil {
		return result, ctx.Err()
	}
	result.TimedOut = stopped
	return result, nil
}

// execute starts cmd and waits for it. Unless the program cleans up after itself, the watchdog guards its
// group.
func execute(cmd *exec.Cmd, cleansUpItself bool, started func(pid int)) error {
	// The parent-death signal fires when the thread that started the child exits, so that thread must stay.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	if err := watchdog.start(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	if !cleansUpItself {
		watchdog.addGroup(cmd.Process.Pid)
		defer watchdog.removeGroup(cmd.Process.Pid)
	}
	defer killGroup(cmd.Process.Pid)
	if started != nil {
		started(cmd.Process.Pid)
	}
	err := cmd.Wait()
	// A program that ran has a state, and its exit status is not an error here.
	if cmd.ProcessState == nil {
		return err
	}
	return nil
}

// markInheritedCloseOnExec keeps children from inheriting the descriptors that this process's parent left
// open, such as an editor's socket. Those that Go opens are marked already.
var markInheritedCloseOnExec = sync.OnceFunc(func() {
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
})

func killGroup(pid int) {
	_ = syscall.Kill(-pid, syscall.SIGKILL) // fails if the group is empty
}

// ExitCode returns the status as a shell reports it: 128+n after signal n.
func ExitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

// Environ returns NAME=value for each of the named variables that is set in this process.
func Environ(names ...string) []string {
	var env []string
	for _, name := range names {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}
