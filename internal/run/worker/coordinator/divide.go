// Package coordinator splits a wide sprint into tasks on disjoint files, for
// workers side by side, and joins their work.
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
var system string

// MayBeWide reports whether a sprint's paths leave room for two parts with their tests.
func MayBeWide(s board.Sprint) bool {
	return len(s.Paths) > 2 || slices.ContainsFunc(s.Paths, func(p string) bool { return path.Ext(p) == "" || p == "." || strings.ContainsAny(p, "*?{[") })
}

const (
	mostTasks   = 6
	longestGoal = 4000
)

// Divide has the coordinator split a sprint, of which it is told task.
func Divide(ctx context.Context, c advisor.Conversation, s board.Sprint, task string) (journal.SprintDivided, error) {
	type args struct {
		Parts        []journal.Task
		Rest, Reason string
	}
	h, err := advisor.Propose[args](ctx, c, system, task,
		agent.NewTool("divide", "Split the task into 2 to 6 parts. id: a short name. files: exact paths, or a folder with a final /; no globs.",
			`{"type": "object", "properties": {"parts": {"type": "array", "items": {"type": "object", "properties": {"id": {"type": "string"},
			"goal": {"type": "string"}, "files": {"type": "array", "items": {"type": "string"}}}, "required": ["id", "goal", "files"]}},
			"rest": {"type": "string"}, "reason": {"type": "string"}}, "required": ["parts", "reason"]}`,
			func(_ context.Context, a args) (string, error) { return "Divided.", check(s, a.Parts) }),
		agent.NewTool("keep", "Leave the task to one worker.", `{"type": "object", "properties": {"reason": {"type": "string"}}, "required": ["reason"]}`,
			func(context.Context, args) (string, error) { return "Kept.", nil }))
	divided := journal.SprintDivided{By: h.By, Reason: text.Line(h.Args.Reason, 400)}
	if h.Tool == "divide" {
		divided.Tasks = h.Args.Parts
		divided.Rest = text.Clip(strings.TrimSpace(h.Args.Rest), longestGoal)
	}
	return divided, err
}

// An id becomes part of a folder's and a branch's name.
var safeID = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,31}$`)

// check holds a split to its rules. Letter case is ignored, as some file systems do.
func check(s board.Sprint, tasks []journal.Task) error {
	if len(tasks) < 2 || len(tasks) > mostTasks {
		return agent.ToolErrorf("Give 2 to %d parts, or call keep.", mostTasks)
	}
	for i, t := range tasks {
		switch {
		case !safeID.MatchString(t.ID) || slices.ContainsFunc(tasks[:i], func(o journal.Task) bool { return o.ID == t.ID }):
			return agent.ToolError("Give each part an id of its own, of up to 32 lower-case letters, digits, - and _.")
		case strings.TrimSpace(t.Goal) == "" || len(t.Goal) > longestGoal || len(t.Files) == 0:
			return agent.ToolErrorf("The part %s needs files, and a goal of up to %d bytes.", t.ID, longestGoal)
		}
		for _, file := range t.Files {
			if !filepath.IsLocal(file) || path.Clean(file) == "." || strings.ContainsAny(file, `*?{\`) {
				return agent.ToolErrorf("%q is not the exact path of a file or folder in the repository.", file)
			}
			if !s.Allows(file) && !s.Allows(path.Join(file, "any")) {
				return agent.ToolErrorf("%s is outside what the task may change: %s.", file, strings.Join(s.Paths, ", "))
			}
			for _, other := range tasks[:i] {
				if slices.ContainsFunc(other.Files, func(theirs string) bool { return inside(file, theirs) || inside(theirs, file) }) {
					return agent.ToolErrorf("The parts %s and %s both have %s. Give it to one, or leave it to rest.", other.ID, t.ID, file)
				}
			}
		}
	}
	return nil
}

func inside(file, folder string) bool {
	return strings.HasPrefix(strings.ToLower(path.Clean(file))+"/", strings.ToLower(path.Clean(folder))+"/")
}
