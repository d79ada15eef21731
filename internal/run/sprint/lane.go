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

// Lane describes a sprint's lane.
func (m Manager) Lane(b board.Board, s state.Sprint) workspace.LaneSpec { return m.lane(b, s, s.ID) }

// TaskLane describes the lane of one of its tasks. No id holds a plus sign.
func (m Manager) TaskLane(b board.Board, s state.Sprint, t journal.Task) workspace.LaneSpec {
	return m.lane(b, s, fmt.Sprintf("%s+%d+%s", s.ID, s.Attempt+1, t.ID))
}

func (m Manager) lane(b board.Board, s state.Sprint, name string) workspace.LaneSpec {
	spec := workspace.LaneSpec{
		Sprint: name, Base: s.Base, Tree: s.Tree, Setup: b.Setup,
		Ignore: func(path string) bool { return b.TestReport != "" && board.Match([]string{b.TestReport}, path) },
		Save: func(ctx context.Context, tree string) error {
			_, err := m.commit(ctx, s, name, tree, "unfinished work")
			return err
		},
	}
	if m.Ships {
		spec.Ship = func(tree string, pack []byte) journal.Event {
			return journal.Shipped{InThread: journal.Shipments(s.ID), Pack: pack, Lane: name, Round: s.Round, Tree: tree}
		}
	}
	return spec
}

// RetireTasks removes the lanes of tasks that are joined.
func (m Manager) RetireTasks(b board.Board, s state.Sprint) error {
	for _, share := range s.Shares {
		if err := m.Yard.Retire(m.TaskLane(b, s, journal.Task{ID: share.Task}).Sprint); err != nil {
			return err
		}
	}
	return nil
}

// commit makes a lane's work one commit on its base, and shows it to the
// user on one of the run's branches. The same work keeps the same commit.
func (m Manager) commit(ctx context.Context, s state.Sprint, branch, tree, what string) (string, error) {
	clone := m.Yard.Clone
	var commit string
	var err error
	if s.Submitted != nil && s.Submitted.Tree == tree {
		commit = s.Submitted.Commit
	} else if commit, err = clone.Commit(ctx, tree, s.Base, laneMessage(m.Log.Run, s, what)); err != nil {
		return "", err
	}
	hazards, err := scan.Scan(ctx, clone, s.Base, commit, s.Exempt)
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
func (m Manager) rebase(ctx context.Context, job Job) (_ journal.Event, err error) {
	s := job.Sprint
	e := journal.Rebased{Base: job.Tip}
	tree, err := m.Yard.Clone.Tree(ctx, cmp.Or(s.Tree, s.Base))
	if s.Working && err == nil { // its lane holds more than that
		var lane *workspace.Lane
		lane, err = m.Yard.Lane(ctx, m.Lane(job.Board, s))
		if err == nil {
			tree, err = lane.Work(ctx)
		}
	}
	if err != nil {
		return nil, err
	}
	if s.Afresh {
		aside := fmt.Sprintf("%s.attempt%d", s.ID, s.Attempt+1)
		_, err = m.commit(ctx, s, aside, tree, "work set aside")
		e.Aside = state.Branch(m.Log.Run, aside)
		return e, err
	}
	commit, err := m.commit(ctx, s, s.ID, tree, "unfinished work")
	if err != nil {
		return nil, err
	}
	e.Tree, e.Conflicts, err = m.Yard.Clone.Merge(ctx, commit, job.Tip)
	e.Checks = Conflicted(e.Conflicts, "Work that this task needs was finished, and is now in your files.")
	return e, err
}

// Conflicted tells a worker of the conflicts that a merge has left in its lane, if any.
func Conflicted(files []string, why string) []journal.Check {
	if len(files) == 0 {
		return nil
	}
	return []journal.Check{{Gate: journal.GateConflict, Detail: fmt.Sprintf("conflicts in %s\n%s Between <<<<<<< and ======= is yours, "+
		"and from there to >>>>>>> is theirs. Keep what both meant, and remove the markers. A file with no markers was removed, "+
		"or is binary, on one side: `git show HEAD:FILE` is theirs.", text.List(files, 30), why)}}
}
