// Package overview lists the latest runs and jobs of all repositories, for the dashboard's front page.
// Start with [Reader.Read].
package overview

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/report/dashboard"
	"bob/internal/report/status"
	"bob/internal/workspace/home"
)

// Overview is the latest work in all repositories.
type Overview struct {
	Runs         []Run `json:"runs"`
	Research     []Job `json:"research"`
	Measurements []Job `json:"measurements"`
	Screens      []Job `json:"screens"`
	// Health has each model's last call in any of the listed runs and jobs.
	Health []state.LastCall `json:"health"`
	// More is set if there is older work than what is listed.
	More bool `json:"more"`
}

// Run is the summary of a run.
type Run struct {
	ID         string `json:"run"`
	Repository string `json:"repository"`
	// Subject is the idea that the run was planned from, or else the goal of its first sprint.
	Subject  string              `json:"subject"`
	State    status.State        `json:"state"`
	Live     bool                `json:"live"`
	Started  time.Time           `json:"started"`
	Green    int                 `json:"green"`
	Sprints  int                 `json:"sprints"`
	Metered  journal.Dollars     `json:"metered_usd"`
	Budget   journal.Dollars     `json:"budget_usd"`
	Concerns []dashboard.Concern `json:"concerns"`
	// Superseded is set if the repository has had a later run.
	Superseded bool `json:"superseded"`
}

// Job is the summary of a job.
type Job struct {
	ID       string          `json:"id"`
	Subject  string          `json:"subject"`
	State    JobState        `json:"state"`
	Started  time.Time       `json:"started"`
	Metered  journal.Dollars `json:"metered_usd"`
	Reported bool            `json:"reported"`
	// Outcome is set only for a screen task.
	Outcome journal.ScreenOutcome `json:"outcome,omitempty"`
}

// JobState says where a job stands.
type JobState string

// The states of a job.
const (
	Running     JobState = "running"
	Waiting     JobState = "waiting"
	Interrupted JobState = "interrupted"
	Finished    JobState = "finished"
)

// Lister adds a job to the list of its kind in an overview. It may first fill in details from the job's log.
type Lister func(ctx context.Context, o *Overview, j Job, log journal.Log) error

// Reader reads overviews. It keeps the state of each run and job between calls, so it reads only new events.
type Reader struct {
	Home *home.Home
	// Listers has an entry for each kind of job that is listed.
	Listers map[journal.JobKind]Lister

	// trackers maps an id to its *state.Tracker.
	trackers sync.Map
}

// Read lists up to limit runs, and as many jobs of each kind, the latest first.
func (r *Reader) Read(ctx context.Context, limit int) (Overview, error) {
	o := Overview{Runs: []Run{}, Research: []Job{}, Measurements: []Job{}, Screens: []Job{}}
	lastCalls := map[string]state.LastCall{}
	latest := func(ids []string) []string {
		o.More = o.More || len(ids) > limit
		return ids[:min(len(ids), limit)]
	}

	runs, err := r.Home.Journal.Runs(ctx, "")
	errs := []error{err}
	for _, id := range latest(runs) {
		run, err := summarize(ctx, r, id, lastCalls, summarizeRun)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		run.Superseded = slices.ContainsFunc(o.Runs, func(later Run) bool { return later.Repository == run.Repository })
		o.Runs = append(o.Runs, run)
	}
	for kind, list := range r.Listers {
		jobs, err := r.Home.Journal.Jobs(ctx, kind)
		errs = append(errs, err)
		for _, id := range latest(jobs) {
			job, err := summarize(ctx, r, id, lastCalls, summarizeJob)
			if err == nil {
				err = list(ctx, &o, job, r.Home.Journal.Log(id))
			}
			errs = append(errs, err)
		}
	}
	o.Health = dashboard.Health(lastCalls)
	return o, errors.Join(errs...)
}

// summarize returns the summary of a run or a job, and updates lastCalls with any later call that it made.
func summarize[S any](ctx context.Context, r *Reader, id string, lastCalls map[string]state.LastCall,
	summaryOf func(r *state.Run, live bool) S,
) (S, error) {
	live, liveErr := r.Home.IsLive(ctx, id)
	tracker, _ := r.trackers.LoadOrStore(id, state.Track(r.Home.Journal.Log(id)))
	summary, err := state.Read(ctx, tracker.(*state.Tracker), func(run *state.Run) S {
		for _, call := range dashboard.Health(run.LastCalls) {
			if call.At.After(lastCalls[call.Model].At) {
				lastCalls[call.Model] = call
			}
		}
		return summaryOf(run, live)
	})
	return summary, errors.Join(liveErr, err)
}

func summarizeRun(r *state.Run, live bool) Run {
	now := status.Of(r, live)
	subject := now.Sprints[0].Goal
	if r.Planned != nil {
		subject = r.Planned.Idea
	}
	return Run{
		ID:         r.ID,
		Repository: r.Repo,
		Subject:    board.Subject(subject),
		State:      now.State,
		Live:       now.Live,
		Started:    r.Started,
		Green:      now.Count(status.Green),
		Sprints:    len(now.Sprints),
		Metered:    now.Metered,
		Budget:     now.Budget,
		Concerns:   dashboard.Concerns(now),
	}
}

func summarizeJob(r *state.Run, live bool) Job {
	j := Job{ID: r.ID, Subject: r.Subject, Started: r.Started, Metered: journal.Dollars(r.Spent), Reported: r.Reported}
	switch {
	case live && r.Ended == nil:
		j.State = Running
	case r.Ended != nil && !r.Ended.Stopped:
		j.State = Finished
	default:
		j.State = Interrupted
		// Calls that were cut off are charged at their worst case.
		j.Metered += journal.Dollars(r.Reserved())
	}
	return j
}
