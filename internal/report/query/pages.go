package query

import (
	"context"

	"bob/internal/base/usage"
	"bob/internal/record/journal"
	"bob/internal/report/dashboard"
	"bob/internal/workspace/home"
)

// RunPage returns the data of a run's page in the dashboard.
func RunPage(ctx context.Context, h *home.Home, run string) (dashboard.Run, error) {
	log, live, err := h.FindLive(ctx, run)
	if err != nil {
		return dashboard.Run{}, err
	}
	if journal.JobKindOf(log.Run) != "" {
		return dashboard.Run{}, notRunError(log.Run)
	}
	page, err := dashboard.LoadRun(ctx, log, live)
	page.RepoDir = h.LocalRepo(ctx, page.Status.Repository)
	return page, err
}

// SprintPage returns the data of a sprint's page in the dashboard.
func SprintPage(ctx context.Context, h *home.Home, run, sprint string) (dashboard.Sprint, error) {
	runPage, err := RunPage(ctx, h, run)
	if err != nil {
		return dashboard.Sprint{}, err
	}
	page, known := runPage.Sprint(ctx, sprint)
	if !known {
		return page, usage.Errorf("run %s has no sprint %q; `bob status %[1]s` lists them", runPage.Status.ID, sprint)
	}
	threads, err := h.Journal.Log(runPage.Status.ID).For(sprint).Conversations(ctx)
	page.Threads = append(page.Threads, threads...)
	return page, err
}

// Transcript returns one conversation of a run.
func Transcript(ctx context.Context, h *home.Home, run, thread string) (dashboard.Transcript, error) {
	transcript, err := dashboard.LoadTranscript(ctx, h.Journal.Log(run), thread)
	if err == nil && len(transcript.Messages) == 0 {
		err = usage.Errorf("run %s has no conversation %q", run, thread)
	}
	return transcript, err
}
