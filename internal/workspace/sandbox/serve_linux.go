package sandbox

import (
	"errors"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// serve is the helper's end of a [Shell]. It is process 1 of the box, so it outlives each command and ends what that leaves.
func serve(o order) error {
	const line = 3
	// Or a command could trace the helper, and through it stay behind.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return err
	}
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer null.Close()
	// A port that was in use stays taken for a minute, which only a new box mends.
	for strings.Contains(readFirst("/proc/net/sockstat"), " tw 0 ") {
		if _, err := unix.Write(line, []byte{0}); err != nil {
			return err
		}
		output, err := receive(line)
		if err != nil {
			return err
		}
		child, err := start(o, null.Fd(), uintptr(output), uintptr(output), null.Fd())
		if err = errors.Join(err, unix.Close(output)); err != nil {
			return err
		}
		if _, err := unix.Write(line, []byte{byte(reap(child))}); err != nil {
			return err
		}
	}
	return nil
}

// receive waits for a descriptor.
func receive(socket int) (int, error) {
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
