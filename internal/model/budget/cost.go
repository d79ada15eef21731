package budget

import (
	"errors"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/record/journal"
)

// amount is the money and tokens that a call uses.
type amount struct {
	cost   journal.Money
	tokens int64
}

// newCallStarted returns the event for a call to m, with the model's identity and how the call is paid for.
func newCallStarted(m *fleet.Model) journal.CallStarted {
	started := journal.CallStarted{ModelRef: journal.ModelRef{Model: m.Name, Family: m.Family, Tier: m.Tier}, Billing: journal.Free}
	switch {
	case m.Provider.Plan != nil:
		started.Billing = journal.OnPlan
		started.Plan = m.Provider.Plan
	case m.Metered():
		started.Billing = journal.Metered
		started.Price = m.Price
	}
	return started
}

// Cost returns what usage costs at the price, or on the plan, that was recorded with a call.
func Cost(started journal.CallStarted, usage llm.Usage) journal.Money {
	switch {
	case started.Plan != nil:
		return journal.USD(started.Plan.Cost(usage.Total()))
	case started.Price != nil:
		return journal.USD(started.Price.Cost(usage))
	}
	return 0
}

func amountOf(started journal.CallStarted, u llm.Usage) amount {
	return amount{cost: Cost(started, u), tokens: u.Total()}
}

// worstCase returns the most that a call can use: the whole prompt at its most expensive rate, and the whole
// output limit.
func worstCase(started journal.CallStarted, prompt, output int64) amount {
	worst := amountOf(started, llm.Usage{Input: prompt, Output: output})
	for _, u := range []llm.Usage{{Cached: prompt, Output: output}, {CacheWrite: prompt, Output: output}} {
		worst.cost = max(worst.cost, Cost(started, u))
	}
	// The real prompt may be too short for the long-context rates, and the ordinary rates may be the higher
	// ones.
	p := started.Price
	if p != nil && p.LongAbove > 0 && prompt > p.LongAbove {
		worst.cost = max(worst.cost, worstCase(started, p.LongAbove, output).cost)
	}
	return worst
}

// finalCharge returns what a call is charged: the provider's count if there is one, nothing if the provider
// certainly did no work, and otherwise the worst case. An unknown cost is never charged as zero.
func finalCharge(
	started journal.CallStarted, worst amount, counted *llm.Usage, err error,
) (used amount, usage *llm.Usage, inDoubt bool) {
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
	return amountOf(started, *usage), usage, false
}
