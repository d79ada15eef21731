package plan

import (
	"cmp"
	"context"
	"strings"

	"bob/internal/agent"
	"bob/internal/base/text"
	"bob/internal/config/board"
)

const maxQuestions = 4

// tools returns the planning model's tools. It can ask questions only if the user is there.
func (p planner) tools(checks *checker) []agent.Tool {
	commands := commandsSchema + ", "
	required := `"assumptions", "e2e", "sprints"`
	switch {
	case p.Known.Settled():
		commands = ""
	case p.Known.NeedSearch():
		commands += searchSchema + ", "
	}
	if p.Known.Test == "" {
		required += `, "test"`
	}
	set := []agent.Tool{
		agent.NewTool("board", "Propose the whole board. It is checked, and its commands are run. reply: only to answer a critic.",
			`{"type": "object", "properties": {"assumptions": {"type": "array", "items": {"type": "string"}}, `+commands+`
			"e2e": {"type": "string"}, "sprints": `+board.DraftSchema+`, "reply": {"type": "string"}}, "required": [`+required+`]}`,
			func(ctx context.Context, d Draft) (string, error) {
				_, err := checks.check(ctx, d)
				return "It is valid, and goes to a critic.", err
			}).Final(),
		refuseTool("Say why the idea cannot be planned, and what the person must decide."),
	}
	if p.Ask == nil {
		return set
	}
	return append(set, agent.NewTool("ask", "The person is here. Before you draft, ask up to 4 short questions, each with your suggestion, "+
		"but only those whose answers would change the board, or that settle a contradiction.",
		`{"type": "object", "properties": {"questions": {"type": "array", "items": {"type": "string"}}}, "required": ["questions"]}`, p.ask))
}

func refuseTool(description string) agent.Tool {
	return agent.NewTool("refuse", description, `{"type": "object", "properties": {"reason": {"type": "string"}}, "required": ["reason"]}`,
		func(context.Context, struct{ Reason string }) (string, error) { return "Refused.", nil }).Final()
}

type questions struct{ Questions []string }

// ask puts the model's questions to the user, and returns one line for each question with its answer.
func (p planner) ask(ctx context.Context, q questions) (string, error) {
	last, err := p.lastDraft(ctx)
	if err != nil {
		return "", err
	}
	left := maxQuestions - len(last.Answers)
	if len(q.Questions) == 0 || len(q.Questions) > left {
		return "", agent.ToolErrorf("You may ask %s more. Decide the rest yourself, and list it in assumptions.",
			text.Count(max(left, 0), "question"))
	}
	var lines []string
	for _, question := range q.Questions {
		question = text.Line(question, 600)
		answer, err := p.Ask(ctx, question)
		if err != nil {
			return "", err
		}
		lines = append(lines, "Q: "+question+" A: "+cmp.Or(text.Line(answer, 4000), "(none: the planner decides)"))
	}
	return strings.Join(lines, "\n"), nil
}
