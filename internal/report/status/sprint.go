package status

import (
	"fmt"
	"slices"
	"strings"

	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// Sprint is the status of a sprint.
type Sprint struct {
	ID    string `json:"id"`
	Goal  string `json:"goal"`
	State State  `json:"state"`
	// Reason explains the state. For a sprint that waits for an answer, it is the question.
	Reason   string             `json:"reason"`
	WaitsFor journal.HaltReason `json:"waits_for,omitempty"`
	// Raise suggests a higher cap, if a cap has halted the sprint.
	Raise CapRaise    `json:"raise,omitzero"`
	Stage state.Stage `json:"stage"`
	Round int         `json:"round"`
	// Model is the model that was last called for the sprint.
	Model   string          `json:"model,omitempty"`
	Metered journal.Dollars `json:"metered_usd"`
	// Summary is the worker's own description of its work.
	Summary string `json:"summary,omitempty"`
	// Commit is the sprint's commit on the integration branch.
	Commit string `json:"commit,omitempty"`
	// For is the id of the stuck sprint for which the conductor added this one.
	For      string      `json:"added_for,omitempty"`
	Paths    []string    `json:"paths"`
	Criteria []Criterion `json:"criteria"`
	Findings []Finding   `json:"findings"`

	// Checks, Survivors and Flaky hold the gates' results on the current commit: first in the lane, then at integration.
	Checks    []journal.Check  `json:"checks"`
	Survivors []journal.Mutant `json:"surviving_mutants"`
	Flaky     []string         `json:"flaky"`

	Answers  []state.Exchange         `json:"answers,omitempty"`
	Replies  []journal.ManagerReplied `json:"manager_answers,omitempty"`
	Tasks    []journal.TaskResult     `json:"tasks,omitempty"`
	Dictated []journal.Dictation      `json:"dictated,omitempty"`
}

// Criterion is one of a sprint's criteria, with the result of checking it.
type Criterion struct {
	board.Criterion
	State  journal.CriterionState `json:"state"`
	Reason string                 `json:"reason"`
	// AtBase is set if the criterion already passed before the work.
	AtBase bool `json:"held_at_base,omitempty"`
}

// Finding is a critic's finding, with what was done about it.
type Finding struct {
	journal.Finding
	// Fate says whether the finding is open, fixed or declined.
	Fate state.FindingStatus `json:"fate"`
	// Reason is the worker's explanation of what it did about the finding.
	Reason string         `json:"reason,omitempty"`
	Ruling journal.Ruling `json:"ruling,omitzero"`
}

// sprintOf returns the status of a sprint. earlier must hold the status of every sprint that it needs.
func sprintOf(s state.Sprint, earlier map[string]Sprint, live bool) Sprint {
	// The lists start empty, so that JSON shows them as [] and not as null.
	sprint := Sprint{
		ID:        s.ID,
		Goal:      s.Goal,
		Stage:     s.Stage(),
		Round:     s.Rounds.Current,
		Model:     s.Usage.LastModel,
		Metered:   journal.Dollars(s.Usage.Spent),
		Summary:   s.Verdicts.Summary,
		For:       s.CreatedFor,
		Paths:     s.Paths,
		Criteria:  []Criterion{},
		Findings:  []Finding{},
		Checks:    []journal.Check{},
		Survivors: []journal.Mutant{},
		Flaky:     []string{},
		Answers:   s.Steering.Answers,
		Replies:   s.Advice.Replies,
		Tasks:     s.Division.Results,
		Dictated:  s.Advice.Dictated,
	}
	// The final review's criteria are left out, because they repeat those of the other sprints.
	if !s.Final {
		for _, e := range s.Criteria() {
			criterion := Criterion{Criterion: s.Done[e.Index], State: e.State, Reason: e.Reason, AtBase: e.AtBase}
			sprint.Criteria = append(sprint.Criteria, criterion)
		}
	}
	for _, f := range s.Verdicts.Findings {
		finding := Finding{Finding: f.Finding, Fate: f.Status(), Reason: f.Response.Reason, Ruling: f.Ruling}
		sprint.Findings = append(sprint.Findings, finding)
	}
	sprint.addGateResults(s.Verdicts)
	sprint.State, sprint.Reason = sprintState(s, earlier, live)
	if sprint.State == Waiting {
		sprint.WaitsFor = s.Halt.Why
	}
	return sprint
}

func (s *Sprint) addGateResults(v state.Verdicts) {
	if v.Gated != nil {
		s.Checks = append(s.Checks, v.Gated.Checks...)
		s.Survivors = append(s.Survivors, v.Gated.Survivors...)
		s.Flaky = append(s.Flaky, v.Gated.Flaky...)
	} else if v.Submitted == nil {
		// A commit that fails at integration is discarded, and only its failures remain.
		s.Checks = append(s.Checks, v.Problems...)
	}
	if v.Merged != nil {
		s.Commit = v.Merged.Commit
		s.Checks = append(s.Checks, v.Merged.Checks...)
		s.Flaky = append(s.Flaky, v.Merged.Flaky...)
		slices.Sort(s.Flaky)
		s.Flaky = slices.Compact(s.Flaky)
	}
}

// sprintState returns the state of a sprint, and the reason for it.
func sprintState(s state.Sprint, earlier map[string]Sprint, live bool) (State, string) {
	blocker := slices.IndexFunc(s.Needs, func(id string) bool {
		return slices.Contains([]State{Waiting, Failed, Blocked}, earlier[id].State)
	})
	needsAreGreen := !slices.ContainsFunc(s.Needs, func(id string) bool { return earlier[id].State != Green })
	started := s.Rounds.Current > 0 || s.Usage.LastModel != ""
	switch {
	case s.Verdicts.Published:
		return Green, ""
	case s.Halt != nil && s.Halt.Why == journal.Failure:
		return Failed, s.Halt.Text
	case s.Halt != nil:
		return Waiting, s.Halt.Text
	case blocker >= 0:
		id := s.Needs[blocker]
		return Blocked, fmt.Sprintf("it needs %s, which is %s", id, earlier[id].State)
	case started && live && needsAreGreen:
		return Running, ""
	case s.Workspace.Behind:
		return Pending, "it goes on when " + strings.Join(s.Workspace.AddedNeeds, ", ") + " is green"
	case s.Rounds.Current > 0:
		return Pending, fmt.Sprintf("it goes on from round %d at the next resume", s.Rounds.Current)
	default:
		return Pending, ""
	}
}
