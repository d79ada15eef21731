package sandbox

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"

	"bob/internal/base/proc"
)

func bubblewrap() driver {
	d := driver{backend: Bubblewrap, canMount: true, run: runBubblewrap}
	if os.Getuid() == 0 {
		d.gaps = []string{"As root, a command can change the mode of the devices it is given, such as /dev/null."}
	}
	return d
}

// runBubblewrap enforces a plan with bwrap. For a [Shell], the program inside is bob's own helper, which
// receives the commands.
func runBubblewrap(ctx context.Context, p plan, cmd proc.Cmd) (proc.Result, error) {
	if p.Serve {
		self, err := os.Executable()
		if err != nil {
			return proc.Result{}, err
		}
		if err := (helperRequest{supervised, p}).prependToStdin(&cmd); err != nil {
			return proc.Result{}, err
		}
		p.Mounts = append(p.Mounts, mount{Kind: readOnly, At: helperInside, From: self})
		p.Argv = []string{helperInside, helperFlag}
	}
	// Bubblewrap reports its child's process id on this pipe.
	infoReader, infoWriter, err := os.Pipe()
	if err != nil {
		return proc.Result{}, err
	}
	defer infoReader.Close()
	defer infoWriter.Close()
	// Look bwrap up on our own PATH. The command's PATH starts with folders that it can write to, where it
	// could plant a fake.
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		return proc.Result{}, err
	}
	// If bubblewrap is killed just after it forks, its child waits for ever. So a shell delays its start
	// until we write a line to this pipe, by which time proc has made sure that its process group ends with
	// us.
	startReader, startWriter, err := os.Pipe()
	if err != nil {
		return proc.Result{}, err
	}
	defer startReader.Close()
	defer startWriter.Close()
	fd := 3 + len(cmd.Files)
	cmd.Path = "/bin/sh"
	cmd.Dir = "/"
	cmd.Env = p.Env
	cmd.Args = slices.Concat([]string{"-c", fmt.Sprintf(`read -r go <&%d && exec "$0" "$@" %[1]d<&-`, fd+1), bwrap},
		earlyArgs(p, bwrap), []string{"--info-fd", strconv.Itoa(fd)}, bubblewrapArgs(p))
	cmd.Files = append(cmd.Files, infoWriter, startReader)
	if len(p.Early) > 0 {
		// Kill only what lies under the inner bubblewrap. It must live on, since it is what waits for those
		// processes to end.
		cmd.Stop = func(outer int) {
			for _, inner := range readProcessTree()[outer] {
				killDescendants(inner.pid)
			}
		}
	}

	release := func() {}
	defer func() { release() }()
	cmd.Started = func(int) {
		fmt.Fprintln(startWriter)
		infoWriter.Close()
		var child struct {
			PID int `json:"child-pid"`
		}
		if err := json.NewDecoder(infoReader).Decode(&child); err == nil {
			release = retainMounts(child.PID)
		}
	}
	return runWatched(ctx, cmd, p.limits)
}

// earlyArgs returns the arguments of an outer bubblewrap that makes the plan's early mounts. It takes two,
// because bubblewrap cannot bind a folder that it has mounted itself.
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
		// When process 1 ends, the kernel kills every other process inside, and bwrap exits only after they all
		// have.
		"--as-pid-1",
		"--proc", "/proc", "--dev", "/dev", "--chdir", p.Dir,
	}
	if p.Network {
		args = append(args, "--share-net")
	}
	// These folders become read-only last, once the mount points inside them exist.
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
