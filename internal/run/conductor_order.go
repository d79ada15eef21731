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
	"bob/internal/run/sprint"
)

//go:embed conductor_order.md
var orderSystem string

// maxOrderCandidates is how many of the ready sprints the conductor is shown, those of the highest priority first.
const maxOrderCandidates = 20

// orderQuestion asks the conductor which sprints to start first, when more are ready than can start.
type orderQuestion struct {
	// candidates lists the ready sprints that have not begun, in the order of their priority.
	candidates []string
	prompt     string
	tip        string
	// number counts the run's questions of this kind, from 1.
	number int
}

func (d *dispatcher) hasConductor() bool { return d.models.PromptBytes(llm.Conductor, nil) > 0 }

// newOrderQuestion returns the question for the conductor.
// It returns nil if there is no choice to make, if the conductor has already made it, or if it may make no more.
func newOrderQuestion(r *state.Run, runningHere map[string]state.Start, starts []state.Start) *orderQuestion {
	isRunning := func(id string) bool {
		_, here := runningHere[id]
		return here || r.Placed[id].Node != ""
	}
	freeSlots := 0
	for _, start := range starts {
		if start.Sprint.Rounds.Current == 0 {
			freeSlots++
		}
	}
	if freeSlots == 0 {
		return nil
	}
	candidates := slices.DeleteFunc(r.Ready(), func(s state.Sprint) bool { return isRunning(s.ID) || s.Rounds.Current > 0 })
	candidates = candidates[:min(len(candidates), maxOrderCandidates)]
	if len(candidates) <= freeSlots || !r.NeedsOrdering(candidates[:freeSlots+1]) {
		return nil
	}

	q := &orderQuestion{tip: r.Tip, number: len(r.Choices) + 1}
	var ready, running strings.Builder
	for _, s := range candidates {
		q.candidates = append(q.candidates, s.ID)
		fmt.Fprintf(&ready, "\n- %s (changes %s; needed by %d): %s", s.ID, text.List(s.Paths, 8), countDependents(r, s.ID), text.Line(s.Goal, 300))
	}
	for _, s := range r.Sprints() {
		if isRunning(s.ID) {
			fmt.Fprintf(&running, "\n- %s changes %s", s.ID, text.List(s.Paths, 8))
		}
	}
	q.prompt = fmt.Sprintf("%d can start now. %s of %s is spent.\n\n# Ready\n%s", freeSlots, r.Spent, r.Caps().Run, &ready)
	if running.Len() > 0 {
		q.prompt += "\n\n# Under way\n" + running.String()
	}
	return q
}

// countDependents returns how many sprints of the board directly need the given one.
func countDependents(r *state.Run, id string) int {
	count := 0
	for _, s := range r.Board.Sprints {
		if slices.Contains(s.Needs, id) {
			count++
		}
	}
	return count
}

type orderArgs struct {
	Order  []string
	Reason string
}

// chooseOrder puts the question to the conductor and records the order.
// If no conductor answers it records the default order, so that the question is not asked again.
func (d *dispatcher) chooseOrder(ctx context.Context, q orderQuestion) error {
	proposal, err := sprint.Propose[orderArgs](ctx, d.conductor, sprint.Consultation{
		Role:       llm.Conductor,
		Thread:     fmt.Sprint("choice/", q.number),
		Commit:     q.tip,
		FocusFiles: func(string) bool { return false },
		System:     orderSystem,
		Prompt:     q.prompt,
		Tools:      []agent.Tool{orderTool(q.candidates)},
	})
	if err != nil {
		return err
	}
	chosen := journal.OrderChosen{By: proposal.By, Reason: text.Line(proposal.Args.Reason, maxReasonBytes)}
	for _, id := range slices.Concat(proposal.Args.Order, q.candidates) {
		if !slices.Contains(chosen.Order, id) {
			chosen.Order = append(chosen.Order, id)
		}
	}
	return d.log.Append(ctx, chosen)
}

func orderTool(candidates []string) agent.Tool {
	return agent.NewTool("start", "Give the ids of the ready sprints, first to start first. Those that you leave out follow, as listed.",
		`{"type": "object", "properties": {"order": {"type": "array", "items": {"type": "string"}}, "reason": {"type": "string"}},
		"required": ["order", "reason"]}`,
		func(_ context.Context, args orderArgs) (string, error) {
			unknown := slices.ContainsFunc(args.Order, func(id string) bool { return !slices.Contains(candidates, id) })
			if unknown || len(args.Order) == 0 || strings.TrimSpace(args.Reason) == "" {
				return "", agent.ToolErrorf("Give a reason, and an order of only these, which are ready: %s.", strings.Join(candidates, ", "))
			}
			return "Recorded.", nil
		})
}
