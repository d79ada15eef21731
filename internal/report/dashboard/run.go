// Package dashboard arranges a run's record for the person who reviews it.
package dashboard

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/report/eventlog"
	"bob/internal/report/receipts"
	"bob/internal/report/status"
)

// Run is all that the review of a run begins with.
type Run struct {
	Status   status.Run          `json:"status"`
	Concerns []Concern           `json:"concerns"`
	Needs    map[string][]string `json:"needs"` // by sprint
	Timeline Timeline            `json:"timeline"`
	Health   []state.LastCall    `json:"health"`
	Receipts receipts.Receipts   `json:"receipts"`
	Log      []Line              `json:"log"` // its end
	Clone    string              `json:"-"`   // where to look for its commits

	state *state.Run
	lines []Line
}

// Line is an event in words.
type Line struct {
	At     time.Time `json:"at"`
	Sprint string    `json:"sprint,omitempty"`
	Round  int       `json:"round,omitempty"`
	Tone   string    `json:"tone"`
	Text   string    `json:"text"`
	Detail string    `json:"detail,omitempty"`
}

var tones = map[eventlog.Tone]string{eventlog.Good: "good", eventlog.Warning: "warning", eventlog.Bad: "bad"}

const logLines = 40

// LoadRun reads a run. live says whether a process holds it.
func LoadRun(ctx context.Context, log journal.Log, live bool) (Run, error) {
	entries, err := log.Events(ctx, 0)
	if err != nil {
		return Run{}, err
	}
	v := Run{state: state.Fold(log.Run, nil), Needs: map[string][]string{}}
	var teller eventlog.Formatter
	var clock clock
	for _, e := range entries {
		v.state.Apply(e)
		s, _ := v.state.Sprint(e.Sprint)
		clock.note(e, v.state)
		if l, ok := teller.Format(e); ok {
			v.lines = append(v.lines, Line{l.At, l.Sprint, s.Rounds.Current, cmp.Or(tones[l.Tone], "plain"), l.Text, cmp.Or(failures(e.Event), l.Detail)})
		}
	}
	v.Status = status.Of(v.state, live)
	if v.Status.Live {
		clock.advance(time.Now())
	}
	for _, s := range v.state.Board.Sprints {
		v.Needs[s.ID] = append([]string{}, s.Needs...)
	}
	v.Concerns = Concerns(v.Status)
	v.Timeline = clock.timeline()
	v.Health = Health(v.state.LastCalls)
	v.Log = v.lines[max(0, len(v.lines)-logLines):]
	v.Receipts, err = receipts.FromEntries(ctx, log, entries, v.state, v.Status)
	return v, err
}

// failures is all of what a gate refused, of which a log shows only the first line.
func failures(event journal.Event) (text string) {
	var checks []journal.Check
	switch e := event.(type) {
	case journal.GatesRan:
		checks = e.Checks
	case journal.MergeRejected:
		checks = e.Checks
	}
	for _, c := range journal.Failures(checks) {
		text += string(c.Gate) + ": " + c.Detail + "\n" + c.Private + "\n"
	}
	return text
}

// Health lists how each model's last call went, by name.
func Health(pulses map[string]state.LastCall) []state.LastCall {
	all := []state.LastCall{}
	for _, name := range slices.Sorted(maps.Keys(pulses)) {
		all = append(all, pulses[name])
	}
	return all
}
