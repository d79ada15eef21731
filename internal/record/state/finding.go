package state

import (
	"cmp"
	"slices"

	"bob/internal/record/journal"
)

// Finding is a critic's finding and its fate so far.
type Finding struct {
	journal.Finding
	Commit   string           // on which it was last raised
	Response journal.Response // the worker's; Action is empty until there is one
	Closed   bool             // a later audit saw the response and let it stand
	Declined string           // the worker's reason, if the critic has raised it again in spite of one
	Ruling   journal.Ruling   // on that dispute; Verdict is empty until there is one
}

// Disputed reports whether the finding waits for a ruling.
func (f Finding) Disputed() bool {
	return f.Blocks() && f.Declined != "" && f.Ruling.Verdict == "" || f.Appealed()
}

// Appealed reports whether the worker declines a finding although its repro
// fails. That shows what the code does, and not what the task asks for.
func (f Finding) Appealed() bool { return f.defied() && f.Ruling.By == journal.ByRepro }

// Deadlocked reports whether only a person can settle the finding.
func (f Finding) Deadlocked() bool {
	return f.Blocks() && f.Ruling.Verdict == journal.Undecided || f.defied() && !f.Appealed() || f.waived()
}

// waived reports whether the worker declines to restore a criterion that no
// longer holds. No model may excuse that.
func (f Finding) waived() bool {
	return f.Blocks() && f.Harness && f.Repro != "" && f.Response.Action == journal.Declined
}

func (f Finding) defied() bool {
	return f.Blocks() && f.Ruling.Verdict == journal.Upheld && f.Response.Action == journal.Declined
}

// Blocks reports whether the finding keeps its sprint from converging.
func (f Finding) Blocks() bool { return !f.Closed && f.Severity.Serious() }

// Unanswered reports whether the worker has yet to fix or decline the finding.
func (f Finding) Unanswered() bool { return f.Response.Action == "" }

// FindingStatus is what has become of a finding.
type FindingStatus string

// The fates.
const (
	Open     FindingStatus = "open"
	Fixed                  = FindingStatus(journal.Fixed)
	Declined               = FindingStatus(journal.Declined)
)

// Status is open until an audit has let the worker's response stand.
func (f Finding) Status() FindingStatus {
	if f.Closed {
		return FindingStatus(f.Response.Action)
	}
	return Open
}

func responded(findings []Finding, responses []journal.Response) []Finding {
	findings = slices.Clone(findings)
	for _, r := range responses {
		if i := indexOf(findings, r.ID); i >= 0 && !findings[i].Closed {
			findings[i].Response = r
		}
	}
	return findings
}

// unanswered takes back the responses that no audit has seen.
func unanswered(findings []Finding) []Finding {
	findings = slices.Clone(findings)
	for i, f := range findings {
		if !f.Closed {
			findings[i].Response = journal.Response{}
		}
	}
	return findings
}

// audited closes the findings whose responses the audit let stand, and opens
// the ones that it raised. One that nobody answered stays open.
func audited(findings []Finding, audit journal.CommitAudited) []Finding {
	findings = slices.Clone(findings)
	for i, f := range findings {
		findings[i].Closed = !f.Unanswered()
	}
	for _, raised := range audit.Findings {
		next := Finding{Finding: raised, Commit: audit.Commit}
		i := indexOf(findings, raised.ID)
		if i < 0 {
			findings = append(findings, next)
			continue
		}
		switch last := findings[i]; {
		case last.Ruling.Verdict == journal.Overruled:
			continue
		case last.Response.Action == journal.Declined:
			next.Declined = last.Response.Reason
		case last.Blocks() && !raised.Severity.Serious():
			next.Severity = last.Severity // only an answer can end a serious finding
		default:
			next.Declined = last.Declined
			next.Ruling = last.Ruling
		}
		findings[i] = next
	}
	return findings
}

// ruled applies rulings. An overruled finding ends as declined.
func ruled(findings []Finding, rulings ...journal.Ruling) []Finding {
	findings = slices.Clone(findings)
	for _, r := range rulings {
		i := indexOf(findings, r.ID)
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

func indexOf(findings []Finding, id string) int {
	return slices.IndexFunc(findings, func(f Finding) bool { return f.ID == id })
}
