package receipts

import (
	"encoding/json"
	"time"

	"bob/internal/base/llm"
	"bob/internal/record/journal"
)

// Usage is what some calls used. Metered dollars and shares of a plan are kept
// apart, because only the first are billed.
type Usage struct {
	Metered journal.Dollars `json:"metered_usd"`
	Plan    journal.Dollars `json:"plan_usd"`
	InDoubt journal.Dollars `json:"in_doubt_usd"` // the part of Metered that is a worst case

	Calls     int        `json:"calls"`
	Failed    int        `json:"failed_calls"`
	Uncounted int        `json:"calls_in_doubt"` // the provider gave no count, so Tokens lacks them
	Tokens    *llm.Usage `json:"tokens"`         // nil when no call was counted
	Took      Seconds    `json:"call_seconds"`
}

func (u *Usage) add(billing journal.Billing, e journal.CallEnded) {
	u.Calls++
	u.Took += Seconds(e.Took)
	cost := journal.Dollars(e.Cost)
	if billing == journal.OnPlan {
		u.Plan = u.Plan + cost
		cost = 0
	}
	u.Metered += cost
	if e.Failure != "" {
		u.Failed++
	}
	if e.InDoubt {
		u.Uncounted++
		u.InDoubt += cost
	}
	if e.Usage != nil {
		sum := *e.Usage
		if t := u.Tokens; t != nil {
			sum = llm.Usage{Input: t.Input + sum.Input, Cached: t.Cached + sum.Cached, CacheWrite: t.CacheWrite + sum.CacheWrite, Output: t.Output + sum.Output}
		}
		u.Tokens = &sum
	}
}

// Seconds is a duration that JSON shows in seconds.
type Seconds time.Duration

// MarshalJSON implements json.Marshaler.
func (s Seconds) MarshalJSON() ([]byte, error) {
	return json.Marshal(time.Duration(s).Round(time.Millisecond).Seconds())
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *Seconds) UnmarshalJSON(data []byte) error {
	var seconds float64
	err := json.Unmarshal(data, &seconds)
	*s = Seconds(seconds * float64(time.Second))
	return err
}

func (s Seconds) String() string {
	if d := time.Duration(s); d >= 10*time.Second {
		return d.Round(time.Second).String()
	}
	return time.Duration(s).Round(100 * time.Millisecond).String()
}

// Bill is what a job's result says of its cost.
type Bill struct {
	Metered   journal.Dollars `json:"metered_usd"`
	InDoubt   journal.Dollars `json:"in_doubt_usd"`
	Plan      journal.Dollars `json:"plan_usd"`
	Fallbacks []Fallback      `json:"fallbacks"`
}

// Bill is the receipts in brief.
func (r Receipts) Bill() Bill { return Bill{r.Metered, r.InDoubt, r.Plan, r.Fallbacks} }
