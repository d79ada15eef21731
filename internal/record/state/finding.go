package state

import (
	"cmp"
	"slices"

	"bob/internal/record/journal"
)

// Finding is a finding together with what has happened to it.
//
// The worker responds to a finding by fixing or declining it. The next audit closes it by not raising it again.
// If that audit does raise a declined finding again, the finding is disputed and waits for a ruling.
type Finding struct {
	journal.Finding
	// Commit is the commit on which the finding was last raised.
	Commit string
	// Response is the worker's response. Its Action is empty until there is one.
	Response journal.Response
	// Closed is set once an audit has accepted the response, or the finding was overruled.
	Closed bool
	// Declined is the worker's reason for declining, if a critic has raised the finding again in spite of it.
	Declined string
	// Ruling is the ruling on that dispute. Its Verdict is empty until there is one.
	Ruling journal.Ruling
}

// Disputed reports whether the finding waits for a ruling.
func (f Finding) Disputed() bool {
	raisedAgain := f.Blocks() && f.Declined != "" && f.Ruling.Verdict == ""
	return raisedAgain || f.Appealed()
}

// Appealed reports whether the worker declines a finding that was upheld only by its repro.
// A repro shows what the code does, and not what the task asks for, so a model may still rule on the finding.
func (f Finding) Appealed() bool { return f.declinedAfterUpheld() && f.Ruling.By == journal.ByRepro }

// Deadlocked reports whether only the user can settle the finding.
func (f Finding) Deadlocked() bool {
	undecided := f.Blocks() && f.Ruling.Verdict == journal.Undecided
	declinedAgainstModel := f.declinedAfterUpheld() && !f.Appealed()
	return undecided || declinedAgainstModel || f.declinesBrokenCriterion()
}

// declinesBrokenCriterion reports whether the worker declines to restore a criterion that a later sprint broke.
// No model may excuse that. Of the findings that bob raises itself, only these have a repro.
func (f Finding) declinesBrokenCriterion() bool {
	return f.Blocks() && f.Harness && f.Repro != "" && f.Response.Action == journal.Declined
}

func (f Finding) declinedAfterUpheld() bool {
	return f.Blocks() && f.Ruling.Verdict == journal.Upheld && f.Response.Action == journal.Declined
}

// Blocks reports whether the finding keeps its sprint from converging.
func (f Finding) Blocks() bool { return !f.Closed && f.Severity.Serious() }

// Unanswered reports whether the worker has yet to fix or decline the finding.
func (f Finding) Unanswered() bool { return f.Response.Action == "" }

// FindingStatus is what has become of a finding.
type FindingStatus string

// A finding is open until it is closed as fixed or as declined.
const (
	Open     FindingStatus = "open"
	Fixed                  = FindingStatus(journal.Fixed)
	Declined               = FindingStatus(journal.Declined)
)

// Status returns Open until the finding is closed, and then the worker's action.
func (f Finding) Status() FindingStatus {
	if f.Closed {
		return FindingStatus(f.Response.Action)
	}
	return Open
}

// applyResponses returns the findings with the worker's responses to those that are open.
func applyResponses(findings []Finding, responses []journal.Response) []Finding {
	findings = slices.Clone(findings)
	for _, r := range responses {
		if i := findingIndex(findings, r.ID); i >= 0 && !findings[i].Closed {
			findings[i].Response = r
		}
	}
	return findings
}

// clearOpenResponses returns the findings without the responses that no audit has accepted.
func clearOpenResponses(findings []Finding) []Finding {
	findings = slices.Clone(findings)
	for i, f := range findings {
		if !f.Closed {
			findings[i].Response = journal.Response{}
		}
	}
	return findings
}

// applyAudit returns the findings after an audit. It closes each one that has a response, and opens each one
// that the audit raised. A finding with no response stays open.
func applyAudit(findings []Finding, audit journal.CommitAudited) []Finding {
	findings = slices.Clone(findings)
	for i, f := range findings {
		findings[i].Closed = !f.Unanswered()
	}
	for _, raised := range audit.Findings {
		next := Finding{Finding: raised, Commit: audit.Commit}
		i := findingIndex(findings, raised.ID)
		if i < 0 {
			findings = append(findings, next)
			continue
		}
		last := findings[i]
		switch {
		case last.Ruling.Verdict == journal.Overruled:
			continue
		case last.Response.Action == journal.Declined:
			next.Declined = last.Response.Reason
		case last.Blocks() && !raised.Severity.Serious():
			// A critic cannot make a serious finding minor: the worker must still respond to it.
			next.Severity = last.Severity
		default:
			next.Declined = last.Declined
			next.Ruling = last.Ruling
		}
		findings[i] = next
	}
	return findings
}

// applyRulings returns the findings with rulings. An overruled finding is closed as declined.
func applyRulings(findings []Finding, rulings ...journal.Ruling) []Finding {
	findings = slices.Clone(findings)
	for _, r := range rulings {
		i := findingIndex(findings, r.ID)
		if i < 0 {
			continue
		}
		f := &findings[i]
		f.Ruling = r
		if r.Verdict == journal.Overruled {
			f.Closed = true
			f.Response = journal.Response{ID: r.ID, Action: journal.Declined, Reason: cmp.Or(f.Declined, f.Response.Reason, r.Reason)}
		}
	}
	return findings
}

func findingIndex(findings []Finding, id string) int {
	return slices.IndexFunc(findings, func(f Finding) bool { return f.ID == id })
}
