package node

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"path/filepath"
	"strings"
	"sync"

	"bob/internal/config/fleet"
	"bob/internal/evidence/memory/tool"
	"bob/internal/model"
	"bob/internal/model/route"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/report/follow"
	"bob/internal/run"
	"bob/internal/run/preflight"
	"bob/internal/run/sprint"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
	"bob/internal/workspace/home"
)

var errClosed = errors.New("the run is closed to nodes")

// join joins a run under a new id, and builds its sprints until the node is dismissed.
func (n node) join(ctx context.Context, log journal.Log, tracker *state.Tracker) error {
	r, err := state.Load(ctx, log)
	if err != nil {
		return err
	}
	f := fleetForRun(n.fleet, r)
	scheduler, err := n.newScheduler(ctx, r, f, log)
	if err != nil {
		return err
	}
	id := n.Name + "-" + strings.ToLower(rand.Text()[:6])
	queue, err := run.Listen(n.home.Database, id)
	if err != nil {
		return err
	}
	closeQueue := sync.OnceValue(queue.Close)
	defer closeQueue() //nolint:errcheck // This call closes the queue only if the node fails to join.

	joined := journal.NodeJoined{
		Node:    id,
		Lanes:   f.Limits.Parallel,
		Crew:    route.FamiliesOf(f),
		Sandbox: string(scheduler.Sprints.Pool.Sandbox.Backend()),
	}
	spec := journal.LeaseSpec{Node: id, Home: n.home.Machine(), Timeout: n.LeaseTimeout}
	log, leased, release, err := log.Lease(ctx, spec, func() ([]journal.Event, error) {
		// The run may have been closed, or resumed with another board, while the baseline was checked.
		unchanged, err := state.Read(ctx, tracker, func(now *state.Run) bool { return now.Sharing && now.Resumes == r.Resumes })
		if !unchanged {
			return nil, cmp.Or(err, errClosed)
		}
		return []journal.Event{joined}, nil
	})
	if err != nil {
		return err
	}
	defer release()
	n.Report(r.ID, "joined as "+id)
	stopTail := follow.Tail(ctx, log, r.Seq, func(entry journal.Entry) {
		if message := describePlacement(id, entry); message != "" {
			n.Report(r.ID, message)
		}
	})
	defer stopTail()

	err = n.connect(ctx, scheduler, r, f, log)
	if err == nil {
		err = queue.Serve(leased, scheduler, n.LeaseTimeout)
	}
	// A step that outlasts the queue can record nothing, because the lease is revoked next.
	_ = closeQueue()
	revokeErr := log.RevokeLease(ctx, journal.NodeLeft{Node: id})
	return cmp.Or(err, revokeErr)
}

// fleetForRun returns the node's fleet under a run's rules. The models, keys and concurrency stay the node's own.
func fleetForRun(own *fleet.Fleet, r *state.Run) *fleet.Fleet {
	f := *own
	f.Limits.Rounds = r.Shared.Rounds
	f.Limits.CriticFamilies = r.Shared.CriticFamilies
	f.Limits.Canaries = r.Shared.Canaries
	f.Limits.Command = r.Shared.Command
	// The limit on frontier audits is counted within one process, so only the run's own process may make them.
	f.Limits.FrontierAudits = 0
	return &f
}

// newScheduler prepares a clone and a sandbox for a run, and checks that the run's baseline passes in them.
func (n node) newScheduler(ctx context.Context, r *state.Run, f *fleet.Fleet, log journal.Log) (*run.Scheduler, error) {
	// The run's own paths are hidden in case the node is on the same machine.
	box, err := n.openSandbox(ctx, append(preflight.HiddenPaths(r.Board, r.BoardPath), r.Repo))
	if err != nil {
		return nil, err
	}
	if err := preflight.CheckBrowser(r.Board, box); err != nil {
		return nil, err
	}
	dir := filepath.Join(n.dir, r.ID)
	clone, err := git.Open(ctx, filepath.Join(dir, "git"), git.NoUserRepo(r.Shared.Format), "")
	if err != nil {
		return nil, err
	}
	pool := &workspace.Pool{Dir: dir, Clone: clone, Sandbox: box, Timeout: f.Limits.Command}
	if pool.UserInstructions, err = home.UserInstructions(f.Path, r.Repo); err != nil {
		return nil, err
	}
	scheduler := &run.Scheduler{
		Sprints: sprint.Deps{Log: log, Pool: pool, Limits: f.Limits, Shared: true},
		Remote:  preflight.RemoteOf(r),
	}
	return scheduler, scheduler.CheckBaseline(ctx, r, route.FamiliesOf(f), n.Name)
}

// connect gives the scheduler the leased log, and the models, memory and screens that write to it.
func (n node) connect(ctx context.Context, scheduler *run.Scheduler, r *state.Run, f *fleet.Fleet, log journal.Log) error {
	scheduler.State = state.Track(log)
	models, err := model.Open(ctx, f, log, scheduler.State)
	if err != nil {
		return err
	}
	router, err := models.Router(ctx)
	if err != nil {
		return err
	}
	sprints := &scheduler.Sprints
	sprints.Log = log
	sprints.Models = router
	sprints.Gates = sprints.Gates.WithLog(log)
	sprints.Memory = &tool.Memory{Open: n.memory.Open, Repo: r.Repo, Log: log}
	sprints.Screens = preflight.ScreenDeps(f, router, log, n.home.ScreenDir(r.ID))
	return nil
}

// describePlacement returns a message if the event gives a sprint to the node with this id, or takes one from it.
func describePlacement(id string, entry journal.Entry) string {
	switch e := entry.Event.(type) {
	case journal.SprintPlaced:
		if e.Node == id {
			return "took " + entry.Sprint
		}
	case journal.SprintReleased:
		if e.Node == id && e.Trouble == "" {
			return "did its part of " + entry.Sprint
		}
		if e.Node == id {
			return "handed back " + entry.Sprint + ": " + e.Trouble
		}
	}
	return ""
}
