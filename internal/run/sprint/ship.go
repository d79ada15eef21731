package sprint

import (
	"cmp"
	"context"
	"fmt"

	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/workspace"
)

// In a run that nodes serve, unfinished work travels in the journal, in the transaction of the
// event that names it. So the record is never ahead of the work, and a node needs to move no ref.

// Send returns what must be recorded with a step's event for other machines to follow it.
func (m Runner) Send(ctx context.Context, s state.Sprint, event journal.Event) (_ []journal.Event, err error) {
	var pack []byte
	switch e := event.(type) {
	case journal.WorkSubmitted:
		pack, err = m.Pool.Clone.Pack(ctx, s.Workspace.Base, e.Commit)
	case journal.TasksJoined:
		pack, err = m.Pool.Clone.PackTree(ctx, s.Workspace.Base, e.Tree)
	case journal.MergeRejected:
		pack, err = m.Pool.Clone.PackTree(ctx, e.Base, e.Tree)
	case journal.LaneRebased:
		if e.Tree != "" {
			pack, err = m.Pool.Clone.PackTree(ctx, e.Base, e.Tree)
		}
	}
	if len(pack) > workspace.MaxPackBytes {
		err = fmt.Errorf("the work packs to more than %d MiB, which is too much to pass between machines; build this sprint without --remote", workspace.MaxPackBytes>>20)
	}
	if pack == nil || err != nil {
		return nil, err
	}
	return []journal.Event{journal.WorkSent{InThread: journal.WorkSentThread(s.ID), Pack: pack}}, nil
}

// Receive makes a sprint's work here what the journal says it is, wherever it was before.
// It returns the tree of the sprint's own lane, if that holds any work.
func (m Runner) Receive(ctx context.Context, s state.Sprint) (tree string, err error) {
	shipments, err := journal.All[journal.WorkSent](ctx, m.Log, journal.WorkSentThread(s.ID).Thread)
	if err != nil {
		return "", err
	}
	lanes := map[string]string{}
	for _, e := range shipments {
		if err := m.Pool.Clone.Unpack(ctx, e.Pack); err != nil {
			return "", err
		}
		if e.Lane != "" && e.Round == s.Rounds.Current && s.Rounds.Working {
			lanes[e.Lane] = e.Tree
		}
	}
	if err := m.Pool.RemoveSprintLanes(s.ID); err != nil {
		return "", err
	}
	for lane, tree := range lanes {
		if err := m.Pool.RestoreLane(lane, tree); err != nil {
			return "", err
		}
	}
	return cmp.Or(lanes[s.ID], s.Workspace.Tree), nil
}

// PublishLane puts work that was done on a node on its lane's branch, for a person to look at.
func (m Runner) PublishLane(ctx context.Context, s state.Sprint) error {
	tree, err := m.Receive(ctx, s)
	if tree != "" && err == nil {
		_, err = m.commit(ctx, s, s.ID, tree, "unfinished work")
	}
	return err
}
