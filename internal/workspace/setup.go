package workspace

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"bob/internal/base/proc"
	"bob/internal/workspace/sandbox"
)

// Setup runs the board's setup, the one command that has the network. A checkout
// in which nothing has run yet gets, if there is one, a copy of what an earlier
// setup made from the same inputs. Only such a checkout's own setup is kept for others.
func (c *Checkout) Setup(ctx context.Context, script string) (proc.Result, error) {
	if script == "" {
		return proc.Result{}, nil
	}
	cmd := Script(script)
	cmd.Network = true
	// What is installed holds absolute paths, so every checkout must appear at the same one.
	rev := c.untouched
	if rev == "" || !c.yard.Sandbox.HasFixedPaths() {
		return c.Run(ctx, cmd)
	}
	c.untouched = ""
	if reused, err := c.yard.installs.reuse(ctx, c, script, rev); reused || err != nil {
		return proc.Result{}, err
	}

	result, made, err := c.observe(ctx, cmd)
	if made != nil {
		made.script = script
		made.rev = rev
		c.yard.installs.keep(ctx, c, made)
	}
	return result, err
}

// Build tools ask git for a version. It would read every file, unless its index
// holds their times and is newer than they are.
const settleGit = "git update-index -q --refresh; touch -d tomorrow .git/index"

// unsettleGit makes git compare contents again, so that it misses no quick edit.
func (c *Checkout) unsettleGit() {
	if root, err := os.OpenRoot(c.Dir); err == nil {
		defer root.Close()
		_ = root.Chtimes(".git/index", time.Time{}, time.Unix(1, 0)) // setup may have removed it
	}
}

// observe runs setup, and returns what it read and made if it succeeds and that can be told.
func (c *Checkout) observe(ctx context.Context, cmd sandbox.Command) (proc.Result, *install, error) {
	before, w, err := c.watch(ctx)
	defer c.unsettleGit()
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
	made, gone, unknown := before.changes(c.Dir)
	if errors.Join(err, unknown) != nil {
		return result, nil, nil //nolint:nilerr // the next checkout runs its own setup
	}
	in := newInputs(c.Dir, cmd.Script, before, opened, slices.Concat(made, gone))
	if in.usesGit() {
		return result, nil, nil
	}
	return result, &install{inputs: in, made: made}, nil
}

// watch begins to note what is opened in the checkout, and proves that it can.
func (c *Checkout) watch(ctx context.Context) (stamps, watcher, error) {
	before, err := takeStamps(c.Dir)
	if err != nil {
		return nil, watcher{}, err
	}
	if _, err := c.Run(ctx, sandbox.Command{Script: settleGit}); err != nil {
		return nil, watcher{}, err
	}
	w, err := newWatcher(c.Dir, append(before.folders(), ".git"))
	if err != nil {
		return nil, w, err
	}
	_, _ = c.Run(ctx, sandbox.Command{Script: ": <" + gitHead}) // a failure shows next
	if opened, _ := w.opened(); !opened[gitHead] {
		w.close()
		return nil, w, errors.New("this file system does not tell what is opened")
	}
	return before, w, nil
}
