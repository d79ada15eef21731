package journal

import (
	"slices"
	"strings"
)

// Job is a kind of paid work that is no run. The id of its log begins with it.
type Job string

// The kinds of job.
const (
	PlanJob     Job = "plan"
	VerifyJob   Job = "verify"
	MeasureJob  Job = "measure"
	ResearchJob Job = "research"
	ScreenJob   Job = "screen"
	MemoryJob   Job = "memory"
	ReviewJob   Job = "review"
	DoctorJob   Job = "doctor"
)

// ID names one job of the kind.
func (j Job) ID(name string) string { return string(j) + "-" + name }

// JobOf is the kind of job that an id names. It is "" for a run.
func JobOf(id string) Job {
	kind, _, cut := strings.Cut(id, "-")
	if !cut || !slices.Contains([]Job{PlanJob, VerifyJob, MeasureJob, ResearchJob, ScreenJob, MemoryJob, ReviewJob, DoctorJob}, Job(kind)) {
		return ""
	}
	return Job(kind)
}
