package journal

import (
	"slices"
	"strings"
)

// JobKind is a kind of paid command other than a run. The id of each such job begins with its kind.
type JobKind string

// Each kind is named after its command.
const (
	PlanJob     JobKind = "plan"
	VerifyJob   JobKind = "verify"
	MeasureJob  JobKind = "measure"
	ResearchJob JobKind = "research"
	ScreenJob   JobKind = "screen"
	MemoryJob   JobKind = "memory"
	ReviewJob   JobKind = "review"
	DoctorJob   JobKind = "doctor"
	InitJob     JobKind = "init"
)

var jobKinds = []JobKind{PlanJob, VerifyJob, MeasureJob, ResearchJob, ScreenJob, MemoryJob, ReviewJob, DoctorJob, InitJob}

// ID returns the id of the job of this kind that has the given name.
func (k JobKind) ID(name string) string { return string(k) + "-" + name }

// JobKindOf returns the kind of the job with the given id, or "" if the id is that of a run.
func JobKindOf(id string) JobKind {
	kind, _, cut := strings.Cut(id, "-")
	if !cut || !slices.Contains(jobKinds, JobKind(kind)) {
		return ""
	}
	return JobKind(kind)
}
