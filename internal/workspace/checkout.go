// Package workspace joins a folder of files to a box in the sandbox: a throwaway
// copy for a gate or a critic, or the lane in which a worker writes.
package workspace

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"bob/internal/base/proc"
	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
)

// Pool is where one run keeps its checkouts.
type Pool struct {
	Dir     string
	Clone   *git.Clone
	Sandbox *sandbox.Sandbox
	Corpora []sandbox.CorpusClone
	Timeout time.Duration // of any one command

	installs installs
}

func (y *Pool) copies() string { return filepath.Join(y.Dir, "copies") }
func (y *Pool) lanes() string  { return filepath.Join(y.Dir, "lanes") }
func (y *Pool) seed() string   { return filepath.Join(y.Dir, "seed") }

// RemoveLeftovers removes the copies that an earlier process left.
func (y *Pool) RemoveLeftovers() error {
	y.installs.forget()
	return sandbox.Remove(y.copies())
}

// Checkout is a checkout with a sandbox of its own.
type Checkout struct {
	*git.Worktree
	yard  *Pool
	home  string // holds the folder, its index and the box's private files
	box   sandbox.Box
	shell *sandbox.Shell // while it stands

	untouched string // the commit or tree that it holds, until a command runs in it
}

func (y *Pool) at(home string) *Checkout {
	dir := filepath.Join(home, "files")
	return &Checkout{
		Worktree: y.Clone.Worktree(dir, filepath.Join(home, "index")),
		yard:     y,
		home:     home,
		box:      sandbox.Box{Dir: dir, Private: filepath.Join(home, "private"), Seed: y.seed(), Read: []string{y.Clone.Objects()}, Clones: y.Corpora},
	}
}

// Checkout returns a clean checkout of a commit, which nothing else has touched.
func (y *Pool) Checkout(ctx context.Context, commit string) (*Checkout, error) {
	c := y.at(filepath.Join(y.copies(), rand.Text()[:8]))
	if err := c.populate(ctx, commit, commit); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Checkout) populate(ctx context.Context, rev, head string) error {
	if err := os.MkdirAll(c.Dir, 0o755); err != nil {
		return err
	}
	if err := c.Populate(ctx, rev); err != nil {
		return err
	}
	c.untouched = rev
	return c.InitSandboxGit(ctx, head)
}

// Close removes the checkout.
func (c *Checkout) Close() error { return sandbox.Remove(c.home) }

// SaveCaches keeps what was downloaded and built here, under the caches of every later
// checkout. It is for the base commit alone, which holds no model's code.
func (c *Checkout) SaveCaches() error {
	c.yard.installs.seeding(c)
	if err := errors.Join(sandbox.Remove(c.yard.seed()), os.MkdirAll(c.box.Private, 0o700)); err != nil {
		return err
	}
	return os.Rename(c.box.Private, c.yard.seed())
}

// SandboxPath is the path of the folder as commands see it.
func (c *Checkout) SandboxPath() string { return c.yard.Sandbox.InsidePath(c.box) }

// Run runs a command in the sandbox, for no longer than the run allows.
func (c *Checkout) Run(ctx context.Context, cmd sandbox.Command) (proc.Result, error) {
	c.untouched = ""
	if cmd.Timeout <= 0 || cmd.Timeout > c.yard.Timeout {
		cmd.Timeout = c.yard.Timeout
	}
	if c.shell != nil {
		return c.shell.Run(ctx, cmd)
	}
	// On a full disk good work would fail, and any test would seem to catch any fault.
	if err := room(c.Dir); err != nil {
		return proc.Result{}, err
	}
	result, err := c.yard.Sandbox.Run(ctx, c.box, cmd)
	return result, cmp.Or(err, room(c.Dir))
}

const leastRoom = 1 << 20

func room(dir string) error {
	var disk unix.Statfs_t
	if unix.Statfs(dir, &disk) == nil && (disk.Blocks > 0 && disk.Bavail*uint64(disk.Bsize) < leastRoom || disk.Files > 0 && disk.Ffree == 0) {
		return errors.New("the disk is full where BOB_HOME is, so no check can be trusted; make room, as `bob clean --all` does, and go on")
	}
	return nil
}

// KeepSandbox keeps the box up between commands, for a conversation. No gate runs in such a box.
func (c *Checkout) KeepSandbox() (down func()) {
	c.shell = c.yard.Sandbox.Shell(c.box)
	return func() {
		c.shell.Close()
		c.shell = nil
	}
}

// Script returns the command for one of the board's scripts. One of several
// lines stops at the first that fails, or only its last line would be a check.
func Script(script string) sandbox.Command {
	if strings.Contains(strings.TrimSpace(script), "\n") {
		script = "set -e\n" + script
	}
	return sandbox.Command{Script: script}
}
