package receipts

import (
	"bob/internal/base/llm"
	"bob/internal/record/journal"
)

// Usage is the sum of a set of calls.
type Usage struct {
	// Metered is the cost of the calls that are billed by the token.
	Metered journal.Dollars `json:"metered_usd"`
	// Plan is the value of the calls that a subscription covers. It is not billed, and so is not part of Metered.
	Plan journal.Dollars `json:"plan_usd"`
	// InDoubt is the part of Metered that was charged for calls in doubt, at the most that they could have cost.
	InDoubt journal.Dollars `json:"in_doubt_usd"`

	Calls  int `json:"calls"`
	Failed int `json:"failed_calls"`
	// Uncounted is the number of calls in doubt. The provider sent no token count for them, so Tokens leaves them out.
	Uncounted int `json:"calls_in_doubt"`
	// Tokens is nil if no call had a token count.
	Tokens *llm.Usage `json:"tokens"`
	// Took is the sum of the calls' durations.
	Took Seconds `json:"call_seconds"`
}

func (u *Usage) add(billing journal.Billing, e journal.CallEnded) {
	u.Calls++
	u.Took += Seconds(e.Took)
	var billed journal.Dollars
	if billing == journal.OnPlan {
		u.Plan += journal.Dollars(e.Cost)
	} else {
		billed = journal.Dollars(e.Cost)
	}
	u.Metered += billed
	if e.Failure != "" {
		u.Failed++
	}
	if e.InDoubt {
		u.Uncounted++
		u.InDoubt += billed
	}
	if e.Usage != nil {
		u.addTokens(*e.Usage)
	}
}

func (u *Usage) addTokens(tokens llm.Usage) {
	if u.Tokens == nil {
		u.Tokens = &llm.Usage{}
	}
	u.Tokens.Input += tokens.Input
	u.Tokens.Cached += tokens.Cached
	u.Tokens.CacheWrite += tokens.CacheWrite
	u.Tokens.Output += tokens.Output
}
