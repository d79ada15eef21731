package fleet

import (
	"fmt"
	"testing"

	"bob/internal/base/llm"
)

func TestPriceCost(t *testing.T) {
	p := Price{Rates: Rates{1, 2, 3, 4}, LongAbove: 6000, Long: Rates{10, 20, 30, 40}}
	u := llm.Usage{Input: 1000, Cached: 2000, CacheWrite: 3000, Output: 4000}
	equal(t, p.Cost(u), 0.03)
	u.Cached++
	equal(t, p.Cost(u), 0.30002)
	p.LongAbove = 0
	equal(t, p.Cost(u), 0.030002)
}

func TestPlanCost(t *testing.T) {
	for _, c := range []struct {
		monthly float64
		percent int64
		want    string
	}{{100, 9, "2.08"}, {40, 5, "0.46"}, {65, 1, "0.15"}} {
		equal(t, fmt.Sprintf("%.2f", Plan{c.monthly, 100}.Cost(c.percent)), c.want)
	}
}

func TestMetered(t *testing.T) {
	for _, c := range []struct {
		tier  Tier
		price *Price
		plan  *Plan
		want  bool
	}{
		{Commodity, &Price{}, nil, true},
		{Frontier, &Price{}, nil, true},
		{Commodity, &Price{}, &Plan{}, false},
		{Local, nil, nil, false},
		{Local, &Price{}, nil, true},
	} {
		m := Model{Tier: c.tier, Price: c.price, Provider: &Provider{Plan: c.plan}}
		if m.Metered() != c.want {
			t.Errorf("%+v: got %v", c, m.Metered())
		}
	}
}
