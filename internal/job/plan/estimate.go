package plan

import (
	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/model/route"
	"bob/internal/record/journal"
)

// CostRange is a guess at what a board will cost, in metered dollars.
type CostRange struct {
	Low  journal.Dollars `json:"low_usd"`
	High journal.Dollars `json:"high_usd"`
}

// effort is how many calls a role makes for one sprint, and the size of each.
type effort struct {
	calls int
	each  llm.Usage
}

var (
	glance = llm.Usage{Input: 2000, Cached: 1000, Output: 300}
	study  = llm.Usage{Input: 6000, Cached: 12_000, Output: 1500}

	// A small sprint that passes at once, and a large one that takes four rounds.
	efforts = map[llm.Role][2]effort{
		llm.Worker:      {{4, llm.Usage{Input: 1000, Cached: 3000, Output: 500}}, {60, llm.Usage{Input: 4000, Cached: 30_000, Output: 1500}}},
		llm.Critic:      {{2, glance}, {25, study}},
		llm.Manager:     {{1, glance}, {8, study}},
		llm.Coordinator: {{0, glance}, {4, study}},
		llm.Conductor:   {{0, glance}, {4, study}},
	}
)

// Estimate prices so many sprints at each role's first choice of model.
func Estimate(f *fleet.Fleet, sprints int) CostRange {
	var sums [2]journal.Dollars
	for role, both := range efforts {
		var barred []string
		if role == llm.Critic {
			barred = []string{f.Roles[llm.Worker][0].Family}
		}
		if models := route.Eligible(f, role, barred); len(models) > 0 && models[0].Metered() {
			for i, e := range both {
				sums[i] += journal.Dollars(journal.USD(models[0].Price.Cost(e.each) * float64(e.calls*sprints)))
			}
		}
	}
	return CostRange{sums[0], sums[1]}
}
