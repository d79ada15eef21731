// Package sprint takes one sprint through rounds of work, gates and audit, until it converges or needs the user.
//
// The package keeps no state. [state.Sprint.Stage] says what comes next, [Loop.Step] does that one thing and
// returns an event, and the scheduler in package run records the event and calls again. These are the stages:
//
//	Stage       Function         Event
//	StartRound  Loop.startRound  RoundStarted, or SprintHalted at an impasse
//	                             (before an attempt's first round also BriefWritten and SprintDivided)
//	Work        Loop.work        WorkSubmitted, TasksJoined, or SprintHalted with the worker's question
//	Gates       Loop.runGates    GatesRan
//	Audit       Loop.audit       CommitAudited (for some commits first Canary)
//	Settle      Auditor.Settle   DisputesSettled
//	Rebase      Loop.rebase      LaneRebased, when the sprint has gained a need or starts afresh
//	Review      Loop.review      BranchReviewed, only for the final review of the whole branch
//
// A failed gate or an open finding leads back to StartRound. A sprint that has converged reaches the stages Merge and
// Publish, which belong to the scheduler because all sprints share the integration branch.
//
// Start reading at [Loop.Step]. The loop reaches models, git and checkouts through the interfaces in deps.go.
// [Deps] connects those to the real packages, and package sprinttest has fakes of them.
package sprint

import (
	"context"
	"fmt"
	"strings"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/audit"
	"bob/internal/run/worker"
	"bob/internal/run/worker/coordinator"
)

// Loop takes the steps of a run's sprints. It needs all of its dependencies, and is safe for concurrent use.
type Loop struct {
	Log    journal.Log
	Limits fleet.Limits
	// Shared is set if the run's sprints move between machines. Lanes then copy their work to the journal.
	Shared bool

	Models   Models
	Git      Git
	Lanes    Lanes
	Worker   Worker
	Gates    Gates
	Auditor  Auditor
	Advisors Advisors
}

// Step takes the sprint's next step short of a merge, and returns the event that records it.
// A step is taken again if a crash keeps its event from the journal, so each one is safe to repeat.
func (l Loop) Step(ctx context.Context, in Input) (journal.Event, error) {
	switch stage := in.Sprint.Stage(); stage {
	case state.StartRound:
		return l.startRound(ctx, in)
	case state.Work:
		return l.work(ctx, in)
	case state.Gates:
		return l.runGates(ctx, in)
	case state.Audit:
		return l.audit(ctx, in)
	case state.Settle:
		return l.Auditor.Settle(ctx, in)
	case state.Rebase:
		return l.rebase(ctx, in)
	case state.Review:
		return l.review(ctx, in)
	default:
		return nil, fmt.Errorf("the sprint loop has no step for the stage %s", stage)
	}
}

// startRound prepares the lane for the next round, or halts a sprint that is at an impasse. Before an attempt's
// first round, the manager's brief and the coordinator's division each take a step, if the fleet has those roles.
func (l Loop) startRound(ctx context.Context, in Input) (journal.Event, error) {
	s := in.Sprint
	if halt, stuck := impasse(s, l.Limits.Rounds); stuck {
		return halt, nil
	}
	if s.BeforeFirstRound() && !s.Final {
		if s.Advice.Briefed == nil && l.hasRole(llm.Manager) {
			return l.writeBrief(ctx, in)
		}
		if s.Division.Divided == nil && l.hasRole(llm.Coordinator) && coordinator.MayBeWide(s.Sprint) {
			c := in.Consultation(llm.Coordinator)
			c.Prompt = strings.TrimSpace(in.Describe() + "\n\n" + worker.Brief(s))
			return l.Advisors.Divide(ctx, c, s.Sprint)
		}
	}

	if s.Workspace.Base == "" {
		s.Workspace.Base = in.Tip
	}
	lane := l.laneSpec(in.Board, s)
	if err := l.removeTaskLanes(s); err != nil {
		return nil, err
	}
	if err := l.Lanes.Prepare(ctx, lane); err != nil {
		return nil, err
	}
	started := journal.RoundStarted{Round: s.Rounds.Current + 1, Base: s.Workspace.Base}
	if !s.BeforeFirstRound() {
		return started, nil
	}
	// The new lane contains the base and is set up, so it can show which criteria pass before any work.
	var err error
	started.CriteriaTrueAtBase, err = l.Gates.CriteriaTrueAtBase(ctx, lane, s.Sprint)
	return started, err
}

func (l Loop) hasRole(role llm.Role) bool { return l.Models.PromptBytes(role, nil) > 0 }

// runGates runs the gates on the submitted commit. A commit that passes is saved in the journal,
// so that `bob recheck` can repeat its checks on any machine.
func (l Loop) runGates(ctx context.Context, in Input) (journal.Event, error) {
	s := in.Sprint
	if err := l.removeTaskLanes(s); err != nil {
		return nil, err
	}
	result, err := l.Gates.Check(ctx, in.Board, s)
	if err != nil || len(journal.Failures(result.Checks)) > 0 {
		return result, err
	}
	pack, err := l.Git.Pack(ctx, s.Workspace.Base, result.Commit)
	if err != nil {
		return nil, err
	}
	saved := journal.CommitSaved{InThread: journal.InThread{Thread: journal.SavedCommitsThread}, Pack: pack}
	err = l.Log.For(s.ID).Append(ctx, saved)
	return result, err
}

// audit has the critics judge the submitted commit. If the round is drawn for a canary, that takes a step first.
func (l Loop) audit(ctx context.Context, in Input) (journal.Event, error) {
	if seed, due := canaryDue(l.Log.Run, in.Sprint, l.Limits.Canaries); due {
		return l.runCanary(ctx, in, seed)
	}
	return l.Auditor.Audit(ctx, in)
}

// review audits the finished integration branch. Criteria and commands that fail on it become findings.
func (l Loop) review(ctx context.Context, in Input) (journal.Event, error) {
	branch := audit.Branch{Base: in.Base, Tip: in.Tip, Sprints: in.Needs}
	// With a single sprint, no later merge can have broken a criterion.
	if len(in.Needs) > 1 {
		broken, err := l.Gates.BrokenCriteria(ctx, in.Board, in.Tip)
		if err != nil {
			return nil, err
		}
		branch.BrokenCriteria = broken
	}
	if in.CommandsChanged {
		failed, err := l.Gates.CheckChangedCommands(ctx, in.Board, in.Base, in.Tip)
		if err != nil {
			return nil, err
		}
		branch.BrokenCriteria = append(branch.BrokenCriteria, failed...)
	}
	return l.Auditor.ReviewBranch(ctx, in, branch)
}
