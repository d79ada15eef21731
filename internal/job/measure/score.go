package measure

import (
	"math"
	"slices"

	"bob/internal/record/journal"
	"bob/internal/report/receipts"
)

// Answer is one model's verdict on one item.
type Answer string

// These are the possible answers.
const (
	Passed   Answer = "passed"
	Rejected Answer = "rejected"
	// Vetoed means that the model passed a claim, but bob's numeric check rejected it.
	Vetoed  Answer = "vetoed"
	Errored Answer = "error"
)

// Item is one claim or commit, with each model's answer.
type Item struct {
	ID   string `json:"id"`
	Kind string `json:"kind"`
	// Sound is true if the item should pass, and false for a plant.
	Sound   bool              `json:"sound"`
	Detail  string            `json:"detail"`
	Answers map[string]Answer `json:"answers"`
}

// Rate is a proportion, with its 95% Wilson interval.
type Rate struct {
	Count int     `json:"count"`
	Of    int     `json:"of"`
	Share float64 `json:"share"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// RateOf returns the rate count/of. It returns nil if of is zero, so that "no data" is never shown as 0%.
func RateOf(count, of int) *Rate {
	if of == 0 {
		return nil
	}
	const z = 1.959964 // the 97.5th percentile of the normal distribution
	n := float64(of)
	p := float64(count) / n
	centre := p + z*z/(2*n)
	spread := z * math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
	low := (centre - spread) / (1 + z*z/n)
	high := (centre + spread) / (1 + z*z/n)
	// Rounding must not move a bound outside [0, 1], or past the share itself.
	return &Rate{Count: count, Of: of, Share: p, Low: min(max(low, 0), p), High: max(min(high, 1), p)}
}

// Score is how a model did on some items. A false pass is a plant that passed, and a true pass is a sound item that
// passed. The two pass rates leave out the items on which the model gave no verdict.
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

// Model is one critic's result.
type Model struct {
	journal.ModelRef
	Score
	Kinds []Kind `json:"kinds"`
	Spent
	// Faults say why the model is unfit, or which thresholds it misses.
	Faults []string `json:"faults"`
}

// Spent is the money and time that a model's calls took.
type Spent struct {
	Metered journal.Dollars  `json:"metered_usd"`
	Plan    journal.Dollars  `json:"plan_usd"`
	Took    receipts.Seconds `json:"call_seconds"`
}

func spentBy(model journal.ModelRef, bill receipts.Receipts) (s Spent) {
	for _, used := range bill.Models {
		if used.Model == model.Model {
			s.Metered += used.Metered
			s.Plan += used.Plan
			s.Took += used.Took
		}
	}
	return s
}

// Kind is a model's score on one kind of item.
type Kind struct {
	Kind string `json:"kind"`
	Score
}

func scoresByKind(items []Item, model string) (kinds []Kind) {
	for _, kind := range kindsOf(items) {
		ofKind := slices.DeleteFunc(slices.Clone(items), func(item Item) bool { return item.Kind != kind })
		kinds = append(kinds, Kind{kind, scoreOf(ofKind, model)})
	}
	return kinds
}

// Pair says how far two models miss the same plants. It counts only the plants that both judged.
type Pair struct {
	Models     [2]string `json:"models"`
	Plants     int       `json:"plants"`
	BothMissed int       `json:"both_missed"`
	Expected   float64   `json:"expected_if_independent"`
	// Overlap is the share that both missed, of the plants that either missed.
	Overlap *Rate `json:"overlap"`
	// Correlation is the phi coefficient of the misses. It is nil if either model always or never missed.
	Correlation *float64 `json:"correlation"`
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

// kindsOf lists the kinds of the items: those of sound items first, and each group sorted by name.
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
