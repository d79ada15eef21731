// Package sprint takes one sprint through work, gates and audit, again and
// again, until it converges or needs a person.
package sprint

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/config/fleet"
	"bob/internal/evidence/memory/tool"
	"bob/internal/evidence/screen"
	"bob/internal/model/route"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/audit"
	"bob/internal/run/gate"
	"bob/internal/run/worker"
	"bob/internal/run/worker/coordinator"
	"bob/internal/workspace"
)

// Manager holds what the sprints of a run share.
type Manager struct {
	Models  *route.Router
	Log     journal.Log
	Yard    *workspace.Yard
	Gates   *gate.Keeper
	Limits  fleet.Limits
	Shelf   *tool.Shelf
	Screens screen.Kit
	Ships   bool // its sprints move between machines
}

// Job is all that a step needs to know of its run.
type Job struct {
	Board     board.Board
	BoardFile string   // its path in the repository, if it lies there
	Base, Tip string   // of the integration branch
	Failing   []string // tests that failed at the base
	Demoted   []string // critics
	Merged    []string // sprints
	Retooled  bool     // some of which the present commands have not judged
	Sprint    state.Sprint
	Needs     []state.Sprint // and, up to a few, what those need

	// Void returns an error once the sprint has changed, and the step can count for nothing.
	Void func(context.Context) error
}

// JobOf picks a sprint's job out of a run's state.
func JobOf(r *state.Run, sprint state.Sprint) Job {
	job := Job{Board: r.Board, Base: r.Prepared.Base, Tip: r.Tip, Failing: r.Prepared.Failing, Merged: slices.Clip(r.Merges), Retooled: r.Retooled, Demoted: r.DemotedCritics, Sprint: sprint}
	job.BoardFile, _ = filepath.Rel(r.Repo, r.BoardPath) // both are absolute
	for ids, i := slices.Clone(sprint.Needs), 0; i < len(ids); i++ {
		need, _ := r.Sprint(ids[i])
		job.Needs = append(job.Needs, need)
		for _, id := range need.Needs {
			if len(ids) < mostTasks && !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	if sprint.Final && sprint.Reviewed != nil {
		job.narrow()
	}
	return job
}

const mostTasks = 10

// narrow gives the last repairs the tasks that they must stay true to: first
// those that their findings bear on.
func (job *Job) narrow() {
	var near, far []state.Sprint
	for _, need := range job.Needs {
		if slices.ContainsFunc(job.Sprint.Findings, func(f state.Finding) bool {
			return need.Allows(f.File) || slices.Contains(need.Done, board.Criterion{Means: board.Run, Text: f.Repro})
		}) {
			near = append(near, need)
		} else {
			far = append(far, need)
		}
	}
	job.Needs = append(near, far...)[:min(len(job.Needs), mostTasks)]
	for _, need := range job.Needs {
		job.Sprint.Goal += fmt.Sprintf("\n\nThe task %s, already built, still holds: %s", need.ID, text.Clip(need.Goal, 1500))
		for _, a := range need.Binding() {
			job.Sprint.Goal += "\nThe person who set it added: " + text.Line(a.Answer, 400)
		}
		for _, note := range need.Notes {
			job.Sprint.Goal += "\nThe person who set it added: " + text.Line(note, 400)
		}
		for _, f := range need.Findings {
			if f.Ruling.Verdict == journal.Overruled {
				job.Sprint.Goal += "\nThis was ruled to be no fault of it: " + text.Line(f.Problem, 400)
			}
		}
	}
}

// Step takes the sprint's next step short of a merge, and returns the event
// that records it. It may be taken twice, if a crash keeps that from the journal.
func (m Manager) Step(ctx context.Context, job Job) (journal.Event, error) {
	s := job.Sprint
	switch stage := s.Stage(); stage {
	case state.Review:
		return m.review(ctx, job)
	case state.Rebase:
		return m.rebase(ctx, job)
	case state.Brief:
		return m.brief(ctx, job)
	case state.Work:
		return m.work(ctx, job)
	case state.Gates:
		return m.gates(ctx, job)
	case state.Audit:
		if canary, err := m.canary(ctx, job); canary != nil || err != nil {
			return canary, err
		}
		return m.audit(job).Run(ctx)
	case state.Settle:
		return m.audit(job).Settle(ctx)
	default:
		return nil, fmt.Errorf("the stage %s is not the manager's", stage)
	}
}

func (m Manager) audit(job Job) audit.Audit {
	return audit.Audit{Models: m.Models, Families: m.Limits.CriticFamilies, Demoted: job.Demoted, Log: m.Log.For(job.Sprint.ID),
		Yard: m.Yard, Shelf: m.Shelf, Screens: m.Screens, Board: job.Board, BoardFile: job.BoardFile, Sprint: job.Sprint}
}

func (m Manager) review(ctx context.Context, job Job) (journal.Event, error) {
	branch := audit.Branch{Base: job.Base, Tip: job.Tip, Sprints: job.Needs}
	if len(job.Needs) > 1 { // or nothing came later to undo a criterion
		var err error
		if branch.Lapsed, err = m.Gates.Lapsed(ctx, job.Board, job.Tip); err != nil {
			return nil, err
		}
	}
	if job.Retooled {
		failed, err := m.Gates.Retooled(ctx, job.Board, job.Base, job.Tip)
		if err != nil {
			return nil, err
		}
		branch.Lapsed = append(branch.Lapsed, failed...)
	}
	return m.audit(job).Final(ctx, branch)
}

func (m Manager) brief(ctx context.Context, job Job) (journal.Event, error) {
	s := job.Sprint
	if halt, stuck := impasse(s, m.Limits.Rounds); stuck {
		return halt, nil
	}
	if s.Unopened() && !s.Final {
		if s.Briefed == nil && m.Models.Room(llm.Manager, nil) > 0 {
			return m.instruct(ctx, job)
		}
		if c := m.Counsel(job, llm.Coordinator); s.Divided == nil && c.Room() > 0 && coordinator.MayBeWide(s.Sprint) {
			return coordinator.Divide(ctx, c, s.Sprint, strings.TrimSpace(job.Terms()+"\n\n"+worker.Brief(s)))
		}
	}
	if s.Base == "" {
		s.Base = job.Tip
	}
	began := journal.RoundBegan{Round: s.Round + 1, Base: s.Base}
	spec := m.Lane(job.Board, s)
	if err := errors.Join(m.RetireTasks(job.Board, s), m.Yard.Refresh(ctx, spec)); err != nil || !s.Unopened() {
		return began, err
	}
	// The lane holds the base and is set up, so it serves to see what holds already.
	lane, err := m.Yard.Lane(ctx, spec)
	if err != nil {
		return nil, err
	}
	if began.Held, err = gate.Survey(ctx, lane.Copy, s.Sprint); err != nil {
		return nil, err
	}
	return began, lane.Reset(ctx)
}

// gates keeps a commit that passes, so that anyone can repeat its proofs.
func (m Manager) gates(ctx context.Context, job Job) (journal.Event, error) {
	s := job.Sprint
	if err := m.RetireTasks(job.Board, s); err != nil {
		return nil, err
	}
	gated, err := m.Gates.Lane(ctx, job.Board, s)
	if err != nil || len(journal.Failures(gated.Checks)) > 0 {
		return gated, err
	}
	pack, err := m.Yard.Clone.Pack(ctx, s.Base, gated.Commit)
	if err != nil {
		return nil, err
	}
	return gated, m.Log.For(s.ID).Append(ctx, journal.Kept{InThread: journal.InThread{Thread: journal.KeptThread}, Pack: pack})
}
