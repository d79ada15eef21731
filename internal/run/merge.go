package run

import (
	"context"

	"bob/internal/base/text"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/sprint"
)

// mergeTarget is the integration branch at the start of a merge.
type mergeTarget struct {
	tip string
	// digest is that of the run's journal so far.
	digest string
	// others lists the sprints that merged after the base of the sprint's lane.
	others []state.Sprint
}

// merge merges a converged sprint with the tip, and runs the gates on the result. It returns a [journal.SprintMerged],
// or a [journal.MergeRejected] that sends the sprint back to its worker with the other sprints' work in its lane.
func (d *dispatcher) merge(ctx context.Context, in sprint.Input) (journal.Event, error) {
	s := in.Sprint
	// The tip is read again, because in.Tip is from before this step had mergeMu.
	target, err := state.Read(ctx, d.state, func(r *state.Run) mergeTarget {
		return mergeTarget{tip: r.Tip, digest: r.Digest, others: r.MergedSince(s.Workspace.Base)}
	})
	if err != nil {
		return nil, err
	}
	tree, conflicts, err := d.git.Merge(ctx, s.Verdicts.Submitted.Commit, target.tip)
	if err != nil {
		return nil, err
	}
	if len(conflicts) > 0 {
		checks := sprint.ConflictChecks(conflicts, target.describeOthers())
		return journal.MergeRejected{Base: target.tip, Tree: tree, Conflicts: conflicts, Checks: checks}, nil
	}

	commit, err := d.commitMerge(ctx, s, target, tree)
	if err != nil {
		return nil, err
	}
	merged, err := d.gates.CheckMerge(ctx, in.Board, s, target.tip, commit, target.others)
	failures := journal.Failures(merged.Checks)
	if len(failures) == 0 {
		return merged, err
	}
	if len(target.others) > 0 {
		failures[0].Detail += "\n\n" + target.describeOthers() + " Yours passed alone, but fails together with it."
	}
	return journal.MergeRejected{Base: target.tip, Tree: tree, Checks: failures}, err
}

// describeOthers returns the sentence that tells a worker whose work a merge has put in its lane.
func (t mergeTarget) describeOthers() string {
	var ids []string
	for _, other := range t.others {
		ids = append(ids, other.ID)
	}
	return "Other work (" + text.List(ids, 10) + ") was finished meanwhile, and is now in your files."
}

// commitMerge returns the sprint's one commit on top of the tip. The final review gets no commit
// if it changed nothing, which happens when all of its findings were declined.
func (d *dispatcher) commitMerge(ctx context.Context, s state.Sprint, target mergeTarget, tree string) (string, error) {
	tipTree, err := d.git.Tree(ctx, target.tip)
	if err != nil {
		return "", err
	}
	if s.Final && tree == tipTree {
		return target.tip, nil
	}
	return d.git.Commit(ctx, tree, target.tip, sprint.MergeMessage(d.log.Run, target.digest, s))
}

// publish makes a merged sprint green. It moves the user's integration branch, removes the lane, and stores the sprint's lessons.
func (d *dispatcher) publish(ctx context.Context, s state.Sprint) ([]journal.Event, error) {
	if err := d.publishTip(ctx); err != nil {
		return nil, err
	}
	if err := d.lanes.Remove(s.ID); err != nil {
		return nil, err
	}
	return append([]journal.Event{journal.MergePublished{}}, d.learn(ctx, s)...), nil
}

// publishTip moves the integration branch to the run's tip, in the user's repository and on any remote.
func (d *dispatcher) publishTip(ctx context.Context) error {
	d.publishMu.Lock()
	defer d.publishMu.Unlock()
	tip, err := state.Read(ctx, d.state, func(r *state.Run) string { return r.Tip })
	if err != nil {
		return err
	}
	if err := d.git.Publish(ctx, state.Branch(d.log.Run, state.Integration), tip); err != nil {
		return err
	}
	return d.transport.pushTip(ctx, tip)
}
