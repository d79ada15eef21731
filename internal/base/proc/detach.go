package proc

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
)

// Daemon is a program that outlives us, and so has no deadline.
type Daemon struct {
	Path   string
	Args   []string
	Dir    string
	Env    []string // the whole environment: nothing is inherited
	Stdin  io.Reader
	Output *os.File   // gets standard output and error
	Files  []*os.File // inherited as descriptors 3 and up
}

// Detach starts d in a session of its own, and reaps it if it ends before we do. stop asks it to end.
func Detach(d Daemon) (stop func(), err error) {
	withholdInherited()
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
	go func() { _ = cmd.Wait() }()                                 // how it ended is its own to record
	return func() { _ = cmd.Process.Signal(syscall.SIGTERM) }, nil // fails when it has ended
}
