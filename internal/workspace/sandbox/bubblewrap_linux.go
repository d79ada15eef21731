package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"

	"bob/internal/base/proc"
)

func bubblewrap() driver {
	d := driver{backend: Bubblewrap, mounts: true, run: runBubblewrap}
	if os.Getuid() == 0 {
		d.gaps = []string{"As root, a command can change the mode of the devices it is given, such as /dev/null."}
	}
	return d
}

func runBubblewrap(ctx context.Context, p plan, cmd proc.Cmd) (proc.Result, error) {
	if p.Serve {
		self, err := os.Executable()
		if err = errors.Join(err, order{supervised, p}.give(&cmd)); err != nil {
			return proc.Result{}, err
		}
		p.Mounts = append(p.Mounts, mount{Kind: readOnly, At: helperInside, From: self})
		p.Argv = []string{helperInside, helperFlag}
	}
	info, tell, err := os.Pipe()
	if err != nil {
		return proc.Result{}, err
	}
	defer info.Close()
	defer tell.Close()
	// The command's own PATH starts with folders that it can write to.
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		return proc.Result{}, err
	}
	// If bubblewrap is killed just after it forks, its child waits for ever.
	// So it starts only on our word, once proc has made sure that its group ends with us.
	gate, hold, err := os.Pipe()
	if err != nil {
		return proc.Result{}, err
	}
	defer gate.Close()
	defer hold.Close()
	fd := 3 + len(cmd.Files)
	cmd.Path = "/bin/sh"
	cmd.Dir = "/"
	cmd.Env = p.Env
	cmd.Args = slices.Concat([]string{"-c", fmt.Sprintf(`read -r go <&%d && exec "$0" "$@" %[1]d<&-`, fd+1), bwrap},
		earlyArgs(p, bwrap), []string{"--info-fd", strconv.Itoa(fd)}, bubblewrapArgs(p))
	cmd.Files = append(cmd.Files, tell, gate)
	if len(p.Early) > 0 {
		// The inner bubblewrap is spared, since it is what waits for the rest to end.
		cmd.Stop = func(outer int) {
			for _, inner := range takeCensus()[outer] {
				killDescendants(inner.pid)
			}
		}
	}

	release := func() {}
	defer func() { release() }()
	cmd.Started = func(int) {
		fmt.Fprintln(hold)
		tell.Close()
		var child struct {
			PID int `json:"child-pid"`
		}
		if json.NewDecoder(info).Decode(&child) == nil {
			release = holdMounts(child.PID)
		}
	}
	return runWatched(ctx, cmd, p.limits)
}

// earlyArgs makes the early mounts in an outer bubblewrap, because one cannot
// bind what it has itself mounted.
func earlyArgs(p plan, bwrap string) []string {
	if len(p.Early) == 0 {
		return nil
	}
	args := []string{"--unshare-user", "--die-with-parent", "--dev-bind", "/", "/"}
	for _, m := range p.Early {
		args = append(args, overlayArgs(m)...)
	}
	return append(args, "--", bwrap)
}

func overlayArgs(m mount) (args []string) {
	for _, lower := range slices.Backward(m.Lower) {
		args = append(args, "--overlay-src", lower)
	}
	return append(args, "--overlay", m.From, m.Work, m.At)
}

func bubblewrapArgs(p plan) []string {
	uid, gid := identity()
	args := []string{
		"--unshare-all", "--unshare-user", "--uid", strconv.Itoa(uid), "--gid", strconv.Itoa(gid), "--cap-drop", "ALL",
		"--die-with-parent", "--new-session",
		"--as-pid-1", // so that bwrap exits only after every process inside has
		"--proc", "/proc", "--dev", "/dev", "--chdir", p.Dir,
	}
	if p.Network {
		args = append(args, "--share-net")
	}
	seal := []string{"--remount-ro", "/dev", "--remount-ro", "/"}
	for _, m := range slices.Concat(kernelControls(), p.Mounts) {
		switch m.Kind {
		case readOnly:
			args = append(args, "--ro-bind-try", m.From, m.At)
		case writable:
			args = append(args, "--bind", m.From, m.At)
		case overlay:
			args = append(args, overlayArgs(m)...)
		case symlink:
			args = append(args, "--symlink", m.From, m.At)
		case maskFolder:
			args = append(args, "--tmpfs", m.At)
			seal = append(seal, "--remount-ro", m.At)
		case maskFile:
			args = append(args, "--ro-bind", os.DevNull, m.At)
		}
	}
	return slices.Concat(args, seal, []string{"--"}, p.Argv)
}
