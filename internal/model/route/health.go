package route

import (
	"cmp"
	"maps"
	"time"

	"bob/internal/base/llm"
)

// health is what this process has learnt about the models. A resume forgets it.
type health struct {
	away      map[seat]absence
	strikes   map[string]int // outages in a row, by model
	announced map[fallback]bool
}

// seat is a model in one thread, or in all when thread is empty.
type seat struct{ model, thread string }

// fallback is a step down a class, with what tells one occasion from the next.
type fallback struct {
	sprint  string
	role    llm.Role
	from    seat
	to      string
	lasting bool
}

func newHealth() health {
	return health{away: map[seat]absence{}, strikes: map[string]int{}, announced: map[fallback]bool{}}
}

func (h health) absence(model, thread string, now time.Time) (absence, bool) {
	for _, s := range []seat{{model, ""}, {model, thread}} {
		if a, ok := h.away[s]; ok && (a.until.IsZero() || a.until.After(now)) {
			return a, true
		}
	}
	return absence{}, false
}

const (
	mostDoublings = 3
	unknownWindow = 15 // cool-downs between tries of a plan that gave no reset time
)

// failed takes a model away for as long as its failure calls for.
func (h health) failed(model, thread string, f *llm.Failure, now time.Time, coolDown time.Duration) absence {
	s := seat{model: model}
	a := absence{cause: f.Error()}
	earlier, away := h.absence(model, "", now)
	switch f.Class {
	case llm.Transient:
		if !away { // calls that fail together are one outage
			h.strikes[model]++
		}
		a.until = now.Add(max(f.Wait, coolDown<<min(max(h.strikes[model]-1, 0), mostDoublings)))
	case llm.QuotaSpent:
		a.until = now.Add(cmp.Or(f.Wait, unknownWindow*coolDown))
	case llm.Refused, llm.Overflow:
		s.thread = thread
		a.local = true
	case llm.Permanent:
	}
	// A call that was in flight must not shorten an absence.
	if away && (earlier.until.IsZero() || !a.until.IsZero() && a.until.Before(earlier.until)) {
		return earlier
	}
	h.away[s] = a
	return a
}

// recovered notes that a model answers again, so that losing it is news again.
// A reply that was in flight when the model went away does not bring it back.
func (h health) recovered(model, thread string, now time.Time) {
	if _, away := h.absence(model, thread, now); away {
		return
	}
	delete(h.away, seat{model: model})
	delete(h.strikes, model)
	maps.DeleteFunc(h.announced, func(f fallback, _ bool) bool {
		return f.from == seat{model: model} || f.from == seat{model, thread}
	})
}
