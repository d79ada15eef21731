// Package sandbox runs scripts that cannot be trusted.
//
// [Open] surveys the host once and finds a backend that works. [Sandbox.Run]
// turns a [Box] into a plan, a list of what appears where, and every backend
// enforces that same plan by its own means.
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
)

// Backend names a means of confinement.
type Backend string

// The backends.
const (
	Bubblewrap Backend = "bubblewrap"
	Landlock   Backend = "landlock"
	Seatbelt   Backend = "seatbelt"
	None       Backend = "none"
)

const nothingConfined = "Nothing is confined: commands can read and write all your files, build caches included, and use the network."

// Options says what must stay out of every box.
type Options struct {
	// Hide lists paths, beyond the home folder, that are hidden even where they
	// lie in a readable place or hold a PATH entry. They need not exist yet.
	Hide []string
	// Keys names the environment variables that hold model keys.
	Keys []string
	// Off opts out of confinement.
	Off bool
}

// Box is a place to work. One command runs in it at a time.
type Box struct {
	Dir     string        // the working directory, writable
	Private string        // keeps the box's home, temporary files and caches; made on demand
	Seed    string        // the Private folder of a frozen box whose caches warm this one; may not exist
	Read    []string      // folders readable at their own path, even under a hidden one
	Clones  []CorpusClone // what stands in for the user's live folders
}

// Command is a script to run under bash, or under sh where there is no bash.
type Command struct {
	Script    string
	Timeout   time.Duration
	Network   bool      // share the host's network, and the user's proxy and mirror settings
	Stdin     io.Reader // these three are as in [proc.Cmd]
	Stdout    io.Writer
	MaxOutput int
}

// Sandbox runs commands in boxes. It is safe for concurrent use.
type Sandbox struct {
	driver driver
	host   host
	limits limits
	cold   atomic.Bool // an overlay was refused
}

// driver is one way to enforce a plan.
type driver struct {
	backend Backend
	mounts  bool // whether it can make a folder appear at another path
	gaps    []string
	run     func(context.Context, plan, proc.Cmd) (proc.Result, error)
}

// Open returns a sandbox on the best backend that really starts here.
func Open(ctx context.Context, o Options) (*Sandbox, error) {
	if o.Off {
		return open(ctx, o, unconfined())
	}
	s, err := open(ctx, o, drivers()...)
	if err != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("no sandbox works here: %s, or pass --no-sandbox to run the models' code unconfined\n%w", remedy, err)
	}
	return s, err
}

func open(ctx context.Context, o Options, candidates ...driver) (*Sandbox, error) {
	host, err := survey(o)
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

// probe runs a command in a seeded box, so that it tries an overlay too.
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
		err = fmt.Errorf("%s sandbox: a trial command exited with %d: %s", s.Backend(), r.Exit, strings.TrimSpace(r.Output))
	}
	return err
}

// Backend is the backend in use.
func (s *Sandbox) Backend() Backend { return s.driver.backend }

// Gaps says, in short sentences, what the backend cannot enforce here.
func (s *Sandbox) Gaps() []string {
	gaps := slices.Clone(s.driver.gaps)
	if !s.layered() && s.Backend() != None {
		gaps = append(gaps, "The first build starts cold: sharing your caches takes overlay mounts (Linux 5.11, and bubblewrap 0.10 if it is used).")
	}
	return gaps
}

// HasFixedPaths reports whether commands find every box's folders at the same paths.
func (s *Sandbox) HasFixedPaths() bool { return s.driver.mounts }

// HasLoopback reports whether a command can serve and reach its own ports.
func (s *Sandbox) HasLoopback() bool { return s.driver.mounts || s.Backend() != Landlock }

// InsidePath is the path at which a command finds b.Dir.
func (s *Sandbox) InsidePath(b Box) string {
	if s.driver.mounts {
		return laneInside
	}
	return realPath(b.Dir)
}

func (s *Sandbox) layered() bool { return s.driver.mounts && !s.cold.Load() }
