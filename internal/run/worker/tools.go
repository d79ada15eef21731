package worker

import (
	"context"
	"errors"
	"slices"
	"strings"

	"bob/internal/agent"
	"bob/internal/agent/tools"
	"bob/internal/base/proc"
	"bob/internal/base/text"
	"bob/internal/lang"
	"bob/internal/record/journal"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
)

// tools returns all the tools that the worker is offered.
func (w Worker) tools() []agent.Tool {
	lane := func(context.Context) (*workspace.Checkout, error) { return w.Lane.Checkout, nil }
	outputLimit := tools.OutputLimit(w.PromptBytes)
	all := []agent.Tool{
		tools.Shell(lane, outputLimit),
		tools.Read(lane, outputLimit),
		tools.Write(lane, w.checkWritable),
		tools.Edit(lane, w.checkWritable),
	}
	all = append(all, w.Memory.Tools(outputLimit)...)
	if w.Board.Setup != "" {
		all = append(all, w.setupTool())
	}
	return append(all, askTool, w.finishTool())
}

// checkWritable refuses a write outside the worker's paths, which would otherwise cost a round.
// It is only a convenience: the shell can write anywhere in the lane, and a gate is what enforces the paths.
func (w Worker) checkWritable(path string) error {
	if refusal := w.Pool.Clone.Filters().Refusal(path); refusal != "" {
		return agent.ToolErrorf("Not written: %s. If the task needs this file, call ask.", refusal)
	}
	if (w.Allows(path) || lang.IsLock(path)) && !slices.Contains(strings.Split(path, "/"), ".git") {
		return nil
	}
	return agent.ToolErrorf("You may not change %s, only: %s. For a scratch file, use shell and $TMPDIR. "+
		"If the task needs this file, call ask.", path, w.allowedPaths())
}

func (w Worker) setupTool() agent.Tool {
	return agent.NewTool("setup",
		"Run the project's setup again, with network, so that a dependency you declared arrives. Its lock file is updated for you.",
		`{"type": "object", "properties": {}}`,
		func(ctx context.Context, _ struct{}) (string, error) {
			result, err := w.setUp(ctx)
			return text.Clip(tools.FormatResult(result), tools.OutputLimit(w.PromptBytes)), err
		})
}

// setUp runs the board's setup in the lane. It first updates the lock files of the changed manifests, since a frozen install
// refuses a stale one.
func (w Worker) setUp(ctx context.Context) (proc.Result, error) {
	// No snapshot is taken here, because a crash in the middle of a tool call returns the lane to the last one.
	tree, err := w.Lane.Tree(ctx)
	if err != nil {
		return proc.Result{}, err
	}
	_, locks, err := w.changesIn(ctx, tree)
	if err != nil {
		return proc.Result{}, err
	}
	keep := func(path string) bool { return w.Allows(path) || locks.Has(path) }
	var updates []sandbox.Command
	for _, lock := range locks.Affected() {
		updates = append(updates, lock.UpdateCommand(w.Board, w.Sprint.Workspace.Base))
	}
	return w.Lane.Setup(ctx, keep, updates...)
}

type askArgs struct{ Question string }

var askTool = agent.NewTool("ask",
	"Stop and ask a person, who has seen none of your work. Say what you found, and the options.",
	`{"type": "object", "properties": {"question": {"type": "string"}}, "required": ["question"]}`,
	func(_ context.Context, args askArgs) (string, error) {
		if strings.TrimSpace(args.Question) == "" {
			return "", agent.ToolError("The question is empty. Call ask again, and say what you need to know.")
		}
		return "Asked.", nil
	}).Final()

func (w Worker) finishTool() agent.Tool {
	return agent.NewTool("finish",
		"Submit your work. summary: what you built, in up to 80 words, for whoever builds on it. "+
			"files: every file you added, changed or removed. findings: only when a review gave you some.",
		`{"type": "object", "properties": {"summary": {"type": "string"}, "files": {"type": "array", "items": {"type": "string"}},
			"findings": {"type": "array", "items": {"type": "object", "properties": {"id": {"type": "string"},
			"action": {"type": "string", "enum": ["fixed", "declined"]}, "reason": {"type": "string"},
			"lesson": {"type": "string"}}, "required": ["id", "action", "reason"]}}},
			"required": ["summary", "files"]}`,
		w.finish).Final()
}

// finish accepts the worker's report, or tells the model what to correct first.
func (w Worker) finish(ctx context.Context, report journal.WorkReport) (string, error) {
	if err := w.checkResponses(w.normalizeReport(report).Findings); err != nil {
		return "", err
	}
	if _, err := w.Lane.Snapshot(ctx); err != nil {
		advice := agent.ToolErrorf("Your files cannot be committed: %v. Remove or mend that file, then call finish again.", err)
		return "", errors.Join(ctx.Err(), advice)
	}
	if refused := w.Lane.Refused(); refused != "" {
		return "", agent.ToolError(refused)
	}
	if w.Task != nil {
		if err := w.checkTaskFiles(ctx); err != nil {
			return "", err
		}
	}
	return "Submitted for checks and review.", nil
}

// checkResponses requires that each response is well formed, and that each blocking finding has one.
func (w Worker) checkResponses(responses []journal.Response) error {
	for _, r := range responses {
		valid := r.Action == journal.Fixed || r.Action == journal.Declined && r.Reason != ""
		if !valid {
			return agent.ToolErrorf(`For %s, give action "fixed", or "declined" with a reason. Call finish again.`, r.ID)
		}
	}
	// The worker of a task is not shown the sprint's findings.
	if w.Task != nil {
		return nil
	}
	for _, f := range w.Sprint.Verdicts.Findings {
		answered := slices.ContainsFunc(responses, func(r journal.Response) bool { return r.ID == f.ID })
		if f.Blocks() && f.Unanswered() && !answered {
			return agent.ToolErrorf(`Finding %s needs an answer. Call finish again with findings: `+
				`[{"id": %[1]q, "action": "fixed" or "declined", "reason": "..."}].`, f.ID)
		}
	}
	return nil
}

// checkTaskFiles refuses changes outside the task's files, which would be lost when the tasks are joined.
func (w Worker) checkTaskFiles(ctx context.Context) error {
	_, others, err := w.Changes(ctx)
	if err != nil {
		return err
	}
	if outside := git.Paths(others); len(outside) > 0 {
		return agent.ToolErrorf("You changed %s, and your files are only: %s. "+
			"Put a file back with `git checkout HEAD -- FILE`, remove a new one with `rm`, "+
			"and call finish again. If your part needs them, call ask.", text.List(outside, 20), w.allowedPaths())
	}
	return nil
}

// normalizeReport returns a report in its stored form, with relative paths, upper-case ids and lower-case actions.
func (w Worker) normalizeReport(report journal.WorkReport) journal.WorkReport {
	normal := journal.WorkReport{Summary: report.Summary}
	for _, name := range report.Files {
		if relative, err := tools.Relative(w.Lane.Checkout, name); err == nil {
			name = relative
		}
		normal.Files = append(normal.Files, name)
	}
	for _, r := range report.Findings {
		r.ID = strings.ToUpper(strings.TrimSpace(r.ID))
		r.Action = journal.Action(strings.ToLower(string(r.Action)))
		r.Reason = text.Line(r.Reason, 500)
		normal.Findings = append(normal.Findings, r)
	}
	return normal
}
