package sprint

import (
	"testing"

	"bob/internal/record/state"
)

func TestCanariesAreDrawnAtTheirRate(t *testing.T) {
	for _, c := range []struct {
		rate     float64
		min, max int
	}{{0, 0, 0}, {0.25, 200, 300}, {1, 1000, 1000}} {
		drawn := 0
		for round := 1; round <= 1000; round++ {
			if _, due := canaryDue("run", state.Sprint{Rounds: state.Rounds{Current: round}}, c.rate); due {
				drawn++
			}
		}
		if drawn < c.min || drawn > c.max {
			t.Errorf("a rate of %v drew %d of 1000 rounds", c.rate, drawn)
		}
	}
}
