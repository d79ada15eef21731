package measure

import (
	"fmt"
	"slices"

	"bob/internal/record/journal"
	"bob/internal/report/receipts"
)

// Report is the result of measuring critics on claims or bugs. The embedded Score is that of the first model.
type Report struct {
	ID      string  `json:"measurement"`
	Subject Subject `json:"subject"`
	Set     string  `json:"set"`
	// Synthetic is true if the faults were planted by rule.
	Synthetic bool   `json:"synthetic"`
	Seed      uint64 `json:"seed"`
	Score
	Models   []Model         `json:"models"`
	Pairs    []Pair          `json:"pairs"`
	Metered  journal.Dollars `json:"metered_usd"`
	InDoubt  journal.Dollars `json:"in_doubt_usd"`
	Warnings []string        `json:"warnings"`
	// Interrupted says why some items have no answer yet.
	Interrupted string `json:"interrupted,omitempty"`
	Items       []Item `json:"items"`
}

// Subject is what is measured.
type Subject string

// These are the subjects of `bob measure`.
const (
	Claims Subject = "claims"
	Bugs   Subject = "bugs"
	Screen Subject = "screen"
)

// Thresholds are the shares that a model must meet. A nil share sets no threshold.
type Thresholds struct{ MaxFalsePass, MinTruePass, MinInside *float64 }

// Summarize computes the scores, costs and warnings from r.Items and the bill. models must not be empty.
func (r *Report) Summarize(models []journal.ModelRef, bill receipts.Receipts, thresholds Thresholds) {
	r.Metered = bill.Metered
	r.InDoubt = bill.InDoubt
	r.Pairs = []Pair{}
	r.Warnings = append([]string{}, r.Warnings...)
	for i, model := range models {
		m := Model{
			ModelRef: model,
			Score:    scoreOf(r.Items, model.Model),
			Kinds:    scoresByKind(r.Items, model.Model),
			Spent:    spentBy(model, bill),
		}
		m.Faults = thresholds.faults(m.Score)
		if m.FalsePassRate != nil && m.TruePassRate != nil && m.TruePassRate.Low <= m.FalsePassRate.High {
			r.Warnings = append(r.Warnings,
				model.Model+" is not shown to pass sound items more often than items with a planted fault.")
		}
		r.Models = append(r.Models, m)
		for _, other := range models[:i] {
			r.Pairs = append(r.Pairs, pairOf(r.Items, other.Model, model.Model))
		}
	}
	r.Score = r.Models[0].Score
}

// Fit reports whether every model met the thresholds.
func (r Report) Fit() bool {
	return !slices.ContainsFunc(r.Models, func(m Model) bool { return len(m.Faults) > 0 })
}

// JobID returns the id of the measurement.
func (r Report) JobID() string { return r.ID }

// Complete reports whether every item has been put to every model.
func (r Report) Complete() bool { return r.Interrupted == "" }

// defaultMinTruePass keeps a model from meeting a threshold on false passes by rejecting most items.
const defaultMinTruePass = 0.5

// faults lists the reasons why a score is unacceptable. It counts each error against the model: as a pass if the item
// is a plant, and as a rejection if it is sound.
func (t Thresholds) faults(s Score) []string {
	faults := []string{}
	sound := s.Total - s.Plants
	add := func(when bool, format string, args ...any) {
		if when {
			faults = append(faults, fmt.Sprintf(format, args...))
		}
	}
	add(s.Errors*2 > s.Total, "it gave no verdict on %d of %d", s.Errors, s.Total)
	add(s.TruePassRate != nil && s.TruePasses == 0, "it rejects every sound item, so its false passes mean nothing")
	if t.MaxFalsePass == nil && t.MinTruePass == nil {
		return faults
	}
	if s.Plants == 0 || sound == 0 {
		return append(faults, "no threshold can be met on a set that lacks sound items or planted faults")
	}
	minTruePass := defaultMinTruePass
	if t.MinTruePass != nil {
		minTruePass = *t.MinTruePass
	}
	if t.MaxFalsePass != nil {
		limit := *t.MaxFalsePass
		worst := float64(s.FalsePasses+s.PlantErrors) / float64(s.Plants)
		add(worst > limit,
			"it passed or did not judge %.1f%% of the planted faults, and the maximum is %.1f%%", 100*worst, 100*limit)
	}
	passed := float64(s.TruePasses) / float64(sound)
	add(passed < minTruePass,
		"it passed %.1f%% of the sound items, counting errors as rejections, and the minimum is %.1f%%", 100*passed,
		100*minTruePass)
	return faults
}

// Describe formats the rate and its interval, as in "20/100 20.0% (13.3-28.9)". A nil rate is "-".
func (r *Rate) Describe() string {
	if r == nil {
		return "-"
	}
	return fmt.Sprintf("%d/%d %.1f%% (%.1f-%.1f)", r.Count, r.Of, 100*r.Share, 100*r.Low, 100*r.High)
}

// Describe says in words how far the two models miss the same plants.
func (p Pair) Describe() string {
	text := fmt.Sprintf("both passed %d of %d planted faults, where independent models would pass %.1f",
		p.BothMissed, p.Plants, p.Expected)
	if p.Correlation != nil {
		text += fmt.Sprintf("; correlation %.2f", *p.Correlation)
	}
	return text
}

// Legend explains the figures of a subject to the reader of a report.
func (s Subject) Legend() string {
	if s == Screen {
		return "Asked naively, a model sees the click marked, and says whether it hit. " +
			"Anchored, it finds the target afresh, which must be within 16 px of the click."
	}
	if s == Bugs {
		return "A false pass is a planted bug that no blocker or major finding pointed at. " +
			"A true pass is an untouched commit with no such finding; " +
			"those findings may be right, since real commits have bugs too."
	}
	return "A false pass is a wrong claim that passed. A true pass is a right one that passed."
}
