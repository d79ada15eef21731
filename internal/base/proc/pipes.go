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

// pipes carries a program's standard streams. The pipes of os/exec will not do:
// they wait for every holder to close them, or else drop what is unread.
type pipes struct {
	outputs []*os.File // our ends, each closed by its reader
	others  []*os.File
	readers sync.WaitGroup
}

func (p *pipes) connect(cmd *exec.Cmd, stdin io.Reader, stdout, output io.Writer) (err error) {
	if stdin != nil {
		if cmd.Stdin, err = p.from(stdin); err != nil {
			return err
		}
	}
	if cmd.Stderr, err = p.to(output); err != nil {
		return err
	}
	cmd.Stdout = cmd.Stderr
	if stdout != nil {
		cmd.Stdout, err = p.to(stdout)
	}
	return err
}

func (p *pipes) from(src io.Reader) (*os.File, error) {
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

func (p *pipes) to(dst io.Writer) (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.outputs = append(p.outputs, r)
	p.others = append(p.others, w)
	p.readers.Go(func() {
		defer r.Close()
		if _, err := io.Copy(dst, r); errors.Is(err, os.ErrDeadlineExceeded) {
			_, _ = io.CopyN(dst, unread{r}, pipeCapacity)
		}
	})
	return w, nil
}

// finish delivers what was written so far, and waits for no more.
func (p *pipes) finish() {
	for _, f := range p.others {
		f.Close()
	}
	for _, r := range p.outputs {
		_ = r.SetReadDeadline(time.Now()) // fails if the reader is done already
	}
	p.readers.Wait()
}

// unread reads a non-blocking pipe, and ends as soon as it is empty.
type unread struct{ pipe *os.File }

func (u unread) Read(b []byte) (n int, err error) {
	raw, err := u.pipe.SyscallConn()
	if err == nil {
		err = raw.Control(func(fd uintptr) { n, _ = syscall.Read(int(fd), b) })
	}
	if n <= 0 {
		return 0, io.EOF
	}
	return n, err
}
