package dashboard

import (
	"slices"

	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/report/status"
)

// ConcernKind says why the user's attention is needed.
type ConcernKind string

// These concerns block work.
const (
	// Question means that a sprint waits for an answer.
	Question ConcernKind = "question"
	// Budget means that a cap is spent.
	Budget ConcernKind = "budget"
	// NoModel means that no model is available for a role.
	NoModel ConcernKind = "no_model"
	// Failure means that the run or a sprint has failed.
	Failure ConcernKind = "failure"
	// Interrupted means that the run was stopped or killed.
	Interrupted ConcernKind = "interrupted"
)

// These concerns block nothing, but the user should read them before merging.
const (
	// Unverifiable means that bob could not check a criterion.
	Unverifiable ConcernKind = "unverifiable"
	// Unfixed means that a finding was declined, or is still open in a green sprint.
	Unfixed ConcernKind = "unfixed"
)

// Concern is something that needs the user's attention.
type Concern struct {
	Kind ConcernKind `json:"kind"`
	// Sprints lists the sprints that are affected. It is empty for a concern of the run as a whole.
	Sprints []string `json:"sprints"`
	Text    string   `json:"text"`
	// Reason says why a criterion is unverifiable.
	Reason string `json:"reason,omitempty"`

	// Cap names the cap that is spent, and Raise suggests a total that is enough for all of Sprints.
	Cap   journal.CapName `json:"cap,omitempty"`
	Raise status.CapRaise `json:"raise,omitzero"`
	// Findings holds the unfixed finding, or for a question the findings that an answer may overrule.
	Findings []status.Finding `json:"findings,omitempty"`
}

// Blocks reports whether work waits until the user deals with the concern.
func (c Concern) Blocks() bool { return c.Kind != Unverifiable && c.Kind != Unfixed }

// Concerns returns a run's concerns: first those that block work, then the others, the most important first.
// Sprints that wait for the same cap or the same models share one concern.
func Concerns(r status.Run) []Concern {
	blocking := []Concern{}
	if r.Reason != "" {
		kind := Interrupted
		if r.State == status.Failed {
			kind = Failure
		}
		blocking = append(blocking, Concern{Kind: kind, Sprints: []string{}, Text: r.Reason})
	}
	var beforeMerge []Concern
	for _, s := range r.All() {
		if c, halted := haltConcern(r, s); halted {
			blocking = addOrShare(blocking, c)
		}
		beforeMerge = append(beforeMerge, mergeConcerns(s)...)
	}
	slices.SortStableFunc(beforeMerge, func(a, b Concern) int { return importance(b) - importance(a) })
	return append(blocking, beforeMerge...)
}

// haltConcern returns the concern of a sprint that has failed or is waiting, and reports whether there is one.
func haltConcern(r status.Run, s status.Sprint) (Concern, bool) {
	c := Concern{Sprints: []string{s.ID}, Text: s.Reason}
	switch {
	case s.State == status.Failed:
		c.Kind = Failure
	case s.State != status.Waiting:
		return Concern{}, false
	case s.WaitsFor == journal.NoModel:
		c.Kind = NoModel
	case s.WaitsFor == journal.BudgetSpent:
		c.Kind = Budget
		c.Cap = s.Raise.Cap
		c.Raise = r.Raise(c.Cap)
	default:
		c.Kind = Question
		c.Findings = slices.DeleteFunc(slices.Clone(s.Findings), func(f status.Finding) bool {
			return f.Fate != state.Open || !f.Severity.Serious()
		})
	}
	return c, true
}

// addOrShare adds c to the list. If the list has a concern with the same cause, c's sprints join that one instead.
func addOrShare(list []Concern, c Concern) []Concern {
	for i, other := range list {
		sameCap := c.Kind == Budget && other.Kind == Budget && c.Cap == other.Cap
		sameModels := c.Kind == NoModel && other.Kind == NoModel && c.Text == other.Text
		if sameCap || sameModels {
			list[i].Sprints = append(other.Sprints, c.Sprints...)
			return list
		}
	}
	return append(list, c)
}

// mergeConcerns returns what the user should read about a sprint before merging the run.
func mergeConcerns(s status.Sprint) []Concern {
	var concerns []Concern
	for _, c := range s.Criteria {
		if c.State == journal.Unverifiable {
			concerns = append(concerns, Concern{Kind: Unverifiable, Sprints: []string{s.ID}, Text: c.Text, Reason: c.Reason})
		}
	}
	for _, f := range s.Findings {
		if f.Fate == state.Declined || f.Fate == state.Open && s.State == status.Green {
			concerns = append(concerns, Concern{Kind: Unfixed, Sprints: []string{s.ID}, Text: f.Problem, Findings: []status.Finding{f}})
		}
	}
	return concerns
}

// importance ranks a serious finding above an unverifiable criterion, and that above a minor finding.
func importance(c Concern) int {
	switch {
	case c.Kind == Unverifiable:
		return 1
	case c.Findings[0].Severity.Serious():
		return 2
	default:
		return 0
	}
}
