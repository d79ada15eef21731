package sandbox

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

const installHint = "install bubblewrap, or allow unprivileged user namespaces, or use Linux 6.7 or later with Landlock"

// drivers returns the drivers to try, the best first.
func drivers() []driver { return []driver{bubblewrap(), landlockInNamespaces(), landlockAlone()} }

func unconfined() driver {
	return driver{backend: None, run: viaHelper(supervised), gaps: []string{unconfinedGap}}
}

// defaultLimits allows one command half of the machine's memory.
func defaultLimits() limits {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info) // This fails only on a bad pointer.
	return limits{memory: int64(info.Totalram) * int64(info.Unit) / 2, tasks: maxTasks}
}

const nobody = 65534

// identity returns the user and group that a command has in its user namespace. Root appears as nobody,
// because a root without capabilities confuses tools (tar tries to change owners) and cannot nest namespaces.
func identity() (uid, gid int) {
	if os.Getuid() == 0 {
		return nobody, nobody
	}
	return os.Getuid(), os.Getgid()
}

// kernelControls returns read-only mounts for the parts of /proc that control the kernel. Root owns those
// files, so it could write to them even without capabilities.
func kernelControls() (mounts []mount) {
	if os.Getuid() != 0 {
		return nil
	}
	for _, name := range []string{"sys", "sysrq-trigger", "irq", "bus", "acpi", "scsi"} {
		if path := "/proc/" + name; exists(path) {
			mounts = append(mounts, mount{Kind: readOnly, At: path, From: path})
		}
	}
	return mounts
}

// retainMounts keeps a process's mounts alive until release is called. Unmounting an overlay syncs the whole
// disk, so release does it in the background, and the command's exit does not wait for it.
func retainMounts(pid int) (release func()) {
	namespace, err := os.Open(fmt.Sprintf("/proc/%d/ns/mnt", pid))
	if err != nil {
		return func() {}
	}
	return func() { go namespace.Close() }
}
