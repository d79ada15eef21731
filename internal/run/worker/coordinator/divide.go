// Package coordinator splits a wide sprint into tasks on separate files, has several workers do them in parallel,
// and joins their work.
//
// [Divide] asks the coordinator model for the tasks, and [RunTasks] runs and joins them.
package coordinator

import (
	"context"
	_ "embed"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"bob/internal/agent"
	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/run/advisor"
)

//go:embed system.md
var systemPrompt string

// MayBeWide reports whether a sprint's paths could cover two tasks, each with its tests.
// That takes more than two files, or a folder, or a glob.
func MayBeWide(s board.Sprint) bool {
	coversMany := func(p string) bool { return path.Ext(p) == "" || p == "." || strings.ContainsAny(p, "*?{[") }
	return len(s.Paths) > 2 || slices.ContainsFunc(s.Paths, coversMany)
}

const (
	maxTasks     = 6
	maxGoalBytes = 4000
)

// divideArgs are the arguments of both the divide tool and the keep tool.
type divideArgs struct {
	Parts        []journal.Task
	Rest, Reason string
}

// Divide asks the coordinator whether and how to split a sprint. description is what the model is told about the sprint.
// The event has no tasks if the coordinator keeps the sprint whole, or if no coordinator answers.
func Divide(ctx context.Context, c advisor.Conversation, s board.Sprint, description string) (journal.SprintDivided, error) {
	divide := agent.NewTool("divide",
		"Split the task into 2 to 6 parts. id: a short name. files: exact paths, or a folder with a final /; no globs.",
		`{"type": "object", "properties": {"parts": {"type": "array", "items": {"type": "object", "properties": {"id": {"type": "string"},
			"goal": {"type": "string"}, "files": {"type": "array", "items": {"type": "string"}}}, "required": ["id", "goal", "files"]}},
			"rest": {"type": "string"}, "reason": {"type": "string"}}, "required": ["parts", "reason"]}`,
		func(_ context.Context, args divideArgs) (string, error) { return "Divided.", checkTasks(s, args.Parts) })
	keep := agent.NewTool("keep",
		"Leave the task to one worker.",
		`{"type": "object", "properties": {"reason": {"type": "string"}}, "required": ["reason"]}`,
		func(context.Context, divideArgs) (string, error) { return "Kept.", nil })

	proposal, err := advisor.Propose[divideArgs](ctx, c, systemPrompt, description, divide, keep)
	divided := journal.SprintDivided{By: proposal.By, Reason: text.Line(proposal.Args.Reason, 400)}
	if proposal.Tool == divide.Name {
		divided.Tasks = proposal.Args.Parts
		divided.Rest = text.Clip(strings.TrimSpace(proposal.Args.Rest), maxGoalBytes)
	}
	return divided, err
}

// validTaskID matches an id that is safe as part of the name of a folder and a branch.
var validTaskID = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,31}$`)

// checkTasks returns an error for the model if a split breaks a rule.
func checkTasks(s board.Sprint, tasks []journal.Task) error {
	if len(tasks) < 2 || len(tasks) > maxTasks {
		return agent.ToolErrorf("Give 2 to %d parts, or call keep.", maxTasks)
	}
	for i, task := range tasks {
		earlier := tasks[:i]
		if !validTaskID.MatchString(task.ID) || slices.ContainsFunc(earlier, func(other journal.Task) bool { return other.ID == task.ID }) {
			return agent.ToolError("Give each part an id of its own, of up to 32 lower-case letters, digits, - and _.")
		}
		if strings.TrimSpace(task.Goal) == "" || len(task.Goal) > maxGoalBytes || len(task.Files) == 0 {
			return agent.ToolErrorf("The part %s needs files, and a goal of up to %d bytes.", task.ID, maxGoalBytes)
		}
		for _, file := range task.Files {
			if !filepath.IsLocal(file) || path.Clean(file) == "." || strings.ContainsAny(file, `*?{\`) {
				return agent.ToolErrorf("%q is not the exact path of a file or folder in the repository.", file)
			}
			// The path may be a folder, which is allowed if the files in it are.
			if !s.Allows(file) && !s.Allows(path.Join(file, "any")) {
				return agent.ToolErrorf("%s is outside what the task may change: %s.", file, strings.Join(s.Paths, ", "))
			}
			for _, other := range earlier {
				if slices.ContainsFunc(other.Files, func(theirs string) bool { return overlap(file, theirs) }) {
					return agent.ToolErrorf("The parts %s and %s both have %s. Give it to one, or leave it to rest.", other.ID, task.ID, file)
				}
			}
		}
	}
	return nil
}

// overlap reports whether two paths are the same, or one lies inside the other. It ignores letter case, as some file systems do.
func overlap(a, b string) bool {
	a = strings.ToLower(path.Clean(a)) + "/"
	b = strings.ToLower(path.Clean(b)) + "/"
	return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}
