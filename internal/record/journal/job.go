package journal

import (
	"slices"
	"strings"
)

// JobKind is a kind of paid work that is no run. The id of its log begins with it.
type JobKind string

// The kinds of job.
const (
	PlanJob     JobKind = "plan"
	VerifyJob   JobKind = "verify"
	MeasureJob  JobKind = "measure"
	ResearchJob JobKind = "research"
	ScreenJob   JobKind = "screen"
	MemoryJob   JobKind = "memory"
	ReviewJob   JobKind = "review"
	DoctorJob   JobKind = "doctor"
)

// ID names one job of the kind.
func (j JobKind) ID(name string) string { return string(j) + "-" + name }

// JobKindOf is the kind of job that an id names. It is "" for a run.
func JobKindOf(id string) JobKind {
	kind, _, cut := strings.Cut(id, "-")
	if !cut || !slices.Contains([]JobKind{PlanJob, VerifyJob, MeasureJob, ResearchJob, ScreenJob, MemoryJob, ReviewJob, DoctorJob}, JobKind(kind)) {
		return ""
	}
	return JobKind(kind)
}
