// Package worker has a model do a sprint's work in its lane.
package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bob/internal/agent"
	"bob/internal/agent/tools"
	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/evidence/memory/tool"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
)

// Worker works on one sprint. All the rounds of an attempt are one conversation.
type Worker struct {
	Models      llm.Model
	PromptBytes int // bytes of prompt that the first choice of model can take
	Log         journal.Log
	Pool        *workspace.Pool
	Lane        *workspace.Lane
	Memory      *tool.Memory

	Board   board.Board
	Sprint  state.Sprint
	Needs   []state.Sprint
	Failing []string      // tests that failed at the base
	Task    *journal.Task // its share of a divided sprint; nil for all of it
}

// Result is how a round ended: with a question, or else with an account.
type Result struct {
	Question string
	Report   journal.WorkReport
}

const turnsPerRound = 400

// Work goes on with the round until the model finishes or asks.
func (w Worker) Work(ctx context.Context) (Result, error) {
	defer w.Lane.Wait() //nolint:errcheck // a snapshot only serves a later crash
	defer w.Lane.KeepSandbox()()
	notes, err := w.notes(ctx)
	if err != nil {
		return Result{}, err
	}
	outcome, err := agent.Agent{
		Models:   w.Models,
		Log:      w.Log,
		Caller:   llm.Caller{Run: w.Log.Run, Sprint: w.Sprint.ID, Role: llm.Worker, Thread: w.thread()},
		Demoted:  w.Sprint.Advice.DemotedWorkers,
		Tools:    w.tools(),
		MaxTurns: turnsPerRound,
		Guard:    w.Lane,
	}.Run(ctx, notes...)
	if err != nil {
		return Result{}, err
	}
	if outcome.Call.Name == "ask" {
		var q question
		err := json.Unmarshal([]byte(outcome.Call.Args), &q)
		return Result{Question: q.Question}, err
	}
	var account journal.WorkReport
	err = json.Unmarshal([]byte(outcome.Call.Args), &account)
	return Result{Report: w.tidy(account)}, err
}

func (w Worker) thread() string {
	name := w.Sprint.ID + "/work"
	if w.Sprint.Rounds.Attempt > 0 {
		name += fmt.Sprint("/", w.Sprint.Rounds.Attempt+1)
	}
	if w.Task != nil {
		name += "+" + w.Task.ID
	}
	return name
}

// Allows says whether the worker may change a file.
func (w Worker) Allows(path string) bool {
	return w.Sprint.Allows(path) && (w.Task == nil || w.Task.Has(path))
}

func (w Worker) paths() string {
	if w.Task != nil {
		return strings.Join(w.Task.Files, ", ")
	}
	return strings.Join(w.Sprint.Paths, ", ")
}

// Changes lists what the lane holds that its base does not.
func (w Worker) Changes(ctx context.Context) ([]git.Change, error) {
	tree, err := w.Lane.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	return w.Pool.Clone.Changes(ctx, w.Sprint.Workspace.Base, tree)
}

func (w Worker) tools() []agent.Tool {
	lane := func(context.Context) (*workspace.Checkout, error) { return w.Lane.Checkout, nil }
	size := tools.OutputLimit(w.PromptBytes)
	set := []agent.Tool{tools.Shell(lane, size), tools.Read(lane, size), tools.Write(lane, w.writable), tools.Edit(lane, w.writable)}
	set = append(set, w.Memory.Tools(size)...)
	if w.Board.Setup != "" {
		set = append(set, agent.NewTool("setup", "Run the project's setup again, with network, so that a dependency you declared arrives: "+text.Line(w.Board.Setup, 200),
			`{"type": "object", "properties": {}}`, w.setup))
	}
	return append(set,
		agent.NewTool("ask", "Stop and ask a person, who has seen none of your work. Say what you found, and the options.",
			`{"type": "object", "properties": {"question": {"type": "string"}}, "required": ["question"]}`, ask).Final(),
		agent.NewTool("finish", "Submit your work. summary: what you built, in up to 80 words, for whoever builds on it. files: every file you added, changed or removed. findings: only when a review gave you some.",
			`{"type": "object", "properties": {"summary": {"type": "string"}, "files": {"type": "array", "items": {"type": "string"}},
			"findings": {"type": "array", "items": {"type": "object", "properties": {"id": {"type": "string"},
			"action": {"type": "string", "enum": ["fixed", "declined"]}, "reason": {"type": "string"}, "lesson": {"type": "string"}}, "required": ["id", "action", "reason"]}}},
			"required": ["summary", "files"]}`, w.finish).Final())
}

// writable spares the worker a round. The gate is what enforces the paths.
func (w Worker) writable(path string) error {
	if w.Allows(path) && !slices.Contains(strings.Split(path, "/"), ".git") {
		return nil
	}
	return agent.ToolErrorf("You may not change %s, only: %s. For a scratch file, use shell and $TMPDIR. If the task needs this file, call ask.",
		path, w.paths())
}

func (w Worker) setup(ctx context.Context, _ struct{}) (string, error) {
	result, err := w.Lane.Setup(ctx, w.Allows)
	return text.Clip(tools.FormatResult(result), tools.OutputLimit(w.PromptBytes)), err
}

type question struct{ Question string }

func ask(_ context.Context, q question) (string, error) {
	if strings.TrimSpace(q.Question) == "" {
		return "", agent.ToolError("The question is empty. Call ask again, and say what you need to know.")
	}
	return "Asked.", nil
}

func (w Worker) finish(ctx context.Context, account journal.WorkReport) (string, error) {
	responses := w.tidy(account).Findings
	for _, r := range responses {
		if r.Action != journal.Fixed && r.Action != journal.Declined || r.Action == journal.Declined && r.Reason == "" {
			return "", agent.ToolErrorf(`For %s, give action "fixed", or "declined" with a reason. Call finish again.`, r.ID)
		}
	}
	for _, f := range w.Sprint.Verdicts.Findings {
		if w.Task == nil && f.Blocks() && f.Unanswered() && !slices.ContainsFunc(responses, func(r journal.Response) bool { return r.ID == f.ID }) {
			return "", agent.ToolErrorf(`Finding %s needs an answer. Call finish again with findings: [{"id": %[1]q, "action": "fixed" or "declined", "reason": "..."}].`, f.ID)
		}
	}
	if _, err := w.Lane.Snapshot(ctx); err != nil {
		return "", errors.Join(ctx.Err(), agent.ToolErrorf("Your files cannot be committed: %v. Remove or mend that file, then call finish again.", err))
	}
	if w.Task != nil {
		return "Submitted for checks and review.", w.keptToTask(ctx)
	}
	return "Submitted for checks and review.", nil
}

// keptToTask tells the worker of changes that the join would leave behind.
func (w Worker) keptToTask(ctx context.Context) error {
	changes, err := w.Changes(ctx)
	if strays := slices.DeleteFunc(git.Paths(changes), w.Allows); len(strays) > 0 {
		return agent.ToolErrorf("You changed %s, and your files are only: %s. Put a file back with `git checkout HEAD -- FILE`, remove a new one with `rm`, "+
			"and call finish again. If your part needs them, call ask.", text.List(strays, 20), w.paths())
	}
	return err
}

// tidy puts an account's names as the harness has them.
func (w Worker) tidy(account journal.WorkReport) journal.WorkReport {
	tidied := journal.WorkReport{Summary: account.Summary}
	for _, name := range account.Files {
		if relative, err := tools.Relative(w.Lane.Checkout, name); err == nil {
			name = relative
		}
		tidied.Files = append(tidied.Files, name)
	}
	for _, r := range account.Findings {
		r.ID = strings.ToUpper(strings.TrimSpace(r.ID))
		r.Action = journal.Action(strings.ToLower(string(r.Action)))
		r.Reason = text.Line(r.Reason, 500)
		tidied.Findings = append(tidied.Findings, r)
	}
	return tidied
}
