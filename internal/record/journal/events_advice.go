package journal

import (
	"path"
	"slices"
	"strings"

	"bob/internal/config/board"
)

// This file holds the events of the roles that advise and write no code: the conductor, the manager and the coordinator.

// OrderChosen records the order in which the conductor wants the ready sprints to start.
type OrderChosen struct {
	// By is the conductor's model. It is empty if no conductor answered.
	By ModelRef `json:"by,omitzero"`
	// Order lists the ids of the sprints, the first to start first.
	Order []string `json:"order"`
	// Reason explains the order.
	Reason string `json:"reason"`
}

// Move is what the conductor does about a stuck sprint.
type Move string

const (
	// Retry gives the worker more rounds, with guidance.
	Retry Move = "retry"
	// NextWorker hands the sprint to the next worker model.
	NextWorker Move = "next_worker"
	// Split adds sprints that each build a part of the stuck one, which then starts over.
	Split Move = "split"
	// Prerequisite makes the stuck sprint wait for other work, new or already on the board.
	Prerequisite Move = "prerequisite"
	// Ask leaves the sprint to the user.
	Ask Move = "ask"
)

// MoveDecided records one move of the conductor. No field can change the stuck sprint's goal or criteria, or a cap.
type MoveDecided struct {
	// By is the conductor's model.
	By ModelRef `json:"by"`
	// Why is the reason for which the sprint was stuck.
	Why HaltReason `json:"why"`
	// Move is what the conductor does.
	Move Move `json:"move"`
	// Reason explains the move to the user.
	Reason string `json:"reason"`
	// Guidance is advice for the worker.
	Guidance string `json:"guidance,omitempty"`
	// Sprints lists new sprints that the stuck one now needs.
	Sprints []board.Sprint `json:"sprints,omitempty"`
	// Need is the id of an existing sprint that the stuck one now needs.
	Need string `json:"need,omitempty"`
}

// Needs returns the ids of the sprints that the move makes the stuck one wait for.
func (d MoveDecided) Needs() []string {
	var ids []string
	for _, s := range d.Sprints {
		ids = append(ids, s.ID)
	}
	if d.Need != "" {
		ids = append(ids, d.Need)
	}
	return ids
}

// BriefWritten records the manager's instructions for one attempt at a sprint.
type BriefWritten struct {
	// By is the manager's model. It is empty if no manager answered.
	By ModelRef `json:"by,omitzero"`
	// Text is the brief. It may be empty.
	Text string `json:"text,omitempty"`
}

// ManagerReplied records the manager's answer to a worker's question.
type ManagerReplied struct {
	// By is the manager's model.
	By ModelRef `json:"by"`
	// Question is what the worker asked.
	Question string `json:"question"`
	// Text is the answer.
	Text string `json:"text"`
	// Source says where bob found Quote.
	Source string `json:"source"`
	// Quote is the passage on which the answer rests.
	Quote string `json:"quote"`
}

// SprintDivided records whether, and how, the coordinator split a sprint among several workers.
type SprintDivided struct {
	// By is the coordinator's model. It is empty if no coordinator answered.
	By ModelRef `json:"by,omitzero"`
	// Reason explains the decision.
	Reason string `json:"reason,omitempty"`
	// Tasks lists the parts. If there are none, the sprint stays whole.
	Tasks []Task `json:"tasks,omitempty"`
	// Rest describes what one worker does after the tasks are joined.
	Rest string `json:"rest,omitempty"`
}

// Task is one worker's part of a divided sprint.
type Task struct {
	// ID is unique in the sprint, and becomes part of the names of a folder and a branch.
	ID string `json:"id"`
	// Goal says what the task builds.
	Goal string `json:"goal"`
	// Files lists the files and folders that the task may change. No two tasks overlap.
	Files []string `json:"files"`
}

// Has reports whether a file is one of the task's files, or lies in one of its folders.
func (t Task) Has(file string) bool {
	return slices.ContainsFunc(t.Files, func(own string) bool {
		return strings.HasPrefix(path.Clean(file)+"/", path.Clean(own)+"/")
	})
}

// TaskResult says how a task ended.
type TaskResult struct {
	// Task is the task's id.
	Task string `json:"task"`
	// Summary is the worker's description of what it built, if it finished.
	Summary string `json:"summary,omitempty"`
	// Question is what the worker asked, if it did not finish.
	Question string `json:"question,omitempty"`
	// Files lists the files that the task changed.
	Files []string `json:"files"`
}

// TasksJoined records that the tasks' work was put together, and that a worker has more to do before the gates.
// If nothing is left to do, a [WorkSubmitted] is recorded in its place.
type TasksJoined struct {
	// Tree is the git tree that holds the work of all tasks.
	Tree string `json:"tree"`
	// TaskResults says how each task ended.
	TaskResults []TaskResult `json:"shares"`
}

// Summary returns the summaries of all tasks as one text.
func (j TasksJoined) Summary() string {
	var summaries []string
	for _, result := range j.TaskResults {
		if result.Summary != "" {
			summaries = append(summaries, result.Task+": "+result.Summary)
		}
	}
	return strings.Join(summaries, " ")
}

// Kind implements Event.
func (OrderChosen) Kind() Kind    { return "chose" }
func (MoveDecided) Kind() Kind    { return "decided" }
func (BriefWritten) Kind() Kind   { return "briefed" }
func (ManagerReplied) Kind() Kind { return "replied" }
func (SprintDivided) Kind() Kind  { return "divided" }
func (TasksJoined) Kind() Kind    { return "joined" }

func init() {
	register[OrderChosen]()
	register[MoveDecided]()
	register[BriefWritten]()
	register[ManagerReplied]()
	register[SprintDivided]()
	register[TasksJoined]()
}
