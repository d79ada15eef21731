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
)

// nodes is the holder's side of a run that nodes serve. It is nil in any other.
type nodes struct {
	*Scheduler
	queues *engine.Queues
	known  []string        // that have a queue
	away   map[string]bool // sprints whose work the user has not been shown
}

// share opens the run to nodes, if it has a remote.
func (c *Scheduler) share(ctx context.Context) (*nodes, error) {
	if !c.Sprints.Shared {
		return nil, nil
	}
	n := &nodes{Scheduler: c, queues: &engine.Queues{URL: c.Database}, away: map[string]bool{}}
	// Those of a holder that was killed, whose own jobs must not go on behind the schedule's back either.
	if err := errors.Join(n.dismiss(ctx, nil), removeAll(c.Checkpoints+"*")); err != nil {
		return nil, err
	}
	r, err := state.Load(ctx, c.Sprints.Log)
	if err != nil {
		return nil, err
	}
	seed := func() error { return c.Sprints.Pool.Clone.PushBase(ctx, c.Remote, r.Baseline.Base) }
	if r.Shared.Format != "" {
		err = c.insist(ctx, seed)
	} else if err = seed(); err != nil { // one that has never taken a push is more likely wrong than down
		err = fmt.Errorf("%w; resume once you may push there, or start a run with another --remote", err)
	}
	if err != nil {
		return nil, err
	}
	_, zone := time.Now().Zone()
	return n, c.Sprints.Log.Append(ctx, journal.SharingStarted{Format: c.Sprints.Pool.Clone.ObjectFormat(), Crew: c.Sprints.Models.Families(), Zone: zone,
		Rounds: c.Sprints.Limits.Rounds, CriticFamilies: c.Sprints.Limits.CriticFamilies, Canaries: c.Sprints.Limits.Canaries, Command: c.Sprints.Limits.Command})
}

func removeAll(pattern string) (err error) {
	dir, name := filepath.Split(pattern)
	found, err := fs.Glob(os.DirFS(dir), name)
	for _, file := range found {
		err = errors.Join(err, os.Remove(filepath.Join(dir, file)))
	}
	return err
}

// place gives a sprint to a node, unless either has changed meanwhile.
func (n *nodes) place(ctx context.Context, s state.Sprint, node string) error {
	err := state.Update(ctx, n.State, s.ID, func(r *state.Run) ([]journal.Event, error) {
		if now, _ := r.Sprint(s.ID); now.ChangedAt != s.ChangedAt || !r.HasNode(node) {
			return nil, nil
		}
		return []journal.Event{journal.SprintPlaced{Node: node}}, nil
	})
	if err != nil {
		return err
	}
	p, err := state.Read(ctx, n.State, func(r *state.Run) state.Placement { return r.Placed[s.ID] })
	if p.Node == "" {
		return err
	}
	n.away[s.ID] = true
	if err := n.queues.Put(node, engine.Workflow{Sprint: s.ID, Episode: int(p.Seq)}); err != nil {
		// The node hands back a sprint whose job never comes.
		return n.Sprints.Log.For(s.ID).Append(ctx, journal.Warned{Text: "the queue of " + node + " failed: " + err.Error()})
	}
	return nil
}

// tend frees the sprints of nodes that have missed their heartbeat, and shows the work of those that came back halted.
func (n *nodes) tend(ctx context.Context) error {
	if n == nil {
		return nil
	}
	if err := n.dismiss(ctx, n.Sprints.Log.LiveNodes); err != nil {
		return err
	}
	halted, err := state.Read(ctx, n.State, func(r *state.Run) (halted []state.Sprint) {
		for id := range n.away {
			if _, still := r.Placed[id]; !still {
				delete(n.away, id)
				if s, _ := r.Sprint(id); s.Halt != nil {
					halted = append(halted, s)
				}
			}
		}
		return halted
	})
	for _, s := range halted {
		if err := n.Sprints.PublishLane(ctx, s); err != nil && ctx.Err() == nil {
			return n.Sprints.Log.For(s.ID).Append(ctx, journal.Warned{Text: "the lane's branch was not updated: " + err.Error()})
		}
	}
	return err
}

// dismiss ends the leases of all nodes, or of those that beating leaves out, and then the calls of all that have left.
func (n *nodes) dismiss(ctx context.Context, beating func(context.Context) ([]string, error)) error {
	present, err := state.Read(ctx, n.State, func(r *state.Run) []state.Node { return r.Nodes })
	var keep []string
	if beating != nil && err == nil {
		keep, err = beating(ctx) // read second, or a node that joins between would seem lost
	}
	if err != nil {
		return err
	}
	for _, node := range present {
		if !slices.Contains(n.known, node.Node) {
			n.known = append(n.known, node.Node)
		}
		if !slices.Contains(keep, node.Node) {
			if err := n.Sprints.Log.RevokeLease(ctx, journal.NodeLeft{Node: node.Node, Lost: beating != nil}); err != nil {
				return err
			}
		}
	}
	return budget.CloseLostCalls(ctx, n.Sprints.Log, n.State, func(r *state.Run, c state.Call) bool { return c.Node != "" && !r.HasNode(c.Node) })
}

// recall closes the run to nodes.
func (n *nodes) recall(ctx context.Context) error {
	if n == nil {
		return nil
	}
	err := n.Sprints.Log.Append(ctx, journal.SharingEnded{})
	if err == nil {
		err = n.dismiss(ctx, nil)
	}
	for _, node := range n.known {
		_ = n.queues.Drop(node) // what is left of one is only litter
	}
	if green, _ := state.Read(ctx, n.State, (*state.Run).Green); green {
		_ = n.Sprints.Pool.Clone.PruneRemote(ctx, n.Remote) // likewise
	}
	return errors.Join(err, n.queues.Close())
}
