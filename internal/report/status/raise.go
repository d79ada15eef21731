package status

import (
	"strconv"

	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// CapRaise suggests a new total for a cap that is spent. Its zero value means that no cap needs raising.
type CapRaise struct {
	Cap journal.CapName `json:"cap"`
	To  journal.Dollars `json:"usd"`
}

// SuggestRaise suggests a new total for the cap that halted a sprint. It returns zero for any other kind of halt.
//
// The suggestion is twice the cap, or more if that would leave little room after the call that was refused.
func SuggestRaise(run *state.Run, halt journal.SprintHalted) CapRaise {
	if halt.Why != journal.BudgetSpent {
		return CapRaise{}
	}
	name := journal.CapNamedIn(halt.Text)
	used := halt.Used
	if name == journal.RunCap {
		// Other sprints may have spent more since the halt.
		used = max(used, run.Spent)
	}
	doubled := 2 * name.Of(run.Caps())
	withMargin := ((used + halt.Next) * 3 / 2).UpToCents()
	return CapRaise{Cap: name, To: journal.Dollars(max(doubled, withMargin))}
}

// Amount returns the new total as the user would type it, such as "7.5".
func (c CapRaise) Amount() string { return strconv.FormatFloat(journal.Money(c.To).USD(), 'f', -1, 64) }

// Flag returns the flag to append to `bob resume`, with a leading space. It returns "" for the zero value.
func (c CapRaise) Flag() string {
	if c.Cap == "" {
		return ""
	}
	return " " + c.Cap.Flag() + " " + c.Amount()
}

// Raise returns a total for a cap that is enough for every sprint that waits for it. It returns zero if none does.
func (r Run) Raise(name journal.CapName) CapRaise {
	var highest CapRaise
	for _, s := range r.All() {
		if s.Raise.Cap == name && s.Raise.To > highest.To {
			highest = s.Raise
		}
	}
	return highest
}

// RaiseFlags returns the flags to append to `bob resume` in order to raise every cap that is spent.
func (r Run) RaiseFlags() string {
	return r.Raise(journal.RunCap).Flag() + r.Raise(journal.SprintCap).Flag() + r.Raise(journal.DayCap).Flag()
}
