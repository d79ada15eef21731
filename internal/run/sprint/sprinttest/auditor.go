package sprinttest

import (
	"context"
	"fmt"
	"slices"

	"bob/internal/base/llm"
	"bob/internal/record/journal"
	"bob/internal/run/audit"
	"bob/internal/run/sprint"
)

// auditor gets its findings from Harness.Critic. Each review makes one real call, by which the router picks the critic.
type auditor struct{ h *Harness }

func (a auditor) callCritic(ctx context.Context, in sprint.Input) ([]journal.ModelRef, error) {
	s := in.Sprint
	reply, err := a.h.Router.Complete(ctx, llm.Request{
		Caller:          llm.Caller{Run: a.h.Log.Run, Sprint: s.ID, Role: llm.Critic, Thread: s.ID + "/audit"},
		ExcludeFamilies: s.AuthorFamilies(),
		Demoted:         in.DemotedCritics,
	})
	if err != nil {
		return nil, err
	}
	return []journal.ModelRef{a.h.servedBy(reply)}, nil
}

// review numbers the findings from F1 each time, so a finding that is raised again keeps its id.
func (a auditor) review(ctx context.Context, in sprint.Input, commit string, more []journal.Finding) (journal.CommitAudited, error) {
	critics, err := a.callCritic(ctx, in)
	if err != nil {
		return journal.CommitAudited{}, err
	}
	findings := slices.Concat(a.h.Critic(in), more)
	for i := range findings {
		findings[i].ID = fmt.Sprint("F", i+1)
	}
	return journal.CommitAudited{Commit: commit, Critics: critics, Findings: findings}, nil
}

func (a auditor) Audit(ctx context.Context, in sprint.Input) (journal.CommitAudited, error) {
	return a.review(ctx, in, in.Sprint.Verdicts.Submitted.Commit, nil)
}

func (a auditor) ReviewBranch(ctx context.Context, in sprint.Input, branch audit.Branch) (journal.BranchReviewed, error) {
	audited, err := a.review(ctx, in, branch.Tip, branch.BrokenCriteria)
	return journal.BranchReviewed{CommitAudited: audited}, err
}

// Settle leaves every dispute undecided, as happens in a fleet with no third family.
func (a auditor) Settle(_ context.Context, in sprint.Input) (journal.DisputesSettled, error) {
	var settled journal.DisputesSettled
	for _, f := range in.Sprint.Verdicts.Findings {
		if f.Disputed() {
			settled.Rulings = append(settled.Rulings, journal.Ruling{ID: f.ID, Verdict: journal.Undecided, Reason: "there is no judge"})
		}
	}
	return settled, nil
}

var plantedBug = journal.Mutant{File: "alpha/lib.sh", Line: 1, Was: "works", Now: "fails"}

func (a auditor) PlantBug(context.Context, sprint.Input, uint64) (*audit.Bug, error) {
	return &audit.Bug{Commit: "planted", Mutant: plantedBug}, nil
}

func (a auditor) ReviewOnce(ctx context.Context, in sprint.Input, _ string) ([]journal.Finding, []journal.ModelRef, error) {
	critics, err := a.callCritic(ctx, in)
	if !a.h.CatchesBugs {
		return nil, critics, err
	}
	return []journal.Finding{{File: plantedBug.File, Line: plantedBug.Line, Severity: journal.Major}}, critics, err
}
