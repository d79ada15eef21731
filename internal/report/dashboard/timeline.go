package dashboard

import (
	"maps"
	"slices"
	"time"

	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// Timeline shows what each sprint did, and when.
//
// It measures working time, which does not advance while every sprint waits or no process is running.
// Otherwise one night of waiting would fill the whole chart.
type Timeline struct {
	// Seconds is the total working time.
	Seconds float64 `json:"seconds"`
	// Spans is sorted by starting time.
	Spans []Span `json:"spans"`
}

// Span is a period in which a sprint did one thing.
type Span struct {
	// Sprint is empty for the baseline.
	Sprint string   `json:"sprint"`
	Doing  Activity `json:"doing"`
	Round  int      `json:"round"`
	// From and To are seconds of working time since the start of the run.
	From float64 `json:"from"`
	To   float64 `json:"to"`
}

// Activity is a group of stages that the chart shows in one colour.
type Activity string

// A sprint is Waiting while it is halted or needs another sprint. Otherwise activityOfStage gives its activity.
const (
	Working  Activity = "work"
	Gating   Activity = "gates"
	Auditing Activity = "audit"
	Merging  Activity = "merge"
	Waiting  Activity = "waiting"

	// noActivity ends a sprint's span without starting another.
	noActivity Activity = ""
)

var activityOfStage = map[state.Stage]Activity{
	state.Rebase:     Working,
	state.StartRound: Working,
	state.Work:       Working,
	state.Gates:      Gating,
	state.Audit:      Auditing,
	state.Settle:     Auditing,
	state.Review:     Auditing,
	state.Merge:      Merging,
	state.Publish:    Merging,
	state.Done:       noActivity,
}

// timelineBuilder builds a Timeline from a run's entries.
type timelineBuilder struct {
	Timeline
	// countedUntil is the real time up to which Seconds is counted. It is zero while no process is running.
	countedUntil time.Time
	// openSpans maps the id of a sprint to the index of its current span.
	openSpans map[string]int
}

func newTimelineBuilder() *timelineBuilder {
	return &timelineBuilder{Timeline: Timeline{Spans: []Span{}}, openSpans: map[string]int{}}
}

// add takes the next entry. run must be the state after that entry.
func (b *timelineBuilder) add(entry journal.Entry, run *state.Run) {
	switch entry.Event.(type) {
	case journal.ProcessStarted:
		// If the previous process was killed, no work was done since its last event.
		b.countedUntil = entry.At
	case journal.RunResumed, journal.BoardChanged, journal.AnswerGiven, journal.NoteAdded, journal.RetryRequested:
		// The user may steer long after the process was killed, so these events add no time.
	default:
		b.advance(entry.At)
	}
	if run.Ended != nil {
		b.countedUntil = time.Time{}
	}

	affected := b.affectedSprints(entry)
	if run.Baseline == nil {
		b.setActivity("", Gating, 0)
	} else {
		b.setActivity("", noActivity, 0)
	}
	for _, id := range affected {
		if s, known := run.Sprint(id); known {
			b.setActivity(id, activityOf(run, s), s.Rounds.Current)
		}
	}
}

// affectedSprints returns the ids of the sprints whose activity an entry may change.
func (b *timelineBuilder) affectedSprints(entry journal.Entry) []string {
	switch e := entry.Event.(type) {
	case journal.RunResumed, journal.BoardChanged:
		return slices.Sorted(maps.Keys(b.openSpans))
	case journal.CallStarted:
		return []string{state.Call{Sprint: entry.Sprint, CallStarted: e}.Owner()}
	default:
		return []string{entry.Sprint}
	}
}

func activityOf(run *state.Run, s state.Sprint) Activity {
	switch {
	case s.Steering.Dropped:
		return noActivity
	case s.Halt != nil || !s.Verdicts.Published && !run.CanStep(s):
		return Waiting
	default:
		return activityOfStage[s.Stage()]
	}
}

// advance extends the open spans up to a real time. It adds no working time if all of them are waiting.
func (b *timelineBuilder) advance(to time.Time) {
	if b.countedUntil.IsZero() {
		return
	}
	open := slices.Collect(maps.Values(b.openSpans))
	if slices.ContainsFunc(open, func(i int) bool { return b.Spans[i].Doing != Waiting }) {
		b.Seconds += max(to.Sub(b.countedUntil).Seconds(), 0)
	}
	for _, i := range open {
		b.Spans[i].To = b.Seconds
	}
	b.countedUntil = to
}

// setActivity continues a sprint's span if the activity is the same, and otherwise starts a new one.
func (b *timelineBuilder) setActivity(sprint string, activity Activity, round int) {
	if i, open := b.openSpans[sprint]; open && b.Spans[i].Doing == activity {
		b.Spans[i].Round = round
		return
	}
	delete(b.openSpans, sprint)
	if activity == noActivity {
		return
	}
	b.openSpans[sprint] = len(b.Spans)
	b.Spans = append(b.Spans, Span{Sprint: sprint, Doing: activity, Round: round, From: b.Seconds, To: b.Seconds})
}
