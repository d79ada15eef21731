// Package proc is the one way to start a process: with an environment that is
// spelled out, a process group of its own, a deadline and bounded output.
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
	Path string // looked up on our own PATH unless it holds a slash
	Args []string
	Dir  string
	Env  []string // the whole environment: nothing is inherited

	Stdin io.Reader // nil is empty
	// Stdout, when set, gets all of standard output, and Result.Output holds
	// only standard error. If a write fails, the program finds its pipe closed.
	Stdout io.Writer

	Timeout   time.Duration // required
	MaxOutput int           // bytes of output kept; zero is [DefaultKeep]

	Files   []*os.File          // inherited as descriptors 3 and up
	Attr    syscall.SysProcAttr // Run adds the session and the parent-death signal
	Started func(pid int)       // called once the process exists
	// Stop, when set, is the first means of ending the program on a timeout or
	// cancellation. The group is killed a moment later.
	Stop func(pid int)
}

// Result is how a program ended.
type Result struct {
	Exit     int // 128+n after signal n
	TimedOut bool
	Output   string // clean text: the head and tail of what it printed
	Took     time.Duration
}

// OK reports whether the program succeeded in time.
func (r Result) OK() bool { return r.Exit == 0 && !r.TimedOut }

const stopGrace = 2 * time.Second

// Run runs c and then kills what is left of its process group. It returns an
// error only if c could not start, or ctx ended: then the result holds the
// output so far.
func Run(ctx context.Context, c Cmd) (Result, error) {
	if c.Timeout <= 0 {
		return Result{}, fmt.Errorf("start %s: no timeout given", c.Path)
	}
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	withholdInherited()
	limited, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()

	cmd := exec.CommandContext(limited, c.Path, c.Args...)
	cmd.Dir = c.Dir
	cmd.ExtraFiles = c.Files
	cmd.SysProcAttr = &c.Attr
	cmd.Env = append([]string{}, c.Env...)
	// A session is a process group that also has no terminal to prompt on.
	c.Attr.Setsid = true
	clearsUp := dieWithParent(&c.Attr)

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
	began := time.Now()
	err := pipes.connect(cmd, c.Stdin, c.Stdout, output)
	if err == nil {
		err = execute(cmd, clearsUp, c.Started)
	}
	pipes.finish()

	switch {
	case err == nil:
	case ctx.Err() != nil:
		return Result{}, ctx.Err()
	case limited.Err() != nil:
		return Result{Exit: 128 + int(syscall.SIGKILL), TimedOut: true, Took: time.Since(began)}, nil
	default:
		return Result{}, fmt.Errorf("start %s: %w", c.Path, err)
	}
	result := Result{
		Exit:   ExitCode(cmd.ProcessState.Sys().(syscall.WaitStatus)),
		Output: output.String(),
		Took:   time.Since(began),
	}
	if stopped && ctx.Err() != nil {
		return result, ctx.Err()
	}
	result.TimedOut = stopped
	return result, nil
}

func execute(cmd *exec.Cmd, clearsUp bool, started func(pid int)) error {
	// The parent-death signal fires when the starting thread ends, so keep it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	if err := engage(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	if !clearsUp {
		entrust(cmd.Process.Pid, true)
		defer entrust(cmd.Process.Pid, false)
	}
	defer killGroup(cmd.Process.Pid)
	if started != nil {
		started(cmd.Process.Pid)
	}
	if err := cmd.Wait(); cmd.ProcessState == nil {
		return err
	}
	return nil
}

// withholdInherited keeps from children the descriptors that our own parent left
// open, such as an editor's socket. Those that Go opens are withheld already.
var withholdInherited = sync.OnceFunc(func() {
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
})

func killGroup(pid int) {
	_ = syscall.Kill(-pid, syscall.SIGKILL) // fails when nobody is left
}

// ExitCode is the status as a shell reports it: 128+n after signal n.
func ExitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

// Environ returns those of the named variables that our own environment sets.
func Environ(names ...string) []string {
	var env []string
	for _, name := range names {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}
