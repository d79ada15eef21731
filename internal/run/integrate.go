package run

import (
	"context"

	"bob/internal/base/text"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/sprint"
)

// front is the integration branch as a lane meets it.
type front struct {
	tip, record string
	since       []state.Sprint // merged after the lane's base
}

func (c *Scheduler) front(ctx context.Context, base string) (front, error) {
	return state.Read(ctx, c.State, func(r *state.Run) front { return front{r.Tip, r.Digest, r.MergedSince(base)} })
}

// merge joins a converged lane with the tip and runs the gates on the result.
// What fails goes back to the worker, with the others' work in its lane.
func (c *Scheduler) merge(ctx context.Context, in sprint.Input) (journal.Event, error) {
	s := in.Sprint
	clone := c.Sprints.Pool.Clone
	f, err := c.front(ctx, s.Workspace.Base)
	if err != nil {
		return nil, err
	}
	var others []string
	for _, other := range f.since {
		others = append(others, other.ID)
	}
	joined := "Other work (" + text.List(others, 10) + ") was finished meanwhile, and is now in your files."

	tree, conflicts, err := clone.Merge(ctx, s.Verdicts.Submitted.Commit, f.tip)
	if err != nil {
		return nil, err
	}
	back := journal.MergeRejected{Base: f.tip, Tree: tree, Conflicts: conflicts, Checks: sprint.ConflictChecks(conflicts, joined)}
	if len(conflicts) > 0 {
		return back, nil
	}

	commit := f.tip
	if was, err := clone.Tree(ctx, f.tip); err != nil {
		return nil, err
	} else if tree != was || !s.Final { // whose findings may all have been declined
		if commit, err = clone.Commit(ctx, tree, f.tip, sprint.MergeMessage(c.Sprints.Log.Run, f.record, s)); err != nil {
			return nil, err
		}
	}
	merged, err := c.Sprints.Gates.CheckMerge(ctx, in.Board, s, f.tip, commit, f.since)
	back.Checks = journal.Failures(merged.Checks)
	if len(back.Checks) == 0 {
		return merged, err
	}
	if len(others) > 0 {
		back.Checks[0].Detail += "\n\n" + joined + " Yours passed alone, but fails together with it."
	}
	return back, err
}

// publish moves the user's integration branch to the tip, which has the sprint.
func (c *Scheduler) publish(ctx context.Context, s state.Sprint) (journal.Event, error) {
	// Reading the tip and moving the branch go together, so it never moves back.
	c.publishing.Lock()
	defer c.publishing.Unlock()
	f, err := c.front(ctx, s.Verdicts.Merged.Commit)
	if err != nil {
		return nil, err
	}
	if err := c.Sprints.Pool.Clone.Publish(ctx, state.Branch(c.Sprints.Log.Run, state.Integration), f.tip); err != nil {
		return nil, err
	}
	if c.Sprints.Shared {
		if err := c.insist(ctx, func() error { return c.Sprints.Pool.Clone.Push(ctx, c.Remote, state.Integration, f.tip) }); err != nil {
			return nil, err
		}
	}
	return journal.MergePublished{}, c.Sprints.Pool.RemoveLane(s.ID)
}
