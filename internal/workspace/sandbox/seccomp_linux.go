package sandbox

import (
	"fmt"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// filterSockets installs a seccomp filter that closes what Landlock leaves open on most kernels. That is UDP,
// and the host's Unix sockets, through which a command could have the session bus or Docker run anything.
func filterSockets(network bool) error {
	arch, ok := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !ok {
		return fmt.Errorf("no socket filter for %s", runtime.GOARCH)
	}
	// These are offsets in struct seccomp_data, and the bit that marks a call of the x32 ABI.
	const callAt, archAt, familyAt, typeAt, x32 = 0, 4, 16, 24, 1 << 30

	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	// skip jumps over yes instructions if the test is true, and otherwise over no instructions.
	skip := func(test uint16, value uint32, yes, no uint8) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jt: yes, Jf: no}
	}
	allow := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW}
	deny := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EACCES)}
	otherFamilies := deny
	if network {
		otherFamilies = allow
	}
	filter := []unix.SockFilter{
		// Calls of another ABI have other numbers, which would get past the tests below.
		load(archAt), skip(unix.BPF_JEQ, arch, 1, 0), deny,
		load(callAt), skip(unix.BPF_JSET, x32, 0, 1), deny,
		// io_uring could open a socket without calling socket(2).
		skip(unix.BPF_JEQ, unix.SYS_IO_URING_SETUP, 0, 1), deny,
		skip(unix.BPF_JEQ, unix.SYS_SOCKET, 0, 4),
		load(familyAt), skip(unix.BPF_JEQ, unix.AF_UNIX, 0, 1), deny, otherFamilies,
		// One end of a datagram pair can send to any address, so only stream pairs are allowed.
		skip(unix.BPF_JEQ, unix.SYS_SOCKETPAIR, 0, 3),
		load(typeAt), skip(unix.BPF_JSET, unix.SOCK_DGRAM, 0, 1), deny,
		allow,
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return os.NewSyscallError("seccomp", errno)
	}
	return nil
}
