package doctor

import (
	"context"
	"errors"
	"path/filepath"

	"bob/internal/config/board"
	"bob/internal/config/fleet"
	"bob/internal/config/project"
	"bob/internal/job"
	"bob/internal/job/scaffold"
	"bob/internal/job/trial"
	"bob/internal/record/journal"
	"bob/internal/run/gate"
	"bob/internal/run/preflight"
	"bob/internal/workspace/git"
	"bob/internal/workspace/home"
	"bob/internal/workspace/sandbox"
	"bob/internal/workspace/services"
)

// Project is the result of trying the project's commands in the sandbox.
type Project struct {
	// CommandsFrom says where the commands came from. It is empty if none was tried.
	CommandsFrom string  `json:"commands_from,omitempty"`
	Checks       []Check `json:"checks"`
	// Notes are sentences for the user, such as what the suite cannot guard.
	Notes []string `json:"notes,omitempty"`
}

const searchAdvice = "`bob init project --search` has a model look for commands that work. That is paid for."

// checkProject tries the commands of the project around the working directory. The fleet may be nil.
// Finding nothing to try is a failure only if the user asked for the project alone.
func checkProject(ctx context.Context, h *home.Home, env *job.Env, f *fleet.Fleet, o Options) (*Project, error) {
	p := &Project{Checks: []Check{}}
	nothingToTry := func(why string) (*Project, error) {
		if o.Fleet {
			p.Notes = append(p.Notes, why)
		} else {
			p.Checks = append(p.Checks, Check{Name: "commands", Detail: why})
		}
		return p, nil
	}
	user, err := git.Find(ctx, h.WorkDir)
	switch {
	case errors.Is(err, git.ErrNoRepository):
		return nothingToTry("This folder is in no git repository, so there are no commands to try.")
	case err != nil:
		return nil, err
	case user.Head == "":
		return nothingToTry("This repository has no commit, and bob tries only what is committed.")
	}
	b, settings, err := projectToTry(ctx, user, scaffold.ProjectDir(user.Root, h.WorkDir))
	if err != nil {
		p.Checks = append(p.Checks, newCheck(project.FileName, "", err))
		return p, ctx.Err()
	}
	p.Notes = settings.Notes
	if b.Test == "" {
		return nothingToTry("No " + project.FileName + " names a test, and bob recognises no test runner. " +
			"`bob init project` writes a file to fill in. " + searchAdvice)
	}

	p.CommandsFrom = settings.Source
	if o.OnTrial != nil {
		o.OnTrial(settings.Source)
	}
	result, err := try(ctx, h, env, f, b)
	for _, step := range result.Steps {
		p.Checks = append(p.Checks, Check{Name: step.Name, OK: step.OK, Detail: step.Detail, Fix: step.Fix})
	}
	if err != nil {
		p.Checks = append(p.Checks, newCheck("trial", "", err))
		return p, ctx.Err()
	}
	warnings, err := recordedWarnings(ctx, env.Log)
	p.Notes = append(p.Notes, warnings...)
	if result.Baseline.Base != "" {
		for _, gap := range result.Baseline.Unguarded() {
			// A check that fails has a step of its own.
			if gap.Kind != journal.GapFailingCheck {
				p.Notes = append(append(p.Notes, gap.Text), gap.Details...)
			}
		}
	}
	if !result.Works() {
		p.Notes = append(p.Notes, "Correct the commands in "+project.FileName+". Or "+searchAdvice)
	}
	return p, err
}

// projectToTry returns a board with the settings of bob.yaml. Without that file they are those that `bob run` would
// use in dir: the default board's own, or else detected ones.
func projectToTry(ctx context.Context, user git.UserRepo, dir string) (board.Board, preflight.Project, error) {
	query := preflight.ProjectQuery{Dir: dir, Commit: user.Head}
	settings, err := preflight.ResolveProject(ctx, user, query)
	if err != nil {
		return board.Board{}, settings, err
	}
	if settings.File != nil && settings.File.Test != "" {
		return board.Board{Dir: settings.TestDir(), Project: settings.Project}, settings, nil
	}
	// A board that is not filled in yet does not load, and has no commands to try.
	if own, loadErr := board.Load(filepath.Join(user.Root, dir, preflight.DefaultBoard)); loadErr == nil {
		query = preflight.ProjectQuery{Own: own.Project, OwnSource: preflight.DefaultBoard, Dir: own.Dir, Commit: user.Head}
		settings, err = preflight.ResolveProject(ctx, user, query)
	}
	return board.Board{Dir: query.Dir, Project: settings.Project}, settings, err
}

func try(ctx context.Context, h *home.Home, env *job.Env, f *fleet.Fleet, b board.Board) (trial.Result, error) {
	scratch, err := openScratch(ctx, h, f)
	if err != nil {
		return trial.Result{}, err
	}
	if err := services.Check(scratch.Sandbox, b.Project); err != nil {
		return trial.Result{Steps: []trial.Step{{Name: "services", Detail: err.Error()}}}, nil //nolint:nilerr // It is the step's result.
	}
	scratch.Commit = scratch.User.Head
	pool, err := env.ScratchPool(ctx, scratch)
	if err != nil {
		return trial.Result{}, err
	}
	gates, err := gate.Open(ctx, pool, env.Log, nil)
	if err != nil {
		return trial.Result{}, err
	}
	return trial.Run(ctx, gates, b, scratch.Commit)
}

// openScratch opens the sandbox as a run would: with what the fleet grants, if there is one.
func openScratch(ctx context.Context, h *home.Home, f *fleet.Fleet) (home.Scratch, error) {
	if f == nil {
		repo, err := h.OpenRepo(ctx, h.WorkDir, sandbox.Options{})
		return home.Scratch{Repo: repo, Timeout: fleet.DefaultCommandTimeout}, err
	}
	deps, err := preflight.Load(ctx, h, f, h.WorkDir, false)
	return deps.Scratch(""), err
}

func recordedWarnings(ctx context.Context, log journal.Log) (warnings []string, err error) {
	entries, err := log.Events(ctx, 0)
	for _, entry := range entries {
		if warned, ok := entry.Event.(journal.Warned); ok {
			warnings = append(warnings, warned.Text)
		}
	}
	return warnings, err
}
