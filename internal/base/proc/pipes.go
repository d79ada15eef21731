package proc

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// pipeCapacity is the most that an unprivileged program can make a pipe hold.
const pipeCapacity = 1 << 20

// pipes carries a program's standard streams. The pipes of os/exec do not suffice: they either wait until
// every process that inherited them has closed them, or drop what is unread.
type pipes struct {
	// outputs are the read ends of the output pipes. Each is closed by the goroutine that reads it.
	outputs []*os.File
	// others are all the other ends, which finish closes.
	others  []*os.File
	readers sync.WaitGroup
}

// connect gives cmd its streams. output receives standard error, and standard output too if stdout is nil.
func (p *pipes) connect(cmd *exec.Cmd, stdin io.Reader, stdout, output io.Writer) (err error) {
	if stdin != nil {
		cmd.Stdin, err = p.newInput(stdin)
		if err != nil {
			return err
		}
	}
	cmd.Stderr, err = p.newOutput(output)
	if err != nil {
		return err
	}
	cmd.Stdout = cmd.Stderr
	if stdout != nil {
		cmd.Stdout, err = p.newOutput(stdout)
	}
	return err
}

func (p *pipes) newInput(src io.Reader) (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.others = append(p.others, r, w)
	go func() {
		defer w.Close()
		_, _ = io.Copy(w, src) // a program need not read its input
	}()
	return r, nil
}

func (p *pipes) newOutput(dst io.Writer) (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.outputs = append(p.outputs, r)
	p.others = append(p.others, w)
	p.readers.Go(func() {
		defer r.Close()
		if _, err := io.Copy(dst, r); errors.Is(err, os.ErrDeadlineExceeded) {
			_, _ = io.CopyN(dst, drainReader{r}, pipeCapacity)
		}
	})
	return w, nil
}

// finish delivers the output that was written so far, without waiting for more.
func (p *pipes) finish() {
	for _, f := range p.others {
		f.Close()
	}
	for _, r := range p.outputs {
		_ = r.SetReadDeadline(time.Now()) // fails if the reader is done already
	}
	p.readers.Wait()
}

// drainReader reads a non-blocking pipe, and returns io.EOF as soon as the pipe is empty.
type drainReader struct{ pipe *os.File }

func (d drainReader) Read(b []byte) (n int, err error) {
	raw, err := d.pipe.SyscallConn()
	if err == nil {
		err = raw.Control(func(fd uintptr) { n, _ = syscall.Read(int(fd), b) })
	}
	if n <= 0 {
		return 0, io.EOF
	}
	return n, err
}
