package sandbox

import (
	"errors"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"bob/internal/base/proc"
)

// serve is the helper's side of a [Shell]. The helper is process 1 of the box, so it outlives each command
// and kills what that leaves behind.
func serve(request helperRequest) error {
	const socket = 3 // the descriptor of the socket to bob
	// Forbid tracing, or a command could take over the helper and so keep running after its time.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return err
	}
	// A signal from a command would end the helper only a moment later, which could cut the next command short.
	// The signals are caught and not ignored, because commands would inherit that.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGABRT, syscall.SIGTERM)
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer null.Close()
	// A closed connection keeps its port in TIME_WAIT for a minute, which could make the next command fail.
	// If there is one, the helper exits, and the next command gets a new box with a new network. A box with services
	// stays, or they would lose their data after every connection.
	services := map[int]bool{}
	for len(services) > 0 || strings.Contains(readFirst("/proc/net/sockstat"), " tw 0 ") {
		if _, err := unix.Write(socket, []byte{0}); err != nil {
			return err
		}
		kind, output, err := receiveCommand(socket)
		if err != nil {
			return err
		}
		next := request
		if kind != userCommand {
			next.Plan.Argv = request.Plan.ServicesArgv
		}
		child, err := startCommand(next, null.Fd(), uintptr(output), uintptr(output), null.Fd())
		err = errors.Join(err, unix.Close(output))
		if err != nil {
			return err
		}
		var exit int
		switch {
		case kind == startServices:
			exit = awaitChild(child, services)
			for _, p := range readProcessTree()[os.Getpid()] {
				services[p.pid] = true
			}
		case len(services) > 0:
			exit = awaitChild(child, services)
			killAllBut(services)
		default:
			exit = reap(child)
		}
		if _, err := unix.Write(socket, []byte{byte(exit)}); err != nil {
			return err
		}
	}
	return nil
}

// awaitChild waits for child and returns its exit code. It removes each process that ends meanwhile from services,
// since its id may be used again.
func awaitChild(child int, services map[int]bool) (exit int) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if errors.Is(err, syscall.ECHILD) {
			return helperFailed
		}
		delete(services, pid)
		if pid == child {
			return proc.ExitCode(status)
		}
	}
}

// killAllBut kills every process in the box, except for the given children of the helper and their descendants.
// Every other process is or descends from another child of the helper, so none is left once no such child is.
func killAllBut(services map[int]bool) {
	for {
		tree := readProcessTree()
		others := slices.DeleteFunc(slices.Clone(tree[os.Getpid()]), func(p process) bool { return services[p.pid] })
		if len(others) == 0 {
			return
		}
		for _, child := range others {
			for _, p := range append(tree.descendants(child.pid), child) {
				_ = syscall.Kill(p.pid, syscall.SIGKILL) // The process may have ended already.
			}
		}
		for _, child := range others {
			_, _ = syscall.Wait4(child.pid, nil, 0, nil) // After an interruption, the next pass finds the child again.
		}
	}
}

// receiveCommand waits for bob's next request, and returns its kind and the file descriptor for its output.
func receiveCommand(socket int) (kind commandKind, output int, err error) {
	data := make([]byte, 1)
	control := make([]byte, unix.CmsgSpace(4))
	_, n, _, _, err := unix.Recvmsg(socket, data, control, unix.MSG_CMSG_CLOEXEC)
	if err != nil {
		return 0, 0, err
	}
	if messages, _ := unix.ParseSocketControlMessage(control[:n]); len(messages) == 1 {
		if fds, _ := unix.ParseUnixRights(&messages[0]); len(fds) == 1 {
			return commandKind(data[0]), fds[0], nil
		}
	}
	return 0, 0, syscall.EPIPE
}
