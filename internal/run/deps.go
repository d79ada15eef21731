package run

import (
	"context"
	"time"

	"bob/internal/base/llm"
	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/engine"
	"bob/internal/run/sprint"
	"bob/internal/workspace/git"
)

// sprintLoop takes a sprint's steps short of the merge. Its methods are those of [sprint.Loop].
type sprintLoop interface {
	Step(ctx context.Context, in sprint.Input) (journal.Event, error)
	AnswerWorker(ctx context.Context, in sprint.Input, asked journal.SprintHalted) (journal.Event, error)
}

// branchGates runs the mechanical checks that guard the integration branch.
type branchGates interface {
	// Baseline runs setup and the suite on the base commit.
	Baseline(ctx context.Context, b board.Board, commit string) (journal.BaselineRecorded, error)
	// CheckMerge runs the gates on commit, which is the sprint's merge with tip. The others merged while it worked.
	CheckMerge(ctx context.Context, b board.Board, s state.Sprint, tip, commit string, others []state.Sprint) (journal.SprintMerged, error)
	// CheckScripts returns the files that the board's commands rely on, which no sprint added for the stuck one may write.
	CheckScripts(ctx context.Context, files []git.File, b board.Board, stuck board.Sprint) ([]string, error)
}

// repository is the run's own clone. Its methods are those of [git.Clone].
type repository interface {
	Base(ctx context.Context, started time.Time) (string, error)
	Files(ctx context.Context, rev string) ([]git.File, error)
	Tree(ctx context.Context, rev string) (string, error)
	Commit(ctx context.Context, tree, parent, message string) (string, error)
	Merge(ctx context.Context, ours, theirs string) (tree string, conflicts []string, err error)
	Publish(ctx context.Context, branch, commit string) error
}

// laneRemover deletes the lane of a sprint that has merged.
type laneRemover interface {
	Remove(name string) error
}

// modelRouter knows which of the fleet's models are available for a role. Its methods are those of route.Router.
type modelRouter interface {
	PromptBytes(role llm.Role, excludeFamilies []string) int
	First(role llm.Role, excludeFamilies, demoted []string) string
	NextWorker(tried, authorFamilies []string) (string, bool)
	Resumed(times int)
}

// workflowEngine repeats a step until it reports that it is done. Its methods are those of [engine.Engine].
type workflowEngine interface {
	Run(engine.Workflow) error
	Errors() <-chan error
	Stop() error
}

// transport moves commits and unfinished work between the machines of a run.
type transport interface {
	// fetchRun fetches the integration branch of a run that may last have run on another machine.
	fetchRun(ctx context.Context, r *state.Run) error
	// receive brings all that a step needs to this machine.
	receive(ctx context.Context, in sprint.Input) error
	// send makes the work that a step's event names available to other machines. It returns further events to record.
	send(ctx context.Context, s state.Sprint, event journal.Event) ([]journal.Event, error)
	// pushTip moves the remote's integration branch.
	pushTip(ctx context.Context, tip string) error
	// forget notes that a sprint may next run elsewhere, after which its lanes on this machine would be stale.
	forget(sprintID string)
}

// cluster manages the nodes that serve a run.
type cluster interface {
	// open lets nodes join the run.
	open(ctx context.Context) error
	// place gives a sprint to a node.
	place(ctx context.Context, s state.Sprint, node string) error
	// poll frees the sprints of lost nodes, and publishes the work of sprints that came back halted.
	poll(ctx context.Context) error
	// close dismisses all nodes.
	close(ctx context.Context) error
}

// oneMachine is the transport and the cluster of a run that is not shared. It has nothing to do.
type oneMachine struct{}

func (oneMachine) fetchRun(context.Context, *state.Run) error        { return nil }
func (oneMachine) receive(context.Context, sprint.Input) error       { return nil }
func (oneMachine) pushTip(context.Context, string) error             { return nil }
func (oneMachine) forget(string)                                     {}
func (oneMachine) open(context.Context) error                        { return nil }
func (oneMachine) place(context.Context, state.Sprint, string) error { return nil }
func (oneMachine) poll(context.Context) error                        { return nil }
func (oneMachine) close(context.Context) error                       { return nil }

func (oneMachine) send(context.Context, state.Sprint, journal.Event) ([]journal.Event, error) {
	return nil, nil
}
