package proc

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
)

// Daemon is a program that outlives this process, and so has no timeout.
type Daemon struct {
	Path string
	Args []string
	Dir  string
	// Env is the whole environment: nothing is inherited.
	Env   []string
	Stdin io.Reader
	// Output receives standard output and standard error.
	Output *os.File
	// Files are inherited as descriptors 3 and up.
	Files []*os.File
}

// Detach starts d in a session of its own, and reaps it if it exits before this process does. stop sends it
// SIGTERM.
func Detach(d Daemon) (stop func(), err error) {
	markInheritedCloseOnExec()
	cmd := exec.Command(d.Path, d.Args...)
	cmd.Dir = d.Dir
	cmd.Env = append([]string{}, d.Env...)
	cmd.ExtraFiles = d.Files
	cmd.Stdin = d.Stdin
	cmd.Stdout = d.Output
	cmd.Stderr = d.Output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("start %s: %w", d.Path, err)
	}
	// The daemon records its own outcome, so its exit status is not needed.
	go func() { _ = cmd.Wait() }()
	// Signal fails only if the daemon has exited already.
	return func() { _ = cmd.Process.Signal(syscall.SIGTERM) }, nil
}
