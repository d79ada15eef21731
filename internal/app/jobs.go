package app

import (
	"context"

	"bob/internal/job"
	"bob/internal/job/doctor"
	"bob/internal/job/measure"
	"bob/internal/job/memory"
	"bob/internal/job/plan"
	"bob/internal/job/research"
	"bob/internal/job/review"
	"bob/internal/job/screen"
	"bob/internal/job/verify"
	"bob/internal/record/journal"
	"bob/internal/report/overview"
	"bob/internal/workspace/home"
)

// jobKinds is the registry of jobs. A new job adds one line here.
var jobKinds = []job.Kind{
	plan.JobKind(),
	plan.SearchJobKind(),
	review.JobKind(),
	verify.JobKind(),
	measure.JobKind(),
	research.JobKind(),
	screen.JobKind(),
	memory.JobKind(),
	doctor.JobKind(),
}

// JobKindOf returns the kind of job that an id names. For a run, it returns the zero Kind and false.
func JobKindOf(id string) (kind job.Kind, isJob bool) {
	name := journal.JobKindOf(id)
	for _, kind := range jobKinds {
		if kind.Name == name {
			return kind, true
		}
	}
	return job.Kind{}, false
}

// OpenToResume opens the home in which a run or a job is resumed, with the checks that its kind needs.
func OpenToResume(ctx context.Context, c home.Config, id string) (*home.Home, error) {
	if kind, _ := JobKindOf(id); kind.ReadsCorpora {
		return OpenForMemory(ctx, c)
	}
	return home.Open(ctx, c)
}

// NewOverviewReader returns a reader that lists the runs, and each kind of job that the dashboard shows.
func NewOverviewReader(h *home.Home) *overview.Reader {
	listers := map[journal.JobKind]overview.Lister{}
	for _, kind := range jobKinds {
		if kind.List != nil {
			listers[kind.Name] = kind.List
		}
	}
	return &overview.Reader{Home: h, Listers: listers}
}
