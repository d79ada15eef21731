package sandbox

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"bob/internal/base/proc"
)

// These are the versions of Landlock's ABI that introduced each feature.
const (
	// abiRefer allows a file to move to another folder, which builds cannot do without.
	abiRefer   = 2
	abiNetwork = 4
	abiSignals = 6
)

func landlockABI() int {
	abi, err := ll.LandlockGetABIVersion()
	if err != nil {
		return 0
	}
	return abi
}

func landlockInNamespaces() driver {
	d := driver{backend: Landlock, canMount: true, run: viaHelper(inNamespaces)}
	if landlockABI() < abiRefer {
		d.gaps = []string{"This kernel has no usable Landlock, so namespaces alone confine commands."}
	}
	return d
}

// landlockAlone returns the driver for systems that forbid user namespaces.
func landlockAlone() driver {
	abi := landlockABI()
	d := driver{backend: Landlock, gaps: []string{
		"Without user namespaces there is no loopback: tests that open a socket fail. Install bubblewrap to have one.",
		"Commands can list the host's processes, and see and change the modes and times of your files, though not their contents.",
	}}
	if abi < abiSignals {
		d.gaps = append(d.gaps, "Commands can signal your other processes, and so outlive their time.")
	}
	d.run = func(ctx context.Context, p plan, cmd proc.Cmd) (proc.Result, error) {
		if abi < abiNetwork {
			return proc.Result{}, fmt.Errorf("without namespaces it needs Landlock ABI %d, but the kernel has %d", abiNetwork, abi)
		}
		return viaHelper(restrictedInPlace)(ctx, p, cmd)
	}
	return d
}

// confineThread permanently confines the calling thread, and every process that it starts.
func confineThread(request helperRequest) error {
	if request.Mode == supervised {
		return nil
	}
	config := landlock.Config{HandledAccessFS: landlock.V11.HandledAccessFS, Scoped: landlock.V11.Scoped}
	// In namespaces, the root contains only what the plan shows, so all of it may be read.
	rules := []landlock.Rule{landlock.RODirs("/"), landlock.RWDirs("/proc"), landlock.RWDirs("/dev").WithIoctlDev()}
	if request.Mode == restrictedInPlace {
		rules = readRules(request.Plan.Mounts)
		if !request.Plan.Network {
			config.HandledAccessNet = landlock.V11.HandledAccessNet
		}
	}
	for _, m := range request.Plan.Mounts {
		if m.Kind == writable || m.Kind == overlay {
			rules = append(rules, landlock.RWDirs(m.At).WithRefer().WithResolveUnix())
		}
	}
	ruleset, flags, err := config.BestEffort().NewRulesetFD(rules...)
	if err != nil {
		return err
	}
	if err := dropPrivileges(); err != nil {
		return fmt.Errorf("drop privileges: %w", err)
	}
	if ruleset >= 0 {
		defer unix.Close(ruleset)
		if err := ll.LandlockRestrictSelf(ruleset, flags); err != nil {
			return fmt.Errorf("enforce Landlock: %w", err)
		}
	}
	if request.Mode == restrictedInPlace {
		return filterSockets(request.Plan.Network)
	}
	return nil
}

// readRules returns the rules that allow reading the plan's read-only paths on the host. Landlock cannot deny
// part of a folder that it allows, so a folder that contains a masked path is allowed entry by entry.
func readRules(mounts []mount) []landlock.Rule {
	var masks []string
	for _, m := range mounts {
		if m.masks() {
			masks = append(masks, m.At)
		}
	}
	rules := []landlock.Rule{landlock.RODirs("/proc"), landlock.RWFiles(devices...).IgnoreIfMissing()}
	var grant func(path string)
	grant = func(path string) {
		info, err := os.Lstat(path)
		switch {
		case err != nil || info.Mode()&fs.ModeSymlink != 0 || slices.Contains(masks, path):
			// A rule for a link would allow its target, wherever that is.
		case !info.IsDir():
			rules = append(rules, landlock.ROFiles(path).IgnoreIfMissing())
		case !containsAny(path, masks):
			rules = append(rules, landlock.RODirs(path).IgnoreIfMissing())
		default:
			entries, _ := os.ReadDir(path)
			for _, entry := range entries {
				grant(filepath.Join(path, entry.Name()))
			}
		}
	}
	for _, m := range mounts {
		if m.Kind == readOnly {
			grant(m.At)
		}
	}
	return rules
}

// dropPrivileges gives up every capability, and the means to gain one by exec.
func dropPrivileges() error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	var none [2]unix.CapUserData
	return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0])
}
