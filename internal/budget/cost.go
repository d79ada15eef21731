package budget

import (
	"errors"

	"bob/internal/fleet"
	"bob/internal/journal"
	"bob/internal/llm"
)

// amount is what a call uses up.
type amount struct {
	cost   journal.Money
	tokens int64
}

func billing(m *fleet.Model) journal.Billing {
	switch {
	case m.Provider.Plan != nil:
		return journal.OnPlan
	case m.Metered():
		return journal.Metered
	default:
		return journal.Free
	}
}

func amountOf(m *fleet.Model, u llm.Usage) amount {
	a := amount{tokens: u.Total()}
	switch billing(m) {
	case journal.OnPlan:
		a.cost = journal.USD(m.Provider.Plan.Cost(a.tokens))
	case journal.Metered:
		a.cost = journal.USD(m.Price.Cost(u))
	case journal.Free:
	}
	return a
}

// worstCase is the most that a call can use: a whole prompt at its dearest
// rate, and the whole output limit.
func worstCase(m *fleet.Model, prompt int64) amount {
	output := int64(m.MaxOutput)
	worst := amountOf(m, llm.Usage{Input: prompt, Output: output})
	for _, u := range []llm.Usage{{Cached: prompt, Output: output}, {CacheWrite: prompt, Output: output}} {
		worst.cost = max(worst.cost, amountOf(m, u).cost)
	}
	return worst
}

// settlement is what a call is charged: by the provider's count, nothing if it
// surely did no work, and otherwise its worst case. Unknown is never zero.
func settlement(m *fleet.Model, worst amount, reply llm.Reply, err error) (used amount, usage *llm.Usage, inDoubt bool) {
	usage = reply.Usage
	if failure, ok := errors.AsType[*llm.Failure](err); ok {
		usage = failure.Usage
		if failure.Unbilled && usage == nil {
			return amount{}, nil, false
		}
	}
	if usage == nil {
		return worst, nil, true
	}
	return amountOf(m, *usage), usage, false
}
