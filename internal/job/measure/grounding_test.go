package measure

import (
	"strings"
	"testing"

	"bob/internal/record/journal"
	"bob/internal/report/receipts"
)

func TestMedianIntervalMatchesPublishedTables(t *testing.T) {
	for n, want := range map[int]string{0: "-", 5: "3 px", 9: "5 px (2-8)", 25: "13 px (8-18)", 101: "51 px (41-61)"} {
		var values []float64
		for i := range n {
			values = append(values, float64(n-i))
		}
		if got := spreadOf(values).Describe(); got != want {
			t.Errorf("of 1 to %d: got %s, want %s", n, got, want)
		}
	}
}

func TestVisionModelCannotPassByNotAnswering(t *testing.T) {
	good := Attempt{Answered: true, Point: &Point{}, PixelError: new(2.0), Inside: true, Anchored: Verdicts{Passed, Rejected}}
	shy := good
	mute := good
	shy.Anchored.Hit = Rejected
	mute.Anchored.Miss = Errored
	for want, attempts := range map[string][]Attempt{
		"":                                      {good, good},
		"it hit 50.0% of the targets":           {good, {Answered: true, Anchored: good.Anchored}},
		"it hit no target":                      {{Anchored: Verdicts{Errored, Errored}}},
		"when anchored, it rejects every sound": {shy, shy},
		"it passed or did not judge 50.0% of the": {good, mute},
	} {
		var g Grounding
		for _, a := range attempts {
			g.Items = append(g.Items, Target{Attempts: map[string]Attempt{"m": a}})
		}
		g.Summarize([]journal.ModelRef{{Model: "m"}}, receipts.Receipts{},
			Thresholds{MaxFalsePass: new(0.1), MinInside: new(0.8)})
		if got := strings.Join(g.Models[0].Faults, "\n"); !strings.Contains(got, want) || g.Fit() != (want == "") {
			t.Errorf("got the faults %q, want %q", got, want)
		}
	}
}
