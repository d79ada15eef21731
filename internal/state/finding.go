package state

import (
	"slices"

	"bob/internal/journal"
)

// Finding is a critic's finding and its fate so far.
type Finding struct {
	journal.Finding
	Commit   string           // on which it was last raised
	Response journal.Response // the worker's; Action is empty until there is one
	Closed   bool             // a later audit saw the response and let it stand
	Disputes int              // how often it was declined and then raised again
	Declined string           // the reason that the critic last rejected
}

// Blocks reports whether the finding keeps its sprint from converging.
func (f Finding) Blocks() bool { return !f.Closed && f.Severity.Serious() }

// Unanswered reports whether the worker has yet to fix or decline the finding.
func (f Finding) Unanswered() bool { return f.Response.Action == "" }

// Fate is what has become of a finding.
type Fate string

// The fates.
const (
	Open     Fate = "open"
	Fixed         = Fate(journal.Fixed)
	Declined      = Fate(journal.Declined)
)

// Fate is open until an audit has let the worker's response stand.
func (f Finding) Fate() Fate {
	if f.Closed {
		return Fate(f.Response.Action)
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

// audited closes the findings whose responses the audit let stand, and opens
// the ones that it raised. One that nobody answered stays open.
func audited(findings []Finding, audit journal.Audited) []Finding {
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
		last := findings[i]
		next.Disputes = last.Disputes
		if last.Response.Action == journal.Declined {
			next.Disputes++
			next.Declined = last.Response.Reason
		}
		findings[i] = next
	}
	return findings
}

func indexOf(findings []Finding, id string) int {
	return slices.IndexFunc(findings, func(f Finding) bool { return f.ID == id })
}
