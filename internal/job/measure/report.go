package measure

import (
	"fmt"
	"slices"

	"bob/internal/record/journal"
	"bob/internal/report/receipts"
)

// Report is a measurement. Its own score is that of the first model.
type Report struct {
	ID        string  `json:"measurement"`
	Subject   Subject `json:"subject"`
	Set       string  `json:"set"`
	Synthetic bool    `json:"synthetic"` // its faults were planted by rule
	Seed      uint64  `json:"seed"`
	Score
	Models      []Model         `json:"models"`
	Pairs       []Pair          `json:"pairs"`
	Metered     journal.Dollars `json:"metered_usd"`
	InDoubt     journal.Dollars `json:"in_doubt_usd"`
	Warnings    []string        `json:"warnings"`
	Interrupted string          `json:"interrupted,omitempty"` // why some items have no answer yet
	Items       []Item          `json:"items"`
}

// Subject is what is measured.
type Subject string

// The subjects.
const (
	Claims Subject = "claims"
	Bugs   Subject = "bugs"
	Screen Subject = "screen"
)

// Thresholds is what a model must reach. Each share is nil where none is asked.
type Thresholds struct{ MaxFalsePass, MinTruePass, MinInside *float64 }

// Summarize fills in all that follows from the items and the bill.
func (r *Report) Summarize(models []journal.ModelRef, bill receipts.Receipts, bar Thresholds) {
	r.Metered = bill.Metered
	r.InDoubt = bill.InDoubt
	r.Pairs = []Pair{}
	r.Warnings = append([]string{}, r.Warnings...)
	for i, who := range models {
		m := Model{ModelRef: who, Score: scoreOf(r.Items, who.Model), Kinds: byKind(r.Items, who.Model), Spent: spentBy(who, bill)}
		m.Faults = bar.faults(m.Score)
		if wrong, right := m.FalsePassRate, m.TruePassRate; wrong != nil && right != nil && right.Low <= wrong.High {
			r.Warnings = append(r.Warnings, who.Model+" is not shown to pass what is sound any more often than what is planted.")
		}
		r.Models = append(r.Models, m)
		for _, other := range models[:i] {
			r.Pairs = append(r.Pairs, pairOf(r.Items, other.Model, who.Model))
		}
	}
	r.Score = r.Models[0].Score
}

// Fit reports whether every model reached the bar.
func (r Report) Fit() bool {
	return !slices.ContainsFunc(r.Models, func(m Model) bool { return len(m.Faults) > 0 })
}

// Job is the id of the measurement.
func (r Report) Job() string { return r.ID }

// Whole reports whether every item has been put to every model.
func (r Report) Whole() bool { return r.Interrupted == "" }

// usualLeastTrue keeps a model from meeting a bar on false passes by rejecting most things.
const usualLeastTrue = 0.5

// faults takes each error at its worst: as a pass of a plant, or a rejection of what is sound.
func (b Thresholds) faults(s Score) []string {
	faults := []string{}
	sound := s.Total - s.Plants
	add := func(when bool, format string, args ...any) {
		if when {
			faults = append(faults, fmt.Sprintf(format, args...))
		}
	}
	add(s.Errors*2 > s.Total, "it gave no verdict on %d of %d", s.Errors, s.Total)
	add(s.TruePassRate != nil && s.TruePasses == 0, "it rejects everything that is sound, so its false passes mean nothing")
	if b.MaxFalsePass == nil && b.MinTruePass == nil {
		return faults
	}
	if s.Plants == 0 || sound == 0 {
		return append(faults, "no threshold can be met on a set that lacks sound items or plants")
	}
	least := usualLeastTrue
	if b.MinTruePass != nil {
		least = *b.MinTruePass
	}
	if worst := float64(s.FalsePasses+s.PlantErrors) / float64(s.Plants); b.MaxFalsePass != nil {
		add(worst > *b.MaxFalsePass, "it passed or did not judge %.1f%% of the plants, and the most allowed is %.1f%%", 100*worst, 100**b.MaxFalsePass)
	}
	kept := float64(s.TruePasses) / float64(sound)
	add(kept < least, "it passed %.1f%% of what is sound, with errors counted against it, and the least allowed is %.1f%%", 100*kept, 100*least)
	return faults
}

// Describe is a rate for people.
func (r *Rate) Describe() string {
	if r == nil {
		return "-"
	}
	return fmt.Sprintf("%d/%d %.1f%% (%.1f-%.1f)", r.Count, r.Of, 100*r.Share, 100*r.Low, 100*r.High)
}

// Describe is how far two models miss together.
func (p Pair) Describe() string {
	text := fmt.Sprintf("both passed %d of %d plants, where independent models would pass %.1f", p.BothMissed, p.Plants, p.Expected)
	if p.Correlation != nil {
		text += fmt.Sprintf("; correlation %.2f", *p.Correlation)
	}
	return text
}

// Legend says what the figures of a subject are.
func (s Subject) Legend() string {
	if s == Screen {
		return "Asked naively, a model sees the click marked, and says whether it hit. Anchored, it finds the target afresh, which must be within 16 px of the click."
	}
	if s == Bugs {
		return "A false pass is a planted bug that no blocker or major finding pointed at. A true pass is an untouched commit with no such finding; " +
			"those findings may be right, since real commits have bugs too."
	}
	return "A false pass is a wrong claim that passed. A true pass is a right one that passed."
}
