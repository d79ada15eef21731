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

// reservation is an amount that a call reserves on one account.
type reservation struct {
	journal.Charge
	// title names the cap in messages.
	title string
	// name is empty if the account counts tokens rather than money.
	name journal.CapName
}

func (res reservation) countsTokens() bool { return res.name == "" }

// spentAccount returns the name of the account that mirrors account without its open reservations. It lets a
// process tell another process's calls in flight from what that process has spent.
func spentAccount(account string) string { return "spent/" + account }

// reservationsFor returns a reservation for each account that a call is charged to. An account without a cap
// is charged too, so that a cap that is set later counts the earlier spending.
func reservationsFor(m *fleet.Model, log journal.Log, caps journal.Caps, worst amount, now time.Time) []reservation {
	reservations := []reservation{{
		Charge: journal.Charge{Account: "tokens/" + log.Run + "/" + m.Name, Amount: worst.tokens, Cap: m.TokensPerRun},
		title:  "the token cap of " + m.Name,
	}}
	if m.Metered() {
		reservations = append(reservations, moneyReservations(log, caps, worst.cost, now)...)
	}
	return reservations
}

func moneyReservations(log journal.Log, caps journal.Caps, cost journal.Money, now time.Time) (reservations []reservation) {
	money := func(account string, name journal.CapName, title string) {
		charge := journal.Charge{Account: account, Amount: int64(cost), Cap: int64(name.Of(caps))}
		reservations = append(reservations, reservation{charge, title, name})
	}
	money("run/"+log.Run, journal.RunCap, "the run's budget")
	money("day/"+now.Format(time.DateOnly), journal.DayCap, "today's budget")
	if log.Sprint != "" {
		money("sprint/"+log.Run+"/"+log.Sprint, journal.SprintCap, "the sprint's budget")
	}
	return reservations
}

// amountIn returns a in the unit of the account: tokens or money.
func (res reservation) amountIn(a amount) int64 {
	if res.countsTokens() {
		return a.tokens
	}
	return int64(a.cost)
}

func (res reservation) format(n int64) string {
	if res.countsTokens() {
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

func (e *CapError) Error() string {
	return fmt.Sprintf("%s. The work is kept; `bob resume %s AMOUNT` raises the cap", e.Text, e.Cap.Flag())
}

// JobMessage returns the message for a job other than a run, which `bob resume` cannot give a new cap.
func (e *CapError) JobMessage() string {
	if e.Cap == journal.RunCap {
		return e.Text + ". Raise it with --run-usd, or in the fleet file."
	}
	return fmt.Sprintf("%s. Raise budget.%s_usd in the fleet file.", e.Text, e.Cap)
}

// refusal returns the error for a call that the cap leaves no room for. A cap on money pauses the work. A cap
// on tokens applies to one model, so its error lets the role fall back to another.
func (res reservation) refusal(spent, foreign int64) error {
	text := fmt.Sprintf("%s is spent: %s of %s is used, ", res.title, res.format(spent), res.format(res.Cap))
	if foreign > 0 {
		text += res.format(foreign) + " is reserved for calls that another run has not ended, "
	}
	text += "and the next call could take " + res.format(res.Amount)
	if res.countsTokens() {
		return &llm.Failure{Class: llm.Permanent, Message: text, Hint: "raise tokens_per_run in the fleet file", Unbilled: true}
	}
	return &CapError{text, journal.Money(spent), journal.Money(res.Amount), res.name}
}

// TooLow returns why the new caps would leave an unfinished sprint no room to go on, or "" if they suffice.
func TooLow(ctx context.Context, log journal.Log, r *state.Run, caps journal.Caps) (why string, err error) {
	var maxShortfall int64
	for _, sprint := range r.Sprints() {
		if sprint.Verdicts.Published || sprint.Steering.Dropped {
			continue
		}
		for _, res := range moneyReservations(log.For(r.Root(sprint.ID)), caps, 0, r.Now()) {
			if res.Cap == 0 {
				continue
			}
			spent, err := log.Balance(ctx, spentAccount(res.Account))
			if err != nil {
				return "", err
			}
			text := res.format(spent) + " is used"
			if sprint.Halt != nil && sprint.Halt.Next > 0 && journal.CapNamedIn(sprint.Halt.Text) == res.name {
				res.Amount = int64(sprint.Halt.Next)
				text += ", and the next call could take " + res.format(res.Amount)
			}
			need := spent + res.Amount
			if need-res.Cap > maxShortfall {
				maxShortfall = need - res.Cap
				why = fmt.Sprintf("%s is too little for %s: %s; give at least $%.2f, in all",
					res.format(res.Cap), res.title, text, journal.Money(need).UpToCents().USD())
			}
		}
	}
	return why, nil
}

// CarriedCharges returns the charges that make the calls of a plan count against the cap of the run that
// follows it.
func CarriedCharges(plan []journal.Entry, run string) []journal.Charge {
	var charges []journal.Charge
	started := map[string]journal.CallStarted{}
	for _, entry := range plan {
		switch e := entry.Event.(type) {
		case journal.CallStarted:
			started[e.Call] = e
		case journal.CallEnded:
			if started[e.Call].Billing == journal.Metered {
				charges = append(charges,
					journal.Charge{Account: "run/" + run, Amount: int64(e.Cost)},
					journal.Charge{Account: spentAccount("run/" + run), Amount: int64(e.Cost)})
			}
		}
	}
	return charges
}
