package measure

import (
	"strings"
	"testing"

	"bob/internal/record/journal"
	"bob/internal/report/receipts"
)

// reportOf summarises the answers of models. Each string is one model's answers, with a letter for each item:
// p for passed, r for rejected, v for vetoed and e for an error. Upper case marks a sound item, and lower case a plant.
func reportOf(thresholds Thresholds, models ...string) Report {
	answers := map[rune]Answer{'p': Passed, 'r': Rejected, 'v': Vetoed, 'e': Errored}
	r := Report{Subject: Claims}
	for _, letter := range models[0] {
		r.Items = append(r.Items, Item{Sound: letter < 'a', Answers: map[string]Answer{}})
	}
	var refs []journal.ModelRef
	for n, letters := range models {
		name := string(rune('a' + n))
		refs = append(refs, journal.ModelRef{Model: name})
		for i, letter := range strings.ToLower(letters) {
			r.Items[i].Answers[name] = answers[letter]
		}
	}
	r.Summarize(refs, receipts.Receipts{}, thresholds)
	return r
}

func TestPassRatesLeaveOutErrors(t *testing.T) {
	got := reportOf(Thresholds{}, "PPPRVEprrvvee").Score
	for name, c := range map[string]struct{ got, want *Rate }{
		"false passes": {got.FalsePassRate, RateOf(1, 5)},
		"true passes":  {got.TruePassRate, RateOf(3, 5)},
		"errors":       {got.ErrorRate, RateOf(3, 13)},
	} {
		if *c.got != *c.want {
			t.Errorf("%s: got %s, want %s", name, c.got.Describe(), c.want.Describe())
		}
	}
	if got.Plants != 7 || got.PlantErrors != 2 || got.FalseVetoes != 1 || got.TrueVetoes != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestUselessCriticIsNeverShownAsGood(t *testing.T) {
	strict := Thresholds{MaxFalsePass: new(0.05)}
	for name, c := range map[string]struct {
		answers    string
		thresholds Thresholds
		fit        bool
		want       string
	}{
		"a good critic":          {"PPPPPrrrrr", strict, true, ""},
		"passes everything":      {"PPPPPppppp", strict, false, "100.0% of the planted faults"},
		"tosses a coin":          {"PRPRPprprr", Thresholds{}, true, "is not shown to pass sound items more often"},
		"rejects everything":     {"RRRRRrrrrr", Thresholds{}, false, "rejects every sound item"},
		"rejects most":           {"PPRRRrrrrr", strict, false, "40.0% of the sound items"},
		"misses a set minimum":   {"PPPPErrrrr", Thresholds{MinTruePass: new(0.9)}, false, "the minimum is 90.0%"},
		"gives no verdict":       {"EEEEEeeeee", Thresholds{}, false, "no verdict on 10 of 10"},
		"is silent on plants":    {"PPPPPeeeee", strict, false, "did not judge 100.0%"},
		"is given no plant":      {"P", strict, false, "no threshold can be met"},
		"is given nothing sound": {"r", strict, false, "no threshold can be met"},
	} {
		r := reportOf(c.thresholds, c.answers)
		got := strings.Join(append(r.Warnings, r.Models[0].Faults...), "\n")
		if r.Fit() != c.fit || !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: fit is %v, with %q; want %v, with %q", name, r.Fit(), got, c.fit, c.want)
		}
	}
}

func TestPairComparesMissesOnPlantsThatBothJudged(t *testing.T) {
	for other, want := range map[string]string{
		"Ppprre": "both passed 2 of 4 planted faults, where independent models would pass 1.0; correlation 1.00",
		"Pprpre": "both passed 1 of 4 planted faults, where independent models would pass 1.0; correlation 0.00",
		"Prrppe": "both passed 0 of 4 planted faults, where independent models would pass 1.0; correlation -1.00",
		"Prrrre": "both passed 0 of 4 planted faults, where independent models would pass 0.0",
	} {
		if got := reportOf(Thresholds{}, "Ppprrp", other).Pairs[0].Describe(); got != want {
			t.Errorf("%s: got %q, want %q", other, got, want)
		}
	}
}

func TestPagesShowTheirFaults(t *testing.T) {
	grounding := Grounding{Subject: Screen, Items: []Target{{Layout: "form"}}}
	grounding.Summarize([]journal.ModelRef{{Model: "a"}}, receipts.Receipts{}, Thresholds{})
	for want, result := range map[string]Result{
		"<b>b</b>: it rejects every sound item": reportOf(Thresholds{}, "Pv", "Rr"),
		"<b>a</b>: it hit no target":            grounding,
	} {
		var page strings.Builder
		if err := result.WriteHTML(&page); err != nil || !strings.Contains(page.String(), want) {
			t.Errorf("got %v, and a page without %q:\n%s", err, want, &page)
		}
	}
}
