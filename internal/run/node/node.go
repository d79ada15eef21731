// Package node lends this machine to runs that were started on others. A node finds those runs in the shared Postgres
// journal, joins each under a lease, and builds the sprints that are placed on it.
//
// Start with [Serve]. join.go has what a node does for one run.
package node

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"sync"
	"time"

	"bob/internal/base/text"
	"bob/internal/base/usage"
	"bob/internal/base/wait"
	"bob/internal/config/fleet"
	"bob/internal/record/db"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/recall"
	"bob/internal/workspace/git"
	"bob/internal/workspace/home"
	"bob/internal/workspace/sandbox"
)

// Options say how to serve.
type Options struct {
	Name string
	// LeaseTimeout is how long the node may miss its heartbeat before its sprints are taken over.
	LeaseTimeout time.Duration
	NoSandbox    bool
	// Report shows a message about a run, or about the node itself if run is empty.
	Report func(run, message string)
}

const (
	minLeaseTimeout = 2 * time.Second
	pollInterval    = 500 * time.Millisecond
)

var validName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$`)

func (o Options) validate() error {
	switch {
	case !validName.MatchString(o.Name):
		return usage.Errorf("%q is not a valid name for a node; give --name up to 63 letters, digits, dots and dashes", o.Name)
	case o.LeaseTimeout < minLeaseTimeout:
		return usage.Errorf("--patience must be at least %s, or a busy node would be taken for a dead one", minLeaseTimeout)
	}
	return nil
}

type node struct {
	Options
	home   *home.Home
	fleet  *fleet.Fleet
	memory *recall.Store
	dir    string
}

// Serve serves every run that is shared through the database, until ctx is cancelled.
func Serve(ctx context.Context, h *home.Home, o Options) error {
	if !h.Journal.Shared() {
		return usage.Error("a node needs a Postgres journal; set BOB_DATABASE_URL, as on the machine that starts the run")
	}
	if err := o.validate(); err != nil {
		return err
	}
	f, err := h.LoadFleet()
	if err != nil {
		return err
	}
	n := node{Options: o, home: h, fleet: f, memory: recall.NewStore(h.Root), dir: h.NodeDir(o.Name)}
	defer n.memory.Close()
	box, sandboxErr := n.openSandbox(ctx, nil)
	_, gitErr := git.CheckGit(ctx)
	if err := errors.Join(sandboxErr, gitErr); err != nil {
		return err
	}
	unlock, err := h.Lock(ctx, home.NodeLock(o.Name))
	if errors.Is(err, home.ErrLocked) {
		return usage.Errorf("the node %s is up already; give a second one another --name", o.Name)
	}
	if err != nil {
		return err
	}
	defer unlock()
	// A killed node may have left its folder. Its work is in the journal.
	if err := sandbox.Remove(n.dir); err != nil {
		return err
	}
	o.Report("", fmt.Sprintf("node %s is up, with %s for each run; sandbox: %s", o.Name, text.Count(f.Limits.Parallel, "lane"), box.Backend()))
	n.watchRuns(ctx)
	return nil
}

func (n node) openSandbox(ctx context.Context, hide []string) (*sandbox.Sandbox, error) {
	return n.home.OpenSandbox(ctx, n.fleet, sandbox.Options{Hide: hide, Off: n.NoSandbox})
}

// watchRuns starts one goroutine for each live run, and returns when ctx is cancelled and they have all ended.
func (n node) watchRuns(ctx context.Context) {
	var watched sync.Map
	var watchers sync.WaitGroup
	defer watchers.Wait()
	for ctx.Err() == nil {
		runs, err := n.home.Journal.LeasedRuns(ctx)
		if err != nil && ctx.Err() == nil {
			n.Report("", err.Error())
		}
		for _, run := range runs {
			if _, already := watched.LoadOrStore(run, true); !already {
				watchers.Go(func() {
					defer watched.Delete(run)
					n.watchRun(ctx, run)
				})
			}
		}
		_ = wait.Sleep(ctx, pollInterval)
	}
}

// watchRun joins a run whenever it is open to nodes, for as long as the run is live.
func (n node) watchRun(ctx context.Context, run string) {
	log := n.home.Journal.Log(run)
	tracker := state.Track(log)
	defer sandbox.Remove(filepath.Join(n.dir, run)) //nolint:errcheck // The node's next start tries again.
	var retryAt time.Time
	resumes := 0
	for ctx.Err() == nil {
		if holder, _ := log.LeaseHolder(ctx); holder == "" {
			return
		}
		open, _ := state.Read(ctx, tracker, func(r *state.Run) bool {
			// A resume gives every node another chance at once.
			if r.Resumes != resumes {
				resumes = r.Resumes
				retryAt = time.Time{}
			}
			return r.Sharing
		})
		if open && !time.Now().Before(retryAt) {
			err := n.join(ctx, log, tracker)
			if failed := n.reportLeaving(ctx, log, err); failed {
				retryAt = time.Now().Add(state.NodeCooldown)
			}
		}
		_ = wait.Sleep(ctx, pollInterval)
	}
}

// reportLeaving reports why the node left a run. It returns true if the node itself is unable to serve that run.
func (n node) reportLeaving(ctx context.Context, log journal.Log, err error) (failed bool) {
	switch {
	case ctx.Err() != nil || errors.Is(err, errClosed) || db.IsUnreachable(err):
	case err == nil:
		n.Report(log.Run, "left")
	case errors.Is(err, journal.ErrLeaseRevoked):
		n.Report(log.Run, "left: the run is over, or took this node for lost")
	default:
		reason := "cannot serve this run: " + err.Error()
		n.Report(log.Run, reason)
		// If this write fails, the reason has still been reported on this machine.
		_ = log.Append(ctx, journal.Warned{Text: "the node " + n.Name + " " + reason})
		return true
	}
	return false
}
