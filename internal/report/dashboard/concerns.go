package dashboard

import (
	"slices"

	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/report/status"
)

// Kind says what a person is needed for.
type Kind string

// The kinds of concern. The first five hold work up; the rest are to be read before a merge.
const (
	Question     Kind = "question"
	Budget       Kind = "budget"
	NoModel      Kind = "no_model"
	Failure      Kind = "failure"
	Interrupted  Kind = "interrupted"
	Unverifiable Kind = "unverifiable"
	Unfixed      Kind = "unfixed"
)

// Concern is something that needs a person.
type Concern struct {
	Kind    Kind     `json:"kind"`
	Sprints []string `json:"sprints"` // none if it is the run's
	Text    string   `json:"text"`
	Reason  string   `json:"reason,omitempty"` // why a criterion is unverifiable

	Cap      journal.CapName  `json:"cap,omitempty"`      // that is spent
	Raise    status.CapRaise  `json:"raise,omitzero"`     // that would free all its sprints
	Findings []status.Finding `json:"findings,omitempty"` // the unfixed one, or those that an answer may overrule
}

// Blocks reports whether work waits for it.
func (c Concern) Blocks() bool { return c.Kind != Unverifiable && c.Kind != Unfixed }

// Concerns lists first what holds work up. Sprints that wait for the same money or models share one.
func Concerns(r status.Run) []Concern {
	blocking := []Concern{}
	toRead := []Concern{}
	if r.Reason != "" {
		blocking = append(blocking, Concern{Kind: map[bool]Kind{true: Failure, false: Interrupted}[r.State == status.Failed], Sprints: []string{}, Text: r.Reason})
	}
	for _, s := range r.All() {
		c := halt(s)
		here := []string{s.ID}
		c.Raise = r.Raise(c.Cap)
		shared := slices.IndexFunc(blocking, func(other Concern) bool {
			return other.Kind == c.Kind && other.Cap == c.Cap && (c.Kind == Budget || c.Kind == NoModel && other.Text == c.Text)
		})
		if shared >= 0 {
			blocking[shared].Sprints = append(blocking[shared].Sprints, s.ID)
		} else if c.Kind != "" {
			blocking = append(blocking, c)
		}
		for _, criterion := range s.Criteria {
			if criterion.State == journal.Unverifiable {
				toRead = append(toRead, Concern{Kind: Unverifiable, Sprints: here, Text: criterion.Text, Reason: criterion.Reason})
			}
		}
		for _, f := range s.Findings {
			if f.Fate == state.Declined || f.Fate == state.Open && s.State == status.Green {
				toRead = append(toRead, Concern{Kind: Unfixed, Sprints: here, Text: f.Problem, Findings: []status.Finding{f}})
			}
		}
	}
	slices.SortStableFunc(toRead, func(a, b Concern) int { return gravity(b) - gravity(a) })
	return append(blocking, toRead...)
}

func gravity(c Concern) int {
	switch {
	case c.Kind == Unverifiable:
		return 1
	case c.Findings[0].Severity.Serious():
		return 2
	}
	return 0
}

func halt(s status.Sprint) Concern {
	c := Concern{Sprints: []string{s.ID}, Text: s.Reason}
	switch {
	case s.State == status.Failed:
		c.Kind = Failure
	case s.State != status.Waiting:
	case s.WaitsFor == journal.NoModel:
		c.Kind = NoModel
	case s.WaitsFor == journal.BudgetSpent:
		c.Kind = Budget
		c.Cap = s.Raise.Cap
	default:
		c.Kind = Question
		c.Findings = slices.DeleteFunc(slices.Clone(s.Findings), func(f status.Finding) bool { return f.Fate != state.Open || !f.Severity.Serious() })
	}
	return c
}
