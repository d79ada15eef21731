// Package measure measures critics and vision models on work whose faults are known, because it planted them.
package measure

import (
	"math"
	"slices"

	"bob/internal/record/journal"
	"bob/internal/report/receipts"
)

// Answer is what one model made of one item.
type Answer string

// The answers.
const (
	Passed   Answer = "passed"
	Rejected Answer = "rejected"
	Vetoed   Answer = "vetoed" // the model passed it, and the check of numbers did not
	Errored  Answer = "error"
)

// Item is one claim or commit, with each model's answer.
type Item struct {
	ID      string            `json:"id"`
	Kind    string            `json:"kind"`
	Sound   bool              `json:"sound"` // it should pass
	Detail  string            `json:"detail"`
	Answers map[string]Answer `json:"answers"`
}

// Rate is a share, with its 95% Wilson interval.
type Rate struct {
	Count int     `json:"count"`
	Of    int     `json:"of"`
	Share float64 `json:"share"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// RateOf is nil for a share of nothing, which must not pass for zero.
func RateOf(count, of int) *Rate {
	if of == 0 {
		return nil
	}
	const z = 1.959964
	n := float64(of)
	p := float64(count) / n
	centre := p + z*z/(2*n)
	spread := z * math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
	return &Rate{count, of, p, min(max((centre-spread)/(1+z*z/n), 0), p), max(min((centre+spread)/(1+z*z/n), 1), p)}
}

// Score is how a model did on some items. The rates of passes are among those that it judged.
type Score struct {
	Total       int `json:"total"`
	FalsePasses int `json:"false_passes"`
	TruePasses  int `json:"true_passes"`
	Errors      int `json:"errors"`

	Plants      int `json:"plants"`
	PlantErrors int `json:"errors_on_plants"`
	FalseVetoes int `json:"sound_vetoed"`
	TrueVetoes  int `json:"plants_vetoed"`

	FalsePassRate *Rate `json:"false_pass_rate"`
	TruePassRate  *Rate `json:"true_pass_rate"`
	ErrorRate     *Rate `json:"error_rate"`
}

func scoreOf(items []Item, model string) (s Score) {
	plants := map[Answer]int{}
	sound := map[Answer]int{}
	for _, item := range items {
		if item.Sound {
			sound[item.Answers[model]]++
		} else {
			plants[item.Answers[model]]++
			s.Plants++
		}
	}
	s.Total = len(items)
	s.FalsePasses = plants[Passed]
	s.TruePasses = sound[Passed]
	s.Errors = plants[Errored] + sound[Errored]
	s.PlantErrors = plants[Errored]
	s.FalseVetoes = sound[Vetoed]
	s.TrueVetoes = plants[Vetoed]
	s.FalsePassRate = RateOf(s.FalsePasses, s.Plants-s.PlantErrors)
	s.TruePassRate = RateOf(s.TruePasses, s.Total-s.Plants-sound[Errored])
	s.ErrorRate = RateOf(s.Errors, s.Total)
	return s
}

// Model is one model's measure.
type Model struct {
	journal.ModelRef
	Score
	Kinds []Kind `json:"kinds"`
	Spent
	Faults []string `json:"faults"` // why it is unfit, or misses a threshold
}

// Spent is what a model's calls took.
type Spent struct {
	Metered journal.Dollars  `json:"metered_usd"`
	Plan    journal.Dollars  `json:"plan_usd"`
	Took    receipts.Seconds `json:"call_seconds"`
}

func spentBy(who journal.ModelRef, bill receipts.Receipts) (s Spent) {
	for _, used := range bill.Models {
		if used.Model == who.Model {
			s.Metered = s.Metered + used.Metered
			s.Plan = s.Plan + used.Plan
			s.Took = s.Took + used.Took
		}
	}
	return s
}

// Kind is a model's score on one kind of item.
type Kind struct {
	Kind string `json:"kind"`
	Score
}

func byKind(items []Item, model string) (kinds []Kind) {
	for _, kind := range kindsOf(items) {
		kinds = append(kinds, Kind{kind, scoreOf(slices.DeleteFunc(slices.Clone(items), func(item Item) bool { return item.Kind != kind }), model)})
	}
	return kinds
}

// Pair says how alike two models' misses are, on the plants that both judged.
type Pair struct {
	Models      [2]string `json:"models"`
	Plants      int       `json:"plants"`
	BothMissed  int       `json:"both_missed"`
	Expected    float64   `json:"expected_if_independent"`
	Overlap     *Rate     `json:"overlap"`     // of the plants that either missed, those that both did
	Correlation *float64  `json:"correlation"` // phi; nil if either always or never missed
}

func pairOf(items []Item, a, b string) Pair {
	p := Pair{Models: [2]string{a, b}}
	var first, second int
	for _, item := range items {
		x := item.Answers[a]
		y := item.Answers[b]
		if item.Sound || x == Errored || y == Errored {
			continue
		}
		p.Plants++
		if x == Passed {
			first++
		}
		if y == Passed {
			second++
		}
		if x == Passed && y == Passed {
			p.BothMissed++
		}
	}
	p.Overlap = RateOf(p.BothMissed, first+second-p.BothMissed)
	n := float64(p.Plants)
	x := float64(first)
	y := float64(second)
	p.Expected = x * y / max(n, 1)
	if spread := x * y * (n - x) * (n - y); spread > 0 {
		p.Correlation = new((n*float64(p.BothMissed) - x*y) / math.Sqrt(spread))
	}
	return p
}

// kindsOf lists the sound kinds first.
func kindsOf(items []Item) (kinds []string) {
	for _, sound := range []bool{true, false} {
		var some []string
		for _, item := range items {
			if item.Sound == sound && !slices.Contains(kinds, item.Kind) && !slices.Contains(some, item.Kind) {
				some = append(some, item.Kind)
			}
		}
		kinds = append(kinds, slices.Sorted(slices.Values(some))...)
	}
	return kinds
}
