package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"bob/internal/base/text"
	"bob/internal/base/wait"
	"bob/internal/config/fleet"
	"bob/internal/evidence/memory/tool"
	"bob/internal/model/route"
	"bob/internal/record/db"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run"
	"bob/internal/run/sprint"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
)

// NodeOptions say how to serve.
type NodeOptions struct {
	Name      string
	Patience  time.Duration
	NoSandbox bool
	Tell      func(run, news string)
}

// node is this process as it serves runs.
type node struct {
	*App
	NodeOptions
	fleet *fleet.Fleet
	dir   string
}

func (a *App) nodeDir(name string) string { return filepath.Join(a.Home, "nodes", name) }

func nodeLock(name string) string { return "node-" + name }

var nodeName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$`)

const (
	shortestPatience = 2 * time.Second
	lookEvery        = 500 * time.Millisecond
)

// Node serves every run that is shared through the database, until ctx ends.
func (a *App) Node(ctx context.Context, o NodeOptions) error {
	switch {
	case !a.journal.Shared():
		return Misuse("nodes meet in Postgres; set BOB_DATABASE_URL, as on the machine that starts the run")
	case !nodeName.MatchString(o.Name):
		return misuse("%q is no name for a node; give --name up to 63 letters, digits, dots and dashes", o.Name)
	case o.Patience < shortestPatience:
		return misuse("--patience must be at least %s, or a busy node would be taken for a dead one", shortestPatience)
	}
	f, err := a.loadFleet()
	if err != nil {
		return err
	}
	n := node{a, o, f, a.nodeDir(o.Name)}
	box, err := n.confine(ctx, nil)
	if _, gitErr := git.CheckGit(ctx); err != nil || gitErr != nil {
		return errors.Join(err, gitErr)
	}
	release, err := a.take(ctx, nodeLock(o.Name))
	if errors.Is(err, errHeld) {
		return misuse("the node %s is up already; give a second one another --name", o.Name)
	} else if err != nil {
		return err
	}
	defer release()
	if err := sandbox.Remove(n.dir); err != nil { // of a process that was killed; the journal has its work
		return err
	}
	o.Tell("", fmt.Sprintf("node %s is up, with %s for each run; sandbox: %s", o.Name, text.Count(f.Limits.Parallel, "lane"), box.Backend()))

	var serving sync.Map
	var all sync.WaitGroup
	defer all.Wait()
	for ctx.Err() == nil {
		runs, err := a.journal.LeasedRuns(ctx)
		if err != nil && ctx.Err() == nil {
			o.Tell("", err.Error())
		}
		for _, run := range runs {
			if _, is := serving.LoadOrStore(run, true); !is {
				all.Go(func() {
					defer serving.Delete(run)
					n.follow(ctx, run)
				})
			}
		}
		_ = wait.Sleep(ctx, lookEvery)
	}
	return nil
}

func (n node) confine(ctx context.Context, hide []string) (*sandbox.Sandbox, error) {
	return sandbox.Open(ctx, sandbox.Options{Hide: append(hide, n.fleet.Path, n.Home), Keys: n.fleet.KeyEnvs(), Off: n.NoSandbox})
}

// follow serves a run whenever it is open to nodes, for as long as a process holds it.
func (n node) follow(ctx context.Context, run string) {
	log := n.journal.Log(run)
	tracker := state.Track(log)
	defer sandbox.Remove(filepath.Join(n.dir, run)) //nolint:errcheck // the next start tries again
	var rested time.Time
	for launch := 0; ctx.Err() == nil; _ = wait.Sleep(ctx, lookEvery) {
		if holder, _ := log.LeaseHolder(ctx); holder == "" {
			return
		}
		open, _ := state.Read(ctx, tracker, func(r *state.Run) bool {
			if r.Resumes != launch { // which gives every node another chance
				launch = r.Resumes
				rested = time.Time{}
			}
			return r.Sharing
		})
		if !open || time.Now().Before(rested) {
			continue
		}
		switch err := n.serve(ctx, log, tracker); {
		case ctx.Err() != nil || errors.Is(err, errClosed) || db.IsUnreachable(err):
		case err == nil:
			n.Tell(run, "left")
		case errors.Is(err, journal.ErrFenced):
			n.Tell(run, "left: the run is over, or took this node for lost")
		default:
			rested = time.Now().Add(state.NodeCooldown)
			why := "cannot serve this run: " + err.Error()
			n.Tell(run, why)
			_ = log.Append(ctx, journal.Warned{Text: "the node " + n.Name + " " + why}) // it has been said here
		}
	}
}

var errClosed = errors.New("the run is closed to nodes")

// serve joins a run under a new name, and works until it is dismissed.
func (n node) serve(ctx context.Context, log journal.Log, tracker *state.Tracker) (err error) {
	r, err := state.Load(ctx, log)
	if err != nil {
		return err
	}
	f := *n.fleet // its keys, lanes and patience with providers, under the run's rules
	f.Limits.Rounds = r.Shared.Rounds
	f.Limits.CriticFamilies = r.Shared.CriticFamilies
	f.Limits.Canaries = r.Shared.Canaries
	f.Limits.Command = r.Shared.Command
	f.Limits.FrontierAudits = 0 // their bound is counted in one process
	c, err := n.conductor(ctx, r, &f, log)
	if err != nil {
		return err
	}
	id := n.Name + "-" + strings.ToLower(rand.Text()[:6])
	queue, err := run.Listen(n.Database, id)
	if err != nil {
		return err
	}
	closeQueue := sync.OnceValue(queue.Close)
	defer closeQueue() //nolint:errcheck // only if it never joined

	joined := journal.NodeJoined{Node: id, Lanes: f.Limits.Parallel, Crew: route.FamiliesOf(&f), Sandbox: string(c.Sprints.Pool.Sandbox.Backend())}
	log, held, release, err := log.Lease(ctx, journal.LeaseSpec{Node: id, Home: n.machine(), Timeout: n.Patience}, func() ([]journal.Event, error) {
		if same, err := state.Read(ctx, tracker, func(now *state.Run) bool { return now.Sharing && now.Resumes == r.Resumes }); !same {
			return nil, cmp.Or(err, errClosed)
		}
		return []journal.Event{joined}, nil
	})
	if err != nil {
		return err
	}
	defer release()
	n.Tell(r.ID, "joined as "+id)
	stop := tail(ctx, log, r.Seq, n.telling(r.ID, id))
	defer stop()
	err = n.staff(ctx, c, r, &f, log)
	if err == nil {
		err = queue.Serve(held, c, n.Patience)
	}
	_ = closeQueue() // a step that outlasts this is fenced
	return cmp.Or(err, log.RevokeLease(ctx, journal.NodeLeft{Node: id}))
}

// conductor readies a clone and a sandbox for a run, and tries its base in them.
func (n node) conductor(ctx context.Context, r *state.Run, f *fleet.Fleet, log journal.Log) (*run.Scheduler, error) {
	box, err := n.confine(ctx, append(unseen(r.Board, r.BoardPath), r.Repo)) // in case this is the run's own machine
	if err == nil {
		err = screens(r.Board, box)
	}
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(n.dir, r.ID)
	clone, err := git.Open(ctx, filepath.Join(dir, "git"), git.NoUserRepo(r.Shared.Format), "")
	if err != nil {
		return nil, err
	}
	pool := &workspace.Pool{Dir: dir, Clone: clone, Sandbox: box, Timeout: f.Limits.Command}
	c := &run.Scheduler{Sprints: sprint.Runner{Log: log, Pool: pool, Limits: f.Limits, Shared: true}, Remote: remoteOf(r)}
	return c, c.CheckBaseline(ctx, r, route.FamiliesOf(f), n.Name)
}

// staff gives the conductor its models, and a log that is fenced.
func (n node) staff(ctx context.Context, c *run.Scheduler, r *state.Run, f *fleet.Fleet, log journal.Log) (err error) {
	c.Sprints.Log, c.State = log, state.Track(log)
	if _, c.Sprints.Models, err = routed(ctx, f, log, c.State); err != nil {
		return err
	}
	c.Sprints.Gates = c.Sprints.Gates.WithLog(log)
	c.Sprints.Memory = &tool.Memory{Open: n.memoryIf, Repo: r.Repo, Log: log}
	c.Sprints.Screens = screenKit(f, c.Sprints.Models, log, n.ScreenDir(r.ID))
	return nil
}

// telling picks out of a run's events the comings and goings of a node's sprints.
func (n node) telling(run, id string) func(journal.Entry) {
	return func(entry journal.Entry) {
		switch e := entry.Event.(type) {
		case journal.SprintPlaced:
			if e.Node == id {
				n.Tell(run, "took "+entry.Sprint)
			}
		case journal.SprintReleased:
			if e.Node == id && e.Trouble == "" {
				n.Tell(run, "did its part of "+entry.Sprint)
			} else if e.Node == id {
				n.Tell(run, "handed back "+entry.Sprint+": "+e.Trouble)
			}
		}
	}
}
