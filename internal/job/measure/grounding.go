package measure

import (
	"fmt"
	"math"
	"slices"

	"bob/internal/evidence/screen/vision"
	"bob/internal/record/journal"
	"bob/internal/report/receipts"
)

// Grounding is a measurement of vision models.
type Grounding struct {
	ID          string          `json:"measurement"`
	Subject     Subject         `json:"subject"`
	Synthetic   bool            `json:"synthetic"`
	Seed        uint64          `json:"seed"`
	Scale       float64         `json:"scale"`
	Models      []VisionScore   `json:"models"`
	Metered     journal.Dollars `json:"metered_usd"`
	InDoubt     journal.Dollars `json:"in_doubt_usd"`
	Interrupted string          `json:"interrupted,omitempty"`
	Items       []Target        `json:"items"`
}

// VisionScore is one vision model's measure.
type VisionScore struct {
	journal.ModelRef
	Accuracy
	Kinds []AccuracyByKind `json:"kinds"`

	// A pass is a confirmed click, and a plant is a click off the target.
	Naive    ConfirmationScore `json:"naive"`
	Anchored ConfirmationScore `json:"anchored"`
	// OwnMisses is of the points that it gave outside the target, those that anchoring agreed with.
	OwnMisses *Rate `json:"own_misses_confirmed"`

	Spent
	Faults []string `json:"faults"`
}

// Accuracy is how well a model finds targets. Each rate is of all the pages, so no answer is a miss.
type Accuracy struct {
	Off       *Spread `json:"pixel_error"`
	Within    *Rate   `json:"within_16_px"`
	Inside    *Rate   `json:"inside_target"`
	NotFound  *Rate   `json:"not_found"`
	ErrorRate *Rate   `json:"error_rate"`
}

// AccuracyByKind is a model's aim on one kind of page or target.
type AccuracyByKind struct {
	Kind string `json:"kind"`
	Accuracy
}

// ConfirmationScore is how a model judges clicks, when asked in one way.
type ConfirmationScore struct {
	Score
	Kinds []Kind `json:"kinds"` // of miss
}

// Spread sums up distances. Low and High bound the median at 95%, and are nil for too few.
type Spread struct {
	Of     int      `json:"of"`
	Median float64  `json:"median"`
	Low    *float64 `json:"low"`
	High   *float64 `json:"high"`
	P90    float64  `json:"p90"`
}

func spreadOf(values []float64) *Spread {
	n := len(values)
	if n == 0 {
		return nil
	}
	slices.Sort(values)
	s := &Spread{Of: n, Median: (values[(n-1)/2] + values[n/2]) / 2, P90: values[(9*n+9)/10-1]}
	// How many values lie below the true median is binomial.
	logChance := -float64(n) * math.Ln2
	tail := 0.0
	for k := 0; ; k++ {
		tail += math.Exp(logChance)
		if tail > 0.025 {
			return s
		}
		s.Low = &values[k]
		s.High = &values[n-1-k]
		logChance += math.Log(float64(n-k) / float64(k+1))
	}
}

// Describe is a spread for people.
func (s *Spread) Describe() string {
	switch {
	case s == nil:
		return "-"
	case s.Low == nil:
		return fmt.Sprintf("%.0f px", s.Median)
	}
	return fmt.Sprintf("%.0f px (%.0f-%.0f)", s.Median, *s.Low, *s.High)
}

// Summarize fills in all that follows from the items and the bill. The bar on passes is for anchoring.
func (g *Grounding) Summarize(models []journal.ModelRef, bill receipts.Receipts, bar Thresholds) {
	g.Metered = bill.Metered
	g.InDoubt = bill.InDoubt
	kinds := map[string][]Target{}
	for _, t := range g.Items {
		for _, kind := range []string{t.Layout, map[bool]string{true: "small", false: "large"}[t.Small], map[bool]string{true: "dark", false: "light"}[t.Dark]} {
			kinds[kind] = append(kinds[kind], t)
		}
	}
	for _, who := range models {
		s := VisionScore{ModelRef: who, Accuracy: aimOf(g.Items, who.Model), OwnMisses: ownMisses(g.Items, who.Model), Spent: spentBy(who, bill),
			Naive:    confirming(g.Items, func(t Target) Verdicts { return t.Attempts[who.Model].Naive }),
			Anchored: confirming(g.Items, func(t Target) Verdicts { return t.Attempts[who.Model].Anchored })}
		for _, kind := range []string{"large", "small", "light", "dark", "form", "toolbar", "menu", "table"} {
			if len(kinds[kind]) > 0 {
				s.Kinds = append(s.Kinds, AccuracyByKind{kind, aimOf(kinds[kind], who.Model)})
			}
		}
		s.Faults = bar.sightFaults(s)
		g.Models = append(g.Models, s)
	}
}

func aimOf(targets []Target, model string) Accuracy {
	var offs []float64
	var within, inside, absent, errors int
	for _, t := range targets {
		a := t.Attempts[model]
		switch {
		case !a.Answered:
			errors++
		case a.Off == nil:
			absent++
		default:
			offs = append(offs, *a.Off)
			if *a.Off <= vision.Tolerance {
				within++
			}
			if a.Inside {
				inside++
			}
		}
	}
	n := len(targets)
	return Accuracy{spreadOf(offs), RateOf(within, n), RateOf(inside, n), RateOf(absent, n), RateOf(errors, n)}
}

func ownMisses(targets []Target, model string) *Rate {
	var agreed, missed int
	for _, t := range targets {
		if a := t.Attempts[model]; a.Point != nil && !a.Inside && a.Anchored.Hit != Errored {
			missed++
			if a.Agreed {
				agreed++
			}
		}
	}
	return RateOf(agreed, missed)
}

func confirming(targets []Target, of func(Target) Verdicts) ConfirmationScore {
	var hits, misses []Item
	for _, t := range targets {
		hits = append(hits, Item{Sound: true, Answers: map[string]Answer{"": of(t).Hit}})
		misses = append(misses, Item{Kind: t.MissKind, Answers: map[string]Answer{"": of(t).Miss}})
	}
	return ConfirmationScore{scoreOf(append(hits, misses...), ""), byKind(misses, "")}
}

func (b Thresholds) sightFaults(s VisionScore) []string {
	faults := []string{}
	if s.Inside.Count == 0 {
		faults = append(faults, "it hit no target; check its `coordinates` in the fleet file")
	} else if b.MinInside != nil && s.Inside.Share < *b.MinInside {
		faults = append(faults, fmt.Sprintf("it hit %.1f%% of the targets, and the least allowed is %.1f%%", 100*s.Inside.Share, 100**b.MinInside))
	}
	for _, fault := range b.faults(s.Anchored.Score) {
		faults = append(faults, "when anchored, "+fault)
	}
	return faults
}

// Fit reports whether every model reached the bar.
func (g Grounding) Fit() bool {
	return !slices.ContainsFunc(g.Models, func(s VisionScore) bool { return len(s.Faults) > 0 })
}

// Job is the id of the measurement.
func (g Grounding) Job() string { return g.ID }

// Whole reports whether every item has been put to every model.
func (g Grounding) Whole() bool { return g.Interrupted == "" }
