package workspace

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"bob/internal/base/proc"
	"bob/internal/config/project"
	"bob/internal/workspace/sandbox"
)

// Setup prepares the checkout for a project. It runs the project's setup, which is the only command that has the network.
// Every command from here on gets the project's variables and services.
//
// A checkout in which nothing has run yet gets a copy of an earlier result instead, if there is one with the
// same inputs. Only such a checkout's result is cached, because any other may contain what a worker planted
// there.
func (c *Checkout) Setup(ctx context.Context, p project.Project) (proc.Result, error) {
	c.useProject(p)
	// A missing program is reported before setup takes its time.
	if err := c.applyProject(ctx); err != nil || p.Setup == "" {
		return proc.Result{}, err
	}
	// A result depends on the variables too.
	script := p.Setup + p.EnvironmentFingerprint()
	cmd := Script(p.Setup)
	cmd.Network = true
	// Installed files contain absolute paths, so they can be reused only if every checkout appears at the
	// same path.
	rev := c.pristineRev
	if rev == "" || !c.pool.Sandbox.HasFixedPaths() {
		return c.Run(ctx, cmd)
	}
	c.pristineRev = ""
	reused, err := c.pool.setups.reuse(ctx, c, script, rev)
	if reused || err != nil {
		return proc.Result{}, err
	}

	result, observed, err := c.runObserved(ctx, cmd)
	if observed != nil {
		observed.script = script
		observed.rev = rev
		c.pool.setups.add(ctx, c, observed)
	}
	return result, err
}

// refreshIndexScript lets git trust the file times in its index. Build tools run git to learn the project's version,
// and unless the index has those times and is newer than them, git reads every file, which would make them
// all inputs of setup.
const refreshIndexScript = "git update-index -q --refresh; touch -d tomorrow .git/index"

// backdateIndex undoes refreshIndexScript, so that git compares contents again and misses no quick edit.
func (c *Checkout) backdateIndex() {
	if root, err := os.OpenRoot(c.Dir); err == nil {
		defer root.Close()
		// The error is ignored because setup may have removed the index.
		_ = root.Chtimes(".git/index", time.Time{}, time.Unix(1, 0))
	}
}

// runObserved runs setup, and also returns what it read and produced. That record is nil if setup failed, or if
// its inputs could not all be observed.
func (c *Checkout) runObserved(ctx context.Context, cmd sandbox.Command) (proc.Result, *setupResult, error) {
	before, w, err := c.startWatcher(ctx)
	defer c.backdateIndex()
	if err != nil {
		result, err := c.Run(ctx, cmd)
		return result, nil, err
	}
	defer w.close()
	result, err := c.Run(ctx, cmd)
	if err != nil || !result.OK() {
		return result, nil, err
	}
	opened, err := w.opened()
	written, gone, walkErr := before.changes(c.Dir)
	if errors.Join(err, walkErr) != nil {
		return result, nil, nil //nolint:nilerr // the next checkout runs its own setup
	}
	in := newSetupInputs(c.Dir, cmd.Script, before, opened, slices.Concat(written, gone))
	if in.usesGit() {
		return result, nil, nil
	}
	return result, &setupResult{setupInputs: in, written: written}, nil
}

// startWatcher records the state of the checkout's files, and starts to record which of them are opened.
func (c *Checkout) startWatcher(ctx context.Context) (stamps, watcher, error) {
	before, err := takeStamps(c.Dir)
	if err != nil {
		return nil, watcher{}, err
	}
	if _, err := c.Run(ctx, sandbox.Command{Script: refreshIndexScript, Services: sandbox.NoServices}); err != nil {
		return nil, watcher{}, err
	}
	w, err := newWatcher(c.Dir, append(before.folders(), ".git"))
	if err != nil {
		return nil, w, err
	}
	// Open one file to test that the watcher sees into the sandbox. If the command fails, so does the check
	// below.
	_, _ = c.Run(ctx, sandbox.Command{Script: ": <" + gitHead, Services: sandbox.NoServices})
	if opened, _ := w.opened(); !opened[gitHead] {
		w.close()
		return nil, w, errors.New("this file system does not report which files are opened")
	}
	return before, w, nil
}
