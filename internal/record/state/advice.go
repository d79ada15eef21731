package state

import (
	"slices"

	"bob/internal/record/journal"
)

// AdviceText is words of a judging model that reached the worker.
type AdviceText struct {
	By   journal.ModelRef
	In   string
	Text string
	Seen string // the tree that the lane held, from which the model may have quoted
}

// InPlan is where advice is that came as a planned board.
const InPlan = "the plan"

// Idea is the person's, if the board was planned from one.
func (s Sprint) Idea() string {
	if s.Advice.Planned == nil {
		return ""
	}
	return s.Advice.Planned.Idea
}

// AllAdvice lists all that judging models have said to the sprint's workers.
func (s Sprint) AllAdvice() []AdviceText {
	all := slices.Concat([]AdviceText{s.Advice.Contract}, s.Advice.Other, s.Advice.Guidance)
	if s.Advice.Planned != nil { // all of it, since a person may have renamed or joined its sprints
		plan := AdviceText{By: s.Advice.Planned.By, In: InPlan}
		for _, planned := range s.Advice.Planned.Board.Sprints {
			plan.Text += planned.AuthoredText() + "\n"
		}
		all = append(all, plan)
	}
	for _, r := range s.Advice.Replies {
		all = append(all, AdviceText{By: r.By, In: "the manager's answer", Text: r.Text + "\n" + r.Source})
	}
	return slices.DeleteFunc(all, func(a AdviceText) bool { return a.Text == "" || a.By == journal.ModelRef{} })
}

func (s *Sprint) tell(by journal.ModelRef, in, text string) {
	s.Advice.Other = append(slices.Clip(s.Advice.Other), AdviceText{by, in, text, s.Workspace.Tree})
}

// AddAuthors makes an author of each model whose code is in the work.
func (s *Sprint) AddAuthors(dictated []journal.Dictation) {
	for _, d := range dictated {
		if !slices.Contains(s.Advice.Dictated, d) {
			s.Advice.Dictated = append(slices.Clip(s.Advice.Dictated), d)
		}
		if !slices.Contains(s.Usage.Authors, d.By) {
			s.Usage.Authors = append(slices.Clip(s.Usage.Authors), d.By)
		}
	}
}

// Tasks are the shares of a sprint that is divided and not yet joined.
func (s Sprint) Tasks() []journal.Task {
	if s.Division.Divided == nil || s.Division.Results != nil {
		return nil
	}
	return s.Division.Divided.Tasks
}

// BeforeFirstRound reports whether the present attempt has yet to begin its first round.
func (s Sprint) BeforeFirstRound() bool { return s.Rounds.Current == s.Rounds.AttemptStart }

func (s *Sprint) rebase(e journal.LaneRebased) {
	s.void()
	s.Workspace.Base = e.Base
	s.Workspace.Tree = e.Tree
	s.Workspace.ReportedTree = e.Tree
	s.Workspace.Conflicts = e.Conflicts
	s.Verdicts.Problems = e.Checks
	s.Rounds.Working = false
	s.Workspace.Behind = false
	s.Workspace.StartOver = false
	if s.Final { // every criterion has had its sprint, so the repairs may break none
		s.Workspace.CriteriaTrueAtBase = nil
		for i := range s.Done {
			s.Workspace.CriteriaTrueAtBase = append(s.Workspace.CriteriaTrueAtBase, i)
		}
	}
	if e.Tree != "" {
		return
	}
	s.Rounds.Attempt = s.Rounds.Attempt + 1
	s.Rounds.AttemptStart = s.Rounds.Current
	s.Verdicts.Summary = ""
	s.Advice.Briefed = nil
	s.Division.Divided = nil
	s.Division.Results = nil
	s.Workspace.AddedNeeds = nil
	s.Verdicts.Findings = unanswered(s.Verdicts.Findings)
}

// heed has the worker read a note before its work goes any further.
func (s *Sprint) heed(e journal.NoteAdded) {
	s.Steering.Notes = append(slices.Clip(s.Steering.Notes), e.Text)
	if s.Halt == nil && s.Verdicts.Merged == nil && s.Rounds.Current > 0 {
		s.void()
		s.restart()
	}
}

// retry keeps the work of a sprint that only lacked means, and starts a stuck one afresh.
func (s *Sprint) retry() {
	if s.Halt != nil && s.Halt.Why.NeedsAnswer() {
		s.Workspace.StartOver = true
		s.restart()
	}
	s.wake()
}
