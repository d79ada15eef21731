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
	"bob/internal/workspace"
)

// CheckBaseline checks that this machine can serve a run as a node, and sets s.Sprints.Gates. Its fleet must have enough
// independent critics. The base must also pass the same tests as on the run's own machine, or workers would be blamed
// for the difference.
func (s *Scheduler) CheckBaseline(ctx context.Context, r *state.Run, families journal.Families, machine string) error {
	if !r.CanServe(families, nil) {
		return fmt.Errorf("work by %s, this fleet's first worker, needs %s outside that family, "+
			"both here (%s) and on the run's own machine (%s)",
			families.Worker, text.Count(r.Shared.CriticFamilies, "critic"), text.List(families.Critics, 8), text.List(r.Shared.Crew.Critics, 8))
	}
	pool := s.Sprints.Pool
	if err := errors.Join(pool.RemoveLeftovers(), pool.Clone.FetchBase(ctx, s.Remote, r.Baseline.Base, r.View)); err != nil {
		return err
	}
	gates, err := gate.Open(ctx, pool, s.Sprints.Log, nil)
	if err != nil {
		return err
	}
	gates.Machine = machine
	gates.Lenient = !r.StrictBaseline
	s.Sprints.Gates = gates

	here, err := gates.Baseline(ctx, r.Board, r.Baseline.Base)
	failingOnlyHere := slices.DeleteFunc(here.Failing, func(test string) bool {
		return slices.Contains(r.Baseline.Failing, test) || slices.Contains(r.Baseline.Flaky, test)
	})
	if len(failingOnlyHere) > 0 {
		return fmt.Errorf("tests that pass on the run's own machine fail here: %s", text.List(failingOnlyHere, 5))
	}
	return err
}

// Node takes the steps of the sprints that a run's scheduler places on this machine.
type Node struct {
	engine *engine.Engine
	// handled has the Seq of each placement whose workflow has arrived, or is no longer waited for.
	handled sync.Map

	// serving is closed once Serve has set dispatcher and pool.
	serving    chan struct{}
	dispatcher *dispatcher
	pool       *workspace.Pool
}

// Listen opens a node's queue. Call it before the node joins the run, so that no sprint is placed on a node without a queue.
func Listen(database, name string) (*Node, error) {
	n := &Node{serving: make(chan struct{})}
	var err error
	n.engine, err = engine.Listen(database, name, n.runPlacement)
	return n, err
}

// Close cancels the steps in flight, and waits for them.
func (n *Node) Close() error { return n.engine.Stop() }

// Serve takes steps with the dependencies of s, whose log must have the node's lease. It returns when the node is dismissed,
// or the run's scheduler is gone. A sprint whose workflow does not arrive within the timeout is released.
func (n *Node) Serve(ctx context.Context, s *Scheduler, timeout time.Duration) error {
	n.dispatcher = s.newDispatcher(nil)
	n.pool = s.Sprints.Pool
	close(n.serving)
	log := n.dispatcher.log
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case err := <-n.engine.Errors():
			return err
		case <-time.After(pollInterval):
		}
		var overdue []string
		member, err := state.Read(ctx, s.State, func(r *state.Run) bool {
			overdue = n.collectOverdue(r, timeout)
			return r.HasNode(log.Node)
		})
		if err != nil || !member {
			return err
		}
		if holder, err := log.LeaseHolder(ctx); holder == "" {
			return err
		}
		for _, id := range overdue {
			if err := n.release(ctx, id, ""); err != nil {
				return err
			}
		}
	}
}

// collectOverdue returns the sprints on this node whose workflow has not arrived in time, and marks them as handled.
func (n *Node) collectOverdue(r *state.Run, timeout time.Duration) []string {
	var overdue []string
	for id, p := range r.Placed {
		if p.Node != n.dispatcher.log.Node || time.Since(p.Since) <= timeout {
			continue
		}
		if _, handled := n.handled.LoadOrStore(p.Seq, true); !handled {
			overdue = append(overdue, id)
		}
	}
	return overdue
}

// runPlacement takes all the steps of a sprint that can be taken on this node, and releases the sprint. To the engine that is
// a single step, so no checkpoint lies between the start of the workflow and the release.
func (n *Node) runPlacement(ctx context.Context, w engine.Workflow) (done bool, err error) {
	select {
	case <-n.serving:
	case <-ctx.Done():
		return false, ctx.Err()
	}
	// In a node's queue, a workflow's generation is the Seq of its placement.
	if _, handled := n.handled.LoadOrStore(int64(w.Generation), true); handled {
		return true, nil
	}
	w.Generation, err = state.Read(ctx, n.dispatcher.state, func(r *state.Run) int {
		s, _ := r.Sprint(w.Sprint)
		return s.Steering.Wakeups
	})
	for !done && err == nil {
		done, err = n.dispatcher.step(ctx, w)
	}
	if failure, ok := errors.AsType[nodeError](err); ok {
		return true, n.release(ctx, w.Sprint, failure.Error())
	} else if err != nil {
		return false, err
	}
	return true, n.release(ctx, w.Sprint, "")
}

// nodeError is the failure of a step on a node. Another machine may succeed, so the sprint is released and does not halt.
type nodeError string

func (e nodeError) Error() string { return string(e) }

// release gives a sprint back to the scheduler. The failure is empty unless the node could not take one of its steps.
func (n *Node) release(ctx context.Context, sprintID, failure string) error {
	n.dispatcher.transport.forget(sprintID)
	// If a lane cannot be removed, that is reported when the sprint is next received here.
	_ = n.pool.RemoveSprintLanes(sprintID)
	log := n.dispatcher.log
	return log.For(sprintID).Append(ctx, journal.SprintReleased{Node: log.Node, Trouble: failure})
}
