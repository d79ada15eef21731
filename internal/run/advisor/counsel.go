// Package advisor holds conversations with the models that judge. They can read
// a commit and propose, and have no tool that writes or runs anything.
package advisor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"bob/internal/agent"
	"bob/internal/agent/tools"
	"bob/internal/base/llm"
	"bob/internal/evidence/memory/tool"
	"bob/internal/model/budget"
	"bob/internal/model/route"
	"bob/internal/record/journal"
	"bob/internal/workspace"
)

// Conversation is one conversation about one commit.
type Conversation struct {
	Models          *route.Router
	Log             journal.Log
	Pool            *workspace.Pool
	Memory          *tool.Memory
	Caller          llm.Caller
	ExcludeFamilies []string
	Commit          string
	FocusFiles      func(path string) bool // the files that matter most
	Required        bool                   // there is no going on without it, so it has more time and a larger map
}

// PromptBytes is how many bytes of prompt the first choice of model can take; 0 if the fleet has none.
func (c Conversation) PromptBytes() int {
	return c.Models.PromptBytes(c.Caller.Role, c.ExcludeFamilies)
}

// Run goes on until a final one of the tools succeeds. The task is followed by a survey of the commit.
func (c Conversation) Run(ctx context.Context, system, task string, answers []agent.Tool, later ...agent.Note) (_ agent.Outcome, err error) {
	turns := 20
	mapBytes := 3000
	if c.Required {
		turns = 60
		mapBytes = 12_000
	}
	files, err := c.Pool.Clone.Files(ctx, c.Commit)
	if err != nil {
		return agent.Outcome{}, err
	}
	desk, err := c.Pool.Checkout(ctx, c.Commit)
	if err != nil {
		return agent.Outcome{}, err
	}
	defer func() { err = errors.Join(err, desk.Close()) }()
	survey, err := tools.NewOverview(desk, files, c.FocusFiles, mapBytes, c.PromptBytes())
	if err != nil {
		return agent.Outcome{}, err
	}
	if len(files) > 0 {
		open := func(context.Context) (*workspace.Checkout, error) { return desk, nil }
		size := tools.OutputLimit(c.PromptBytes())
		answers = append([]agent.Tool{tools.Read(open, size), tools.Search(open, size)}, answers...)
	}
	answers = append(c.Memory.Tools(tools.OutputLimit(c.PromptBytes())), answers...)
	notes := []agent.Note{{Key: "system", System: true, Text: system}, {Key: "task", Keep: true, Text: fmt.Sprint(task, "\n\n", survey)}}
	return agent.Agent{Models: c.Models, Log: c.Log, Caller: c.Caller, ExcludeFamilies: c.ExcludeFamilies, Optional: !c.Required, Tools: answers, MaxTurns: turns}.
		Run(ctx, append(notes, later...)...)
}

// Proposal is a proposal that a tool accepted.
type Proposal[A any] struct {
	Tool string // empty if nobody answered
	Args A
	By   journal.ModelRef
}

// Propose asks for a proposal that the run can do without. It is no error that no model, or no money, is there for it.
func Propose[A any](ctx context.Context, c Conversation, system, task string, answers ...agent.Tool) (h Proposal[A], err error) {
	if c.PromptBytes() == 0 {
		return h, nil
	}
	for i, tool := range answers {
		answers[i] = tool.Final()
	}
	outcome, err := c.Run(ctx, system, task, answers)
	if _, gone := errors.AsType[*route.NoModelError](err); gone {
		return h, nil // the router has said so
	} else if _, spent := errors.AsType[*budget.CapError](err); spent {
		return h, c.Log.Append(ctx, journal.Warned{Text: fmt.Sprintf("going on without the %s, whose next call could pass a cap", c.Caller.Role)})
	} else if err != nil {
		return h, err
	}
	h.Tool = outcome.Call.Name
	h.By = outcome.Last
	return h, json.Unmarshal([]byte(outcome.Call.Args), &h.Args)
}
