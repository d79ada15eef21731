package sandbox

import (
	"context"
	"errors"
	"fmt"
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

// Shell runs one command after another in a box that keeps running between them, because starting a box takes
// longer than most commands do. Each command still gets a new shell process, and all that it starts is killed
// when it ends. The box's services stay up, with their data, for as long as the box does.
type Shell struct {
	sandbox *Sandbox
	box     Box
	// session is nil while the box is not running.
	session *session
	// hadServices is set once the services have been up, and servicesFailed while the last try to start them has failed.
	hadServices, servicesFailed bool
}

// commandKind tells the helper of a [Shell] how to treat a script.
type commandKind byte

const (
	userCommand commandKind = iota
	// startServices is a script whose processes stay when it ends.
	startServices
	checkServices
)

// session is a running box whose helper waits for commands. For each command the helper sends a byte to say that it is ready,
// receives a pipe for the output, and answers with the exit code.
type session struct {
	conn *net.UnixConn
	// script is the host's path of the file from which each command is read.
	script string
	// viewMounts is how many mounts the host's view had when the box started. The number grows when a hidden path is created,
	// and the box must then restart in order to mask it.
	viewMounts int
	// servicesStarted is set once the services' script has been told to start them, whatever came of it.
	servicesStarted bool
	stop            context.CancelFunc
	// stopped is closed once the helper has exited and result is set.
	stopped chan struct{}
	result  proc.Result
}

// Close stops the box, if it is running.
func (sh *Shell) Close() {
	if sess := sh.session; sess != nil {
		sh.session = nil
		sess.stop()
		_ = sess.conn.Close()
		<-sess.stopped
	}
}

// Run runs c as [Sandbox.Run] does. It falls back to that function if c needs the network or its own input or
// output, or if the box cannot be kept running.
func (sh *Shell) Run(ctx context.Context, c Command) (proc.Result, error) {
	plain := !c.Network && c.Stdin == nil && c.Stdout == nil
	ready := false
	if plain && sh.sandbox.driver.canMount {
		ready = sh.awaitReady(ctx)
	}
	if !ready {
		sh.Close()
		return sh.sandbox.Run(ctx, sh.box, c)
	}
	if !sh.box.startsServices(c) {
		return sh.execute(ctx, userCommand, c)
	}
	note, err := sh.ensureServices(ctx)
	if c.Services == TryServices && IsProjectServiceError(err) {
		note = err.Error()
	} else if err != nil {
		return proc.Result{}, err
	}
	if !sh.awaitReady(ctx) {
		sh.Close()
		return sh.sandbox.Run(ctx, sh.box, c)
	}
	result, err := sh.execute(ctx, userCommand, c)
	return withNote(result, note), err
}

// ensureServices starts the services unless they are all up. It returns a note for the reader of the next command's output
// if they have lost their data. The helper must be ready for a command, and is not afterwards.
func (sh *Shell) ensureServices(ctx context.Context) (note string, err error) {
	if sh.session.servicesStarted {
		if !sh.servicesFailed {
			checked, err := sh.execute(ctx, checkServices, servicesCommand("check", 0, serviceRetryTimeout))
			if err != nil || checked.OK() {
				return "", err
			}
		}
		// A new box is rid of the services that are left, and of their data.
		sh.Close()
		if !sh.awaitReady(ctx) {
			return "", ctx.Err()
		}
	}
	each := serviceTimeout
	if sh.servicesFailed {
		each = serviceRetryTimeout
	}
	sh.session.servicesStarted = true
	started, err := sh.execute(ctx, startServices, servicesCommand("start", each, sh.box.Services.startTimeout(each)))
	sh.servicesFailed = err != nil || !started.OK()
	switch {
	case err != nil:
		return "", err
	case sh.servicesFailed:
		return "", newServiceError(started)
	case sh.hadServices:
		return "The project's services were started again, so they have none of their earlier data.", nil
	}
	sh.hadServices = true
	return "", nil
}

// servicesCommand returns the command that gives a verb to the services' script. each is the limit for one service.
func servicesCommand(verb string, each, timeout time.Duration) Command {
	script := fmt.Sprintf(`exec "$SHELL" %[1]s/%[2]s %[3]s %[1]s %[4]d`, servicesInside, servicesScriptName, verb, int(each.Seconds()))
	return Command{Script: script, Timeout: timeout}
}

// execute has the helper, which must be ready, run a command.
func (sh *Shell) execute(ctx context.Context, kind commandKind, c Command) (proc.Result, error) {
	limited, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	sess := sh.session
	output := proc.NewTail(c.MaxOutput)
	began := time.Now()
	cancelStop := context.AfterFunc(limited, sess.stop)
	defer cancelStop()
	if err := sess.send(kind, c.Script, output); err != nil {
		sh.Close()
		return proc.Result{}, err
	}

	exit, answered := sess.readByte()
	result := proc.Result{Exit: int(exit), Took: time.Since(began)}
	inTime := cancelStop()
	if !inTime || !answered {
		// The box has ended, because of the timeout, a resource limit or a signal from inside.
		<-sess.stopped
		sh.Close()
		result.Exit = sess.result.Exit
		result.TimedOut = limited.Err() != nil && ctx.Err() == nil
		if result.Exit == 0 {
			result.Exit = 128 + int(syscall.SIGKILL)
		}
		_, _ = io.WriteString(output, sess.result.Output)
	}
	result.Output = output.String()
	return result, ctx.Err()
}

// awaitReady starts the box if necessary, and reports whether its helper is ready for a command.
func (sh *Shell) awaitReady(ctx context.Context) bool {
	b, err := sh.box.normalize()
	if err != nil {
		return false
	}
	mounts := len(sh.sandbox.host.view.mounts())
	if sh.session != nil && sh.session.viewMounts == mounts {
		if _, ready := sh.session.readByte(); ready {
			return true
		}
	}
	sh.Close()
	sh.session, err = sh.sandbox.startSession(ctx, b)
	if err != nil {
		return false
	}
	sh.session.viewMounts = mounts
	keepRunning := context.AfterFunc(ctx, sh.session.stop)
	defer keepRunning()
	_, ready := sh.session.readByte()
	return ready
}

// startSession starts a box whose helper waits for commands. The box outlives ctx.
func (s *Sandbox) startSession(ctx context.Context, b Box) (*session, error) {
	p, err := s.prepare(ctx, b, Command{Services: NoServices}, s.usesOverlays(), false)
	if err != nil {
		return nil, err
	}
	p.Serve = true
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	sess := &session{conn: ours, script: filepath.Join(b.Private, "script"), stop: stop, stopped: make(chan struct{})}
	go func() {
		defer close(sess.stopped)
		defer theirs.Close()
		// The error is dropped, because Shell.Run then falls back to Sandbox.Run, which meets the same error
		// and reports it.
		sess.result, _ = s.driver.run(ctx, p, proc.Cmd{Files: []*os.File{theirs}, Timeout: math.MaxInt64})
	}()
	return sess, nil
}

func socketPair() (*net.UnixConn, *os.File, error) {
	// The lock keeps another box's command from inheriting the sockets before they are marked close-on-exec.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	ours := os.NewFile(uintptr(fds[0]), "shell socket")
	theirs := os.NewFile(uintptr(fds[1]), "shell socket")
	defer ours.Close()
	conn, err := net.FileConn(ours)
	if err != nil {
		return nil, nil, errors.Join(err, theirs.Close())
	}
	return conn.(*net.UnixConn), theirs, nil
}

// send makes the helper run a script, and copies its output until all of its processes have ended.
func (sess *session) send(kind commandKind, script string, output io.Writer) error {
	// The file is mounted in the box, so it cannot be replaced. It is truncated last, because emptying it
	// first would make ext4 flush it.
	file, err := os.OpenFile(sess.script, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	n, err := io.Copy(file, strings.NewReader(script))
	if err := errors.Join(err, file.Truncate(n), file.Close()); err != nil {
		return err
	}
	r, w, err := os.Pipe()
	if err != nil {
		return err
	}
	defer r.Close()
	_, _, err = sess.conn.WriteMsgUnix([]byte{byte(kind)}, syscall.UnixRights(int(w.Fd())), nil)
	err = errors.Join(err, w.Close())
	if err == nil {
		_, err = io.Copy(output, r)
	}
	return err
}

// readByte waits for the helper's next byte, and returns false if the helper has exited.
func (sess *session) readByte() (byte, bool) {
	var b [1]byte
	n, _ := sess.conn.Read(b[:])
	return b[0], n == 1
}
