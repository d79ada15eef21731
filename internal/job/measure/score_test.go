package measure_test

import (
	"math/rand/v2"
	"testing"

	"bob/internal/job/measure"
)

func TestIntervals(t *testing.T) {
	for counts, want := range map[[2]int]string{{0, 0}: "-", {0, 10}: "0/10 0.0% (0.0-27.8)",
		{10, 10}: "10/10 100.0% (72.2-100.0)", {20, 100}: "20/100 20.0% (13.3-28.9)"} {
		if got := measure.RateOf(counts[0], counts[1]).Describe(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestIntervalsCoverTheTrueRate95PercentOfTheTime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	const trials = 4000
	held := 0
	for range trials {
		truth := random.Float64()
		n := 10 + random.IntN(200)
		count := 0
		for range n {
			if random.Float64() < truth {
				count++
			}
		}
		if r := measure.RateOf(count, n); r.Low <= truth && truth <= r.High {
			held++
		}
	}
	if share := float64(held) / trials; share < 0.935 || share > 0.965 {
		t.Errorf("the intervals covered the true rate %.3f of the time", share)
	}
}
