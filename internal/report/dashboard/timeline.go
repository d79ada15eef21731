package dashboard

import (
	"maps"
	"slices"
	"time"

	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// Timeline is what each sprint did when. Its clock stands still while nothing
// is at work, or a night of waiting would leave no room for the rest.
type Timeline struct {
	Seconds float64 `json:"seconds"`
	Spans   []Span  `json:"spans"` // by their start
}

// Span is a time in which a sprint, or with no sprint the run, did one thing.
type Span struct {
	Sprint string   `json:"sprint"`
	Doing  Activity `json:"doing"`
	Round  int      `json:"round"`
	From   float64  `json:"from"`
	To     float64  `json:"to"`
}

// Activity is a stage, as coarse as a chart can show it.
type Activity string

// What a span can show.
const (
	Working Activity = "work"
	Gating  Activity = "gates"
	Judging Activity = "audit"
	Merging Activity = "merge"
	Waiting Activity = "waiting"
)

var doings = map[state.Stage]Activity{state.Rebase: Working, state.Brief: Working, state.Work: Working, state.Gates: Gating,
	state.Audit: Judging, state.Settle: Judging, state.Review: Judging, state.Merge: Merging, state.Publish: Merging}

// clock makes a timeline of entries.
type clock struct {
	Timeline
	last time.Time      // zero while no process has the run
	open map[string]int // each sprint's span
}

func (c *clock) advance(to time.Time) {
	open := slices.Collect(maps.Values(c.open))
	if !c.last.IsZero() && slices.ContainsFunc(open, func(i int) bool { return c.Spans[i].Doing != Waiting }) {
		c.Seconds += max(to.Sub(c.last).Seconds(), 0)
	}
	for _, i := range open {
		c.Spans[i].To = c.Seconds
	}
	if !c.last.IsZero() {
		c.last = to
	}
}

// note takes an entry, and the state after it.
func (c *clock) note(e journal.Entry, r *state.Run) {
	moved := []string{e.Sprint}
	switch event := e.Event.(type) {
	case journal.ProcessStarted: // the time since a kill was nobody's
		c.last = e.At
	case journal.RunResumed, journal.BoardChanged:
		moved = slices.Sorted(maps.Keys(c.open))
	case journal.CallStarted:
		moved = []string{state.Call{Sprint: e.Sprint, CallStarted: event}.Owner()}
	}
	switch e.Event.(type) {
	case journal.RunResumed, journal.BoardChanged, journal.AnswerGiven, journal.NoteAdded, journal.RetryRequested: // a person's word may come long after a kill
	default:
		c.advance(e.At)
	}
	if r.Ended != nil {
		c.last = time.Time{}
	}
	c.set("", map[bool]Activity{true: Gating}[r.Baseline == nil], 0)
	for _, id := range moved {
		switch s, known := r.Sprint(id); {
		case !known:
		case s.Steering.Dropped:
			c.set(id, "", 0)
		case s.Halt != nil || !s.Verdicts.Published && !r.CanStep(s):
			c.set(id, Waiting, s.Rounds.Current)
		default:
			c.set(id, doings[s.Stage()], s.Rounds.Current)
		}
	}
}

func (c *clock) set(sprint string, doing Activity, round int) {
	if i, open := c.open[sprint]; open && c.Spans[i].Doing == doing {
		c.Spans[i].Round = round
		return
	}
	delete(c.open, sprint)
	if doing == "" {
		return
	}
	if c.open == nil {
		c.open = map[string]int{}
	}
	c.open[sprint], c.Spans = len(c.Spans), append(c.Spans, Span{sprint, doing, round, c.Seconds, c.Seconds})
}

func (c *clock) timeline() Timeline {
	c.Spans = append([]Span{}, c.Spans...)
	return c.Timeline
}
