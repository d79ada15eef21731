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

// Counsel is one conversation about one commit.
type Counsel struct {
	Models      *route.Router
	Log         journal.Log
	Yard        *workspace.Yard
	Shelf       *tool.Shelf
	Caller      llm.Caller
	NotFamilies []string
	Commit      string
	Near        func(path string) bool // the files that matter most
	Needed      bool                   // there is no going on without it, so it has more time and a larger map
}

// Room is how many bytes of prompt the first choice of model can take; 0 if the fleet has none.
func (c Counsel) Room() int { return c.Models.Room(c.Caller.Role, c.NotFamilies) }

// Hold goes on until a final one of the tools succeeds. The task is followed by a survey of the commit.
func (c Counsel) Hold(ctx context.Context, system, task string, answers []agent.Tool, later ...agent.Note) (_ agent.Outcome, err error) {
	turns := 20
	mapBytes := 3000
	if c.Needed {
		turns = 60
		mapBytes = 12_000
	}
	files, err := c.Yard.Clone.Files(ctx, c.Commit)
	if err != nil {
		return agent.Outcome{}, err
	}
	desk, err := c.Yard.Fresh(ctx, c.Commit)
	if err != nil {
		return agent.Outcome{}, err
	}
	defer func() { err = errors.Join(err, desk.Close()) }()
	survey, err := tools.Surveyed(desk, files, c.Near, mapBytes, c.Room())
	if err != nil {
		return agent.Outcome{}, err
	}
	if len(files) > 0 {
		open := func(context.Context) (*workspace.Copy, error) { return desk, nil }
		size := tools.OutputCap(c.Room())
		answers = append([]agent.Tool{tools.Read(open, size), tools.Search(open, size)}, answers...)
	}
	answers = append(c.Shelf.Tools(tools.OutputCap(c.Room())), answers...)
	notes := []agent.Note{{Key: "system", System: true, Text: system}, {Key: "task", Keep: true, Text: fmt.Sprint(task, "\n\n", survey)}}
	return agent.Agent{Models: c.Models, Log: c.Log, Caller: c.Caller, NotFamilies: c.NotFamilies, Optional: !c.Needed, Tools: answers, Turns: turns}.
		Run(ctx, append(notes, later...)...)
}

// Heard is a proposal that a tool accepted.
type Heard[A any] struct {
	Tool string // empty if nobody answered
	Args A
	By   journal.Who
}

// Hear asks for a proposal that the run can do without. It is no error that no model, or no money, is there for it.
func Hear[A any](ctx context.Context, c Counsel, system, task string, answers ...agent.Tool) (h Heard[A], err error) {
	if c.Room() == 0 {
		return h, nil
	}
	for i, tool := range answers {
		answers[i] = tool.Final()
	}
	outcome, err := c.Hold(ctx, system, task, answers)
	if _, gone := errors.AsType[*route.NoModel](err); gone {
		return h, nil // the router has said so
	} else if _, spent := errors.AsType[*budget.Spent](err); spent {
		return h, c.Log.Append(ctx, journal.Warned{Text: fmt.Sprintf("going on without the %s, whose next call could pass a cap", c.Caller.Role)})
	} else if err != nil {
		return h, err
	}
	h.Tool = outcome.Call.Name
	h.By = outcome.Last
	return h, json.Unmarshal([]byte(outcome.Call.Args), &h.Args)
}
