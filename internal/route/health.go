package route

import (
	"cmp"
	"maps"
	"time"

	"bob/internal/llm"
)

// health is what this process has learnt about the models. A resume forgets it.
type health struct {
	away      map[seat]absence
	strikes   map[string]int // outages in a row, by model
	announced map[fallback]bool
}

// seat is a model in one thread, or in all when thread is empty.
type seat struct{ model, thread string }

type fallback struct {
	sprint   string
	role     llm.Role
	from, to string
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
	s, a := seat{model: model}, absence{cause: f.Error()}
	switch f.Class {
	case llm.Passing:
		a.until = now.Add(max(f.Wait, coolDown<<min(h.strikes[model], mostDoublings)))
		h.strikes[model]++
	case llm.Window:
		a.until = now.Add(cmp.Or(f.Wait, unknownWindow*coolDown))
	case llm.Refused, llm.Overflow:
		s.thread = thread
	case llm.Lasting:
	}
	// A call that was in flight must not shorten a lasting absence.
	if earlier, ok := h.away[s]; ok && earlier.until.IsZero() {
		return earlier
	}
	h.away[s] = a
	return a
}

// recovered notes that a model answers again, so that losing it is news again.
func (h health) recovered(model string) {
	if a, ok := h.away[seat{model: model}]; ok && !a.until.IsZero() {
		delete(h.away, seat{model: model})
		delete(h.strikes, model)
		maps.DeleteFunc(h.announced, func(f fallback, _ bool) bool { return f.from == model })
	}
}
