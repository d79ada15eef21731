package fleet

import "bob/internal/base/llm"

// Metered reports whether calls are paid by the token, and so count against the budget. Calls on a
// subscription are not, nor are calls to a local model with no price.
func (m *Model) Metered() bool {
	return m.Provider.Plan == nil && (m.Tier != Local || m.Price != nil)
}

// Cost returns the price of one call in USD.
func (p Price) Cost(u llm.Usage) float64 {
	r := p.Rates
	if p.LongAbove > 0 && u.Prompt() > p.LongAbove {
		r = p.Long
	}
	return (float64(u.Input)*r.Input + float64(u.Cached)*r.Cached +
		float64(u.CacheWrite)*r.CacheWrite + float64(u.Output)*r.Output) / 1e6
}

// Cost returns what the tokens are worth in USD, as their fraction of the subscription's weekly allowance.
func (p Plan) Cost(tokens int64) float64 {
	if p.TokensPerWeek == 0 {
		return 0
	}
	const weeksPerMonth = 52.0 / 12
	return p.USDPerMonth / weeksPerMonth * float64(tokens) / float64(p.TokensPerWeek)
}
