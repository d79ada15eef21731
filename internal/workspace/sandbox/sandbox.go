// Package sandbox runs scripts that cannot be trusted.
//
// [Open] inspects the host once and finds a backend that works. [Sandbox.Run] turns a [Box] into a plan,
// which lists what appears at which path, and every backend enforces that same plan by its own means.
//
// Start reading at run.go and plan.go. What a box gets from the host is decided in view.go (files), env.go
// (variables), home.go (settings), toolchains.go and caches.go, which ask the language registry what each
// language's tools need, and grants.go (what the fleet adds). services.go runs a project's servers beside a command.
// The backends are bubblewrap_linux.go, landlock_linux.go and, for macOS, seatbelt.go.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"bob/internal/base/proc"
	"bob/internal/base/usage"
)

// Backend names a means of confinement.
type Backend string

// These are the backends. None is used only if the user opts out of confinement.
const (
	Bubblewrap Backend = "bubblewrap"
	Landlock   Backend = "landlock"
	Seatbelt   Backend = "seatbelt"
	None       Backend = "none"
)

const unconfinedGap = "Nothing is confined: commands can read and write all your files, build caches included, and use the network."

// Options says what must stay out of every box, and what the user lets in.
type Options struct {
	// Hide lists paths to hide besides the home folder. They are hidden even if they lie in a readable folder
	// or contain a PATH entry, and they need not exist yet.
	Hide []string
	// Checkout is the top of the user's working tree, or "". It is hidden too.
	Checkout string
	// Own lists bob's own files, which are hidden too. To grant one is an error.
	Own []string
	// Read lists further paths that commands may read, and Env further variables of the user's that they get.
	Read, Env []string
	// Keys names the environment variables that contain model keys.
	Keys []string
	// Off opts out of confinement.
	Off bool
}

// Box is one confined working folder. Only one command runs in it at a time.
type Box struct {
	// Dir is the working folder, which commands may write to.
	Dir string
	// Private stores the box's home folder, temporary files and caches. It is created on first use.
	Private string
	// Seed is the Private folder of a box that is no longer used, from whose caches this box's start. It need not exist.
	Seed string
	// Read lists folders that commands may read at their own paths, even inside a hidden folder.
	Read []string
	// Clones lists what commands see in place of the user's live folders.
	Clones []CorpusClone
	// Env has the project's variables, which take precedence over all others. They are set only once a command is confined.
	Env map[string]string
	// Bins lists readable folders that are added to the end of PATH.
	Bins []string
	// Services is nil if the box has none.
	Services *Services
}

// Command is a script to run under bash, or under sh where there is no bash.
type Command struct {
	Script  string
	Timeout time.Duration
	// Network gives the command the host's network, with the user's proxy and mirror settings.
	Network bool
	// Services says whether the box's services must be up. The time that they take to start is not the command's.
	Services ServiceNeed

	// The remaining fields are as in [proc.Cmd].
	Stdin     io.Reader
	Stdout    io.Writer
	MaxOutput int
}

// Sandbox runs commands in boxes. It is safe for concurrent use.
type Sandbox struct {
	driver driver
	host   host
	limits limits
	// overlaysRefused is set once the system has refused an overlay mount.
	overlaysRefused atomic.Bool
}

// driver is one way to enforce a plan.
type driver struct {
	backend Backend
	// canMount is true if the driver can make a folder appear at another path.
	canMount bool
	// gaps describes for the user what the driver cannot enforce.
	gaps []string
	run  func(context.Context, plan, proc.Cmd) (proc.Result, error)
}

// Open returns a sandbox on the best backend that really starts here.
func Open(ctx context.Context, o Options) (*Sandbox, error) {
	if o.Off {
		return open(ctx, o, unconfined())
	}
	s, err := open(ctx, o, drivers()...)
	if err != nil && ctx.Err() == nil && !usage.Is(err) {
		return nil, fmt.Errorf("no sandbox works here: %s, or pass --no-sandbox to run the models' code unconfined\n%w", installHint, err)
	}
	return s, err
}

// open returns a sandbox on the first of the candidates that can run a command.
func open(ctx context.Context, o Options, candidates ...driver) (*Sandbox, error) {
	host, err := inspectHost(o)
	if err != nil {
		return nil, err
	}
	var failures []error
	for _, d := range candidates {
		s := &Sandbox{driver: d, host: host, limits: defaultLimits()}
		err = s.probe(ctx)
		if err == nil {
			return s, nil
		}
		failures = append(failures, err)
	}
	return nil, errors.Join(failures...)
}

// probe runs a test command. Its box has a seed, so that it also finds out whether overlays work.
func (s *Sandbox) probe(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "bob-probe-")
	if err != nil {
		return err
	}
	defer func() { _ = Remove(dir) }()
	b := Box{Dir: filepath.Join(dir, "lane"), Private: filepath.Join(dir, "box"), Seed: filepath.Join(dir, "seed")}
	folders := []string{b.Dir}
	if len(s.host.caches) > 0 {
		folders = append(folders, filepath.Join(s.host.caches[0].upper(b.Seed), "entry"))
	}
	if err := makeFolders(folders...); err != nil {
		return err
	}
	r, err := s.Run(ctx, b, Command{Script: ": > written", Timeout: time.Minute})
	if err == nil && !r.OK() {
		err = fmt.Errorf("%s sandbox: a test command exited with %d: %s", s.Backend(), r.Exit, strings.TrimSpace(r.Output))
	}
	return err
}

// Backend returns the backend in use.
func (s *Sandbox) Backend() Backend { return s.driver.backend }

// Gaps returns short sentences that say what the backend cannot enforce on this machine.
func (s *Sandbox) Gaps() []string {
	gaps := slices.Clone(s.driver.gaps)
	if !s.usesOverlays() && s.Backend() != None {
		gaps = append(gaps, "The first build starts cold: sharing your caches needs overlay mounts "+
			"(Linux 5.11, and bubblewrap 0.10 if it is used).")
	}
	return gaps
}

// HasFixedPaths reports whether commands find every box's folders at the same paths.
func (s *Sandbox) HasFixedPaths() bool { return s.driver.canMount }

// HasLoopback reports whether a command can serve and reach its own ports.
func (s *Sandbox) HasLoopback() bool { return s.driver.canMount || s.Backend() != Landlock }

// InsidePath returns the path at which a command finds b.Dir.
func (s *Sandbox) InsidePath(b Box) string {
	if s.driver.canMount {
		return workDirInside
	}
	return realPath(b.Dir)
}

// LookPath returns the path of a program on the PATH of commands, or "" if there is none.
func (s *Sandbox) LookPath(name string) string { return s.host.lookPath(name) }

// CanRun reports whether path is a program that commands can see.
func (s *Sandbox) CanRun(path string) bool {
	return isExecutable(path) && s.host.view.shows(realPath(path))
}

// Shell returns a shell in b. Nothing else may run there until it is closed.
func (s *Sandbox) Shell(b Box) *Shell { return &Shell{sandbox: s, box: b} }

// usesOverlays reports whether boxes use overlay mounts, as far as is known.
func (s *Sandbox) usesOverlays() bool { return s.driver.canMount && !s.overlaysRefused.Load() }
