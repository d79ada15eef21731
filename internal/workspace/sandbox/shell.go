package sandbox

import (
	"context"
	"errors"
	"io"
	"math"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"bob/internal/base/proc"
)

// Shell runs one command after another in a box that stays up between them,
// since putting a box up takes longer than most commands. Each still gets a new
// shell, and all that it starts ends with it.
type Shell struct {
	sandbox *Sandbox
	box     Box
	up      *standing
}

// standing is a box whose helper waits for commands. For each, it says that it is
// ready, is sent a pipe for the output, and answers with the exit code.
type standing struct {
	line   *net.UnixConn
	script string
	mounts int // of the host's view, which a hidden path adds to when it comes to exist
	end    context.CancelFunc
	ended  chan struct{}
	result proc.Result
}

// Shell returns a shell in b. Nothing else may run there until it is closed.
func (s *Sandbox) Shell(b Box) *Shell { return &Shell{sandbox: s, box: b} }

// Close takes the box down, if it is up.
func (sh *Shell) Close() {
	if up := sh.up; up != nil {
		sh.up = nil
		up.end()
		_ = up.line.Close()
		<-up.ended
	}
}

// Run is like [Sandbox.Run], which it leaves all but plain commands to, and a box that does not stay up.
func (sh *Shell) Run(ctx context.Context, c Command) (proc.Result, error) {
	if c.Network || c.Stdin != nil || c.Stdout != nil || !sh.sandbox.driver.mounts || !sh.ready(ctx) {
		sh.Close()
		return sh.sandbox.Run(ctx, sh.box, c)
	}
	limited, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	up := sh.up
	output := proc.NewTail(c.MaxOutput)
	began := time.Now()
	spare := context.AfterFunc(limited, up.end)
	defer spare()
	if err := up.send(c.Script, output); err != nil {
		sh.Close()
		return proc.Result{}, err
	}

	exit, answered := up.hear()
	result := proc.Result{Exit: int(exit), Took: time.Since(began)}
	if !spare() || !answered { // the box is gone: for its time, a limit, or a signal from inside
		<-up.ended
		sh.Close()
		result.Exit = up.result.Exit
		result.TimedOut = limited.Err() != nil && ctx.Err() == nil
		if result.Exit == 0 {
			result.Exit = 128 + int(syscall.SIGKILL)
		}
		_, _ = io.WriteString(output, up.result.Output)
	}
	result.Output = output.String()
	return result, ctx.Err()
}

// ready waits for the helper, and first puts the box up if need be.
func (sh *Shell) ready(ctx context.Context) bool {
	b, err := sh.box.settled()
	if err != nil {
		return false
	}
	mounts := len(sh.sandbox.host.view.mounts())
	if sh.up != nil && sh.up.mounts == mounts {
		if _, ready := sh.up.hear(); ready {
			return true
		}
	}
	sh.Close()
	if sh.up, err = sh.sandbox.stand(ctx, b); err != nil {
		return false
	}
	sh.up.mounts = mounts
	defer context.AfterFunc(ctx, sh.up.end)()
	_, ready := sh.up.hear()
	return ready
}

func (s *Sandbox) stand(ctx context.Context, b Box) (*standing, error) {
	p, err := s.prepare(ctx, b, Command{}, s.layered(), false)
	if err != nil {
		return nil, err
	}
	p.Serve = true
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	ctx, end := context.WithCancel(context.WithoutCancel(ctx))
	up := &standing{line: ours, script: filepath.Join(b.Private, "script"), end: end, ended: make(chan struct{})}
	go func() {
		defer close(up.ended)
		defer theirs.Close()
		up.result, _ = s.driver.run(ctx, p, proc.Cmd{Files: []*os.File{theirs}, Timeout: math.MaxInt64}) // Run meets the same fault, and tells of it
	}()
	return up, nil
}

func socketPair() (*net.UnixConn, *os.File, error) {
	syscall.ForkLock.RLock() // or another lane's command might inherit them
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	ours := os.NewFile(uintptr(fds[0]), "line")
	theirs := os.NewFile(uintptr(fds[1]), "line")
	defer ours.Close()
	line, err := net.FileConn(ours)
	if err != nil {
		return nil, nil, errors.Join(err, theirs.Close())
	}
	return line.(*net.UnixConn), theirs, nil
}

// send has a script run, and copies its output until all of its processes have ended.
func (up *standing) send(script string, output io.Writer) error {
	// The file is mounted, so it cannot be replaced. To empty it first would make ext4 flush it.
	file, err := os.OpenFile(up.script, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	n, err := io.Copy(file, strings.NewReader(script))
	if err = errors.Join(err, file.Truncate(n), file.Close()); err != nil {
		return err
	}
	r, w, err := os.Pipe()
	if err != nil {
		return err
	}
	defer r.Close()
	_, _, err = up.line.WriteMsgUnix([]byte{0}, syscall.UnixRights(int(w.Fd())), nil)
	err = errors.Join(err, w.Close())
	if err == nil {
		_, err = io.Copy(output, r)
	}
	return err
}

func (up *standing) hear() (byte, bool) {
	var b [1]byte
	n, _ := up.line.Read(b[:])
	return b[0], n == 1
}
