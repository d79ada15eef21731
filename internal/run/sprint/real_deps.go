package sprint

import (
	"context"
	"encoding/json"

	"bob/internal/base/llm"
	"bob/internal/config/board"
	"bob/internal/config/fleet"
	"bob/internal/evidence/memory/tool"
	"bob/internal/evidence/screen"
	"bob/internal/model/route"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/advisor"
	"bob/internal/run/audit"
	"bob/internal/run/gate"
	"bob/internal/run/worker"
	"bob/internal/run/worker/coordinator"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
	"bob/internal/workspace/scan"
)

// Deps contains the real dependencies that the sprints of a run share, and wires them into a [Loop].
type Deps struct {
	Models  *route.Router
	Log     journal.Log
	Pool    *workspace.Pool
	Gates   *gate.Runner
	Limits  fleet.Limits
	Memory  *tool.Memory
	Screens screen.Deps
	// Shared is set if the run's sprints move between machines.
	Shared bool
}

// Loop returns a sprint loop that uses the dependencies as they are now.
func (r Deps) Loop() Loop {
	return Loop{
		Log:      r.Log,
		Limits:   r.Limits,
		Shared:   r.Shared,
		Models:   r.Models,
		Git:      realGit{r.Pool.Clone},
		Lanes:    realLanes{r.Pool},
		Worker:   realWorker{r},
		Gates:    realGates{r.Gates, r.Pool},
		Auditor:  realAuditor{r},
		Advisors: realAdvisors{r},
	}
}

// LaneSpec describes a sprint's lane. It needs only Log and Pool.
func (r Deps) LaneSpec(b board.Board, s state.Sprint) workspace.LaneSpec {
	return r.Loop().laneSpec(b, s)
}

// TaskLaneSpec describes the lane of one task of a divided sprint. It needs only Log and Pool.
func (r Deps) TaskLaneSpec(b board.Board, s state.Sprint, t journal.Task) workspace.LaneSpec {
	return r.Loop().taskLaneSpec(b, s, t)
}

// RemoveTaskLanes removes the lanes of the sprint's tasks once they are joined. It needs only Pool.
func (r Deps) RemoveTaskLanes(_ board.Board, s state.Sprint) error {
	return r.Loop().removeTaskLanes(s)
}

type realGit struct{ *git.Clone }

func (g realGit) Scan(ctx context.Context, base, commit string, exempt []string) ([]scan.Problem, error) {
	return scan.Commit(ctx, g.Clone, base, commit, exempt)
}

type realLanes struct{ pool *workspace.Pool }

func (l realLanes) Prepare(ctx context.Context, spec workspace.LaneSpec) error {
	return l.pool.PrepareLane(ctx, spec)
}

func (l realLanes) Snapshot(ctx context.Context, spec workspace.LaneSpec) (string, error) {
	lane, err := l.pool.Lane(ctx, spec)
	if err != nil {
		return "", err
	}
	return lane.Snapshot(ctx)
}

func (l realLanes) Remove(name string) error { return l.pool.RemoveLane(name) }

type realWorker struct{ deps Deps }

func (w realWorker) newWorker(in Input, models llm.Model) worker.Worker {
	return worker.Worker{
		Models:      models,
		PromptBytes: w.deps.Models.PromptBytes(llm.Worker, nil),
		Log:         w.deps.Log.For(in.Sprint.ID),
		Pool:        w.deps.Pool,
		Memory:      w.deps.Memory,
		Board:       in.Board,
		Sprint:      in.Sprint,
		Needs:       in.Needs,
		Baseline:    in.Baseline,
	}
}

func (w realWorker) Work(ctx context.Context, in Input, models llm.Model, spec workspace.LaneSpec) (worker.Result, string, error) {
	lane, err := w.deps.Pool.Lane(ctx, spec)
	if err != nil {
		return worker.Result{}, "", err
	}
	author := w.newWorker(in, models)
	author.Lane = lane
	result, err := author.Work(ctx)
	if err != nil {
		return worker.Result{}, "", err
	}
	tree, err := lane.Snapshot(ctx)
	return result, tree, err
}

func (w realWorker) RunTasks(
	ctx context.Context, in Input, models llm.Model, lane func(journal.Task) workspace.LaneSpec,
) (journal.TasksJoined, error) {
	return coordinator.RunTasks(ctx, w.newWorker(in, models), lane, w.deps.Limits.Parallel)
}

type realGates struct {
	*gate.Runner
	pool *workspace.Pool
}

func (g realGates) CriteriaTrueAtBase(ctx context.Context, spec workspace.LaneSpec, s board.Sprint) ([]int, error) {
	lane, err := g.pool.Lane(ctx, spec)
	if err != nil {
		return nil, err
	}
	passing, err := gate.CriteriaTrueAtBase(ctx, lane.Checkout, s)
	if err != nil {
		return nil, err
	}
	return passing, lane.Reset(ctx)
}

type realAuditor struct{ deps Deps }

func (a realAuditor) newAudit(in Input) audit.Audit {
	return audit.Audit{
		Models:    a.deps.Models,
		Families:  a.deps.Limits.CriticFamilies,
		Demoted:   in.DemotedCritics,
		Log:       a.deps.Log.For(in.Sprint.ID),
		Pool:      a.deps.Pool,
		Memory:    a.deps.Memory,
		Screens:   a.deps.Screens,
		Board:     in.Board,
		BoardFile: in.BoardFile,
		Baseline:  in.Baseline,
		Sprint:    in.Sprint,
	}
}

func (a realAuditor) Audit(ctx context.Context, in Input) (journal.CommitAudited, error) {
	return a.newAudit(in).Run(ctx)
}

func (a realAuditor) Settle(ctx context.Context, in Input) (journal.DisputesSettled, error) {
	return a.newAudit(in).Settle(ctx)
}

func (a realAuditor) ReviewBranch(ctx context.Context, in Input, branch audit.Branch) (journal.BranchReviewed, error) {
	return a.newAudit(in).Final(ctx, branch)
}

func (a realAuditor) PlantBug(ctx context.Context, in Input, seed uint64) (*audit.Bug, error) {
	s := in.Sprint
	return audit.PlantBug(ctx, a.deps.Pool, in.Board, s.Workspace.Base, s.Verdicts.Submitted.Commit, seed)
}

func (a realAuditor) ReviewOnce(ctx context.Context, in Input, commit string) ([]journal.Finding, []journal.ModelRef, error) {
	return a.newAudit(in).ReviewOnce(ctx, commit)
}

type realAdvisors struct{ deps Deps }

func (a realAdvisors) conversation(c Consultation) advisor.Conversation {
	return advisor.Conversation{
		Models:     a.deps.Models,
		Log:        a.deps.Log.For(c.Sprint),
		Pool:       a.deps.Pool,
		Caller:     c.Caller(a.deps.Log.Run),
		Commit:     c.Commit,
		FocusFiles: c.FocusFiles,
	}
}

func (a realAdvisors) Propose(ctx context.Context, c Consultation) (advisor.Proposal[json.RawMessage], error) {
	return advisor.Propose[json.RawMessage](ctx, a.conversation(c), c.System, c.Prompt, c.Tools...)
}

func (a realAdvisors) Divide(ctx context.Context, c Consultation, s board.Sprint) (journal.SprintDivided, error) {
	return coordinator.Divide(ctx, a.conversation(c), s, c.Prompt)
}
