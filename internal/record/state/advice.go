package state

import (
	"slices"

	"bob/internal/record/journal"
)

// Advice is words of a judging model that reached the worker.
type Advice struct {
	By   journal.Who
	In   string
	Text string
	Seen string // the tree that the lane held, from which the model may have quoted
}

// InPlan is where advice is that came as a planned board.
const InPlan = "the plan"

// Idea is the person's, if the board was planned from one.
func (s Sprint) Idea() string {
	if s.Planned == nil {
		return ""
	}
	return s.Planned.Idea
}

// Advice lists all that judging models have said to the sprint's workers.
func (s Sprint) Advice() []Advice {
	all := slices.Concat([]Advice{s.Set}, s.Told, s.Guidance)
	if s.Planned != nil { // all of it, since a person may have renamed or joined its sprints
		plan := Advice{By: s.Planned.By, In: InPlan}
		for _, planned := range s.Planned.Board.Sprints {
			plan.Text += planned.Words() + "\n"
		}
		all = append(all, plan)
	}
	for _, r := range s.Replies {
		all = append(all, Advice{By: r.By, In: "the manager's answer", Text: r.Text + "\n" + r.Source})
	}
	return slices.DeleteFunc(all, func(a Advice) bool { return a.Text == "" || a.By == journal.Who{} })
}

func (s *Sprint) tell(by journal.Who, in, text string) {
	s.Told = append(slices.Clip(s.Told), Advice{by, in, text, s.Tree})
}

// Credit makes an author of each model whose code is in the work.
func (s *Sprint) Credit(dictated []journal.Dictation) {
	for _, d := range dictated {
		if !slices.Contains(s.Dictated, d) {
			s.Dictated = append(slices.Clip(s.Dictated), d)
		}
		if !slices.Contains(s.Authors, d.By) {
			s.Authors = append(slices.Clip(s.Authors), d.By)
		}
	}
}

// Tasks are the shares of a sprint that is divided and not yet joined.
func (s Sprint) Tasks() []journal.Task {
	if s.Divided == nil || s.Shares != nil {
		return nil
	}
	return s.Divided.Tasks
}

// Unopened reports whether the present attempt has yet to begin its first round.
func (s Sprint) Unopened() bool { return s.Round == s.Opened }

func (s *Sprint) rebase(e journal.Rebased) {
	s.void()
	s.Base = e.Base
	s.Tree = e.Tree
	s.Accounted = e.Tree
	s.Conflicts = e.Conflicts
	s.Problems = e.Checks
	s.Working = false
	s.Behind = false
	s.Afresh = false
	if s.Final { // every criterion has had its sprint, so the repairs may break none
		s.Held = nil
		for i := range s.Done {
			s.Held = append(s.Held, i)
		}
	}
	if e.Tree != "" {
		return
	}
	s.Attempt = s.Attempt + 1
	s.Opened = s.Round
	s.Summary = ""
	s.Briefed = nil
	s.Divided = nil
	s.Shares = nil
	s.Gained = nil
	s.Findings = unanswered(s.Findings)
}

// heed has the worker read a note before its work goes any further.
func (s *Sprint) heed(e journal.Noted) {
	s.Notes = append(slices.Clip(s.Notes), e.Text)
	if s.Halt == nil && s.Merged == nil && s.Round > 0 {
		s.void()
		s.restart()
	}
}

// retry keeps the work of a sprint that only lacked means, and starts a stuck one afresh.
func (s *Sprint) retry() {
	if s.Halt != nil && s.Halt.Why.NeedsAnswer() {
		s.Afresh = true
		s.restart()
	}
	s.wake()
}
