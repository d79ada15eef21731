package route

import (
	"cmp"
	"maps"
	"time"

	"bob/internal/base/llm"
)

// health is what this process has learned about the models' availability. A resume resets it.
type health struct {
	unavailable map[modelScope]unavailability
	// outages counts each model's outages in a row.
	outages map[string]int
	// announced holds the fallbacks that were recorded already.
	announced map[fallback]bool
}

// modelScope names a model in one thread, or in all threads if thread is empty.
type modelScope struct{ model, thread string }

// fallback identifies a step from one model of a role to the next. Each distinct value is announced once.
type fallback struct {
	sprint    string
	role      llm.Role
	from      modelScope
	to        string
	permanent bool
}

func newHealth() health {
	return health{unavailable: map[modelScope]unavailability{}, outages: map[string]int{}, announced: map[fallback]bool{}}
}

func (h health) lookUp(model, thread string, now time.Time) (unavailability, bool) {
	for _, scope := range []modelScope{{model, ""}, {model, thread}} {
		if status, ok := h.unavailable[scope]; ok && (status.until.IsZero() || status.until.After(now)) {
			return status, true
		}
	}
	return unavailability{}, false
}

const (
	// maxCoolDownDoublings limits how far the cool-down grows with outages in a row.
	maxCoolDownDoublings = 3
	// coolDownsPerUnknownReset is how many cool-downs pass between tries of a spent plan that gave no reset time.
	coolDownsPerUnknownReset = 15
)

// recordFailure marks a model as unavailable for as long as its failure calls for, and returns its new state.
func (h health) recordFailure(model, thread string, f *llm.Failure, now time.Time, coolDown time.Duration) unavailability {
	scope := modelScope{model: model}
	status := unavailability{cause: f.Error()}
	earlier, unavailable := h.lookUp(model, "", now)
	switch f.Class {
	case llm.Transient:
		// Calls that fail together count as one outage.
		if !unavailable {
			h.outages[model]++
		}
		doublings := min(max(h.outages[model]-1, 0), maxCoolDownDoublings)
		status.until = now.Add(max(f.Wait, coolDown<<doublings))
	case llm.QuotaSpent:
		status.until = now.Add(cmp.Or(f.Wait, coolDownsPerUnknownReset*coolDown))
	case llm.Refused, llm.Overflow:
		scope.thread = thread
		status.threadOnly = true
	case llm.Permanent:
	}
	// A call that was in flight must not shorten the time for which the model is unavailable.
	endsSooner := !status.until.IsZero() && status.until.Before(earlier.until)
	if unavailable && (earlier.until.IsZero() || endsSooner) {
		return earlier
	}
	h.unavailable[scope] = status
	return status
}

// recordSuccess resets a model's outages, so that its next fallback is announced again. A reply that was in
// flight when the model became unavailable changes nothing.
func (h health) recordSuccess(model, thread string, now time.Time) {
	if _, unavailable := h.lookUp(model, thread, now); unavailable {
		return
	}
	delete(h.unavailable, modelScope{model: model})
	delete(h.outages, model)
	maps.DeleteFunc(h.announced, func(f fallback, _ bool) bool {
		return f.from == modelScope{model: model} || f.from == modelScope{model, thread}
	})
}
