package sprint

import (
	"context"
	"fmt"
	"slices"

	"bob/internal/base/llm"
	"bob/internal/record/journal"
	"bob/internal/run/sprint/dictation"
	"bob/internal/run/worker"
	"bob/internal/run/worker/coordinator"
	"bob/internal/workspace"
)

func (m Runner) work(ctx context.Context, in Input) (_ journal.Event, err error) {
	s := in.Sprint
	w := worker.Worker{Models: heeding{m.Models, in.CheckCurrent}, PromptBytes: m.Models.PromptBytes(llm.Worker, nil), Log: m.Log.For(s.ID), Pool: m.Pool, Memory: m.Memory,
		Board: in.Board, Sprint: s, Needs: in.Needs, Failing: in.Failing}
	if s.Tasks() != nil {
		return m.fan(ctx, in, w)
	}
	spec := m.LaneSpec(in.Board, s)
	if w.Lane, err = m.Pool.Lane(ctx, spec); err != nil {
		return nil, err
	}
	result, err := w.Work(ctx)
	if err != nil {
		return nil, err
	}
	tree, err := w.Lane.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	if result.Question != "" {
		return journal.SprintHalted{Why: journal.Asked, Text: result.Question}, spec.Save(ctx, tree)
	}
	return m.submit(ctx, in, journal.WorkSubmitted{Tree: tree, Report: result.Report})
}

// heeding ends a conversation between two calls once its step is void, so
// that a person's word is heard at the next turn and no reply is wasted.
type heeding struct {
	llm.Model
	void func(context.Context) error
}

func (h heeding) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	if err := h.void(ctx); err != nil {
		return llm.Reply{}, err
	}
	return h.Model.Complete(ctx, req)
}

// fan sends the tasks' work straight to the gates, unless something is left for one worker to do first.
func (m Runner) fan(ctx context.Context, in Input, w worker.Worker) (journal.Event, error) {
	s := in.Sprint
	joined, err := coordinator.RunTasks(ctx, w, func(t journal.Task) workspace.LaneSpec { return m.TaskLaneSpec(in.Board, s, t) }, m.Limits.Parallel)
	if err != nil {
		return nil, err
	}
	if s.Division.Divided.Rest != "" || s.Workspace.Behind || len(s.Verdicts.Findings) > 0 || slices.ContainsFunc(joined.TaskResults, func(share journal.TaskResult) bool { return share.Question != "" }) {
		return joined, m.LaneSpec(in.Board, s).Save(ctx, joined.Tree)
	}
	account := journal.WorkReport{Summary: joined.Summary()}
	for _, share := range joined.TaskResults {
		account.Files = append(account.Files, share.Files...)
	}
	return m.submit(ctx, in, journal.WorkSubmitted{Tree: joined.Tree, Report: account, TaskResults: joined.TaskResults})
}

func (m Runner) submit(ctx context.Context, in Input, e journal.WorkSubmitted) (_ journal.Event, err error) {
	s := in.Sprint
	if e.Dictated, err = dictation.Find(ctx, m.Pool.Clone, s, e.Tree); err != nil {
		return nil, err
	}
	s.AddAuthors(e.Dictated) // for the commit's trailers
	e.Commit, err = m.commit(ctx, s, s.ID, e.Tree, fmt.Sprint("round ", s.Rounds.Current))
	return e, err
}
