package sprint

import (
	"cmp"
	"context"
	"fmt"

	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/workspace"
	"bob/internal/workspace/scan"
)

// LaneSpec describes a sprint's lane.
func (m Runner) LaneSpec(b board.Board, s state.Sprint) workspace.LaneSpec { return m.lane(b, s, s.ID) }

// TaskLaneSpec describes the lane of one of its tasks. No id holds a plus sign.
func (m Runner) TaskLaneSpec(b board.Board, s state.Sprint, t journal.Task) workspace.LaneSpec {
	return m.lane(b, s, fmt.Sprintf("%s+%d+%s", s.ID, s.Rounds.Attempt+1, t.ID))
}

func (m Runner) lane(b board.Board, s state.Sprint, name string) workspace.LaneSpec {
	spec := workspace.LaneSpec{
		Sprint: name, Base: s.Workspace.Base, Tree: s.Workspace.Tree, Setup: b.Setup,
		Ignore: func(path string) bool { return b.TestReport != "" && board.Match([]string{b.TestReport}, path) },
		Save: func(ctx context.Context, tree string) error {
			_, err := m.commit(ctx, s, name, tree, "unfinished work")
			return err
		},
	}
	if m.Shared {
		spec.Send = func(tree string, pack []byte) journal.Event {
			return journal.WorkSent{InThread: journal.WorkSentThread(s.ID), Pack: pack, Lane: name, Round: s.Rounds.Current, Tree: tree}
		}
	}
	return spec
}

// RemoveTaskLanes removes the lanes of tasks that are joined.
func (m Runner) RemoveTaskLanes(b board.Board, s state.Sprint) error {
	for _, share := range s.Division.Results {
		if err := m.Pool.RemoveLane(m.TaskLaneSpec(b, s, journal.Task{ID: share.Task}).Sprint); err != nil {
			return err
		}
	}
	return nil
}

// commit makes a lane's work one commit on its base, and shows it to the
// user on one of the run's branches. The same work keeps the same commit.
func (m Runner) commit(ctx context.Context, s state.Sprint, branch, tree, what string) (string, error) {
	clone := m.Pool.Clone
	var commit string
	var err error
	if s.Verdicts.Submitted != nil && s.Verdicts.Submitted.Tree == tree {
		commit = s.Verdicts.Submitted.Commit
	} else if commit, err = clone.Commit(ctx, tree, s.Workspace.Base, laneMessage(m.Log.Run, s, what)); err != nil {
		return "", err
	}
	hazards, err := scan.Commit(ctx, clone, s.Workspace.Base, commit, s.Exempt)
	if err == nil && len(hazards) > 0 {
		err = fmt.Errorf("the work holds %s", hazards[0])
	} else if err == nil {
		err = clone.Publish(ctx, state.Branch(m.Log.Run, branch), commit)
	}
	// A lane's branch is only for looking at, so the sprint goes on without it.
	if err != nil && ctx.Err() == nil {
		return commit, m.Log.For(s.ID).Append(ctx, journal.Warned{Text: "the lane's branch was not updated: " + err.Error()})
	}
	return commit, ctx.Err()
}

// rebase brings a lane to the tip, which has what the sprint has come to need.
func (m Runner) rebase(ctx context.Context, in Input) (_ journal.Event, err error) {
	s := in.Sprint
	e := journal.LaneRebased{Base: in.Tip}
	tree, err := m.Pool.Clone.Tree(ctx, cmp.Or(s.Workspace.Tree, s.Workspace.Base))
	if s.Rounds.Working && err == nil { // its lane holds more than that
		var lane *workspace.Lane
		lane, err = m.Pool.Lane(ctx, m.LaneSpec(in.Board, s))
		if err == nil {
			tree, err = lane.Snapshot(ctx)
		}
	}
	if err != nil {
		return nil, err
	}
	if s.Workspace.StartOver {
		aside := fmt.Sprintf("%s.attempt%d", s.ID, s.Rounds.Attempt+1)
		_, err = m.commit(ctx, s, aside, tree, "work set aside")
		e.Aside = state.Branch(m.Log.Run, aside)
		return e, err
	}
	commit, err := m.commit(ctx, s, s.ID, tree, "unfinished work")
	if err != nil {
		return nil, err
	}
	e.Tree, e.Conflicts, err = m.Pool.Clone.Merge(ctx, commit, in.Tip)
	e.Checks = ConflictChecks(e.Conflicts, "Work that this task needs was finished, and is now in your files.")
	return e, err
}

// ConflictChecks tells a worker of the conflicts that a merge has left in its lane, if any.
func ConflictChecks(files []string, why string) []journal.Check {
	if len(files) == 0 {
		return nil
	}
	return []journal.Check{{Gate: journal.GateConflict, Detail: fmt.Sprintf("conflicts in %s\n%s Between <<<<<<< and ======= is yours, "+
		"and from there to >>>>>>> is theirs. Keep what both meant, and remove the markers. A file with no markers was removed, "+
		"or is binary, on one side: `git show HEAD:FILE` is theirs.", text.List(files, 30), why)}}
}
