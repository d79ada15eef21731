package state

import (
	"slices"
	"strings"

	"bob/internal/record/journal"
)

// Verdicts holds a sprint's current commit and the judgements of it. Each pointer is nil until its step is taken.
type Verdicts struct {
	Submitted *journal.WorkSubmitted
	Gated     *journal.GatesRan
	Audited   *journal.CommitAudited
	Merged    *journal.SprintMerged
	// Published is set once the merge has reached the user's repository.
	Published bool
	// Reviewed is the audit of the whole branch. Only the final review has one.
	Reviewed *journal.BranchReviewed
	// Prior is the last audit, on which the next one can build.
	Prior *PriorAudit
	// Summary is the worker's description of the work, followed by that of each later fix.
	Summary string
	// Problems lists the failed checks for which the work last went back to the worker.
	Problems []journal.Check
	// Findings lists every finding of the sprint, open or closed, in the order of their ids.
	Findings []Finding
}

// PriorAudit describes an earlier audit of a lane.
type PriorAudit struct {
	// Base and Commit bound the change that the critics saw.
	Base, Commit string
	Critics      []journal.ModelRef
}

func (v *Verdicts) apply(event journal.Event, before *Sprint) {
	switch e := event.(type) {
	case journal.WorkSubmitted:
		v.discardCommit()
		v.Submitted = &e
		v.Findings = applyResponses(v.Findings, e.Report.Findings)
		if e.Tree != before.Workspace.Tree {
			v.addToSummary(e.Report.Summary)
		}
	case journal.TasksJoined:
		v.Summary = e.Summary()
	case journal.GatesRan:
		if v.isCurrent(e.Commit) {
			v.Gated = &e
			v.Problems = journal.Failures(e.Checks)
		}
	case journal.CommitAudited:
		if v.isCurrent(e.Commit) {
			v.Audited = &e
			v.Findings = applyAudit(v.Findings, e)
			v.Prior = &PriorAudit{Base: before.Workspace.Base, Commit: e.Commit, Critics: e.Critics}
		}
	case journal.DisputesSettled:
		v.Findings = applyRulings(v.Findings, e.Rulings...)
	case journal.BranchReviewed:
		v.Reviewed = &e
		// The critics saw the branch without the repairs, so their review closes no finding.
		v.Findings = applyAudit(clearOpenResponses(v.Findings), e.CommitAudited)
		// If there is nothing to repair, the final review is done without a merge.
		v.Published = before.Rounds.Current == 0 && len(e.Critics) > 0 && !v.hasFinding(Finding.Blocks)
	case journal.MergeRejected:
		v.discardCommit()
		v.Problems = journal.Failures(e.Checks)
	case journal.LaneRebased:
		v.discardCommit()
		v.Problems = e.Checks
		if startsNewAttempt(e) {
			v.Summary = ""
			v.Findings = clearOpenResponses(v.Findings)
		}
	case journal.SprintMerged:
		v.Merged = &e
	case journal.MergePublished:
		v.Published = true
	case journal.AnswerGiven:
		// The next critic must see the whole change in the light of the answer.
		v.Prior = nil
		if e.By != journal.Agent {
			for _, id := range e.Overrule {
				ruling := journal.Ruling{ID: id, Verdict: journal.Overruled, By: journal.ByPerson, Reason: e.Text}
				v.Findings = applyRulings(v.Findings, ruling)
			}
		}
	}
}

// isCurrent reports whether a commit is the submitted one. A verdict on any other commit is ignored.
func (v *Verdicts) isCurrent(commit string) bool {
	return v.Submitted != nil && v.Submitted.Commit == commit
}

// discardCommit forgets the submitted commit, and its results at the gates and in the audit.
func (v *Verdicts) discardCommit() {
	v.Submitted = nil
	v.Gated = nil
	v.Audited = nil
}

func (v *Verdicts) addToSummary(summary string) {
	const separator = " Then: "
	if !strings.Contains(v.Summary, summary) {
		v.Summary = strings.TrimPrefix(v.Summary+separator+summary, separator)
	}
}

// reopenDisputes lets the worker answer each contested finding afresh, and makes the next audit read the whole change.
func (v *Verdicts) reopenDisputes() {
	v.Prior = nil
	v.Findings = slices.Clone(v.Findings)
	for i, f := range v.Findings {
		hasRuling := f.Blocks() && f.Ruling.Verdict != ""
		if hasRuling || f.declinesBrokenCriterion() {
			v.Findings[i] = Finding{Finding: f.Finding, Commit: f.Commit}
		}
	}
}

func (v *Verdicts) hasFinding(match func(Finding) bool) bool {
	return slices.ContainsFunc(v.Findings, match)
}

func (v *Verdicts) passedGates() bool {
	return v.Gated != nil && len(v.Gated.Checks) > 0 && len(journal.Failures(v.Gated.Checks)) == 0
}

// Criteria returns the state of each criterion at the current commit.
func (s Sprint) Criteria() []journal.Evidence {
	criteria := make([]journal.Evidence, len(s.Done))
	for i := range criteria {
		criteria[i] = journal.Evidence{Index: i, State: journal.False, Reason: "not checked yet"}
	}
	var found []journal.Evidence
	if s.Verdicts.Gated != nil {
		found = s.Verdicts.Gated.Criteria
	}
	if s.Verdicts.Audited != nil {
		found = slices.Concat(found, s.Verdicts.Audited.Criteria)
	}
	for _, e := range found {
		// `bob recheck` folds records that anyone may have written, so the index may be out of range.
		if e.Index >= 0 && e.Index < len(criteria) {
			criteria[e.Index] = e
		}
	}
	return criteria
}

// RefutedClaims returns the text of each criterion that the last audit found false, followed by the reason.
func (s Sprint) RefutedClaims() []string {
	if s.Verdicts.Audited == nil {
		return nil
	}
	var refuted []string
	for _, e := range s.Verdicts.Audited.Criteria {
		if e.State == journal.False {
			refuted = append(refuted, s.Done[e.Index].Text+"\n"+e.Reason)
		}
	}
	return refuted
}
