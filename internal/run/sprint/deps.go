package sprint

import (
	"context"
	"encoding/json"

	"bob/internal/base/llm"
	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/advisor"
	"bob/internal/run/audit"
	"bob/internal/run/sprint/dictation"
	"bob/internal/run/worker"
	"bob/internal/workspace"
	"bob/internal/workspace/scan"
)

// Models routes calls to the fleet's models.
type Models interface {
	llm.Model
	// PromptBytes returns the largest prompt that a role's first model accepts, or 0 if the role has no model.
	PromptBytes(role llm.Role, excludeFamilies []string) int
}

// Git is the run's own clone of the repository. Its methods are those of git.Clone, except for Scan.
type Git interface {
	dictation.Git
	Tree(ctx context.Context, rev string) (string, error)
	Commit(ctx context.Context, tree, parent, message string) (string, error)
	Merge(ctx context.Context, ours, theirs string) (tree string, conflicts []string, err error)
	Pack(ctx context.Context, base, commit string) ([]byte, error)
	Publish(ctx context.Context, branch, commit string) error
	// Scan returns what a commit adds that must not be published, such as a secret.
	Scan(ctx context.Context, base, commit string, exempt []string) ([]scan.Problem, error)
}

// Lanes manages the checkouts in which workers write.
type Lanes interface {
	// Prepare makes a lane contain the work that its spec names.
	Prepare(ctx context.Context, lane workspace.LaneSpec) error
	// Snapshot returns the tree of all that a lane contains.
	Snapshot(ctx context.Context, lane workspace.LaneSpec) (tree string, err error)
	// Tidy updates the lock files of the manifests that a tree of work changes, and formats the files that it changes.
	Tidy(ctx context.Context, b board.Board, s state.Sprint, tree string) (Tidied, error)
	// Remove deletes a lane, if it exists.
	Remove(name string) error
}

// Worker has the coding model do a round's work. It must call the models that it is given.
type Worker interface {
	// Work runs until the model finishes or asks. It also returns the tree that the lane then contains.
	Work(ctx context.Context, in Input, models llm.Model, lane workspace.LaneSpec) (result worker.Result, tree string, err error)
	// RunTasks runs the tasks of a divided sprint, each in a lane of its own, and joins their files.
	RunTasks(ctx context.Context, in Input, models llm.Model, lane func(journal.Task) workspace.LaneSpec) (journal.TasksJoined, error)
}

// Gates runs the mechanical checks.
type Gates interface {
	// CriteriaTrueAtBase returns the indexes of the criteria that pass in a new lane. It leaves the lane unchanged.
	CriteriaTrueAtBase(ctx context.Context, lane workspace.LaneSpec, s board.Sprint) ([]int, error)
	// Check runs the gates on the sprint's submitted commit.
	Check(ctx context.Context, b board.Board, s state.Sprint) (journal.GatesRan, error)
	// BrokenCriteria returns a finding for each criterion of the board that fails on the finished branch.
	BrokenCriteria(ctx context.Context, b board.Board, tip string) ([]journal.Finding, error)
	// CheckChangedCommands returns a finding for each of the board's commands that fails on the finished branch.
	CheckChangedCommands(ctx context.Context, b board.Board, base, tip string) ([]journal.Finding, error)
}

// Auditor has critics from outside the authors' families judge the work.
type Auditor interface {
	// Audit reviews the sprint's submitted commit, and judges its claims.
	Audit(ctx context.Context, in Input) (journal.CommitAudited, error)
	// Settle rules on the findings that the worker and the critic dispute.
	Settle(ctx context.Context, in Input) (journal.DisputesSettled, error)
	// ReviewBranch reviews the finished integration branch.
	ReviewBranch(ctx context.Context, in Input, branch audit.Branch) (journal.BranchReviewed, error)
	// PlantBug returns a copy of the submitted commit with one bug in it, or nil if it finds no place for one.
	PlantBug(ctx context.Context, in Input, seed uint64) (*audit.Bug, error)
	// ReviewOnce has one critic review another commit on the sprint's base.
	ReviewOnce(ctx context.Context, in Input, commit string) ([]journal.Finding, []journal.ModelRef, error)
}

// Proposer consults a model in one of the optional roles, which can read a commit but not change it.
type Proposer interface {
	// Propose runs a consultation until one of its tools accepts a call, and returns that call.
	// If no model or no money is available, the proposal is empty and the error is nil.
	Propose(ctx context.Context, c Consultation) (advisor.Proposal[json.RawMessage], error)
}

// Advisors consults the manager and the coordinator.
type Advisors interface {
	Proposer
	// Divide asks the coordinator to split a sprint into tasks. It supplies the system prompt and the tools itself.
	Divide(ctx context.Context, c Consultation, s board.Sprint) (journal.SprintDivided, error)
}
