package journal

// RoundStarted records that a sprint's lane is ready for the worker.
type RoundStarted struct {
	// Round is the number of the round, from 1. The count goes on across attempts.
	Round int `json:"round"`
	// Base is the commit of the integration branch that the lane starts from.
	Base string `json:"base"`
	// CriteriaTrueAtBase holds the indexes of the run criteria that already pass on Base.
	// It is set only in the first round of an attempt.
	CriteriaTrueAtBase []int `json:"held,omitempty"`
}

// WorkSubmitted records that the worker says it is done, and names the commit to judge.
type WorkSubmitted struct {
	// Commit holds the work on top of the lane's base.
	Commit string `json:"commit"`
	// Tree is the git tree of Commit.
	Tree string `json:"tree"`
	// Report is what the worker says it did.
	Report WorkReport `json:"account"`
	// TaskResults says how each task ended, if the commit joins the tasks of a divided sprint.
	TaskResults []TaskResult `json:"shares,omitempty"`
	// Dictated lists the code in the commit that was copied from advice.
	Dictated []Dictation `json:"dictated,omitempty"`
	// Tidied lists the files that bob formatted, and the lock files that it updated, after the worker had finished.
	Tidied []string `json:"tidied,omitempty"`
}

// WorkReport is what the worker says it did. It is also the argument of the worker's finish tool.
type WorkReport struct {
	// Summary describes the work, for those who build on it.
	Summary string `json:"summary"`
	// Files lists the files that the worker says it added, changed or removed.
	Files []string `json:"files"`
	// Findings holds the worker's responses to the findings of the last audit.
	Findings []Response `json:"findings,omitempty"`
}

// Response is the worker's answer to a finding.
type Response struct {
	// ID is the finding's id.
	ID string `json:"id"`
	// Action says whether the worker fixed or declined the finding.
	Action Action `json:"action"`
	// Reason explains the action. A declined finding must have one.
	Reason string `json:"reason"`
	// Lesson is a note for later work. It goes into memory only if the finding supports it; see [LessonJudged].
	Lesson string `json:"lesson,omitempty"`
}

// Action is what the worker did about a finding.
type Action string

// A worker either fixes a finding or declines it.
const (
	Fixed    Action = "fixed"
	Declined Action = "declined"
)

// Dictation is code in a commit that an advising model wrote in a message to the worker.
// It makes that model an author, whose family may not judge the work.
type Dictation struct {
	// By is the model that wrote the code.
	By ModelRef `json:"by"`
	// In names the message that held the code, such as "the brief".
	In string `json:"in"`
	// File and Line say where the code is in the commit.
	File string `json:"file"`
	Line int    `json:"line"`
}

// LaneRebased records that a lane was moved to the tip of the integration branch, with its work or for a fresh attempt.
type LaneRebased struct {
	// Base is the lane's new base commit.
	Base string `json:"base"`
	// Tree is the lane's work merged with Base. It is empty for a fresh attempt.
	Tree string `json:"tree,omitempty"`
	// Conflicts lists the files in which the merge left conflict markers.
	Conflicts []string `json:"conflicts,omitempty"`
	// Checks holds the failures that the worker must now deal with.
	Checks []Check `json:"checks,omitempty"`
	// Aside is the branch that keeps the abandoned work, after a fresh attempt.
	Aside string `json:"aside,omitempty"`
}

// Kind implements Event.
func (RoundStarted) Kind() Kind  { return "round_began" }
func (WorkSubmitted) Kind() Kind { return "submitted" }
func (LaneRebased) Kind() Kind   { return "rebased" }

func init() {
	register[RoundStarted]()
	register[WorkSubmitted]()
	register[LaneRebased]()
}
