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

func (m Manager) work(ctx context.Context, job Job) (_ journal.Event, err error) {
	s := job.Sprint
	w := worker.Worker{Models: heeding{m.Models, job.Void}, Room: m.Models.Room(llm.Worker, nil), Log: m.Log.For(s.ID), Yard: m.Yard, Shelf: m.Shelf,
		Board: job.Board, Sprint: s, Needs: job.Needs, Failing: job.Failing}
	if s.Tasks() != nil {
		return m.fan(ctx, job, w)
	}
	spec := m.Lane(job.Board, s)
	if w.Lane, err = m.Yard.Lane(ctx, spec); err != nil {
		return nil, err
	}
	result, err := w.Work(ctx)
	if err != nil {
		return nil, err
	}
	tree, err := w.Lane.Work(ctx)
	if err != nil {
		return nil, err
	}
	if result.Question != "" {
		return journal.Halted{Why: journal.Asked, Text: result.Question}, spec.Save(ctx, tree)
	}
	return m.submit(ctx, job, journal.Submitted{Tree: tree, Account: result.Account})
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
func (m Manager) fan(ctx context.Context, job Job, w worker.Worker) (journal.Event, error) {
	s := job.Sprint
	joined, err := coordinator.Fan(ctx, w, func(t journal.Task) workspace.LaneSpec { return m.TaskLane(job.Board, s, t) }, m.Limits.Parallel)
	if err != nil {
		return nil, err
	}
	if s.Divided.Rest != "" || s.Behind || len(s.Findings) > 0 || slices.ContainsFunc(joined.Shares, func(share journal.Share) bool { return share.Question != "" }) {
		return joined, m.Lane(job.Board, s).Save(ctx, joined.Tree)
	}
	account := journal.Account{Summary: joined.Summary()}
	for _, share := range joined.Shares {
		account.Files = append(account.Files, share.Files...)
	}
	return m.submit(ctx, job, journal.Submitted{Tree: joined.Tree, Account: account, Shares: joined.Shares})
}

func (m Manager) submit(ctx context.Context, job Job, e journal.Submitted) (_ journal.Event, err error) {
	s := job.Sprint
	if e.Dictated, err = dictation.Find(ctx, m.Yard.Clone, s, e.Tree); err != nil {
		return nil, err
	}
	s.Credit(e.Dictated) // for the commit's trailers
	e.Commit, err = m.commit(ctx, s, s.ID, e.Tree, fmt.Sprint("round ", s.Round))
	return e, err
}
