package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"bob/internal/base/text"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/engine"
	"bob/internal/run/gate"
)

// CheckBaseline shows that the run's base works on this machine as it does on the holder's, or its workers would be blamed for the difference.
func (c *Scheduler) CheckBaseline(ctx context.Context, r *state.Run, crew journal.Families, machine string) (err error) {
	if !r.CanServe(crew, nil) {
		return fmt.Errorf("work by %s, this fleet's first worker, needs %s outside that family, both here (%s) and on the run's own machine (%s)", crew.Worker,
			text.Count(r.Shared.CriticFamilies, "critic"), text.List(crew.Critics, 8), text.List(r.Shared.Crew.Critics, 8))
	}
	if err := errors.Join(c.Sprints.Pool.RemoveLeftovers(), c.Sprints.Pool.Clone.FetchRemote(ctx, c.Remote, r.Baseline.Base)); err != nil {
		return err
	}
	if c.Sprints.Gates, err = gate.Open(ctx, c.Sprints.Pool, c.Sprints.Log, nil); err != nil {
		return err
	}
	c.Sprints.Gates.Machine = machine
	ours, err := c.Sprints.Gates.Baseline(ctx, r.Board, r.Baseline.Base)
	failing := slices.DeleteFunc(ours.Failing, func(id string) bool {
		return slices.Contains(r.Baseline.Failing, id) || slices.Contains(r.Baseline.Flaky, id)
	})
	if len(failing) > 0 {
		return fmt.Errorf("tests that pass on the run's own machine fail here: %s", text.List(failing, 5))
	}
	return err
}

// Node takes the steps of the sprints that are placed on it.
type Node struct {
	engine *engine.Engine
	ready  chan struct{} // closed once it has joined
	c      *Scheduler
	taken  sync.Map // placements whose job has come, by Seq
}

// Listen opens a node's queue. That comes before it joins, so that no sprint waits for it.
func Listen(database, node string) (n *Node, err error) {
	n = &Node{ready: make(chan struct{})}
	n.engine, err = engine.Listen(database, node, n.step)
	return n, err
}

// Close stops the steps in flight.
func (n *Node) Close() error { return n.engine.Stop() }

// Serve works with c, whose log has the node's lease, until the run needs the node no more.
func (n *Node) Serve(ctx context.Context, c *Scheduler, patience time.Duration) error {
	n.c = c
	close(n.ready)
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case err := <-n.engine.Errors():
			return err
		case <-time.After(pollEvery):
		}
		var missing []string
		wanted, err := state.Read(ctx, c.State, func(r *state.Run) bool {
			for id, p := range r.Placed {
				if _, came := n.taken.Load(p.Seq); p.Node == c.Sprints.Log.Node && !came && time.Since(p.Since) > patience {
					n.taken.Store(p.Seq, true)
					missing = append(missing, id)
				}
			}
			return r.HasNode(c.Sprints.Log.Node)
		})
		if !wanted {
			return err
		}
		if holder, err := c.Sprints.Log.LeaseHolder(ctx); holder == "" {
			return err
		}
		for _, id := range missing {
			if err := c.handBack(ctx, id, ""); err != nil {
				return err
			}
		}
	}
}

// step takes all the steps of one stay, so that no checkpoint lies between a job's start and its sprint's return.
func (n *Node) step(ctx context.Context, j engine.Workflow) (done bool, err error) {
	select {
	case <-n.ready:
	case <-ctx.Done():
		return false, ctx.Err()
	}
	if _, twice := n.taken.LoadOrStore(int64(j.Episode), true); twice {
		return true, nil
	}
	c := n.c
	s, err := state.Read(ctx, c.State, func(r *state.Run) state.Sprint {
		s, _ := r.Sprint(j.Sprint)
		return s
	})
	for j.Episode = s.Steering.Wakeups; !done && err == nil; {
		done, err = c.step(ctx, j)
	}
	if t, ok := errors.AsType[trouble](err); ok {
		return true, c.handBack(ctx, j.Sprint, string(t))
	} else if err != nil {
		return false, err
	}
	return true, c.handBack(ctx, j.Sprint, "")
}

// trouble is what keeps one node from a step. Another may not have it, so no person is asked.
type trouble string

func (t trouble) Error() string { return string(t) }

func (c *Scheduler) handBack(ctx context.Context, sprint, trouble string) error {
	c.arrived.Delete(sprint)
	_ = c.Sprints.Pool.RemoveSprintLanes(sprint) // the next arrival reports what cannot be removed
	return c.Sprints.Log.For(sprint).Append(ctx, journal.SprintReleased{Node: c.Sprints.Log.Node, Trouble: trouble})
}
