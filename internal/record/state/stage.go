package state

import (
	"slices"

	"bob/internal/record/journal"
)

// Stage is the step that a sprint takes next.
type Stage string

// The stages are listed in the order in which a sprint passes through them.
const (
	// Review audits the whole branch. Only the final review has this stage.
	Review Stage = "review"
	// Rebase moves the lane to the tip of the integration branch.
	Rebase Stage = "rebase"
	// StartRound prepares the next round, or halts the sprint if it is stuck.
	StartRound Stage = "brief"
	// Work is the worker's turn.
	Work Stage = "work"
	// Gates runs the mechanical checks on the submitted commit.
	Gates Stage = "gates"
	// Audit has critics review the submitted commit.
	Audit Stage = "audit"
	// Settle rules on disputed findings.
	Settle Stage = "settle"
	// Merge adds converged work to the integration branch.
	Merge Stage = "merge"
	// Publish moves the integration branch in the user's repository.
	Publish Stage = "publish"
	// Done means that the sprint is green.
	Done Stage = "done"
)

// Stage returns the sprint's next step. It is the only code that lets a sprint merge.
func (s Sprint) Stage() Stage {
	v := &s.Verdicts
	// Tasks that are running have lanes of their own, so they are joined before a rebase.
	tasksRunning := s.Rounds.Working && s.Tasks() != nil
	switch {
	case v.Published:
		return Done
	case v.Merged != nil:
		return Publish
	case s.Final && v.Reviewed == nil:
		return Review
	case s.Workspace.StartOver || s.Workspace.Behind && !tasksRunning:
		return Rebase
	case s.Rounds.Working:
		return Work
	case v.Submitted == nil || v.hasFinding(Finding.Deadlocked):
		return StartRound
	case v.hasFinding(Finding.Appealed):
		// An appeal is settled before the next audit, which could close the finding just by not raising it again.
		return Settle
	case v.Gated == nil:
		return Gates
	case v.Audited == nil && v.passedGates():
		return Audit
	case v.hasFinding(Finding.Disputed):
		return Settle
	case s.Converged():
		return Merge
	default:
		return StartRound
	}
}

// UsesIntegrationBranch reports whether a stage works on the integration branch.
// Such a stage runs on the machine that owns the run, and needs no slot.
func (s Stage) UsesIntegrationBranch() bool { return s == Rebase || s == Merge || s == Publish }

// Converged reports whether the current commit may merge. It must have passed the gates and an audit by other
// families, with no blocking finding and no false criterion. Except in the final review, it needs a verified criterion too.
func (s Sprint) Converged() bool {
	v := &s.Verdicts
	if !v.passedGates() || v.Audited == nil || len(v.Audited.Critics) == 0 {
		return false
	}
	authors := s.AuthorFamilies()
	if slices.ContainsFunc(v.Audited.Critics, func(c journal.ModelRef) bool { return slices.Contains(authors, c.Family) }) {
		return false
	}
	if v.hasFinding(Finding.Blocks) {
		return false
	}
	count := map[journal.CriterionState]int{}
	for _, e := range s.Criteria() {
		count[e.State]++
	}
	return (count[journal.Verified] > 0 || s.Final) && count[journal.False] == 0
}
