package journal

import (
	"path"
	"slices"
	"strings"

	"bob/internal/config/board"
)

// PlanTask is the task of every call that is made to plan a board.
const PlanTask = "plan"

// BoardPlanned is a board that models made of an idea. It ends a plan's record, and
// is repeated in that of each run of the board.
type BoardPlanned struct {
	Plan  string      `json:"plan"`
	Idea  string      `json:"idea"`
	Board board.Board `json:"board"`
	By    ModelRef    `json:"by"`
}

// BoardDrafted is a planner's board that passed the harness's checks, with what a critic then held against it.
type BoardDrafted struct {
	Round      int        `json:"round"`
	Sprints    int        `json:"sprints"`
	Critics    []ModelRef `json:"critics"`
	Objections []string   `json:"objections,omitempty"`
	Remarks    []string   `json:"remarks,omitempty"` // that hold nothing up
}

// OrderChosen is the conductor's order for sprints that are ready.
type OrderChosen struct {
	By     ModelRef `json:"by,omitzero"` // empty if no conductor answered
	Order  []string `json:"order"`
	Reason string   `json:"reason"`
}

// Move is what the conductor does about a stuck sprint.
type Move string

// The moves.
const (
	Retry        Move = "retry"
	NextWorker   Move = "next_worker"
	Split        Move = "split"
	Prerequisite Move = "prerequisite"
	Ask          Move = "ask"
)

// MoveDecided is one such move. No field of it can reach the stuck sprint's contract, or a cap.
type MoveDecided struct {
	By       ModelRef       `json:"by"`
	Why      HaltReason     `json:"why"` // the sprint was stuck
	Move     Move           `json:"move"`
	Reason   string         `json:"reason"`
	Guidance string         `json:"guidance,omitempty"`
	Sprints  []board.Sprint `json:"sprints,omitempty"` // new ones, which it now needs
	Need     string         `json:"need,omitempty"`    // one of the board, likewise
}

// Needs lists the sprints that the move makes the stuck one wait for.
func (d MoveDecided) Needs() (ids []string) {
	for _, s := range d.Sprints {
		ids = append(ids, s.ID)
	}
	if d.Need != "" {
		ids = append(ids, d.Need)
	}
	return ids
}

// BriefWritten is the manager's instructions for an attempt at a sprint.
type BriefWritten struct {
	By   ModelRef `json:"by,omitzero"` // empty if no manager answered
	Text string   `json:"text,omitempty"`
}

// ManagerReplied is the manager's answer to a worker's question.
type ManagerReplied struct {
	By       ModelRef `json:"by"`
	Question string   `json:"question"`
	Text     string   `json:"text"`
	Source   string   `json:"source"` // where the harness found the quote
	Quote    string   `json:"quote"`
}

// SprintDivided is the coordinator's split of a sprint. With no tasks, it stays whole.
type SprintDivided struct {
	By     ModelRef `json:"by,omitzero"` // empty if no coordinator answered
	Reason string   `json:"reason,omitempty"`
	Tasks  []Task   `json:"tasks,omitempty"`
	Rest   string   `json:"rest,omitempty"` // what one worker does once they are joined
}

// Task is one worker's share of a sprint.
type Task struct {
	ID    string   `json:"id"`
	Goal  string   `json:"goal"`
	Files []string `json:"files"`
}

// Has reports whether a file is one of the task's, or in one of its folders.
func (t Task) Has(file string) bool {
	return slices.ContainsFunc(t.Files, func(own string) bool { return strings.HasPrefix(path.Clean(file)+"/", path.Clean(own)+"/") })
}

// TaskResult is how a task ended.
type TaskResult struct {
	Task     string   `json:"task"`
	Summary  string   `json:"summary,omitempty"`
	Question string   `json:"question,omitempty"`
	Files    []string `json:"files"` // that it changed
}

// TasksJoined puts the tasks' work together, where there is more to do before the gates.
type TasksJoined struct {
	Tree        string       `json:"tree"`
	TaskResults []TaskResult `json:"shares"`
}

// Summary is what the tasks' workers say that they built.
func (j TasksJoined) Summary() string {
	var said []string
	for _, share := range j.TaskResults {
		if share.Summary != "" {
			said = append(said, share.Task+": "+share.Summary)
		}
	}
	return strings.Join(said, " ")
}

// Dictation is code in a commit that a judging model wrote in its words to the worker.
type Dictation struct {
	By   ModelRef `json:"by"`
	In   string   `json:"in"` // such as "the brief"
	File string   `json:"file"`
	Line int      `json:"line"`
}

// LaneRebased moves a lane onto the tip, with its work or afresh.
type LaneRebased struct {
	Base      string   `json:"base"`
	Tree      string   `json:"tree,omitempty"` // empty for a fresh start
	Conflicts []string `json:"conflicts,omitempty"`
	Checks    []Check  `json:"checks,omitempty"`
	Aside     string   `json:"aside,omitempty"` // the branch that keeps the work given up
}

// NoteAdded is a person's word to a sprint that did not ask.
type NoteAdded struct {
	Text string `json:"text"`
}

// RetryRequested is a person's word to try one halted sprint again.
type RetryRequested struct{}

// Kind implements Event.
func (BoardPlanned) Kind() Kind   { return "planned" }
func (BoardDrafted) Kind() Kind   { return "drafted" }
func (OrderChosen) Kind() Kind    { return "chose" }
func (MoveDecided) Kind() Kind    { return "decided" }
func (BriefWritten) Kind() Kind   { return "briefed" }
func (ManagerReplied) Kind() Kind { return "replied" }
func (SprintDivided) Kind() Kind  { return "divided" }
func (TasksJoined) Kind() Kind    { return "joined" }
func (LaneRebased) Kind() Kind    { return "rebased" }
func (NoteAdded) Kind() Kind      { return "noted" }
func (RetryRequested) Kind() Kind { return "retried" }

func init() {
	register[BoardPlanned]()
	register[BoardDrafted]()
	register[OrderChosen]()
	register[MoveDecided]()
	register[BriefWritten]()
	register[ManagerReplied]()
	register[SprintDivided]()
	register[TasksJoined]()
	register[LaneRebased]()
	register[NoteAdded]()
	register[RetryRequested]()
}
