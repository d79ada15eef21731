package measure

import (
	"fmt"
	"math"
	"slices"

	"bob/internal/evidence/screen/vision"
	"bob/internal/record/journal"
	"bob/internal/report/receipts"
)

// Grounding is the result of measuring vision models.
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

// VisionScore is one vision model's result.
type VisionScore struct {
	journal.ModelRef
	Accuracy
	Kinds []AccuracyByKind `json:"kinds"`

	// Naive and Anchored score two ways to confirm a click. Naive shows the model the click, and asks whether it hit.
	// Anchored has the model locate the target, and compares the points. In both, a pass is a confirmed click, and a
	// plant is a click off the target.
	Naive    ConfirmationScore `json:"naive"`
	Anchored ConfirmationScore `json:"anchored"`
	// OwnMisses is the share of the model's own wrong points that it confirmed when it located the target again.
	OwnMisses *Rate `json:"own_misses_confirmed"`

	Spent
	Faults []string `json:"faults"`
}

// Accuracy is how well a model finds targets. Each rate is a share of all the pages, so a missing answer counts as a
// miss.
type Accuracy struct {
	PixelError *Spread `json:"pixel_error"`
	Within     *Rate   `json:"within_16_px"`
	Inside     *Rate   `json:"inside_target"`
	NotFound   *Rate   `json:"not_found"`
	ErrorRate  *Rate   `json:"error_rate"`
}

// AccuracyByKind is a model's accuracy on one kind of page or target.
type AccuracyByKind struct {
	Kind string `json:"kind"`
	Accuracy
}

// ConfirmationScore is how well a model judges clicks when it is asked in one way.
type ConfirmationScore struct {
	Score
	// Kinds holds a score for each kind of miss.
	Kinds []Kind `json:"kinds"`
}

// Spread summarises distances. Low and High are the 95% interval of the median, and are nil if there are too few
// values.
type Spread struct {
	Of     int      `json:"of"`
	Median float64  `json:"median"`
	Low    *float64 `json:"low"`
	High   *float64 `json:"high"`
	P90    float64  `json:"p90"`
}

// spreadOf summarises the values, which it sorts in place. It returns nil if there are none.
func spreadOf(values []float64) *Spread {
	n := len(values)
	if n == 0 {
		return nil
	}
	slices.Sort(values)
	s := &Spread{Of: n, Median: (values[(n-1)/2] + values[n/2]) / 2, P90: values[(9*n+9)/10-1]}
	// The number of values below the true median is binomial. Narrow the interval while each tail stays within 2.5%.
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

// Describe formats the median and its interval, as in "13 px (8-18)". A nil spread is "-".
func (s *Spread) Describe() string {
	switch {
	case s == nil:
		return "-"
	case s.Low == nil:
		return fmt.Sprintf("%.0f px", s.Median)
	}
	return fmt.Sprintf("%.0f px (%.0f-%.0f)", s.Median, *s.Low, *s.High)
}

// Summarize computes the scores and costs from g.Items and the bill. The thresholds on passes apply to the anchored
// score.
func (g *Grounding) Summarize(models []journal.ModelRef, bill receipts.Receipts, thresholds Thresholds) {
	g.Metered = bill.Metered
	g.InDoubt = bill.InDoubt
	kinds := map[string][]Target{}
	for _, t := range g.Items {
		for _, kind := range t.kinds() {
			kinds[kind] = append(kinds[kind], t)
		}
	}
	for _, model := range models {
		s := VisionScore{
			ModelRef:  model,
			Accuracy:  accuracyOf(g.Items, model.Model),
			Naive:     confirmationScore(g.Items, func(t Target) Verdicts { return t.Attempts[model.Model].Naive }),
			Anchored:  confirmationScore(g.Items, func(t Target) Verdicts { return t.Attempts[model.Model].Anchored }),
			OwnMisses: ownMisses(g.Items, model.Model),
			Spent:     spentBy(model, bill),
		}
		for _, kind := range []string{"large", "small", "light", "dark", "form", "toolbar", "menu", "table"} {
			if len(kinds[kind]) > 0 {
				s.Kinds = append(s.Kinds, AccuracyByKind{kind, accuracyOf(kinds[kind], model.Model)})
			}
		}
		s.Faults = thresholds.visionFaults(s)
		g.Models = append(g.Models, s)
	}
}

// kinds returns the groups in which the target is scored: its layout, its size and its theme.
func (t Target) kinds() []string {
	size := "large"
	if t.Small {
		size = "small"
	}
	theme := "light"
	if t.Dark {
		theme = "dark"
	}
	return []string{t.Layout, size, theme}
}

func accuracyOf(targets []Target, model string) Accuracy {
	var distances []float64
	var within, inside, absent, errors int
	for _, t := range targets {
		a := t.Attempts[model]
		switch {
		case !a.Answered:
			errors++
		case a.PixelError == nil:
			absent++
		default:
			distances = append(distances, *a.PixelError)
			if *a.PixelError <= vision.Tolerance {
				within++
			}
			if a.Inside {
				inside++
			}
		}
	}
	n := len(targets)
	return Accuracy{
		PixelError: spreadOf(distances),
		Within:     RateOf(within, n),
		Inside:     RateOf(inside, n),
		NotFound:   RateOf(absent, n),
		ErrorRate:  RateOf(errors, n),
	}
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

func confirmationScore(targets []Target, of func(Target) Verdicts) ConfirmationScore {
	var hits, misses []Item
	for _, t := range targets {
		hits = append(hits, Item{Sound: true, Answers: map[string]Answer{"": of(t).Hit}})
		misses = append(misses, Item{Kind: t.MissKind, Answers: map[string]Answer{"": of(t).Miss}})
	}
	return ConfirmationScore{scoreOf(append(hits, misses...), ""), scoresByKind(misses, "")}
}

func (limits Thresholds) visionFaults(s VisionScore) []string {
	faults := []string{}
	if s.Inside.Count == 0 {
		faults = append(faults, "it hit no target; check its `coordinates` in the fleet file")
	} else if limits.MinInside != nil && s.Inside.Share < *limits.MinInside {
		faults = append(faults, fmt.Sprintf("it hit %.1f%% of the targets, and the minimum is %.1f%%",
			100*s.Inside.Share, 100*(*limits.MinInside)))
	}
	for _, fault := range limits.faults(s.Anchored.Score) {
		faults = append(faults, "when anchored, "+fault)
	}
	return faults
}

// Fit reports whether every model met the thresholds.
func (g Grounding) Fit() bool {
	return !slices.ContainsFunc(g.Models, func(s VisionScore) bool { return len(s.Faults) > 0 })
}

// JobID returns the id of the measurement.
func (g Grounding) JobID() string { return g.ID }

// Complete reports whether every item has been put to every model.
func (g Grounding) Complete() bool { return g.Interrupted == "" }
