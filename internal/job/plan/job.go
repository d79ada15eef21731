// Package plan turns an idea into a board. A model drafts the board, bob checks it and runs its commands, and a critic
// of another family looks for what is still wrong.
//
// Start with [Run] in job.go. planner.go has the loop of drafts and critiques, and render.go writes the board's file.
// commands.go decides how the project is built and tested, and search.go has the job that only searches for that.
package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/base/usage"
	"bob/internal/config/board"
	"bob/internal/config/fleet"
	"bob/internal/job"
	"bob/internal/job/scaffold"
	"bob/internal/model/route"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/report/follow"
	"bob/internal/report/preview"
	"bob/internal/report/receipts"
	"bob/internal/run/gate"
	"bob/internal/run/lifecycle"
	"bob/internal/run/preflight"
	"bob/internal/run/recall"
	"bob/internal/workspace/git"
	"bob/internal/workspace/home"
)

// JobKind describes a plan to the lifecycle.
func JobKind() job.Kind { return job.Kind{Name: journal.PlanJob, Notifies: true} }

// MaxIdeaBytes limits the idea, which stays in every prompt of its plan.
const MaxIdeaBytes = 64 << 10

// ErrIdeaTooLong refuses an idea that is longer than [MaxIdeaBytes].
var ErrIdeaTooLong = usage.Errorf("the idea is longer than %d KiB; commit the details as files, and name them in it", MaxIdeaBytes>>10)

// Options say what to plan, and where the board goes.
type Options struct {
	Idea string
	// Memory names the corpora from which the planner and the board may recall.
	Memory []string
	// Out is the path of the board's file. If it is empty, the file has the default name, in the project's folder.
	Out string
	// Force replaces that file if it exists, and keeps a backup.
	Force     bool
	NoSandbox bool
	// Ask puts a question to the user. It is nil if nobody is there to answer.
	Ask func(ctx context.Context, question string) (string, error)
	job.Settings
}

// State says how planning ended.
type State string

const (
	// Ready means that a critic accepted the board.
	Ready State = "planned"
	// Failed means that no acceptable board was made. The same command starts again.
	Failed State = "failed"
	// Waiting means that planning was interrupted. The same command continues it.
	Waiting State = "waiting"
)

// Result is the outcome of planning.
type Result struct {
	ID     string `json:"plan"`
	State  State  `json:"state"`
	Reason string `json:"reason,omitempty"`
	// File is the path of the board, or else of the last draft.
	File   string `json:"file,omitempty"`
	Backup string `json:"backup,omitempty"`
	// Project is the file in which the commands that the planner found are offered. It is nil if it did not search.
	Project *scaffold.File `json:"project,omitempty"`

	Sprints     []preview.Sprint `json:"sprints"`
	Assumptions []string         `json:"assumptions"`
	Remarks     []string         `json:"remarks"`
	Planner     string           `json:"planner"`
	Critics     []string         `json:"critics"`

	Estimate preview.CostRange `json:"estimate"`
	Budget   journal.Dollars   `json:"budget_usd"`
	receipts.Bill
}

// Run plans a board, and writes it to a file. Once a model has been called, a failure is in the result and not an error.
func Run(ctx context.Context, h *home.Home, o Options) (Result, error) {
	o.Idea = strings.TrimSpace(text.Sanitize(o.Idea))
	switch {
	case o.Idea == "":
		return Result{}, usage.Error(`the idea is empty; say what to build, as in: bob plan "A command that counts the words in files"`)
	case len(o.Idea) > MaxIdeaBytes:
		return Result{}, ErrIdeaTooLong
	}
	deps, warnings, err := loadDeps(ctx, h, o.NoSandbox)
	if err != nil {
		return Result{}, err
	}
	p := planner{
		Idea:        o.Idea,
		Memory:      o.Memory,
		Dir:         projectDir(deps.User.Root, h.WorkDir),
		Coordinated: len(deps.Fleet.Roles[llm.Coordinator]) > 0,
		Ask:         afterProgress(o.Ask),
	}
	o.Out, err = filepath.Abs(cmp.Or(o.Out, filepath.Join(deps.User.Root, p.Dir, preflight.DefaultBoard)))
	if err != nil {
		return Result{}, err
	}
	o.Force, err = scaffold.MayWrite(o.Out, deps.User.Root, p.Dir, o.Force)
	if err != nil {
		return Result{}, usage.Error(err.Error())
	}
	p.Known, err = loadKnownCommands(ctx, deps, p.Dir)
	if err != nil {
		return Result{}, err
	}
	store := recall.NewStore(h.Root)
	defer store.Close()
	p.Recall, err = store.ForBoard(ctx, deps, board.Board{Memory: o.Memory}, "", time.Now())
	if err != nil {
		return Result{}, err
	}

	key := append([]string{deps.User.Root, deps.User.Head, p.Dir, o.Idea}, o.Memory...)
	if p.Known.File != nil {
		key = append(key, p.Known.File.Fingerprint())
	}
	jobSpec := job.Spec{Kind: JobKind(), Key: key, Fleet: deps.Fleet, Sandbox: deps.Sandbox, Settings: o.Settings}
	return job.Run(ctx, h, jobSpec, func(ctx context.Context, env *job.Env) (Result, error) {
		if err := env.Log.Append(ctx, warnings...); err != nil {
			return Result{}, err
		}
		if err := p.open(ctx, env, deps); err != nil {
			return Result{}, err
		}
		last, failure := p.plan(ctx)
		return p.finish(ctx, env, o, last, failure)
	})
}

// loadDeps loads the fleet and the repository. It makes an empty folder into a repository, and returns a warning if so.
func loadDeps(ctx context.Context, h *home.Home, noSandbox bool) (deps preflight.Deps, warnings []journal.Event, err error) {
	f, err := h.LoadFleet()
	if err != nil {
		return deps, nil, err
	}
	deps, err = preflight.Load(ctx, h, f, h.WorkDir, noSandbox)
	if errors.Is(err, git.ErrNoRepository) && scaffold.IsEmptyProject(h.WorkDir) {
		if err := git.Init(ctx, h.WorkDir); err != nil {
			return deps, nil, err
		}
		warnings = []journal.Event{journal.Warned{Text: "this folder was no git repository, so bob ran `git init` in it"}}
		deps, err = preflight.Load(ctx, h, f, h.WorkDir, noSandbox)
	}
	if err == nil && deps.User.Head == "" && !scaffold.IsEmptyProject(deps.User.Root) {
		err = usage.Error("this repository has files but no commit, and bob sees only what is committed; commit them first")
	}
	return deps, warnings, err
}

// projectDir returns the folder of the project that the user is in, relative to the repository's root.
// An empty subfolder of a repository that has no project of its own counts as a project about to begin.
func projectDir(root, workDir string) string {
	// These calls cannot fail, since git has just found the repository from workDir.
	here, _ := filepath.EvalSymlinks(workDir)
	relative, _ := filepath.Rel(root, here)
	dir := scaffold.ProjectDir(root, here)
	if dir == "" && relative != "." && scaffold.Detect(root, "").Test == "" && scaffold.IsEmptyProject(here) {
		return relative
	}
	return dir
}

// afterProgress delays each question until the pending events are shown, so that none lands in the user's prompt.
func afterProgress(ask func(context.Context, string) (string, error)) func(context.Context, string) (string, error) {
	if ask == nil {
		return nil
	}
	return func(ctx context.Context, question string) (string, error) {
		time.Sleep(2 * follow.Interval)
		return ask(ctx, question)
	}
}

// open gives the planner its log, models and checkouts, and tries the commands that are known.
func (p *planner) open(ctx context.Context, env *job.Env, deps preflight.Deps) error {
	p.Log = env.Log
	if p.Recall != nil {
		p.Recall.Log = env.Log
		p.Recall.Embedder = recall.Embedder(env.Fleet, env.Models, env.ID)
	}
	r, err := state.Load(ctx, env.Log)
	if err != nil {
		return err
	}
	p.Models = route.New(planningFleet(env.Fleet), env.Models.Chat, env.Log, r.FrontierAudits)
	p.Pool, err = env.ScratchPool(ctx, deps.Scratch(deps.User.Head))
	if err != nil {
		return err
	}
	p.Gates, err = gate.Open(ctx, p.Pool, p.Log, nil)
	if err != nil {
		return err
	}
	// In a repository with no commit, the fixed date gives the same base each time that the plan is continued.
	p.Commit, err = p.Pool.Clone.Base(ctx, time.Unix(0, 0))
	if err != nil {
		return err
	}
	return p.tryKnownCommands(ctx)
}

// finish writes the board, or after a failure the last draft beside it, and ends the job.
func (p planner) finish(ctx context.Context, env *job.Env, o Options, last proposal, failure error) (Result, error) {
	result := newResult(env.ID, env.Fleet, last)
	if failure != nil {
		o.Out = strings.TrimSuffix(o.Out, filepath.Ext(o.Out)) + ".draft.yaml"
		o.Force = true
	}
	result.State, result.Reason = outcomeOf(ctx, failure)
	if last.By.Model != "" {
		if err := env.Log.Append(ctx, journal.BoardPlanned{Plan: env.ID, Idea: o.Idea, Board: last.Board, By: last.By}); err != nil {
			return result, err
		}
		file, err := scaffold.Save(o.Out, last.YAML(), o.Force)
		if err != nil {
			return result, fmt.Errorf("%w; the plan is kept, and the same command writes it at no cost", err)
		}
		result.File = file.Path
		result.Backup = file.Backup
	}

	if failure == nil && p.Known.NeedSearch() && last.Own.Fingerprint() != p.Known.apart.Fingerprint() {
		settings, err := p.Known.resolve(ctx, last.Board.Project)
		if err != nil {
			return result, err
		}
		result.Project, err = p.Known.offer(settings.Project, foundBy(last.By.Model, env.ID), false)
		if err != nil {
			return result, err
		}
	}
	bill, err := endJob(ctx, env, result.State, result.Reason, failure)
	result.Bill = bill
	return result, err
}

// outcomeOf returns the state in which a failure, which may be nil, leaves a job, and the reason for the user.
func outcomeOf(ctx context.Context, failure error) (State, string) {
	if _, final := errors.AsType[finalError](failure); final {
		return Failed, failure.Error()
	}
	if failure != nil {
		return Waiting, job.DescribeInterruption(ctx, failure)
	}
	return Ready, ""
}

// endJob records the end of a job, and returns its bill.
func endJob(ctx context.Context, env *job.Env, outcome State, reason string, failure error) (receipts.Bill, error) {
	if outcome == Failed {
		bill, err := env.Fail(ctx, reason)
		return bill.Bill(), err
	}
	bill, err := env.End(ctx, failure)
	return bill.Bill(), err
}

func newResult(id string, f *fleet.Fleet, last proposal) Result {
	result := Result{
		ID:          id,
		State:       Ready,
		Sprints:     preview.Sprints(last.Board),
		Assumptions: append([]string{}, last.Assumptions...),
		Remarks:     append([]string{}, last.Remarks...),
		Planner:     last.By.Model,
		Critics:     []string{},
		Estimate:    preview.EstimateCost(f, len(last.Board.Sprints)),
		Budget:      journal.Dollars(lifecycle.Caps(f).Run),
	}
	for _, critic := range last.Critics {
		result.Critics = append(result.Critics, critic.Model)
	}
	return result
}
