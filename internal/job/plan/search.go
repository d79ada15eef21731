package plan

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"bob/internal/agent"
	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/base/usage"
	"bob/internal/config/board"
	"bob/internal/config/project"
	"bob/internal/job"
	"bob/internal/job/scaffold"
	"bob/internal/job/trial"
	"bob/internal/model/route"
	"bob/internal/record/journal"
	"bob/internal/report/receipts"
	"bob/internal/run/preflight"
	"bob/internal/workspace/home"
)

// SearchJobKind returns the kind of the job in which a model searches for a project's commands.
func SearchJobKind() job.Kind { return job.Kind{Name: journal.InitJob} }

// SearchOptions say how to search for a project's commands.
type SearchOptions struct {
	// Force replaces the user's bob.yaml with what is found, and keeps a backup.
	Force bool
	job.Settings
}

// SearchResult is the outcome of a search.
type SearchResult struct {
	ID     string `json:"search"`
	State  State  `json:"state"`
	Reason string `json:"reason,omitempty"`
	// CommandsFrom says where the commands came from that were tried first.
	CommandsFrom string `json:"commands_from,omitempty"`
	// By is the model that found the commands. It is empty if the first ones worked.
	By string `json:"by,omitempty"`
	// Steps is the trial of the commands that work, or else of the first ones.
	Steps []trial.Step `json:"checks"`
	// File is where the commands were written. It is nil if they were not.
	File *scaffold.File `json:"project"`
	receipts.Bill
}

// SearchCommands tries the commands of the project around the working directory. If there are none or they fail, a model
// searches for others, which bob verifies and offers as bob.yaml. Once a model has been called, a failure is in the result.
func SearchCommands(ctx context.Context, h *home.Home, o SearchOptions) (SearchResult, error) {
	f, err := h.LoadFleet()
	if err != nil {
		return SearchResult{}, err
	}
	deps, err := preflight.Load(ctx, h, f, h.WorkDir, false)
	if err != nil {
		return SearchResult{}, err
	}
	p := planner{Dir: scaffold.ProjectDir(deps.User.Root, h.WorkDir)}
	p.Known, err = loadKnownCommands(ctx, deps, p.Dir)
	if err != nil {
		return SearchResult{}, err
	}
	if !p.Known.hasCode {
		return SearchResult{}, usage.Error("this project has no committed code, so there are no commands to search for; commit it first")
	}
	key := []string{deps.User.Root, deps.User.Head, p.Dir, p.Known.Fingerprint()}
	spec := job.Spec{Kind: SearchJobKind(), Key: key, Fleet: f, Sandbox: deps.Sandbox, Settings: o.Settings}
	return job.Run(ctx, h, spec, func(ctx context.Context, env *job.Env) (SearchResult, error) {
		if err := p.open(ctx, env, deps); err != nil {
			return SearchResult{}, err
		}
		k := p.Known
		result := SearchResult{ID: env.ID, State: Ready, CommandsFrom: k.Source, Steps: append([]trial.Step{}, k.tried.Steps...)}
		found := foundCommands{settings: k.Project.Project, tried: k.tried}
		origin := "bob detected these commands, and tried them in its sandbox."
		var failure error
		if k.NeedSearch() {
			found, failure = p.search(ctx)
			origin = foundBy(found.by, env.ID)
		}
		result.State, result.Reason = outcomeOf(ctx, failure)
		if failure == nil && !k.Settled() {
			result.By = found.by
			result.Steps = found.tried.Steps
			file, err := k.offer(found.settings, origin, o.Force)
			if err != nil {
				return result, err
			}
			result.File = file
		}
		bill, err := endJob(ctx, env, result.State, result.Reason, failure)
		result.Bill = bill
		return result, err
	})
}

// foundCommands are settings that bob has verified. They start at the top of the repository.
type foundCommands struct {
	settings project.Project
	tried    trial.Result
	by       string
}

// search has a model find commands that pass a trial.
func (p planner) search(ctx context.Context) (found foundCommands, err error) {
	verify := func(ctx context.Context, c Commands) (string, error) {
		var err error
		found, err = p.verify(ctx, c)
		return "They work.", err
	}
	answers := []agent.Tool{
		agent.NewTool("commands", "Propose the project's commands. bob tries them on a clean checkout.",
			`{"type": "object", "properties": {`+commandsSchema+", "+searchSchema+`}, "required": ["test"]}`, verify).Final(),
		refuseTool("Say why no commands can work on this machine, and what the person must install or decide."),
	}
	task, err := p.prompt(ctx, "search.md")
	if err != nil {
		return found, err
	}
	outcome, err := p.converse(ctx, p.conversation(llm.Conductor, "search"), prompts.Render("search_system.md", nil), task, answers)
	if noModel, ok := errors.AsType[*route.NoModelError](err); ok && noModel.AllStuck() {
		return found, finalError("no model found commands that work. " + err.Error())
	}
	if err != nil {
		return found, err
	}
	var args struct {
		Commands
		Reason string
	}
	if err := json.Unmarshal([]byte(outcome.Call.Args), &args); err != nil {
		return found, err
	}
	if outcome.Call.Name == "refuse" {
		return found, finalError(outcome.Last.Model + " gave up: " + text.Line(args.Reason, 2000))
	}
	// A search that is continued may have had its answer accepted by an earlier process.
	if found.settings.Test == "" {
		found, err = p.verify(ctx, args.Commands)
		if refusal, refused := errors.AsType[agent.ToolError](err); refused {
			err = finalError(refusal)
		}
	}
	found.by = outcome.Last.Model
	return found, err
}

// verify tries a model's commands. If it refuses them, the error is for the model.
func (p planner) verify(ctx context.Context, c Commands) (foundCommands, error) {
	refuse := func(faults ...string) (foundCommands, error) {
		return foundCommands{}, agent.ToolError("The commands were not accepted.\n" + text.Clip(strings.Join(faults, "\n"), 8000))
	}
	// They are read back from their file, so that bob tries exactly what it would offer.
	own, err := project.Parse("", []byte(p.Known.own(c).File()))
	if err != nil {
		return refuse(err.Error())
	}
	settings, err := p.Known.resolve(ctx, own.In(p.Dir))
	if err != nil {
		return foundCommands{}, err
	}
	tried, faults, err := p.commandFaults(ctx, board.Board{Dir: p.Dir, Project: settings.Project})
	if err == nil && len(faults) > 0 {
		return refuse(faults...)
	}
	return foundCommands{settings: settings.Project, tried: tried}, err
}
