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

// Runner holds what the sprints of a run share.
type Runner struct {
	Models  *route.Router
	Log     journal.Log
	Pool    *workspace.Pool
	Gates   *gate.Runner
	Limits  fleet.Limits
	Memory  *tool.Memory
	Screens screen.Deps
	Shared  bool // its sprints move between machines
}

// Input is all that a step needs to know of its run.
type Input struct {
	Board           board.Board
	BoardFile       string   // its path in the repository, if it lies there
	Base, Tip       string   // of the integration branch
	Failing         []string // tests that failed at the base
	Demoted         []string // critics
	Merged          []string // sprints
	CommandsChanged bool     // some of which the present commands have not judged
	Sprint          state.Sprint
	Needs           []state.Sprint // and, up to a few, what those need

	// CheckCurrent returns an error once the sprint has changed, and the step can count for nothing.
	CheckCurrent func(context.Context) error
}

// InputFor picks a sprint's job out of a run's state.
func InputFor(r *state.Run, sprint state.Sprint) Input {
	in := Input{Board: r.Board, Base: r.Baseline.Base, Tip: r.Tip, Failing: r.Baseline.Failing, Merged: slices.Clip(r.Merges), CommandsChanged: r.CommandsChanged, Demoted: r.DemotedCritics, Sprint: sprint}
	in.BoardFile, _ = filepath.Rel(r.Repo, r.BoardPath) // both are absolute
	for ids, i := slices.Clone(sprint.Needs), 0; i < len(ids); i++ {
		need, _ := r.Sprint(ids[i])
		in.Needs = append(in.Needs, need)
		for _, id := range need.Needs {
			if len(ids) < mostTasks && !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	if sprint.Final && sprint.Verdicts.Reviewed != nil {
		in.narrow()
	}
	return in
}

const mostTasks = 10

// narrow gives the last repairs the tasks that they must stay true to: first
// those that their findings bear on.
func (in *Input) narrow() {
	var near, far []state.Sprint
	for _, need := range in.Needs {
		if slices.ContainsFunc(in.Sprint.Verdicts.Findings, func(f state.Finding) bool {
			return need.Allows(f.File) || slices.Contains(need.Done, board.Criterion{Means: board.Run, Text: f.Repro})
		}) {
			near = append(near, need)
		} else {
			far = append(far, need)
		}
	}
	in.Needs = append(near, far...)[:min(len(in.Needs), mostTasks)]
	for _, need := range in.Needs {
		in.Sprint.Goal += fmt.Sprintf("\n\nThe task %s, already built, still holds: %s", need.ID, text.Clip(need.Goal, 1500))
		for _, a := range need.UserAnswers() {
			in.Sprint.Goal += "\nThe person who set it added: " + text.Line(a.Answer, 400)
		}
		for _, note := range need.Steering.Notes {
			in.Sprint.Goal += "\nThe person who set it added: " + text.Line(note, 400)
		}
		for _, f := range need.Verdicts.Findings {
			if f.Ruling.Verdict == journal.Overruled {
				in.Sprint.Goal += "\nThis was ruled to be no fault of it: " + text.Line(f.Problem, 400)
			}
		}
	}
}

// Step takes the sprint's next step short of a merge, and returns the event
// that records it. It may be taken twice, if a crash keeps that from the journal.
func (m Runner) Step(ctx context.Context, in Input) (journal.Event, error) {
	s := in.Sprint
	switch stage := s.Stage(); stage {
	case state.Review:
		return m.review(ctx, in)
	case state.Rebase:
		return m.rebase(ctx, in)
	case state.Brief:
		return m.brief(ctx, in)
	case state.Work:
		return m.work(ctx, in)
	case state.Gates:
		return m.gates(ctx, in)
	case state.Audit:
		if canary, err := m.canary(ctx, in); canary != nil || err != nil {
			return canary, err
		}
		return m.audit(in).Run(ctx)
	case state.Settle:
		return m.audit(in).Settle(ctx)
	default:
		return nil, fmt.Errorf("the stage %s is not the manager's", stage)
	}
}

func (m Runner) audit(in Input) audit.Audit {
	return audit.Audit{Models: m.Models, Families: m.Limits.CriticFamilies, Demoted: in.Demoted, Log: m.Log.For(in.Sprint.ID),
		Pool: m.Pool, Memory: m.Memory, Screens: m.Screens, Board: in.Board, BoardFile: in.BoardFile, Sprint: in.Sprint}
}

func (m Runner) review(ctx context.Context, in Input) (journal.Event, error) {
	branch := audit.Branch{Base: in.Base, Tip: in.Tip, Sprints: in.Needs}
	if len(in.Needs) > 1 { // or nothing came later to undo a criterion
		var err error
		if branch.BrokenCriteria, err = m.Gates.BrokenCriteria(ctx, in.Board, in.Tip); err != nil {
			return nil, err
		}
	}
	if in.CommandsChanged {
		failed, err := m.Gates.CheckChangedCommands(ctx, in.Board, in.Base, in.Tip)
		if err != nil {
			return nil, err
		}
		branch.BrokenCriteria = append(branch.BrokenCriteria, failed...)
	}
	return m.audit(in).Final(ctx, branch)
}

func (m Runner) brief(ctx context.Context, in Input) (journal.Event, error) {
	s := in.Sprint
	if halt, stuck := impasse(s, m.Limits.Rounds); stuck {
		return halt, nil
	}
	if s.BeforeFirstRound() && !s.Final {
		if s.Advice.Briefed == nil && m.Models.PromptBytes(llm.Manager, nil) > 0 {
			return m.instruct(ctx, in)
		}
		if c := m.Conversation(in, llm.Coordinator); s.Division.Divided == nil && c.PromptBytes() > 0 && coordinator.MayBeWide(s.Sprint) {
			return coordinator.Divide(ctx, c, s.Sprint, strings.TrimSpace(in.Describe()+"\n\n"+worker.Brief(s)))
		}
	}
	if s.Workspace.Base == "" {
		s.Workspace.Base = in.Tip
	}
	began := journal.RoundStarted{Round: s.Rounds.Current + 1, Base: s.Workspace.Base}
	spec := m.LaneSpec(in.Board, s)
	if err := errors.Join(m.RemoveTaskLanes(in.Board, s), m.Pool.PrepareLane(ctx, spec)); err != nil || !s.BeforeFirstRound() {
		return began, err
	}
	// The lane holds the base and is set up, so it serves to see what holds already.
	lane, err := m.Pool.Lane(ctx, spec)
	if err != nil {
		return nil, err
	}
	if began.CriteriaTrueAtBase, err = gate.CriteriaTrueAtBase(ctx, lane.Checkout, s.Sprint); err != nil {
		return nil, err
	}
	return began, lane.Reset(ctx)
}

// gates keeps a commit that passes, so that anyone can repeat its proofs.
func (m Runner) gates(ctx context.Context, in Input) (journal.Event, error) {
	s := in.Sprint
	if err := m.RemoveTaskLanes(in.Board, s); err != nil {
		return nil, err
	}
	gated, err := m.Gates.Check(ctx, in.Board, s)
	if err != nil || len(journal.Failures(gated.Checks)) > 0 {
		return gated, err
	}
	pack, err := m.Pool.Clone.Pack(ctx, s.Workspace.Base, gated.Commit)
	if err != nil {
		return nil, err
	}
	return gated, m.Log.For(s.ID).Append(ctx, journal.CommitSaved{InThread: journal.InThread{Thread: journal.SavedCommitsThread}, Pack: pack})
}
