package preview

import (
	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/model/route"
	"bob/internal/record/journal"
)

// CostRange is a rough estimate of what a board will cost, in metered dollars.
type CostRange struct {
	Low  journal.Dollars `json:"low_usd"`
	High journal.Dollars `json:"high_usd"`
}

// effort is the number of calls that a role makes for one sprint, and the size of each.
type effort struct {
	calls int
	each  llm.Usage
}

func (e effort) cost(m *fleet.Model, sprints int) journal.Dollars {
	return journal.Dollars(journal.USD(m.Price.Cost(e.each) * float64(e.calls*sprints)))
}

var (
	smallCall = llm.Usage{Input: 2000, Cached: 1000, Output: 300}
	largeCall = llm.Usage{Input: 6000, Cached: 12_000, Output: 1500}

	// In efforts, low is a small sprint that passes at once, and high is a large one that takes four rounds.
	efforts = map[llm.Role]struct{ low, high effort }{
		llm.Worker: {
			effort{4, llm.Usage{Input: 1000, Cached: 3000, Output: 500}},
			effort{60, llm.Usage{Input: 4000, Cached: 30_000, Output: 1500}},
		},
		llm.Critic:      {effort{2, smallCall}, effort{25, largeCall}},
		llm.Manager:     {effort{1, smallCall}, effort{8, largeCall}},
		llm.Coordinator: {effort{0, smallCall}, effort{4, largeCall}},
		llm.Conductor:   {effort{0, smallCall}, effort{4, largeCall}},
	}
)

// EstimateCost prices a number of sprints at each role's first choice of model.
func EstimateCost(f *fleet.Fleet, sprints int) CostRange {
	var total CostRange
	for role, effort := range efforts {
		var excluded []string
		if role == llm.Critic {
			excluded = []string{f.Roles[llm.Worker][0].Family}
		}
		if models := route.Eligible(f, role, excluded); len(models) > 0 && models[0].Metered() {
			total.Low += effort.low.cost(models[0], sprints)
			total.High += effort.high.cost(models[0], sprints)
		}
	}
	return total
}
