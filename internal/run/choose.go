package run

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"bob/internal/agent"
	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/advisor"
)

//go:embed choose.md
var chooseSystem string

const mostChoices = 20 // sprints, the first by priority

// choice is sprints that have not begun, and are more than can start.
type choice struct {
	among       []string
	prompt, tip string
	number      int
}

// choiceOf returns the choice to put to the conductor, if there is a real one that it has not made.
func choiceOf(r *state.Run, here map[string]state.Start, starts []state.Start) *choice {
	running := func(id string) bool {
		_, is := here[id]
		return is || r.Placed[id].Node != ""
	}
	free := 0
	for _, start := range starts {
		if start.Sprint.Rounds.Current == 0 {
			free++
		}
	}
	if free == 0 {
		return nil
	}
	fresh := slices.DeleteFunc(r.Ready(), func(s state.Sprint) bool { return running(s.ID) || s.Rounds.Current > 0 })
	fresh = fresh[:min(len(fresh), mostChoices)]
	if len(fresh) <= free || !r.NeedsOrdering(fresh[:free+1]) {
		return nil
	}
	ch := &choice{tip: r.Tip, number: len(r.Choices)}
	var ready, underWay strings.Builder
	for _, s := range r.Sprints() {
		if running(s.ID) {
			fmt.Fprintf(&underWay, "\n- %s changes %s", s.ID, text.List(s.Paths, 8))
		}
	}
	for _, s := range fresh {
		var waiting []string
		for _, other := range r.Board.Sprints {
			if slices.Contains(other.Needs, s.ID) {
				waiting = append(waiting, other.ID)
			}
		}
		ch.among = append(ch.among, s.ID)
		fmt.Fprintf(&ready, "\n- %s (changes %s; needed by %d): %s", s.ID, text.List(s.Paths, 8), len(waiting), text.Line(s.Goal, 300))
	}
	ch.prompt = fmt.Sprintf("%d can start now. %s of %s is spent.\n\n# Ready\n%s", free, r.Spent, r.Caps().Run, &ready)
	if underWay.Len() > 0 {
		ch.prompt += "\n\n# Under way\n" + underWay.String()
	}
	return ch
}

// choose records an order whether or not a conductor answers, so that it is asked once.
func (c *Scheduler) choose(ctx context.Context, ch choice) error {
	type args struct {
		Order  []string
		Reason string
	}
	name := fmt.Sprint("choice/", ch.number+1)
	h, err := advisor.Propose[args](ctx, advisor.Conversation{Models: c.Sprints.Models, Log: c.Sprints.Log, Pool: c.Sprints.Pool, Commit: ch.tip, FocusFiles: func(string) bool { return false },
		Caller: llm.Caller{Run: c.Sprints.Log.Run, Role: llm.Conductor, Task: name, Thread: name}}, chooseSystem, ch.prompt,
		agent.NewTool("start", "Give the ids of the ready sprints, first to start first. Those that you leave out follow, as listed.",
			`{"type": "object", "properties": {"order": {"type": "array", "items": {"type": "string"}}, "reason": {"type": "string"}}, "required": ["order", "reason"]}`,
			func(_ context.Context, a args) (string, error) {
				if len(a.Order) == 0 || strings.TrimSpace(a.Reason) == "" || slices.ContainsFunc(a.Order, func(id string) bool { return !slices.Contains(ch.among, id) }) {
					return "", agent.ToolErrorf("Give a reason, and an order of only these, which are ready: %s.", strings.Join(ch.among, ", "))
				}
				return "Recorded.", nil
			}))
	if err != nil {
		return err
	}
	chose := journal.OrderChosen{By: h.By, Reason: text.Line(h.Args.Reason, longestReason)}
	for _, id := range append(h.Args.Order, ch.among...) {
		if !slices.Contains(chose.Order, id) {
			chose.Order = append(chose.Order, id)
		}
	}
	return c.Sprints.Log.Append(ctx, chose)
}
