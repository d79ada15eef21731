// Package audit has critics of another family attack a commit, and judge the claims that are made about it.
// Whatever goes wrong, the result is an error and never an approval.
//
// Start with [Audit.Run]. It cuts the change into slices (diff.go), has each one reviewed (review.go), checks
// the claim and screen criteria (claim.go, screen.go), and numbers the findings and runs their repros (findings.go).
// [Audit.Settle] rules on disputed findings, and [Audit.Final] reviews a finished branch.
package audit

import (
	"context"
	"embed"
	"slices"

	"golang.org/x/sync/errgroup"

	"bob/internal/agent"
	"bob/internal/base/llm"
	"bob/internal/config/board"
	"bob/internal/evidence/memory/tool"
	"bob/internal/evidence/screen"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/workspace"
)

//go:embed *.md
var promptFiles embed.FS

var prompts = agent.LoadPrompts(promptFiles)

// Models is what an audit needs of the router. *route.Router implements it.
type Models interface {
	llm.Model
	// PromptBytes returns how many bytes of prompt the first eligible model can take, or 0 if there is none.
	PromptBytes(role llm.Role, excludeFamilies []string) int
}

// Audit holds what the audits of one sprint need.
type Audit struct {
	Models Models
	// Families is the number of families of critics that must each review every changed line.
	Families int
	// Demoted lists the critics that answer only after the others.
	Demoted []string
	Log     journal.Log
	Pool    *workspace.Pool
	// Memory gives reviewers the lessons of earlier runs. It may be nil.
	Memory  *tool.Memory
	Screens screen.Deps
	Board   board.Board
	// BoardFile is the board's path in the repository, or "" if the board lies elsewhere.
	BoardFile string
	Sprint    state.Sprint
	// Baseline says what already failed on the run's base commit, and why.
	Baseline journal.BaselineRecorded

	// fakeWorkspace replaces Pool in tests.
	fakeWorkspace commitWorkspace
}

// Run reviews the submitted commit, and judges its claim and screen criteria.
// A conversation that is already in the journal is replayed, and costs nothing again.
func (a Audit) Run(ctx context.Context) (journal.CommitAudited, error) {
	s := a.newSession()
	patches, err := a.workspace().Diff(ctx, a.Sprint.Workspace.Base, s.commit)
	if err != nil {
		return journal.CommitAudited{}, err
	}
	input, err := s.reviewInput(ctx, patches)
	if err != nil {
		return journal.CommitAudited{}, err
	}
	steps := s.reviewSteps(ctx, input)
	for i, criterion := range a.Sprint.Done {
		switch criterion.Means {
		case board.Claim:
			steps = append(steps, func() (result, error) { return s.checkClaim(ctx, i) })
		case board.Screen:
			steps = append(steps, func() (result, error) { return s.checkScreen(ctx, i) })
		default:
		}
	}
	found, err := runSteps(steps)
	if err != nil {
		return journal.CommitAudited{}, err
	}
	withoutModels := result{critics: input.priorCritics, findings: findSuspectLines(a.Board, a.Sprint, patches)}
	found = mergeResults(withoutModels, found)
	findings, err := s.runRepros(ctx, assignIDs(a.Sprint.Verdicts.Findings, found.findings))
	return journal.CommitAudited{Commit: s.commit, Critics: found.critics, Findings: findings, Criteria: found.criteria}, err
}

// StaticFindings returns the findings on the submitted commit that need no model.
func (a Audit) StaticFindings(ctx context.Context) ([]journal.Finding, error) {
	patches, err := a.workspace().Diff(ctx, a.Sprint.Workspace.Base, a.Sprint.Verdicts.Submitted.Commit)
	return SuspectLines(a.Board, a.Sprint, patches), err
}

// result is what one or more conversations found.
type result struct {
	// critics lists every model that replied.
	critics []journal.ModelRef
	// decidingFamilies lists the family of the model that ended each review. After a fallback, other critics replied before it.
	decidingFamilies []string
	findings         []newFinding
	criteria         []journal.Evidence
}

func mergeResults(results ...result) result {
	var all result
	for _, r := range results {
		for _, critic := range r.critics {
			if !slices.Contains(all.critics, critic) {
				all.critics = append(all.critics, critic)
			}
		}
		all.decidingFamilies = append(all.decidingFamilies, r.decidingFamilies...)
		all.findings = append(all.findings, r.findings...)
		all.criteria = append(all.criteria, r.criteria...)
	}
	return all
}

// step is a part of an audit that depends on no other: the review of one slice, or the check of one criterion.
type step func() (result, error)

const maxParallelSteps = 4

// runSteps runs steps in parallel, and merges their results in the order of the steps.
// One failure does not cancel the other steps, because their calls are being paid for.
func runSteps(steps []step) (result, error) {
	var group errgroup.Group
	group.SetLimit(maxParallelSteps)
	results := make([]result, len(steps))
	for i, run := range steps {
		group.Go(func() (err error) {
			results[i], err = run()
			return err
		})
	}
	err := group.Wait()
	return mergeResults(results...), err
}
