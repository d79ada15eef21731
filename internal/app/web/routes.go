package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"bob/internal/app"
	"bob/internal/job/measure"
	"bob/internal/job/research"
	"bob/internal/record/journal"
	"bob/internal/report/dashboard"
)

const usualLimit = 30

type answerBody struct {
	Sprint   string   `json:"sprint"`
	Text     string   `json:"text"`
	Overrule []string `json:"overrule"`
	Resume   bool     `json:"resume"`
}

type consentBody struct {
	Step int  `json:"step"`
	Yes  bool `json:"yes"`
}

type resumeBody struct {
	Run    journal.Cap `json:"run_usd"`
	Sprint journal.Cap `json:"sprint_usd"`
	Day    journal.Cap `json:"day_usd"`
	Retry  string      `json:"retry"`
}

func (s Server) routes() http.Handler {
	mux := http.NewServeMux()
	a := s.App
	overview := func(ctx context.Context, r *http.Request) (app.Overview, error) {
		limit, _ := strconv.Atoi(r.FormValue("limit")) // anything else is the usual one
		return a.Overview(ctx, cmp.Or(max(limit, 0), usualLimit))
	}
	read(s, mux, "/{$}", "overview", overview)
	read(s, mux, "/runs", "overview", overview)
	read(s, mux, "/runs/{run}", "run", func(ctx context.Context, r *http.Request) (dashboard.Run, error) {
		return a.View(ctx, r.PathValue("run"))
	})
	read(s, mux, "/runs/{run}/sprints/{sprint}", "sprint", func(ctx context.Context, r *http.Request) (dashboard.Sprint, error) {
		return a.Sprint(ctx, r.PathValue("run"), r.PathValue("sprint"))
	})
	read(s, mux, "/runs/{run}/transcripts/{thread...}", "transcript", func(ctx context.Context, r *http.Request) (dashboard.Transcript, error) {
		return a.Transcript(ctx, r.PathValue("run"), r.PathValue("thread"))
	})
	read(s, mux, "/research/{id}/report", "research", func(ctx context.Context, r *http.Request) (research.Report, error) {
		return a.Report(ctx, r.PathValue("id"))
	})
	read(s, mux, "/research/{id}/sources/{file}", "snapshot", func(ctx context.Context, r *http.Request) (app.Snapshot, error) {
		return a.Snapshot(ctx, r.PathValue("id"), research.SnapshotFolder+"/"+r.PathValue("file"))
	})
	read(s, mux, "/measurements/{id}", "measurement", func(ctx context.Context, r *http.Request) (measure.Result, error) {
		return a.Measurement(ctx, r.PathValue("id"))
	})
	trace := func(ctx context.Context, r *http.Request) (app.Trace, error) {
		step, _ := strconv.Atoi(r.FormValue("step")) // anything else is the latest
		return a.Trace(ctx, r.PathValue("run"), r.PathValue("name"), step)
	}
	read(s, mux, "/screens/{run}", "trace", trace)
	read(s, mux, "/runs/{run}/screens/{name...}", "trace", trace)

	act(s, mux, "consent", func(ctx context.Context, a *app.App, id string, b consentBody) (bool, error) {
		return true, a.Consent(ctx, id, b.Step, b.Yes)
	})
	act(s, mux, "answer", func(ctx context.Context, a *app.App, run string, b answerBody) (bool, error) {
		live, err := a.Answer(ctx, run, b.Sprint, b.Text, b.Overrule)
		if err != nil || live || !b.Resume {
			return live, err
		}
		if err := a.ResumeDetached(ctx, run, app.Options{}); err != nil {
			return false, fmt.Errorf("the answer is recorded, but the run was not resumed: %s", err.Error())
		}
		return true, nil
	})
	act(s, mux, "resume", func(ctx context.Context, a *app.App, run string, b resumeBody) (bool, error) {
		caps := journal.Caps{Run: journal.Money(b.Run), Sprint: journal.Money(b.Sprint), Day: journal.Money(b.Day)}
		return true, a.ResumeDetached(ctx, run, app.Options{Caps: caps, Retry: b.Retry})
	})
	act(s, mux, "stop", func(ctx context.Context, a *app.App, run string, _ struct{}) (bool, error) {
		_, err := a.Stop(ctx, run)
		return false, err
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		refuse(w, r, http.StatusNotFound, errors.New("there is no such page or route"))
	})
	return mux
}
