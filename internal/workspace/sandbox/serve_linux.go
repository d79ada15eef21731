package sandbox

import (
	"errors"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// serve is the helper's side of a [Shell]. The helper is process 1 of the box, so it outlives each command
// and kills what that leaves behind.
func serve(request helperRequest) error {
	const socket = 3 // the descriptor of the socket to bob
	// Forbid tracing, or a command could take over the helper and so keep running after its time.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return err
	}
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer null.Close()
	// A closed connection keeps its port in TIME_WAIT for a minute, which could make the next command fail.
	// If there is one, the helper exits, and the next command gets a new box with a new network.
	for strings.Contains(readFirst("/proc/net/sockstat"), " tw 0 ") {
		if _, err := unix.Write(socket, []byte{0}); err != nil {
			return err
		}
		output, err := receiveFD(socket)
		if err != nil {
			return err
		}
		child, err := startCommand(request, null.Fd(), uintptr(output), uintptr(output), null.Fd())
		err = errors.Join(err, unix.Close(output))
		if err != nil {
			return err
		}
		exit := reap(child)
		if _, err := unix.Write(socket, []byte{byte(exit)}); err != nil {
			return err
		}
	}
	return nil
}

// receiveFD waits for a file descriptor to arrive on a socket, and returns it.
func receiveFD(socket int) (int, error) {
	control := make([]byte, unix.CmsgSpace(4))
	_, n, _, _, err := unix.Recvmsg(socket, make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
	if err != nil {
		return 0, err
	}
	if messages, _ := unix.ParseSocketControlMessage(control[:n]); len(messages) == 1 {
		if fds, _ := unix.ParseUnixRights(&messages[0]); len(fds) == 1 {
			return fds[0], nil
		}
	}
	return 0, syscall.EPIPE
}
