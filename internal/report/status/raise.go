package status

import (
	"strconv"

	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// CapRaise is a new total for a spent cap, with which work can go on.
type CapRaise struct {
	Cap journal.CapName `json:"cap"`
	To  journal.Dollars `json:"usd"`
}

// RaiseOf doubles the cap behind a halt, or more if that leaves little room past the refused call. It is zero for other halts.
func RaiseOf(r *state.Run, h journal.SprintHalted) CapRaise {
	if h.Why != journal.BudgetSpent {
		return CapRaise{}
	}
	c := journal.CapNamedIn(h.Text)
	used := h.Used
	if c == journal.RunCap { // other sprints may have gone on since
		used = max(used, r.Spent)
	}
	return CapRaise{c, journal.Dollars(max(2*c.Of(r.Caps()), ((used + h.Next) * 3 / 2).UpToCents()))}
}

// Amount is the total as a person would type it.
func (r CapRaise) Amount() string { return strconv.FormatFloat(journal.Money(r.To).USD(), 'f', -1, 64) }

// Flag is what to append to `bob resume`.
func (r CapRaise) Flag() string {
	if r.Cap == "" {
		return ""
	}
	return " " + r.Cap.Flag() + " " + r.Amount()
}

// Raise is the one of a cap that frees every sprint that waits for it. It is zero if none does.
func (out Run) Raise(c journal.CapName) (most CapRaise) {
	for _, s := range out.All() {
		if s.Raise.Cap == c && s.Raise.To > most.To {
			most = s.Raise
		}
	}
	return most
}

// RaiseFlags is what to append to `bob resume` to raise every cap that is spent.
func (out Run) RaiseFlags() string {
	return out.Raise(journal.RunCap).Flag() + out.Raise(journal.SprintCap).Flag() + out.Raise(journal.DayCap).Flag()
}
