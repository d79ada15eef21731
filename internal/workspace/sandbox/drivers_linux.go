package sandbox

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

const remedy = "install bubblewrap, or allow unprivileged user namespaces, or use Linux 6.7 or later with Landlock"

func drivers() []driver { return []driver{bubblewrap(), landlockInNamespaces(), landlockAlone()} }

func unconfined() driver {
	return driver{backend: None, run: viaHelper(supervised), gaps: []string{nothingConfined}}
}

func defaultLimits() limits {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info) // fails only on a bad pointer
	return limits{memory: int64(info.Totalram) * int64(info.Unit) / 2, tasks: maxTasks}
}

const nobody = 65534

// identity is who a command is in its user namespace. Root without capabilities
// confuses tools (tar tries to change owners) and cannot nest namespaces, so
// root appears as nobody.
func identity() (uid, gid int) {
	if os.Getuid() == 0 {
		return nobody, nobody
	}
	return os.Getuid(), os.Getgid()
}

// kernelControls are the parts of /proc that root can write by ownership alone.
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

// holdMounts keeps a process's mounts alive until release. Unmounting an overlay
// syncs the whole disk, and this way the command's exit does not wait for that.
func holdMounts(pid int) (release func()) {
	namespace, err := os.Open(fmt.Sprintf("/proc/%d/ns/mnt", pid))
	if err != nil {
		return func() {}
	}
	return func() { go namespace.Close() }
}
