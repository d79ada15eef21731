package eventlog

import (
	"cmp"

	"bob/internal/record/journal"
)

// callLine describes a model call when it ends, or a fallback. It returns the zero Line for any other event.
func (f *Formatter) callLine(event journal.Event) Line {
	switch e := event.(type) {
	case journal.CallStarted:
		if f.openCalls == nil {
			f.openCalls = map[string]journal.CallStarted{}
		}
		f.openCalls[e.Call] = e
	case journal.CallEnded:
		started := f.openCalls[e.Call]
		delete(f.openCalls, e.Call)
		return endedCallLine(started, e)
	case journal.FallbackUsed:
		to := cmp.Or(e.To, "no model, so the run continues without this role")
		return linef(Warning, "FALLBACK %s: %s -> %s: %s", e.Role, e.From, to, e.Cause)
	}
	return Line{}
}

func endedCallLine(started journal.CallStarted, e journal.CallEnded) Line {
	cost := e.Cost.String()
	if started.Billing == journal.OnPlan {
		cost += " of a subscription"
	}
	if e.InDoubt {
		cost += ", the most that it could have cost"
	}
	switch {
	case e.Failure != "" && e.Cost > 0:
		return linef(Warning, "%s failed: %s (charged %s)", started.Model, e.Failure, cost)
	case e.Failure != "":
		return linef(Warning, "%s failed: %s", started.Model, e.Failure)
	case e.Usage == nil:
		return linef(Quiet, "%s answered, with no token count: %s", started.Model, cost)
	default:
		return linef(Quiet, "%s answered: %d tokens in (%d cached), %d out, %s",
			started.Model, e.Usage.Prompt(), e.Usage.Cached, e.Usage.Output, cost)
	}
}
