package sprint

import (
	"cmp"
	"context"
	"fmt"

	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/workspace"
)

// In a run that nodes serve, unfinished work moves between machines as git packs in the journal. A pack is
// written in the same transaction as the event that names its work. So the journal never names work that it
// lacks, and a node moves no ref.

// Send returns the events that must be recorded with a step's event, so that other machines can get the work
// that it names.
func (r Deps) Send(ctx context.Context, s state.Sprint, event journal.Event) (_ []journal.Event, err error) {
	var pack []byte
	switch e := event.(type) {
	case journal.WorkSubmitted:
		pack, err = r.Pool.Clone.Pack(ctx, s.Workspace.Base, e.Commit)
	case journal.TasksJoined:
		pack, err = r.Pool.Clone.PackTree(ctx, s.Workspace.Base, e.Tree)
	case journal.MergeRejected:
		pack, err = r.Pool.Clone.PackTree(ctx, e.Base, e.Tree)
	case journal.LaneRebased:
		if e.Tree != "" {
			pack, err = r.Pool.Clone.PackTree(ctx, e.Base, e.Tree)
		}
	}
	if len(pack) > workspace.MaxPackBytes {
		return nil, fmt.Errorf("the work packs to more than %d MiB, which is too much to pass between machines; "+
			"build this sprint without --remote", workspace.MaxPackBytes>>20)
	}
	if pack == nil || err != nil {
		return nil, err
	}
	return []journal.Event{journal.WorkSent{InThread: journal.WorkSentThread(s.ID), Pack: pack}}, nil
}

// Receive makes this machine's copy of a sprint's work match the journal, wherever the work was done. It
// returns the tree of the sprint's own lane, or "" if that contains no work.
func (r Deps) Receive(ctx context.Context, s state.Sprint) (tree string, err error) {
	sent, err := journal.All[journal.WorkSent](ctx, r.Log, journal.WorkSentThread(s.ID).Thread)
	if err != nil {
		return "", err
	}
	lanes := map[string]string{}
	for _, e := range sent {
		if err := r.Pool.Clone.Unpack(ctx, e.Pack); err != nil {
			return "", err
		}
		if e.Lane != "" && e.Round == s.Rounds.Current && s.Rounds.Working {
			lanes[e.Lane] = e.Tree
		}
	}
	if err := r.Pool.RemoveSprintLanes(s.ID); err != nil {
		return "", err
	}
	for lane, tree := range lanes {
		if err := r.Pool.RestoreLane(lane, tree); err != nil {
			return "", err
		}
	}
	return cmp.Or(lanes[s.ID], s.Workspace.Tree), nil
}

// PublishLane puts work that was done on a node on its lane's branch, for the user to look at.
func (r Deps) PublishLane(ctx context.Context, s state.Sprint) error {
	tree, err := r.Receive(ctx, s)
	if tree != "" && err == nil {
		_, err = r.Loop().commitLane(ctx, s, s.ID, tree, "unfinished work")
	}
	return err
}
