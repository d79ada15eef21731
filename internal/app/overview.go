package app

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"bob/internal/config/board"
	"bob/internal/evidence/screen"
	"bob/internal/job/measure"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/report/dashboard"
	"bob/internal/report/status"
)

// Overview is the latest work in all repositories.
type Overview struct {
	Runs         []Glance         `json:"runs"`
	Research     []Job            `json:"research"`
	Measurements []Job            `json:"measurements"`
	Screens      []Job            `json:"screens"`
	Health       []state.LastCall `json:"health"` // of each model's last call in any of them
	More         bool             `json:"more"`   // there is older work
}

// Glance is a run in brief.
type Glance struct {
	ID         string              `json:"run"`
	Repository string              `json:"repository"`
	Subject    string              `json:"subject"` // its idea, or its first sprint's goal
	State      status.State        `json:"state"`
	Live       bool                `json:"live"`
	Started    time.Time           `json:"started"`
	Green      int                 `json:"green"`
	Sprints    int                 `json:"sprints"`
	Metered    journal.Dollars     `json:"metered_usd"`
	Budget     journal.Dollars     `json:"budget_usd"`
	Concerns   []dashboard.Concern `json:"concerns"`
	Superseded bool                `json:"superseded"` // its repository has had a later run
}

// Job is a piece of research, a measurement or an errand on a screen, in brief.
type Job struct {
	ID       string                `json:"id"`
	Subject  string                `json:"subject"`
	State    JobState              `json:"state"`
	Started  time.Time             `json:"started"`
	Metered  journal.Dollars       `json:"metered_usd"`
	Reported bool                  `json:"reported"`
	Outcome  journal.ScreenOutcome `json:"outcome,omitempty"` // of an errand on a screen
}

// JobState is running, waiting, interrupted or finished.
type JobState string

// Overview lists up to some number of runs, and as many of each kind of job, the latest first.
func (a *App) Overview(ctx context.Context, most int) (Overview, error) {
	o := Overview{Runs: []Glance{}, Research: []Job{}, Measurements: []Job{}, Screens: []Job{}}
	pulses := map[string]state.LastCall{}
	// each looks at some, whose states are kept from one call to the next.
	each := func(ids []string, err error, look func(r *state.Run, live bool)) error {
		o.More = o.More || len(ids) > most
		for _, id := range ids[:min(len(ids), most)] {
			live, liveErr := a.live(ctx, id)
			tracker, _ := a.trackers.LoadOrStore(id, state.Track(a.journal.Log(id)))
			its, readErr := state.Read(ctx, tracker.(*state.Tracker), func(r *state.Run) []state.LastCall {
				look(r, live)
				return dashboard.Health(r.LastCalls)
			})
			for _, p := range its {
				if p.At.After(pulses[p.Model].At) {
					pulses[p.Model] = p
				}
			}
			err = errors.Join(err, liveErr, readErr)
		}
		return err
	}
	runs, err := a.journal.Runs(ctx, "")
	err = each(runs, err, func(r *state.Run, live bool) {
		g := glanceAt(r, live)
		g.Superseded = slices.ContainsFunc(o.Runs, func(later Glance) bool { return later.Repository == g.Repository })
		o.Runs = append(o.Runs, g)
	})
	for kind, list := range map[journal.JobKind]*[]Job{journal.ResearchJob: &o.Research, journal.MeasureJob: &o.Measurements, journal.ScreenJob: &o.Screens} {
		ids, listErr := a.journal.Jobs(ctx, kind)
		err = errors.Join(err, each(ids, listErr, func(r *state.Run, live bool) { *list = append(*list, jobOf(r, live)) }))
	}
	for i, j := range o.Screens {
		t, readErr := screen.Read(ctx, a.journal.Log(j.ID), ownTrace)
		if _, waits := t.Waiting(); waits && j.State == "running" {
			o.Screens[i].State = "waiting"
		}
		o.Screens[i].Outcome = t.Outcome
		err = errors.Join(err, readErr)
	}
	o.Health = dashboard.Health(pulses)
	return o, err
}

func glanceAt(r *state.Run, live bool) Glance {
	now := status.Of(r, live)
	subject := now.Sprints[0].Goal
	if r.Planned != nil {
		subject = r.Planned.Idea
	}
	return Glance{ID: r.ID, Repository: r.Repo, Subject: board.Subject(subject), State: now.State, Live: now.Live, Started: r.Started,
		Green: now.Count(status.Green), Sprints: len(now.Sprints), Metered: now.Metered, Budget: now.Budget, Concerns: dashboard.Concerns(now)}
}

func jobOf(r *state.Run, live bool) Job {
	j := Job{ID: r.ID, Subject: r.Subject, State: "interrupted", Started: r.Started, Metered: journal.Dollars(r.Spent), Reported: r.Reported}
	switch {
	case live && r.Ended == nil:
		j.State = "running"
	case r.Ended != nil && !r.Ended.Stopped:
		j.State = "finished"
	default:
		j.Metered += journal.Dollars(r.Reserved())
	}
	return j
}

// Version differs whenever anything has been recorded.
func (a *App) Version(ctx context.Context) (int64, error) { return a.journal.Last(ctx) }

// View is the review of a run.
func (a *App) View(ctx context.Context, run string) (dashboard.Run, error) {
	log, live, err := a.look(ctx, run)
	if err != nil {
		return dashboard.Run{}, err
	} else if journal.JobKindOf(log.Run) != "" {
		return dashboard.Run{}, noRun(log.Run)
	}
	v, err := dashboard.LoadRun(ctx, log, live)
	v.Clone = a.near(ctx, v.Status.Repository)
	return v, err
}

// Sprint is the review of one sprint.
func (a *App) Sprint(ctx context.Context, run, id string) (dashboard.Sprint, error) {
	v, err := a.View(ctx, run)
	if err != nil {
		return dashboard.Sprint{}, err
	}
	s, known := v.Sprint(ctx, id)
	if !known {
		return s, misuse("run %s has no sprint %q; `bob status %[1]s` lists them", v.Status.ID, id)
	}
	threads, err := a.journal.Log(v.Status.ID).For(id).Conversations(ctx)
	s.Threads = append(s.Threads, threads...)
	return s, err
}

// Transcript is one conversation of a run.
func (a *App) Transcript(ctx context.Context, run, thread string) (dashboard.Transcript, error) {
	t, err := dashboard.LoadTranscript(ctx, a.journal.Log(run), thread)
	if err == nil && len(t.Messages) == 0 {
		err = misuse("run %s has no conversation %q", run, thread)
	}
	return t, err
}

// Measurement is the latest report of a measurement.
func (a *App) Measurement(ctx context.Context, id string) (measure.Result, error) {
	if kind, err := reportOf[struct{ Subject measure.Subject }](ctx, a, journal.MeasureJob, id); err == nil && kind.Subject == measure.Screen {
		return reportOf[measure.Grounding](ctx, a, journal.MeasureJob, id)
	}
	return reportOf[measure.Report](ctx, a, journal.MeasureJob, id)
}

func reportOf[R any](ctx context.Context, a *App, kind journal.JobKind, id string) (report R, err error) {
	all, err := journal.All[journal.ReportSaved](ctx, a.journal.Log(id), journal.ReportThread)
	if err != nil || len(all) == 0 || journal.JobKindOf(id) != kind {
		return report, errors.Join(err, misuse("there is no report of %q", id))
	}
	err = json.Unmarshal(all[len(all)-1].Report, &report)
	return report, err
}

// Snapshot is the text of a source of a report.
type Snapshot struct {
	Research string `json:"research"`
	Origin   string `json:"origin"`
	Text     string `json:"text"`
}

// Snapshot returns a source of a report, by the path that the report gives.
func (a *App) Snapshot(ctx context.Context, id, path string) (Snapshot, error) {
	report, err := a.Report(ctx, id)
	for _, s := range report.Sources {
		if s.Snapshot == path {
			text, err := os.ReadFile(filepath.Join(report.Folder, s.Snapshot))
			return Snapshot{id, s.Origin, string(text)}, err
		}
	}
	return Snapshot{}, errors.Join(err, misuse("%s has no snapshot %q", id, path))
}
