package journal

import "bob/internal/config/board"

// PlanTask is the CallStarted.Task of every call that is made to plan a board.
const PlanTask = "plan"

// BoardDrafted records a planned board that passed bob's own checks, and what the critics then said of it.
type BoardDrafted struct {
	// Round is the number of the draft, from 1.
	Round int `json:"round"`
	// Sprints is the number of sprints in the draft.
	Sprints int `json:"sprints"`
	// Critics lists the models that reviewed the draft.
	Critics []ModelRef `json:"critics"`
	// Objections lists the faults for which the draft goes back to the planner.
	Objections []string `json:"objections,omitempty"`
	// Remarks lists the critics' comments that do not block the draft.
	Remarks []string `json:"remarks,omitempty"`
}

// BoardPlanned records the board that models made from an idea.
// It ends the log of a plan, and is repeated in the log of each run of that board.
type BoardPlanned struct {
	// Plan is the id of the job that made the plan.
	Plan string `json:"plan"`
	// Idea is the user's request.
	Idea string `json:"idea"`
	// Board is the board as it was planned, before any edit by the user.
	Board board.Board `json:"board"`
	// By is the model that wrote the board.
	By ModelRef `json:"by"`
}

// Kind implements Event.
func (BoardDrafted) Kind() Kind { return "drafted" }
func (BoardPlanned) Kind() Kind { return "planned" }

func init() {
	register[BoardDrafted]()
	register[BoardPlanned]()
}
