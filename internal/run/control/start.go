// Package control has the user's commands on a run: start, preview, resume, answer and clean.
//
// Start reading at [Start], which records a run and returns an [Execution]. [Execution.Run] then builds the scheduler
// and runs it. agent.go has the limits that apply when another agent gives these commands.
package control

import (
	"context"
	"errors"
	"slices"
	"time"

	"bob/internal/config/board"
	"bob/internal/model/budget"
	"bob/internal/record/journal"
	"bob/internal/report/preview"
	"bob/internal/run/lifecycle"
	"bob/internal/run/preflight"
	"bob/internal/run/recall"
	"bob/internal/workspace/git"
	"bob/internal/workspace/home"
)

// Options say how to start or resume a run.
type Options struct {
	// Board is the path of the board's file. If it is empty, a new run has the default board, and a resumed run keeps its own.
	Board string
	// Remote is the git remote through which a new run is shared with nodes.
	Remote    string
	NoSandbox bool
	// Wait keeps the process running while a sprint waits for the user.
	Wait bool
	// Caps override the fleet file's budgets.
	Caps journal.Caps
	// Retry names a halted sprint that a resume tries again.
	Retry string
	// Planned is set if the board was planned for this run, whose bill and budget then include the plan.
	Planned bool
}

var errBusy = errors.New("another bob is at work in this repository; watch it with `bob log --follow`, or end it with `bob stop`")

// Start records a new run and acquires it. The caller must call [Execution.Run].
func Start(ctx context.Context, h *home.Home, o Options) (_ *Execution, err error) {
	e := newExecution(h, o)
	defer func() {
		if err != nil {
			e.close(nil)
		}
	}()
	started, notes, err := e.prepare(ctx, o)
	if err != nil {
		return nil, err
	}
	if err := checkAgentMayStart(ctx, h); err != nil {
		return nil, err
	}
	e.ID = home.NewID()
	charges, planEvents, err := inheritPlan(ctx, h, started.Board.Plan, e.ID, o.Planned)
	if err != nil {
		return nil, err
	}
	e.process, err = lifecycle.Acquire(ctx, h, e.ID, home.RepoLock(started.Repo))
	if errors.Is(err, home.ErrLocked) {
		return nil, errBusy
	}
	if err != nil {
		return nil, err
	}
	events := slices.Concat(lifecycle.StartEvents(e.deps.Fleet, e.deps.Sandbox), planEvents, preflight.Warnings(notes))
	if _, err := h.Journal.Begin(ctx, e.ID, started, charges, events...); err != nil {
		return nil, err
	}
	return e, nil
}

// Preview checks all that [Start] would, and returns what the run would do. It records and spends nothing.
func Preview(ctx context.Context, h *home.Home, o Options) (preview.Run, error) {
	e := newExecution(h, o)
	defer e.close(nil)
	started, notes, err := e.prepare(ctx, o)
	if err != nil {
		return preview.Run{}, err
	}
	lifecycle.OverrideRunCap(e.deps.Fleet, o.Caps.Run)
	p := preview.Of(e.deps.Fleet, started.Board)
	p.Repository = started.Repo
	p.Commit = started.Commit
	p.Commands = preview.Commands{Project: started.Board.Project, From: started.CommandsFrom, Notes: notes}
	p.Sandbox = string(e.deps.Sandbox.Backend())
	p.Gaps = e.deps.Sandbox.Gaps()
	p.Warnings = append(p.Warnings, e.deps.Sandbox.Warnings()...)
	return p, nil
}

// CheckCanStart finds what would keep a board with this memory from being run here, before its planning is paid for.
func CheckCanStart(ctx context.Context, h *home.Home, o Options, memory []string) error {
	user, err := git.Find(ctx, h.WorkDir)
	if err != nil && o.Remote == "" {
		return nil //nolint:nilerr // Planning creates a repository, or says why it cannot.
	}
	if err != nil {
		return err
	}
	if _, err := resolveRemote(ctx, h, user, board.Board{Memory: memory}, o.Remote); err != nil {
		return err
	}
	busy, err := h.IsLocked(home.RepoLock(user.Root))
	if busy {
		return errBusy
	}
	return err
}

func newExecution(h *home.Home, o Options) *Execution {
	return &Execution{home: h, store: recall.NewStore(h.Root), wait: o.Wait}
}

// prepare loads and checks all that a new run needs, and returns the event that would begin it and the notes on its commands.
func (e *Execution) prepare(ctx context.Context, o Options) (started journal.RunStarted, notes []string, err error) {
	h := e.home
	if _, err := git.CheckGit(ctx); err != nil {
		return started, nil, err
	}
	user, err := git.Find(ctx, h.WorkDir)
	if err != nil {
		return started, nil, err
	}
	file, err := preflight.LoadBoard(ctx, user, user.Head, o.Board)
	if err != nil {
		return started, nil, err
	}
	b, path := file.Board, file.Path
	f, err := h.LoadFleet()
	if err != nil {
		return started, nil, err
	}
	e.deps, err = preflight.Load(ctx, h, f, h.WorkDir, o.NoSandbox, preflight.HiddenPaths(b, path)...)
	if err != nil {
		return started, nil, err
	}
	if err := e.deps.CheckBoard(ctx, user.Head, b, path); err != nil {
		return started, nil, err
	}
	view, err := user.View(ctx, user.Head, o.Remote != "")
	if err != nil {
		return started, nil, err
	}
	if err := preflight.CheckFilters(ctx, user, view, b); err != nil {
		return started, nil, err
	}
	e.memory, err = e.store.ForBoard(ctx, e.deps, b, path, time.Now())
	if err != nil {
		return started, nil, err
	}
	remote, err := resolveRemote(ctx, h, user, b, o.Remote)
	return journal.RunStarted{
		Repo: user.Root, Commit: user.Head, Board: b, BoardPath: path, CommandsFrom: file.Source, Capped: o.Caps, Remote: remote,
		StrictBaseline: true, View: view,
	}, file.Notes, err
}

// inheritPlan returns the event that tells a run which model wrote its board, if planID names a plan.
// If withCalls is set, it also returns the plan's calls and their charges, which then count against the run's budget.
func inheritPlan(ctx context.Context, h *home.Home, planID, run string, withCalls bool) ([]journal.Charge, []journal.Event, error) {
	if journal.JobKindOf(planID) != journal.PlanJob {
		return nil, nil, nil
	}
	entries, err := h.Journal.Log(planID).Events(ctx, 0)
	var calls, lastBoard []journal.Event
	for _, entry := range entries {
		switch entry.Event.(type) {
		case journal.BoardPlanned:
			lastBoard = []journal.Event{entry.Event}
		case journal.CallStarted, journal.CallEnded, journal.FallbackUsed:
			calls = append(calls, entry.Event)
		}
	}
	if !withCalls {
		return nil, lastBoard, err
	}
	return budget.CarriedCharges(entries, run), slices.Concat(calls, lastBoard), err
}
