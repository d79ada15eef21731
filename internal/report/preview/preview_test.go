package preview

import (
	"reflect"
	"strings"
	"testing"

	"bob/internal/record/journal"
	"bob/internal/workspace/home/hometest"
)

func TestWaveFollowsTheLatestNeed(t *testing.T) {
	got := Waves(map[string][]string{"a": nil, "b": {"a"}, "c": {"a", "b"}, "d": nil})
	if want := map[string]int{"a": 1, "b": 2, "c": 3, "d": 1}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestEstimateGrowsWithTheBoard(t *testing.T) {
	f := hometest.WriteFleet(t, hometest.Open(t), hometest.NoProvider)
	one := EstimateCost(f, 1)
	two := EstimateCost(f, 2)
	if one.Low <= 0 || one.High <= one.Low || two.Low <= one.Low || two.High <= one.High {
		t.Errorf("one sprint costs %v, and two cost %v", one, two)
	}
}

func TestOnlyALowEstimateOverTheBudgetIsWarnedOf(t *testing.T) {
	f := hometest.WriteFleet(t, hometest.Open(t), hometest.NoProvider)
	b := hometest.ParseBoard(t, hometest.Board)
	low := journal.Money(EstimateCost(f, len(b.Sprints)).Low).USD()
	for budget, want := range map[float64]bool{0.001: true, low: false, 0.05: false} {
		f.Budget.RunUSD = budget
		r := Of(f, b)
		if got := strings.Contains(strings.Join(r.Warnings, "\n"), "budget.run_usd"); got != want || r.Estimate.High <= r.Budget {
			t.Errorf("a budget of %v gave %v, with the warnings %q", budget, r.Estimate, r.Warnings)
		}
	}
}
