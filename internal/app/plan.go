package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/job/plan"
	"bob/internal/job/scaffold"
	"bob/internal/model/budget"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/report/receipts"
	"bob/internal/run/gate"
	"bob/internal/workspace/git"
)

// LongestIdea is in bytes. An idea stays in every prompt of its plan.
const LongestIdea = 64 << 10

// ErrLongIdea refuses a longer one.
var ErrLongIdea = misuse("the idea is longer than %d KiB; commit the details as files, and name them in it", LongestIdea>>10)

// PlanOptions say what to plan, and where the board goes.
type PlanOptions struct {
	Idea      string
	Memory    []string // as on a board
	Out       string   // the board's file, if not the usual one
	Force     bool     // replace that file, and keep a backup
	NoSandbox bool
	Cap       journal.Money                                              // 0 is the fleet's budget for a run
	Ask       func(ctx context.Context, question string) (string, error) // nil if nobody is there
	Progress  func(journal.Entry)
}

// PlanState is how planning ended.
type PlanState string

// The ways for a plan to end.
const (
	PlanReady   PlanState = "planned"
	PlanFailed  PlanState = "failed"
	PlanWaiting PlanState = "waiting" // the same command goes on from there
)

// Plan is what came of an idea.
type Plan struct {
	ID     string    `json:"plan"`
	State  PlanState `json:"state"`
	Reason string    `json:"reason,omitempty"`
	File   string    `json:"file,omitempty"` // the board, or else the last draft
	Backup string    `json:"backup,omitempty"`

	Sprints     []Step   `json:"sprints"`
	Assumptions []string `json:"assumptions"`
	Remarks     []string `json:"remarks"`
	Planner     string   `json:"planner"`
	Critics     []string `json:"critics"`

	Estimate plan.CostRange  `json:"estimate"`
	Budget   journal.Dollars `json:"budget_usd"`
	receipts.Bill
}

// Plan turns an idea into a board. Once a model has been called, how it went is in the result.
func (a *App) Plan(ctx context.Context, o PlanOptions) (Plan, error) {
	o.Idea = strings.TrimSpace(text.Sanitize(o.Idea))
	switch {
	case o.Idea == "":
		return Plan{}, Misuse(`the idea is empty; say what to build, as in: bob plan "A command that counts the words in files"`)
	case len(o.Idea) > LongestIdea:
		return Plan{}, ErrLongIdea
	}
	k, notices, err := a.equipPlan(ctx, o.NoSandbox)
	if err != nil {
		return Plan{}, err
	}
	p := plan.Planner{Idea: o.Idea, Memory: o.Memory, Dir: a.projectDir(k.user), Coordinated: len(k.fleet.Roles[llm.Coordinator]) > 0}
	if o.Out, err = filepath.Abs(cmp.Or(o.Out, filepath.Join(k.user.Root, p.Dir, DefaultBoard))); err != nil {
		return Plan{}, err
	}
	if o.Force, err = scaffold.MayWrite(o.Out, p.Dir, o.Force); err != nil {
		return Plan{}, Misuse(err.Error())
	}
	if k.shelf, err = a.shelf(ctx, k, board.Board{Memory: o.Memory}, "", time.Now()); err != nil {
		return Plan{}, err
	}
	var seq int64
	if p.Log, seq, err = a.jobLog(ctx, k.fleet, journal.PlanJob, append([]string{k.user.Root, k.user.Head, p.Dir, o.Idea}, o.Memory...)...); err != nil {
		return Plan{}, err
	}
	pool, done, err := a.scratch(ctx, p.Log.Run, k, k.user.Head, k.fleet.Limits.Command)
	if errors.Is(err, errHeld) {
		return Plan{}, errTwice
	} else if err != nil {
		return Plan{}, err
	}
	defer done()
	p.Pool = pool
	if o.Ask != nil {
		p.Ask = func(ctx context.Context, question string) (string, error) {
			time.Sleep(2 * followEvery) // so that no line of progress lands in the prompt
			return o.Ask(ctx, question)
		}
	}
	ctx, stop := heed(ctx, p.Log, seq, o.Progress)
	defer stop()
	capRun(k.fleet, o.Cap)
	if err := p.Log.Append(ctx, append(k.launched(), notices...)...); err != nil {
		return Plan{}, err
	}
	defer a.notifying(ctx, k.fleet, p.Log, func() {})(nil)
	if err := k.ready(ctx, &p); err != nil {
		return Plan{}, err
	}
	made, err := p.Plan(ctx)
	return k.keepPlan(ctx, p.Log, made, err, o)
}

// equipPlan first makes an empty folder into a repository.
func (a *App) equipPlan(ctx context.Context, noSandbox bool) (k kit, notices []journal.Event, err error) {
	path, err := a.FleetPath()
	if err != nil {
		return k, nil, err
	}
	k, err = a.equip(ctx, a.Dir, path, noSandbox, nil)
	if errors.Is(err, git.ErrNoRepository) && scaffold.IsEmptyProject(a.Dir) {
		err = git.Init(ctx, a.Dir)
		if err == nil {
			notices = append(notices, journal.Warned{Text: "this folder was no git repository, so bob ran `git init` in it"})
			k, err = a.equip(ctx, a.Dir, path, noSandbox, nil)
		}
	}
	if err == nil && k.user.Head == "" && !scaffold.IsEmptyProject(k.user.Root) {
		err = Misuse("this repository has files but no commit, and bob sees only what is committed; commit them first")
	}
	return k, notices, err
}

// projectDir is the folder of the project that the user is in, or is about to begin.
func (a *App) projectDir(user git.UserRepo) string {
	here, _ := filepath.EvalSymlinks(a.Dir) // git has just found it
	if rel, _ := filepath.Rel(user.Root, here); rel != "." && scaffold.ProjectDir(user.Root, here) == "" && scaffold.Commands(user.Root).Test == "" && scaffold.IsEmptyProject(here) {
		return rel
	}
	return scaffold.ProjectDir(user.Root, here)
}

// ready gives a planner its models, and what the repository suggests.
func (k kit) ready(ctx context.Context, p *plan.Planner) (err error) {
	models, router, err := routed(ctx, plan.PlanningFleet(k.fleet), p.Log, state.Track(p.Log))
	if err != nil {
		return err
	}
	p.Models = router
	p.Recall = k.stocked(p.Log, models)
	if p.Gates, err = gate.Open(ctx, p.Pool, p.Log, nil); err != nil {
		return err
	}
	if p.Commit, err = p.Pool.Clone.Base(ctx, time.Unix(0, 0)); err != nil {
		return err
	}
	c, err := p.Pool.Checkout(ctx, p.Commit)
	if err != nil {
		return err
	}
	p.Detected = scaffold.Commands(filepath.Join(c.Dir, p.Dir))
	return c.Close()
}

// keepPlan writes the board, or beside it the last draft, and ends the plan's record.
func (k kit) keepPlan(ctx context.Context, log journal.Log, made plan.Plan, failure error, o PlanOptions) (Plan, error) {
	plan := Plan{ID: log.Run, State: PlanReady, Sprints: steps(made.Board), Planner: made.By.Model, Critics: []string{},
		Assumptions: append([]string{}, made.Assumptions...), Remarks: append([]string{}, made.Remarks...),
		Estimate: plan.Estimate(k.fleet, len(made.Board.Sprints)), Budget: journal.Dollars(capsOf(k.fleet).Run)}
	for _, c := range made.Critics {
		plan.Critics = append(plan.Critics, c.Model)
	}
	if failure != nil {
		plan.State, plan.Reason = unplanned(ctx, failure)
		o.Out = strings.TrimSuffix(o.Out, filepath.Ext(o.Out)) + ".draft.yaml"
		o.Force = true
	}
	if made.By.Model != "" {
		if err := log.Append(ctx, journal.BoardPlanned{Plan: log.Run, Idea: o.Idea, Board: made.Board, By: made.By}); err != nil {
			return plan, err
		}
		file, err := scaffold.Save(o.Out, made.YAML(), o.Force)
		if err != nil {
			return plan, fmt.Errorf("%w; the plan is kept, and the same command writes it at no cost", err)
		}
		plan.File = file.Path
		plan.Backup = file.Backup
	}
	ended := journal.ProcessEnded{Stopped: plan.State == PlanWaiting}
	if plan.State == PlanFailed {
		ended.Error = plan.Reason
	}
	err := log.Append(ctx, ended)
	bill, billErr := receipts.Load(ctx, log, false)
	plan.Bill = bill.Bill()
	return plan, errors.Join(err, billErr)
}

func unplanned(ctx context.Context, failure error) (PlanState, string) {
	if _, over := errors.AsType[plan.Failure](failure); over {
		return PlanFailed, failure.Error()
	}
	return PlanWaiting, interrupted(ctx, failure)
}

// planOf returns the events by which a run knows who wrote its board. With
// carry, the plan's calls become the run's too, and count against its budget.
func (a *App) planOf(ctx context.Context, id, run string, carry bool) ([]journal.Charge, []journal.Event, error) {
	if journal.JobKindOf(id) != journal.PlanJob {
		return nil, nil, nil
	}
	entries, err := a.journal.Log(id).Events(ctx, 0)
	var events, planned []journal.Event
	for _, entry := range entries {
		switch entry.Event.(type) {
		case journal.BoardPlanned:
			planned = []journal.Event{entry.Event}
		case journal.CallStarted, journal.CallEnded, journal.FallbackUsed:
			events = append(events, entry.Event)
		}
	}
	if !carry {
		return nil, planned, err
	}
	return budget.CarriedCharges(entries, run), slices.Concat(events, planned), err
}
