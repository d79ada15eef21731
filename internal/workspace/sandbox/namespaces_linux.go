package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// namespaceAttr returns the attributes that start the helper as process 1 of new namespaces, with the
// capabilities that it needs to set them up. The command itself gets none of them: see dropPrivileges.
func namespaceAttr(network bool) syscall.SysProcAttr {
	uid, gid := identity()
	attr := syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC | unix.CLONE_NEWUTS,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: uid, HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: gid, HostID: os.Getgid(), Size: 1}},
		AmbientCaps: []uintptr{
			unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN,
			// An overlay copies files up with the rights of whoever mounted it.
			unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_CHOWN,
		},
	}
	if !network {
		attr.Cloneflags |= unix.CLONE_NEWNET
	}
	return attr
}

var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"}

var deviceLinks = []mount{
	{Kind: symlink, At: "/dev/fd", From: "/proc/self/fd"},
	{Kind: symlink, At: "/dev/stdin", From: "/proc/self/fd/0"},
	{Kind: symlink, At: "/dev/stdout", From: "/proc/self/fd/1"},
	{Kind: symlink, At: "/dev/stderr", From: "/proc/self/fd/2"},
	{Kind: symlink, At: "/dev/ptmx", From: "pts/ptmx"},
}

// enterRoot builds the plan's file system and makes it the root, so that the host's can no longer be reached.
func enterRoot(p plan) error {
	if !p.Network {
		if err := raiseLoopback(); err != nil {
			return fmt.Errorf("bring up loopback: %w", err)
		}
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("make mounts private: %w", err)
	}
	for _, m := range p.Early {
		if err := m.apply(m.At); err != nil {
			return err
		}
	}
	if err := buildRoot(p); err != nil {
		return err
	}
	if err := os.Chdir(p.Stage); err != nil {
		return err
	}
	if err := unix.PivotRoot(".", "."); err != nil {
		return fmt.Errorf("change the root: %w", err)
	}
	return os.NewSyscallError("detach the old root", unix.Unmount(".", unix.MNT_DETACH))
}

// buildRoot makes all of the plan's mounts under its staging folder.
func buildRoot(p plan) error {
	for _, m := range []struct{ kind, at, options string }{
		{"tmpfs", "/", "mode=755"},
		{"proc", "/proc", ""},
		{"devpts", "/dev/pts", "newinstance,ptmxmode=666,mode=620"},
	} {
		if err := mountNew(m.kind, p.Stage+m.at, m.options); err != nil {
			return err
		}
	}
	for _, device := range devices {
		if err := bind(device, p.Stage+device, unix.MOUNT_ATTR_RDONLY); err != nil {
			return err
		}
	}
	sealed := []string{p.Stage}
	for _, m := range slices.Concat(deviceLinks, p.Mounts) {
		if err := m.apply(p.Stage + m.At); err != nil {
			return err
		}
		if m.Kind == maskFolder {
			sealed = append(sealed, p.Stage+m.At)
		}
	}
	for _, path := range sealed {
		if err := unix.MountSetattr(unix.AT_FDCWD, path, 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}); err != nil {
			return fmt.Errorf("make %s read-only: %w", path, err)
		}
	}
	return nil
}

// apply makes the mount at the given path. A read-only mount whose source is gone is skipped.
func (m mount) apply(at string) error {
	switch m.Kind {
	case readOnly:
		if err := bind(m.From, at, unix.MOUNT_ATTR_RDONLY|unix.MOUNT_ATTR_NODEV); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	case writable:
		return bind(m.From, at, unix.MOUNT_ATTR_NODEV)
	case overlay:
		escape := strings.NewReplacer(`\`, `\\`, `,`, `\,`, `:`, `\:`).Replace
		var lower []string
		for _, dir := range m.Lower {
			lower = append(lower, escape(dir))
		}
		return mountNew("overlay", at, fmt.Sprintf("userxattr,lowerdir=%s,upperdir=%s,workdir=%s",
			strings.Join(lower, ":"), escape(m.From), escape(m.Work)))
	case symlink:
		if err := makeFolders(filepath.Dir(at)); err != nil {
			return err
		}
		return os.Symlink(m.From, at)
	case maskFolder:
		return mountNew("tmpfs", at, "mode=755")
	case maskFile:
		return bind(os.DevNull, at, unix.MOUNT_ATTR_RDONLY|unix.MOUNT_ATTR_NODEV)
	}
	return nil
}

func mountNew(kind, at, options string) error {
	if err := makeFolders(at); err != nil {
		return err
	}
	return os.NewSyscallError("mount "+kind+" on "+at, unix.Mount(kind, at, kind, unix.MS_NOSUID, options))
}

// bind mounts the file or folder from at another path, and creates the mount point if it is missing.
func bind(from, at string, attributes uint64) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	if info.IsDir() {
		err = makeFolders(at)
	} else {
		err = makeFolders(filepath.Dir(at))
		if err == nil && !exists(at) {
			err = os.WriteFile(at, nil, 0o600)
		}
	}
	if err == nil {
		err = unix.Mount(from, at, "", unix.MS_BIND|unix.MS_REC, "")
	}
	if err == nil {
		err = unix.MountSetattr(unix.AT_FDCWD, at, unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: attributes | unix.MOUNT_ATTR_NOSUID})
	}
	return os.NewSyscallError("mount "+from, err)
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
