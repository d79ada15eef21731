package app

import (
	"context"

	"bob/internal/job/plan"
	"bob/internal/run/control"
	"bob/internal/workspace/home"
)

// RunRequest says how to start a run.
type RunRequest struct {
	control.Options
	// Plan is set if the board is first planned from an idea. The run's board file, sandbox and cap then apply to it too.
	Plan *plan.Options
	// OnPlanned receives the plan once it is ready, before the run starts.
	OnPlanned func(plan.Result)
	// Detach runs it in a background process.
	Detach bool
}

// StartResult says what came of a [RunRequest]. Exactly one of its fields is set.
type StartResult struct {
	// UnfinishedPlan is the plan if it gave no board, in which case no run was started.
	UnfinishedPlan *plan.Result
	// DetachedID names the run if a background process has it.
	DetachedID string
	// Execution is the run if this process has it. The caller must call its Run method.
	Execution *control.Execution
}

// StartRun plans the board if it is asked to, and then starts a run of it.
func StartRun(ctx context.Context, h *home.Home, r RunRequest) (StartResult, error) {
	if r.Plan != nil {
		planned, err := planForRun(ctx, h, *r.Plan, r.Options)
		if err != nil {
			return StartResult{}, err
		}
		if planned.State != plan.Ready {
			return StartResult{UnfinishedPlan: &planned}, nil
		}
		r.OnPlanned(planned)
		r.Board = planned.File
		r.Planned = true
	}
	if r.Detach {
		id, err := StartDetached(ctx, h, r.Options)
		return StartResult{DetachedID: id}, err
	}
	execution, err := control.Start(ctx, h, r.Options)
	return StartResult{Execution: execution}, err
}

// planForRun plans a run's board, unless the run could not be started anyway.
func planForRun(ctx context.Context, h *home.Home, o plan.Options, run control.Options) (plan.Result, error) {
	if err := control.CheckCanStart(ctx, h, run, o.Memory); err != nil {
		return plan.Result{}, err
	}
	o.Out = run.Board
	o.NoSandbox = run.NoSandbox
	o.Cap = run.Caps.Run
	return plan.Run(ctx, h, o)
}
