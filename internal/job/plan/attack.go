package plan

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"bob/internal/agent"
	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/record/journal"
)

type attack struct {
	Parts    []struct{ Part, Sprint string }
	Findings []struct{ Kind, Problem string }
}

// attack has a critic outside the planners' families judge the last draft.
func (p Planner) attack(ctx context.Context, earlier journal.BoardDrafted, planners []journal.ModelRef, held []string) (journal.BoardDrafted, error) {
	plan, err := p.lastDraft(ctx)
	if err != nil {
		return journal.BoardDrafted{}, err
	}
	e := journal.BoardDrafted{Round: earlier.Round + 1, Sprints: len(plan.Sprints)}
	c := p.counsel(llm.Critic, fmt.Sprint("plan/critic/", e.Round))
	for _, who := range planners {
		c.ExcludeFamilies = append(c.ExcludeFamilies, who.Family)
	}
	plan.Plan, plan.Idea = "", "" // the critic has the idea apart
	task := prompts.Render("critic.md", struct {
		Idea, Text, Reply string
		Held, Earlier     []string
	}{p.Idea, plan.YAML(), plan.Reply, held, earlier.Objections})

	outcome, err := c.Run(ctx, prompts.Render("critic_system.md", nil), task, []agent.Tool{agent.NewTool("attack",
		`Give your judgement. parts: each part of the idea, with the id of the one sprint that most covers it, or "" if none does.`,
		`{"type": "object", "properties": {"parts": {"type": "array", "items": {"type": "object", "properties": {"part": {"type": "string"}, "sprint": {"type": "string"}},
		"required": ["part", "sprint"]}}, "findings": {"type": "array", "items": {"type": "object", "properties": {
		"kind": {"type": "string", "enum": ["uncovered", "vacuous", "impossible", "remark"]}, "problem": {"type": "string"}}, "required": ["kind", "problem"]}}},
		"required": ["parts", "findings"]}`,
		func(_ context.Context, a attack) (string, error) {
			if len(a.Parts) == 0 {
				return "", agent.ToolError("List the parts of the idea, each with its sprint. Call attack again.")
			}
			for _, part := range a.Parts {
				if part.Sprint != "" && !slices.ContainsFunc(plan.Sprints, func(s board.Draft) bool { return s.ID == part.Sprint }) {
					return "", agent.ToolErrorf(`The board has no sprint %.70q. Give each part one id, or "". Call attack again.`, part.Sprint)
				}
			}
			return "Recorded.", nil
		}).Final()})
	if err != nil {
		return e, err
	}
	var a attack
	err = json.Unmarshal([]byte(outcome.Call.Args), &a)
	for _, part := range a.Parts {
		if part.Sprint == "" {
			e.Objections = append(e.Objections, "No sprint covers: "+text.Line(part.Part, 600))
		}
	}
	for _, f := range a.Findings {
		if strings.EqualFold(f.Kind, "remark") {
			e.Remarks = append(e.Remarks, text.Line(f.Problem, 1500))
		} else {
			e.Objections = append(e.Objections, text.Line(f.Kind+": "+f.Problem, 1500))
		}
	}
	e.Critics = outcome.By
	return e, err
}
