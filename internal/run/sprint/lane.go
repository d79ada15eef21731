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
)

func (l Loop) laneSpec(b board.Board, s state.Sprint) workspace.LaneSpec {
	return l.namedLaneSpec(b, s, s.ID)
}

func (l Loop) taskLaneSpec(b board.Board, s state.Sprint, t journal.Task) workspace.LaneSpec {
	return l.namedLaneSpec(b, s, taskLaneName(s, t.ID))
}

// taskLaneName returns the name of a task's lane and branch. No id contains a plus sign, so the name is unique.
func taskLaneName(s state.Sprint, task string) string {
	return fmt.Sprintf("%s+%d+%s", s.ID, s.Rounds.Attempt+1, task)
}

func (l Loop) namedLaneSpec(b board.Board, s state.Sprint, name string) workspace.LaneSpec {
	spec := workspace.LaneSpec{
		Sprint:  name,
		Base:    s.Workspace.Base,
		Tree:    s.Workspace.Tree,
		Project: b.Project,
		Ignore:  func(path string) bool { return b.TestReport != "" && board.Match([]string{b.TestReport}, path) },
		Save: func(ctx context.Context, tree string) error {
			_, err := l.commitLane(ctx, s, name, tree, "unfinished work")
			return err
		},
	}
	if submitted := s.Verdicts.Submitted; submitted != nil {
		spec.Tidied = submitted.Tidied
	}
	if l.Shared {
		spec.Send = func(tree string, pack []byte) journal.Event {
			return journal.WorkSent{InThread: journal.WorkSentThread(s.ID), Pack: pack, Lane: name, Round: s.Rounds.Current, Tree: tree}
		}
	}
	return spec
}

// removeTaskLanes removes the lanes of the sprint's tasks once they are joined.
func (l Loop) removeTaskLanes(s state.Sprint) error {
	for _, result := range s.Division.Results {
		if err := l.Lanes.Remove(taskLaneName(s, result.Task)); err != nil {
			return err
		}
	}
	return nil
}

// commitLane makes a tree one commit on the sprint's base, and publishes that on one of the run's branches.
// A tree that is already submitted keeps its commit.
func (l Loop) commitLane(ctx context.Context, s state.Sprint, branch, tree, subject string) (commit string, err error) {
	if last := s.Verdicts.Submitted; last != nil && last.Tree == tree {
		commit = last.Commit
	} else {
		commit, err = l.Git.Commit(ctx, tree, s.Workspace.Base, laneMessage(l.Log.Run, s, subject))
		if err != nil {
			return "", err
		}
	}
	err = l.publishIfSafe(ctx, s, branch, commit)
	if err != nil && ctx.Err() == nil {
		// The branch is only there for the user to look at, so the sprint goes on without it.
		return commit, l.Log.For(s.ID).Append(ctx, LaneNotPublished(err))
	}
	return commit, ctx.Err()
}

// publishIfSafe moves a lane's branch in the user's repository, unless the commit contains a secret or the like.
func (l Loop) publishIfSafe(ctx context.Context, s state.Sprint, branch, commit string) error {
	problems, err := l.Git.Scan(ctx, s.Workspace.Base, commit, s.Exempt)
	if err != nil {
		return err
	}
	if len(problems) > 0 {
		return fmt.Errorf("the work holds %s", problems[0])
	}
	return l.Git.Publish(ctx, state.Branch(l.Log.Run, branch), commit)
}

// LaneNotPublished returns the warning that a lane's branch could not be moved.
func LaneNotPublished(cause error) journal.Warned {
	return journal.Warned{Text: "the lane's branch was not updated: " + cause.Error()}
}

// rebase moves a lane onto the tip, which has the work of the needs that the sprint has gained.
// The lane's own work is merged with the tip, or set aside on a branch if the sprint starts afresh.
func (l Loop) rebase(ctx context.Context, in Input) (journal.Event, error) {
	s := in.Sprint
	tree, err := l.latestTree(ctx, in)
	if err != nil {
		return nil, err
	}
	if s.Workspace.StartOver {
		branch := fmt.Sprintf("%s.attempt%d", s.ID, s.Rounds.Attempt+1)
		_, err := l.commitLane(ctx, s, branch, tree, "work set aside")
		return journal.LaneRebased{Base: in.Tip, Aside: state.Branch(l.Log.Run, branch)}, err
	}
	commit, err := l.commitLane(ctx, s, s.ID, tree, "unfinished work")
	if err != nil {
		return nil, err
	}
	merged, conflicts, err := l.Git.Merge(ctx, commit, in.Tip)
	checks := ConflictChecks(conflicts, "Work that this task needs was finished, and is now in your files.")
	return journal.LaneRebased{Base: in.Tip, Tree: merged, Conflicts: conflicts, Checks: checks}, err
}

// latestTree returns the sprint's work so far. In the middle of a round, the lane is ahead of the journal.
func (l Loop) latestTree(ctx context.Context, in Input) (string, error) {
	s := in.Sprint
	if s.Rounds.Working {
		return l.Lanes.Snapshot(ctx, l.laneSpec(in.Board, s))
	}
	return l.Git.Tree(ctx, cmp.Or(s.Workspace.Tree, s.Workspace.Base))
}

// ConflictChecks returns the failed check that tells a worker about the conflicts that a merge has left in its lane.
// It returns nil if there are none. The cause is a sentence that says why the merge was made.
func ConflictChecks(files []string, cause string) []journal.Check {
	if len(files) == 0 {
		return nil
	}
	detail := fmt.Sprintf("conflicts in %s\n%s Between <<<<<<< and ======= is yours, "+
		"and from there to >>>>>>> is theirs. Keep what both meant, and remove the markers. A file with no markers was removed, "+
		"or is binary, on one side: `git show HEAD:FILE` is theirs.", text.List(files, 30), cause)
	return []journal.Check{{Gate: journal.GateConflict, Detail: detail}}
}
