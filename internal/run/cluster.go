package run

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"bob/internal/model/budget"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/engine"
	"bob/internal/run/sprint"
)

// nodeCluster is the cluster of a run that is shared between machines. It runs in the scheduler's process.
// [Node] is its counterpart on each of the other machines.
type nodeCluster struct {
	deps        sprint.Deps
	state       *state.Tracker
	transport   *remoteTransport
	checkpoints string
	queues      *engine.Queues
	// seen lists the nodes that have joined. Each has a queue, which is dropped at the end.
	seen []string
	// placed has the ids of the sprints that went to a node, and whose return poll has not yet noticed.
	placed map[string]bool
}

func newNodeCluster(s *Scheduler, t *remoteTransport) *nodeCluster {
	return &nodeCluster{
		deps:        s.Sprints,
		state:       s.State,
		transport:   t,
		checkpoints: s.Checkpoints,
		queues:      &engine.Queues{URL: s.Database},
		placed:      map[string]bool{},
	}
}

func (c *nodeCluster) open(ctx context.Context) error {
	// A scheduler that was killed may have left nodes and checkpoints. The engine would recover
	// workflows from those checkpoints, and run them here while their sprints are placed on nodes.
	if err := errors.Join(c.dismissAll(ctx), removeMatching(c.checkpoints+"*")); err != nil {
		return err
	}
	if err := c.pushBase(ctx); err != nil {
		return err
	}
	_, zone := time.Now().Zone()
	limits := c.deps.Limits
	return c.deps.Log.Append(ctx, journal.SharingStarted{
		Format:         c.deps.Pool.Clone.ObjectFormat(),
		Crew:           c.deps.Models.Families(),
		Zone:           zone,
		Rounds:         limits.Rounds,
		CriticFamilies: limits.CriticFamilies,
		Canaries:       limits.Canaries,
		Command:        limits.Command,
	})
}

// pushBase pushes the run's base commit to the remote. It retries only if the run was shared before,
// because a remote that has never accepted a push is more likely to be wrong than down.
func (c *nodeCluster) pushBase(ctx context.Context) error {
	r, err := state.Load(ctx, c.deps.Log)
	if err != nil {
		return err
	}
	push := func() error { return c.deps.Pool.Clone.PushBase(ctx, c.transport.remote, r.Baseline.Base) }
	if r.Shared.Format != "" {
		return c.transport.retryRemote(ctx, push)
	}
	if err := push(); err != nil {
		return fmt.Errorf("%w; resume once you may push there, or start a run with another --remote", err)
	}
	return nil
}

// removeMatching removes the files that match a path. Only the path's last element is read as a glob.
func removeMatching(pattern string) error {
	dir, glob := filepath.Split(pattern)
	names, err := fs.Glob(os.DirFS(dir), glob)
	for _, name := range names {
		err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
	}
	return err
}

// place gives a sprint to a node, unless the sprint has changed or the node has left since the choice was made.
func (c *nodeCluster) place(ctx context.Context, s state.Sprint, node string) error {
	err := state.Update(ctx, c.state, s.ID, func(r *state.Run) ([]journal.Event, error) {
		current, _ := r.Sprint(s.ID)
		if current.ChangedAt != s.ChangedAt || !r.HasNode(node) {
			return nil, nil
		}
		return []journal.Event{journal.SprintPlaced{Node: node}}, nil
	})
	if err != nil {
		return err
	}
	placement, err := state.Read(ctx, c.state, func(r *state.Run) state.Placement { return r.Placed[s.ID] })
	if err != nil || placement.Node == "" {
		return err
	}
	c.placed[s.ID] = true
	if err := c.queues.Enqueue(node, engine.Workflow{Sprint: s.ID, Generation: int(placement.Seq)}); err != nil {
		// A warning is enough, because a node releases a sprint whose workflow never arrives.
		return c.deps.Log.For(s.ID).Append(ctx, journal.Warned{Text: "the queue of " + node + " failed: " + err.Error()})
	}
	return nil
}

func (c *nodeCluster) poll(ctx context.Context) error {
	if err := c.dismissLost(ctx); err != nil {
		return err
	}
	halted, err := state.Read(ctx, c.state, c.collectHalted)
	for _, s := range halted {
		if err := c.deps.PublishLane(ctx, s); err != nil && ctx.Err() == nil {
			return c.deps.Log.For(s.ID).Append(ctx, sprint.LaneNotPublished(err))
		}
	}
	return err
}

// collectHalted removes the sprints that have come back from c.placed, and returns those of them that are halted.
func (c *nodeCluster) collectHalted(r *state.Run) []state.Sprint {
	var halted []state.Sprint
	for id := range c.placed {
		if _, onNode := r.Placed[id]; onNode {
			continue
		}
		delete(c.placed, id)
		if s, _ := r.Sprint(id); s.Halt != nil {
			halted = append(halted, s)
		}
	}
	return halted
}

// listNodes returns the names of the nodes that serve the run, and adds them to c.seen.
func (c *nodeCluster) listNodes(ctx context.Context) ([]string, error) {
	nodes, err := state.Read(ctx, c.state, func(r *state.Run) []state.Node { return r.Nodes })
	var names []string
	for _, n := range nodes {
		names = append(names, n.Node)
		if !slices.Contains(c.seen, n.Node) {
			c.seen = append(c.seen, n.Node)
		}
	}
	return names, err
}

func (c *nodeCluster) dismissAll(ctx context.Context) error {
	nodes, err := c.listNodes(ctx)
	if err != nil {
		return err
	}
	return c.dismiss(ctx, nodes, false)
}

// dismissLost dismisses the nodes that have missed their heartbeat.
func (c *nodeCluster) dismissLost(ctx context.Context) error {
	nodes, err := c.listNodes(ctx)
	if err != nil {
		return err
	}
	// The heartbeats are read second, or a node that joined between the two reads would seem lost.
	live, err := c.deps.Log.LiveNodes(ctx)
	if err != nil {
		return err
	}
	return c.dismiss(ctx, slices.DeleteFunc(nodes, func(node string) bool { return slices.Contains(live, node) }), true)
}

// dismiss revokes the leases of some nodes. It then closes the open calls of every node that has left the run.
func (c *nodeCluster) dismiss(ctx context.Context, nodes []string, lost bool) error {
	for _, node := range nodes {
		if err := c.deps.Log.RevokeLease(ctx, journal.NodeLeft{Node: node, Lost: lost}); err != nil {
			return err
		}
	}
	nodeHasLeft := func(r *state.Run, call state.Call) bool { return call.Node != "" && !r.HasNode(call.Node) }
	return budget.CloseLostCalls(ctx, c.deps.Log, c.state, nodeHasLeft)
}

func (c *nodeCluster) close(ctx context.Context) error {
	err := c.deps.Log.Append(ctx, journal.SharingEnded{})
	if err == nil {
		err = c.dismissAll(ctx)
	}
	// Errors in tidying up are ignored, because a leftover queue or remote branch does no harm.
	for _, node := range c.seen {
		_ = c.queues.Drop(node)
	}
	if green, _ := state.Read(ctx, c.state, (*state.Run).Green); green {
		_ = c.deps.Pool.Clone.PruneRemote(ctx, c.transport.remote)
	}
	return errors.Join(err, c.queues.Close())
}
