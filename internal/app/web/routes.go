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
	screenjob "bob/internal/job/screen"
	"bob/internal/record/journal"
	"bob/internal/report/dashboard"
	"bob/internal/report/overview"
	"bob/internal/report/query"
	"bob/internal/run/control"
	"bob/internal/run/lifecycle"
	"bob/internal/workspace/home"
)

const defaultLimit = 30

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
	h := s.Home
	overviews := app.NewOverviewReader(h)
	front := func(ctx context.Context, r *http.Request) (overview.Overview, error) {
		// A limit that is not a number means the default.
		limit, _ := strconv.Atoi(r.FormValue("limit"))
		return overviews.Read(ctx, cmp.Or(max(limit, 0), defaultLimit))
	}
	handleGet(s, mux, "/{$}", "overview", front)
	handleGet(s, mux, "/runs", "overview", front)
	handleGet(s, mux, "/runs/{run}", "run", func(ctx context.Context, r *http.Request) (dashboard.Run, error) {
		return query.RunPage(ctx, h, r.PathValue("run"))
	})
	handleGet(s, mux, "/runs/{run}/sprints/{sprint}", "sprint", func(ctx context.Context, r *http.Request) (dashboard.Sprint, error) {
		return query.SprintPage(ctx, h, r.PathValue("run"), r.PathValue("sprint"))
	})
	handleGet(s, mux, "/runs/{run}/transcripts/{thread...}", "transcript", func(ctx context.Context, r *http.Request) (dashboard.Transcript, error) {
		return query.Transcript(ctx, h, r.PathValue("run"), r.PathValue("thread"))
	})
	handleGet(s, mux, "/research/{id}/report", "research", func(ctx context.Context, r *http.Request) (research.Report, error) {
		return research.LoadReport(ctx, h, r.PathValue("id"))
	})
	handleGet(s, mux, "/research/{id}/sources/{file}", "snapshot", func(ctx context.Context, r *http.Request) (research.Snapshot, error) {
		return research.LoadSnapshot(ctx, h, r.PathValue("id"), research.SnapshotFolder+"/"+r.PathValue("file"))
	})
	handleGet(s, mux, "/measurements/{id}", "measurement", func(ctx context.Context, r *http.Request) (measure.Result, error) {
		return measure.LoadResult(ctx, h, r.PathValue("id"))
	})
	trace := func(ctx context.Context, r *http.Request) (screenjob.TracePage, error) {
		// A step that is not a number means the latest.
		step, _ := strconv.Atoi(r.FormValue("step"))
		return screenjob.LoadTrace(ctx, h, r.PathValue("run"), r.PathValue("name"), step)
	}
	handleGet(s, mux, "/screens/{run}", "trace", trace)
	handleGet(s, mux, "/runs/{run}/screens/{name...}", "trace", trace)

	handlePost(s, mux, "consent", func(ctx context.Context, h *home.Home, id string, b consentBody) (bool, error) {
		return true, screenjob.Consent(ctx, h, id, b.Step, b.Yes)
	})
	handlePost(s, mux, "answer", func(ctx context.Context, h *home.Home, run string, b answerBody) (bool, error) {
		live, err := control.Answer(ctx, h, run, b.Sprint, b.Text, b.Overrule)
		if err != nil || live || !b.Resume {
			return live, err
		}
		if err := app.ResumeDetached(ctx, h, run, control.Options{}); err != nil {
			return false, fmt.Errorf("the answer is recorded, but the run was not resumed: %s", err.Error())
		}
		return true, nil
	})
	handlePost(s, mux, "resume", func(ctx context.Context, h *home.Home, run string, b resumeBody) (bool, error) {
		caps := journal.Caps{Run: journal.Money(b.Run), Sprint: journal.Money(b.Sprint), Day: journal.Money(b.Day)}
		return true, app.ResumeDetached(ctx, h, run, control.Options{Caps: caps, Retry: b.Retry})
	})
	handlePost(s, mux, "stop", func(ctx context.Context, h *home.Home, run string, _ struct{}) (bool, error) {
		_, err := lifecycle.Stop(ctx, h, run)
		return false, err
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		respondError(w, r, http.StatusNotFound, errors.New("there is no such page or route"))
	})
	return mux
}
