package budget

import (
	"errors"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/record/journal"
)

// amount is what a call uses up.
type amount struct {
	cost   journal.Money
	tokens int64
}

// terms says who a model is and how its calls are paid for.
func terms(m *fleet.Model) journal.CallStarted {
	began := journal.CallStarted{ModelRef: journal.ModelRef{Model: m.Name, Family: m.Family, Tier: m.Tier}, Billing: journal.Free}
	switch {
	case m.Provider.Plan != nil:
		began.Billing = journal.OnPlan
		began.Plan = m.Provider.Plan
	case m.Metered():
		began.Billing = journal.Metered
		began.Price = m.Price
	}
	return began
}

// Cost is what usage comes to at the price or on the plan recorded with a call.
func Cost(began journal.CallStarted, usage llm.Usage) journal.Money {
	switch {
	case began.Plan != nil:
		return journal.USD(began.Plan.Cost(usage.Total()))
	case began.Price != nil:
		return journal.USD(began.Price.Cost(usage))
	}
	return 0
}

func amountOf(began journal.CallStarted, u llm.Usage) amount {
	return amount{cost: Cost(began, u), tokens: u.Total()}
}

// worstCase is the most that a call can use: a whole prompt at its dearest
// rate, and the whole output limit.
func worstCase(began journal.CallStarted, prompt, output int64) amount {
	worst := amountOf(began, llm.Usage{Input: prompt, Output: output})
	for _, u := range []llm.Usage{{Cached: prompt, Output: output}, {CacheWrite: prompt, Output: output}} {
		worst.cost = max(worst.cost, Cost(began, u))
	}
	// The true prompt may fall short of the long rates, and those may be the cheaper.
	if p := began.Price; p != nil && p.LongAbove > 0 && prompt > p.LongAbove {
		worst.cost = max(worst.cost, worstCase(began, p.LongAbove, output).cost)
	}
	return worst
}

// settlement is what a call is charged: by the provider's count, nothing if it
// surely did no work, and otherwise its worst case. Unknown is never zero.
func settlement(began journal.CallStarted, worst amount, counted *llm.Usage, err error) (used amount, usage *llm.Usage, inDoubt bool) {
	usage = counted
	if failure, ok := errors.AsType[*llm.Failure](err); ok {
		usage = failure.Usage
		if failure.Unbilled && usage == nil {
			return amount{}, nil, false
		}
	}
	if usage == nil {
		return worst, nil, true
	}
	return amountOf(began, *usage), usage, false
}
