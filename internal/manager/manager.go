// Package manager takes one sprint through work, gates and audit, again and
// again, until it converges or needs a person.
package manager

import (
	"context"
	"fmt"
	"path/filepath"

	"bob/internal/audit"
	"bob/internal/board"
	"bob/internal/checkout"
	"bob/internal/gate"
	"bob/internal/journal"
	"bob/internal/llm"
	"bob/internal/route"
	"bob/internal/state"
	"bob/internal/worker"
)

// Manager holds what the sprints of a run share.
type Manager struct {
	Models *route.Router
	Log    journal.Log
	Yard   *checkout.Yard
	Gates  *gate.Keeper
	Rounds int
}

// Job is all that a step needs to know of its run.
type Job struct {
	Board     board.Board
	BoardFile string // its path in the repository, if it lies there
	Tip       string
	Failing   []string // tests that failed at the base
	Sprint    state.Sprint
	Needs     []state.Sprint
}

// JobOf picks a sprint's job out of a run's state.
func JobOf(r *state.Run, sprint state.Sprint) Job {
	job := Job{Board: r.Board, Tip: r.Tip, Failing: r.Prepared.Failing, Sprint: sprint}
	job.BoardFile, _ = filepath.Rel(r.Repo, r.BoardPath) // both are absolute
	for _, id := range sprint.Needs {
		need, _ := r.Sprint(id)
		job.Needs = append(job.Needs, need)
	}
	return job
}

// Step takes the sprint's next step short of a merge, and returns the event
// that records it. It may be taken twice, if a crash keeps that from the journal.
func (m Manager) Step(ctx context.Context, job Job) (journal.Event, error) {
	s := job.Sprint
	switch stage := s.Stage(); stage {
	case state.Brief:
		return m.brief(ctx, job)
	case state.Work:
		return m.work(ctx, job)
	case state.Gates:
		return m.Gates.Lane(ctx, job.Board, s)
	case state.Audit:
		return audit.Audit{Models: m.Models, Room: m.Models.Room(llm.Critic, s.Families()), Log: m.Log.For(s.ID),
			Yard: m.Yard, Board: job.Board, BoardFile: job.BoardFile, Sprint: s}.Run(ctx)
	default:
		return nil, fmt.Errorf("the stage %s is not the manager's", stage)
	}
}

func (m Manager) brief(ctx context.Context, job Job) (journal.Event, error) {
	s := job.Sprint
	if halt, stuck := impasse(s, m.Rounds); stuck {
		return halt, nil
	}
	if s.Base == "" {
		s.Base = job.Tip
	}
	return journal.RoundBegan{Round: s.Round + 1, Base: s.Base}, m.Yard.Refresh(ctx, m.Lane(job.Board, s))
}

func (m Manager) work(ctx context.Context, job Job) (journal.Event, error) {
	s := job.Sprint
	spec := m.Lane(job.Board, s)
	lane, err := m.Yard.Lane(ctx, spec)
	if err != nil {
		return nil, err
	}
	result, err := worker.Worker{Models: m.Models, Room: m.Models.Room(llm.Worker, nil), Log: m.Log.For(s.ID), Yard: m.Yard, Lane: lane,
		Board: job.Board, Sprint: s, Needs: job.Needs, Failing: job.Failing}.Work(ctx)
	if err != nil {
		return nil, err
	}
	tree, err := lane.Work(ctx)
	if err != nil {
		return nil, err
	}
	if result.Question != "" {
		return journal.Halted{Why: journal.Asked, Text: result.Question}, spec.Save(ctx, tree)
	}
	commit, err := m.commit(ctx, s, tree, fmt.Sprint("round ", s.Round))
	return journal.Submitted{Commit: commit, Tree: tree, Account: result.Account}, err
}

// Lane describes a sprint's lane.
func (m Manager) Lane(b board.Board, s state.Sprint) checkout.LaneSpec {
	return checkout.LaneSpec{
		Sprint: s.ID, Base: s.Base, Tree: s.Tree, Setup: b.Setup,
		Ignore: func(path string) bool { return b.TestReport != "" && board.Match([]string{b.TestReport}, path) },
		Save: func(ctx context.Context, tree string) error {
			_, err := m.commit(ctx, s, tree, "unfinished work")
			return err
		},
	}
}

// commit makes the lane's work one commit on its base, and shows it to the
// user on the lane's branch. The same work keeps the same commit.
func (m Manager) commit(ctx context.Context, s state.Sprint, tree, what string) (string, error) {
	clone := m.Yard.Clone
	var commit string
	var err error
	if s.Submitted != nil && s.Submitted.Tree == tree {
		commit = s.Submitted.Commit
	} else if commit, err = clone.Commit(ctx, tree, s.Base, laneMessage(m.Log.Run, s, what)); err != nil {
		return "", err
	}
	// A lane's branch is only for looking at, so the sprint goes on without it.
	if err := clone.Publish(ctx, state.Branch(m.Log.Run, s.ID), commit); err != nil && ctx.Err() == nil {
		return commit, m.Log.For(s.ID).Append(ctx, journal.Warned{Text: "the lane's branch was not updated: " + err.Error()})
	}
	return commit, ctx.Err()
}
