package state

import (
	"slices"

	"bob/internal/base/llm"
	"bob/internal/record/journal"
)

// Usage records which models worked on a sprint, and what that cost.
type Usage struct {
	// Authors lists the models whose code is in the work.
	Authors []journal.ModelRef
	// LastModel is the model that was called last, in any role.
	LastModel string
	// LastWorker is the worker model that wrote last.
	LastWorker string
	// Spent is the cost of the sprint's metered calls.
	Spent journal.Money
}

// apply folds in the sprint's own events. Calls are folded in by the Run, which matches each end with its start.
func (u *Usage) apply(event journal.Event) {
	if e, ok := event.(journal.WorkSubmitted); ok {
		u.addDictatingAuthors(e.Dictated)
	}
}

// endCall counts a call that has ended.
func (u *Usage) endCall(started journal.CallStarted, ended journal.CallEnded) {
	if started.Billing == journal.Metered {
		u.Spent += ended.Cost
	}
	// Any reply of a worker may have shaped the work, so each one makes its model an author.
	if started.Role == llm.Worker && ended.Failure == "" {
		u.LastWorker = started.Model
		u.addAuthor(started.ModelRef)
	}
}

func (u *Usage) addAuthor(model journal.ModelRef) {
	if !slices.Contains(u.Authors, model) {
		u.Authors = append(slices.Clip(u.Authors), model)
	}
}

func (u *Usage) addDictatingAuthors(dictated []journal.Dictation) {
	for _, d := range dictated {
		u.addAuthor(d.By)
	}
}

// AddAuthors records code that was copied from advice, and makes each model that wrote some an author.
func (s *Sprint) AddAuthors(dictated []journal.Dictation) {
	s.Advice.addDictated(dictated)
	s.Usage.addDictatingAuthors(dictated)
}

// AuthorFamilies returns the families that wrote any of the work, sorted. None of them may judge it.
func (s Sprint) AuthorFamilies() []string {
	var families []string
	for _, a := range s.Usage.Authors {
		families = append(families, a.Family)
	}
	if s.Verdicts.Reviewed != nil {
		families = append(families, s.Verdicts.Reviewed.Authors...)
	}
	slices.Sort(families)
	return slices.Compact(families)
}
