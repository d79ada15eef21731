package home

import (
	"cmp"
	"context"
	"slices"

	"bob/internal/base/text"
	"bob/internal/base/usage"
	"bob/internal/record/journal"
	"bob/internal/workspace/git"
)

// Runs lists the runs of the repository around the working directory, the latest first.
func (h *Home) Runs(ctx context.Context) ([]string, error) {
	user, err := git.Find(ctx, h.WorkDir)
	if err != nil {
		return nil, err
	}
	return h.Journal.Runs(ctx, user.Root)
}

// Find returns the log of a run or a job. An empty id means the latest run of this repository.
func (h *Home) Find(ctx context.Context, id string) (journal.Log, error) {
	if id == "" {
		return h.findLatest(ctx)
	}
	log := h.Journal.Log(id)
	if journal.JobKindOf(id) != "" {
		if entries, err := log.Events(ctx, 0); len(entries) > 0 || err != nil {
			return log, err
		}
	}
	runs, err := h.visibleRuns(ctx)
	if err == nil && !slices.Contains(runs, id) {
		err = usage.Errorf("there is no run %q; the latest are: %s", id, cmp.Or(text.List(runs, 5), "none"))
	}
	return log, err
}

// visibleRuns lists all runs for the user, and for an agent only those of the repository that it was given.
func (h *Home) visibleRuns(ctx context.Context) ([]string, error) {
	if h.Actor == journal.Agent {
		return h.Runs(ctx)
	}
	return h.Journal.Runs(ctx, "")
}

func (h *Home) findLatest(ctx context.Context) (journal.Log, error) {
	runs, err := h.Runs(ctx)
	if len(runs) > 0 && err == nil {
		return h.Journal.Log(runs[0]), nil
	}
	if len(runs) == 0 && h.Journal.Shared() && h.Actor == journal.Person {
		if all, _ := h.Journal.Runs(ctx, ""); len(all) > 0 {
			return journal.Log{}, usage.Errorf("no run was started in this folder, so name one (for `bob answer`, with --run); "+
				"the latest in the database are: %s", text.List(all, 5))
		}
	}
	if err != nil {
		return journal.Log{}, err
	}
	return journal.Log{}, usage.Error("this repository has had no run; start one with `bob run`. " +
		"To continue an interrupted plan, repeat its command")
}

// FindLive is [Home.Find], and also reports whether a process is working on what it found. Callers read the journal
// afterwards, so a run that ends in between is not mistaken for one that was killed.
func (h *Home) FindLive(ctx context.Context, id string) (log journal.Log, live bool, err error) {
	log, err = h.Find(ctx, id)
	if err != nil {
		return log, false, err
	}
	live, err = h.IsLive(ctx, log.Run)
	return log, live, err
}

// LocalRepo returns the path of a run's repository. If the run was started on another machine, it returns the working
// directory instead, which may be a clone.
func (h *Home) LocalRepo(ctx context.Context, root string) string {
	if !h.Journal.Shared() {
		return root
	}
	if _, err := git.Find(ctx, root); err != nil {
		return h.WorkDir
	}
	return root
}
