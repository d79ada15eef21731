package journal

// MergeRejected records that converged work failed when it was merged with the integration branch.
// The work goes back to the worker.
type MergeRejected struct {
	// Base is the tip of the integration branch, which becomes the lane's base.
	Base string `json:"base"`
	// Tree is the work merged with Base. The lane goes on from it.
	Tree string `json:"tree"`
	// Conflicts lists the files in which the merge left conflict markers.
	Conflicts []string `json:"conflicts,omitempty"`
	// Checks holds the results of the gates on the merge.
	Checks []Check `json:"checks"`
}

// SprintMerged records that a sprint's work passed the gates on the integration branch.
type SprintMerged struct {
	// Commit is the new tip of the integration branch.
	Commit string `json:"commit"`
	// Checks holds the results of the gates on Commit.
	Checks []Check `json:"checks"`
	// Suite sums up the suite's result on Commit.
	Suite SuiteSummary `json:"suite"`
	// Retired lists the tests that the sprint renamed, or that changes_tests allowed it to remove.
	Retired []string `json:"retired,omitempty"`
	// Flaky lists the tests that both failed and passed.
	Flaky []string `json:"flaky,omitempty"`
}

// MergePublished records that the merge has reached the user's repository. The sprint is now green.
type MergePublished struct{}

// LessonJudged records whether a lesson that the worker drew from a finding went into memory.
type LessonJudged struct {
	// Finding is the finding's id.
	Finding string `json:"finding"`
	// Text is the lesson.
	Text string `json:"text"`
	// Entry is the id of the lesson in memory, if it was accepted.
	Entry string `json:"entry,omitempty"`
	// Refused says why the lesson was not accepted.
	Refused string `json:"refused,omitempty"`
}

// Kind implements Event.
func (MergeRejected) Kind() Kind  { return "returned" }
func (SprintMerged) Kind() Kind   { return "merged" }
func (MergePublished) Kind() Kind { return "landed" }
func (LessonJudged) Kind() Kind   { return "learned" }

func init() {
	register[MergeRejected]()
	register[SprintMerged]()
	register[MergePublished]()
	register[LessonJudged]()
}
