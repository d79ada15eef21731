package budget

import (
	"context"
	"fmt"
	"time"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// hold is a reservation on one account.
type hold struct {
	journal.Charge
	title string
	name  journal.CapName // none if the account counts tokens, not money
}

func (h hold) tokens() bool { return h.name == "" }

// spentOf names the twin of an account that leaves out open reservations, by
// which a process can tell another's calls in flight from its spending.
func spentOf(account string) string { return "spent/" + account }

// holdsFor lists the accounts that a call is charged to. One without a cap is
// charged too, so that a cap set later counts what went before.
func holdsFor(m *fleet.Model, c journal.Log, caps journal.Caps, worst amount, now time.Time) []hold {
	holds := []hold{{
		Charge: journal.Charge{Account: "tokens/" + c.Run + "/" + m.Name, Amount: worst.tokens, Cap: m.TokensPerRun},
		title:  "the token cap of " + m.Name,
	}}
	if m.Metered() {
		holds = append(holds, moneyHolds(c, caps, worst.cost, now)...)
	}
	return holds
}

func moneyHolds(c journal.Log, caps journal.Caps, cost journal.Money, now time.Time) (holds []hold) {
	money := func(account string, name journal.CapName, title string) {
		holds = append(holds, hold{journal.Charge{Account: account, Amount: int64(cost), Cap: int64(name.Of(caps))}, title, name})
	}
	money("run/"+c.Run, journal.RunCap, "the run's budget")
	money("day/"+now.Format(time.DateOnly), journal.DayCap, "today's budget")
	if c.Sprint != "" {
		money("sprint/"+c.Run+"/"+c.Sprint, journal.SprintCap, "the sprint's budget")
	}
	return holds
}

func (h hold) of(a amount) int64 {
	if h.tokens() {
		return a.tokens
	}
	return int64(a.cost)
}

func (h hold) format(n int64) string {
	if h.tokens() {
		return fmt.Sprint(n, " tokens")
	}
	return journal.Money(n).String()
}

// CapError says that a cap on money leaves no room for the next call.
type CapError struct {
	Text       string
	Used, Next journal.Money
	Cap        journal.CapName
}

func (s *CapError) Error() string {
	return fmt.Sprintf("%s. The work is kept; `bob resume %s AMOUNT` raises the cap", s.Text, s.Cap.Flag())
}

// JobMessage is the refusal for work that is no run, and so is not resumed with a new cap.
func (s *CapError) JobMessage() string {
	if s.Cap == journal.RunCap {
		return s.Text + ". Raise it with --run-usd, or in the fleet file."
	}
	return fmt.Sprintf("%s. Raise budget.%s_usd in the fleet file.", s.Text, s.Cap)
}

// refusal explains a cap that is in the way. A cap on money pauses the work.
// A cap on tokens is one model's, so the role may fall back.
func (h hold) refusal(spent, foreign int64) error {
	text := fmt.Sprintf("%s is spent: %s of %s is used, ", h.title, h.format(spent), h.format(h.Cap))
	if foreign > 0 {
		text += h.format(foreign) + " is reserved for calls that another run has not ended, "
	}
	text += "and the next call could take " + h.format(h.Amount)
	if h.tokens() {
		return &llm.Failure{Class: llm.Permanent, Message: text, Hint: "raise tokens_per_run in the fleet file", Unbilled: true}
	}
	return &CapError{text, journal.Money(spent), journal.Money(h.Amount), h.name}
}

// TooLow says why new caps would leave an unfinished sprint no room to go on, or is empty.
func TooLow(ctx context.Context, log journal.Log, r *state.Run, caps journal.Caps) (why string, err error) {
	var worst int64
	for _, s := range r.Sprints() {
		if s.Verdicts.Published || s.Steering.Dropped {
			continue
		}
		for _, h := range moneyHolds(log.For(r.Root(s.ID)), caps, 0, r.Now()) {
			if h.Cap == 0 {
				continue
			}
			spent, err := log.Balance(ctx, spentOf(h.Account))
			if err != nil {
				return "", err
			}
			text := h.format(spent) + " is used"
			if s.Halt != nil && s.Halt.Next > 0 && journal.CapNamedIn(s.Halt.Text) == h.name {
				h.Amount = int64(s.Halt.Next)
				text += ", and the next call could take " + h.format(h.Amount)
			}
			if need := spent + h.Amount; need-h.Cap > worst {
				worst = need - h.Cap
				why = fmt.Sprintf("%s is too little for %s: %s; give at least $%.2f, in all", h.format(h.Cap), h.title, text, journal.Money(need).UpToCents().USD())
			}
		}
	}
	return why, nil
}

// CarriedCharges is the charges by which the calls of a plan count against the caps of the run that follows.
func CarriedCharges(plan []journal.Entry, run string) []journal.Charge {
	var charges []journal.Charge
	began := map[string]journal.CallStarted{}
	for _, entry := range plan {
		switch e := entry.Event.(type) {
		case journal.CallStarted:
			began[e.Call] = e
		case journal.CallEnded:
			if began[e.Call].Billing == journal.Metered {
				charges = append(charges, journal.Charge{Account: "run/" + run, Amount: int64(e.Cost)}, journal.Charge{Account: spentOf("run/" + run), Amount: int64(e.Cost)})
			}
		}
	}
	return charges
}
