// Package dashboard computes the data behind the pages of `bob serve`, and behind the exported review of a run.
// Its types are also the JSON that the server returns under /api. Package app/web renders them as HTML.
package dashboard

import (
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

// Run is the data of a run's page.
type Run struct {
	Status   status.Run `json:"status"`
	Concerns []Concern  `json:"concerns"`
	// Needs maps the id of each sprint to the ids of the sprints that it depends on.
	Needs    map[string][]string `json:"needs"`
	Timeline Timeline            `json:"timeline"`
	// Health holds the last call to each model.
	Health   []state.LastCall  `json:"health"`
	Receipts receipts.Receipts `json:"receipts"`
	// Log holds the last lines of the event log.
	Log []Line `json:"log"`
	// RepoDir is a folder of the git repository that has the run's commits. The caller sets it before [Run.Sprint].
	RepoDir string `json:"-"`

	state *state.Run
	// fullLog holds all lines of the event log, from which a sprint's page takes its own.
	fullLog []Line
}

// maxLogLines limits the length of Run.Log.
const maxLogLines = 40

// LoadRun reads the data of a run's page. live says whether a process is executing the run.
func LoadRun(ctx context.Context, log journal.Log, live bool) (Run, error) {
	entries, err := log.Events(ctx, 0)
	if err != nil {
		return Run{}, err
	}
	r := Run{state: state.Fold(log.Run, nil), Needs: map[string][]string{}}
	var formatter eventlog.Formatter
	timeline := newTimelineBuilder()
	for _, entry := range entries {
		r.state.Apply(entry)
		timeline.add(entry, r.state)
		if line, show := formatter.Format(entry); show {
			sprint, _ := r.state.Sprint(entry.Sprint)
			r.fullLog = append(r.fullLog, newLine(line, entry.Event, sprint.Rounds.Current))
		}
	}

	r.Status = status.Of(r.state, live)
	if r.Status.Live {
		timeline.advance(time.Now())
	}
	for _, s := range r.state.Board.Sprints {
		r.Needs[s.ID] = append([]string{}, s.Needs...)
	}
	r.Concerns = Concerns(r.Status)
	r.Timeline = timeline.Timeline
	r.Health = Health(r.state.LastCalls)
	r.Log = r.fullLog[max(0, len(r.fullLog)-maxLogLines):]
	r.Receipts, err = receipts.FromEntries(ctx, log, entries, r.state, r.Status)
	return r, err
}

// Health returns the last call to each model, sorted by the model's name.
func Health(lastCalls map[string]state.LastCall) []state.LastCall {
	all := []state.LastCall{}
	for _, name := range slices.Sorted(maps.Keys(lastCalls)) {
		all = append(all, lastCalls[name])
	}
	return all
}
