package workspace

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"bob/internal/base/proc"
	"bob/internal/config/project"
	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
)

// Pool owns all the checkouts and lanes of one run, which it keeps under Dir.
type Pool struct {
	Dir     string
	Clone   *git.Clone
	Sandbox *sandbox.Sandbox
	Corpora []sandbox.CorpusClone
	Timeout time.Duration // the limit for any one command
	// UserInstructions is the user's own AGENTS.md, for the models that work in these checkouts.
	UserInstructions string
	// UserFiles are copied into every checkout.
	UserFiles UserFiles

	setups setupCache
	// templates lets one checkout at a time create the data from which a service starts.
	templates sync.Mutex
}

func (p *Pool) checkoutsDir() string { return filepath.Join(p.Dir, "copies") }
func (p *Pool) lanesDir() string     { return filepath.Join(p.Dir, "lanes") }
func (p *Pool) seedDir() string      { return filepath.Join(p.Dir, "seed") }
func (p *Pool) templatesDir() string { return filepath.Join(p.Dir, "templates") }

// RemoveLeftovers removes all throwaway checkouts, such as those that a killed process left. Lanes stay.
func (p *Pool) RemoveLeftovers() error {
	p.setups.clear()
	return sandbox.Remove(p.checkoutsDir())
}

// Checkout is a working copy with a box of its own in the sandbox.
type Checkout struct {
	*git.Worktree
	pool *Pool
	// root is the folder that contains the working copy, its git index and the box's private files.
	root string
	box  sandbox.Box
	// project has the variables and services that commands get. The box has them once projectApplied is set.
	project        project.Project
	projectApplied bool
	// keepsSandbox is set while KeepSandbox keeps the box running. The first command then creates shell.
	keepsSandbox bool
	shell        *sandbox.Shell
	// pristineRev is the commit or tree that was checked out. It is cleared as soon as a command could have changed the files.
	pristineRev string
}

// checkoutAt returns the checkout that lives in the given folder. It creates nothing on disk.
func (p *Pool) checkoutAt(root string) *Checkout {
	dir := filepath.Join(root, "files")
	return &Checkout{
		Worktree: p.Clone.Worktree(dir, filepath.Join(root, "index")),
		pool:     p,
		root:     root,
		box: sandbox.Box{
			Dir:     dir,
			Private: filepath.Join(root, "private"),
			Seed:    p.seedDir(),
			Read:    []string{p.Clone.Objects()},
			Clones:  p.Corpora,
		},
	}
}

// Checkout returns a new, clean checkout of a commit. The caller must close it.
func (p *Pool) Checkout(ctx context.Context, commit string) (*Checkout, error) {
	c := p.checkoutAt(filepath.Join(p.checkoutsDir(), rand.Text()[:8]))
	if err := c.populate(ctx, commit, commit); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// populate checks out the files of rev, and gives commands in the sandbox a repository whose HEAD is head.
func (c *Checkout) populate(ctx context.Context, rev, head string) error {
	if err := os.MkdirAll(c.Dir, 0o755); err != nil {
		return err
	}
	if err := c.Populate(ctx, rev); err != nil {
		return err
	}
	if err := c.copyGrantedFiles(ctx); err != nil {
		return err
	}
	c.pristineRev = rev
	return c.InitSandboxGit(ctx, head)
}

// Close removes the checkout.
func (c *Checkout) Close() error { return sandbox.Remove(c.root) }

// SaveCaches makes what was downloaded and built here the seed from which the caches of every later checkout
// start. Call it only for the base commit: a model's code could poison the caches of the gates.
func (c *Checkout) SaveCaches() error {
	c.pool.setups.beforeNewSeed(c)
	if err := errors.Join(sandbox.Remove(c.pool.seedDir()), os.MkdirAll(c.box.Private, 0o700)); err != nil {
		return err
	}
	return os.Rename(c.box.Private, c.pool.seedDir())
}

// SandboxPath returns the path at which commands see the working copy.
func (c *Checkout) SandboxPath() string { return c.pool.Sandbox.InsidePath(c.box) }

// Run runs a command in the sandbox, for no longer than the pool's Timeout. The command gets the variables and services
// of the project that [Checkout.Setup] was given. If a service does not come up, the error is a [*sandbox.ServiceError].
func (c *Checkout) Run(ctx context.Context, cmd sandbox.Command) (proc.Result, error) {
	c.pristineRev = ""
	if cmd.Timeout <= 0 || cmd.Timeout > c.pool.Timeout {
		cmd.Timeout = c.pool.Timeout
	}
	if err := c.applyProject(ctx); err != nil {
		return proc.Result{}, err
	}
	if c.keepsSandbox {
		if c.shell == nil {
			c.shell = c.pool.Sandbox.Shell(c.box)
		}
		return c.shell.Run(ctx, cmd)
	}
	// On a full disk good work would fail, and any test would seem to catch any fault. So a full disk is an
	// error, not a result.
	if err := checkDiskSpace(c.Dir); err != nil {
		return proc.Result{}, err
	}
	result, err := c.pool.Sandbox.Run(ctx, c.box, cmd)
	return result, cmp.Or(err, checkDiskSpace(c.Dir))
}

const minFreeBytes = 1 << 20

// checkDiskSpace returns an error if the disk of dir has run out of bytes or inodes. A disk that reports no sizes passes.
func checkDiskSpace(dir string) error {
	var disk unix.Statfs_t
	known := unix.Statfs(dir, &disk) == nil
	outOfBytes := disk.Blocks > 0 && disk.Bavail*uint64(disk.Bsize) < minFreeBytes
	outOfInodes := disk.Files > 0 && disk.Ffree == 0
	if known && (outOfBytes || outOfInodes) {
		return errors.New("the disk is full where BOB_HOME is, so no check can be trusted; " +
			"free some space, for example with `bob clean --all`, and try again")
	}
	return nil
}

// KeepSandbox keeps the box running between commands until stop is called, which makes a model's many short
// commands faster, and keeps the services up. Gates do not use it: each of their commands gets a newly started box.
func (c *Checkout) KeepSandbox() (stop func()) {
	c.keepsSandbox = true
	return func() {
		c.closeShell()
		c.keepsSandbox = false
	}
}

func (c *Checkout) closeShell() {
	if c.shell != nil {
		c.shell.Close()
		c.shell = nil
	}
}

// Script returns the command for one of the board's scripts.
func Script(script string) sandbox.Command {
	return sandbox.Command{Script: project.StopAtFailure(script)}
}
