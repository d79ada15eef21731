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

// attackArgs are the arguments of the critic's tool.
type attackArgs struct {
	Parts    []struct{ Part, Sprint string }
	Findings []struct{ Kind, Problem string }
}

// critique has a critic outside the authors' families judge the last draft, and returns its verdict.
func (p planner) critique(ctx context.Context, earlier journal.BoardDrafted, authors []journal.ModelRef, trueAtBase []string,
) (journal.BoardDrafted, error) {
	last, err := p.lastDraft(ctx)
	if err != nil {
		return journal.BoardDrafted{}, err
	}
	verdict := journal.BoardDrafted{Round: earlier.Round + 1, Sprints: len(last.Sprints)}
	critic := p.conversation(llm.Critic, fmt.Sprint("plan/critic/", verdict.Round))
	for _, author := range authors {
		critic.ExcludeFamilies = append(critic.ExcludeFamilies, author.Family)
	}
	// The prompt gives the idea separately, so it is left out of the board's comments.
	last.Plan = ""
	last.Idea = ""
	task := prompts.Render("critic.md", struct {
		Idea, Text, Reply string
		Held, Earlier     []string
	}{p.Idea, last.YAML(), last.Reply, trueAtBase, earlier.Objections})

	outcome, err := critic.Run(ctx, prompts.Render("critic_system.md", nil), task, []agent.Tool{attackTool(last.Sprints)})
	if err != nil {
		return verdict, err
	}
	var a attackArgs
	err = json.Unmarshal([]byte(outcome.Call.Args), &a)
	for _, part := range a.Parts {
		if part.Sprint == "" {
			verdict.Objections = append(verdict.Objections, "No sprint covers: "+text.Line(part.Part, 600))
		}
	}
	for _, f := range a.Findings {
		if strings.EqualFold(f.Kind, "remark") {
			verdict.Remarks = append(verdict.Remarks, text.Line(f.Problem, 1500))
		} else {
			verdict.Objections = append(verdict.Objections, text.Line(f.Kind+": "+f.Problem, 1500))
		}
	}
	verdict.Critics = outcome.By
	return verdict, err
}

// attackTool returns the tool by which the critic gives its verdict on some sprints.
func attackTool(sprints []board.Draft) agent.Tool {
	return agent.NewTool("attack",
		`Give your judgement. parts: each part of the idea, with the id of the one sprint that most covers it, or "" if none does.`,
		`{"type": "object", "properties": {"parts": {"type": "array", "items": {"type": "object", "properties": {"part": {"type": "string"}, "sprint": {"type": "string"}},
		"required": ["part", "sprint"]}}, "findings": {"type": "array", "items": {"type": "object", "properties": {
		"kind": {"type": "string", "enum": ["uncovered", "vacuous", "impossible", "remark"]}, "problem": {"type": "string"}}, "required": ["kind", "problem"]}}},
		"required": ["parts", "findings"]}`,
		func(_ context.Context, a attackArgs) (string, error) {
			if len(a.Parts) == 0 {
				return "", agent.ToolError("List the parts of the idea, each with its sprint. Call attack again.")
			}
			for _, part := range a.Parts {
				if part.Sprint != "" && !slices.ContainsFunc(sprints, func(s board.Draft) bool { return s.ID == part.Sprint }) {
					return "", agent.ToolErrorf(`The board has no sprint %.70q. Give each part one id, or "". Call attack again.`, part.Sprint)
				}
			}
			return "Recorded.", nil
		}).Final()
}
