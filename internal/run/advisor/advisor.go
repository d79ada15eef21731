// Package advisor runs the conversations of the roles that advise and write no code: the conductor, the manager and
// the coordinator. Such a model can read and search one commit, and has no tool that writes or runs anything.
//
// Start with [Propose], which asks for advice that a run can do without. [Conversation.Run] is the general form.
package advisor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"bob/internal/agent"
	"bob/internal/agent/tools"
	"bob/internal/base/llm"
	"bob/internal/evidence/memory/tool"
	"bob/internal/model/budget"
	"bob/internal/model/route"
	"bob/internal/record/journal"
	"bob/internal/workspace"
)

// Models is what a conversation needs of the router. *route.Router implements it.
type Models interface {
	llm.Model
	// PromptBytes returns how many bytes of prompt the first eligible model can take, or 0 if there is none.
	PromptBytes(role llm.Role, excludeFamilies []string) int
}

// Conversation is one conversation about one commit.
type Conversation struct {
	Models Models
	Log    journal.Log
	Pool   *workspace.Pool
	// Memory lets the model search the user's memory. It may be nil.
	Memory *tool.Memory
	// Caller gives the model's role, and the thread of the conversation.
	Caller llm.Caller
	// ExcludeFamilies lists the families that may not answer.
	ExcludeFamilies []string
	Commit          string
	// FocusFiles picks the files that the map of the repository shows first.
	FocusFiles func(path string) bool
	// Required is set if the caller cannot go on without an answer.
	// An outage is then waited out, and the model gets more turns and a larger map.
	Required bool
}

// These limit a conversation that is optional, and one that is required.
const (
	maxOptionalTurns    = 20
	maxOptionalMapBytes = 3000
	maxRequiredTurns    = 60
	maxRequiredMapBytes = 12_000
)

// PromptBytes returns how many bytes of prompt the first choice of model can take, or 0 if the fleet has no model for the role.
func (c Conversation) PromptBytes() int {
	return c.Models.PromptBytes(c.Caller.Role, c.ExcludeFamilies)
}

// Run goes on with the conversation until the model succeeds in calling a final tool among answers.
// The model is sent the system prompt, the task with an overview of the commit, and then the later notes.
func (c Conversation) Run(ctx context.Context, system, task string, answers []agent.Tool, later ...agent.Note) (
	_ agent.Outcome, err error,
) {
	maxTurns := maxOptionalTurns
	maxMapBytes := maxOptionalMapBytes
	if c.Required {
		maxTurns = maxRequiredTurns
		maxMapBytes = maxRequiredMapBytes
	}
	files, err := c.Pool.Clone.Files(ctx, c.Commit)
	if err != nil {
		return agent.Outcome{}, err
	}
	checkout, err := c.Pool.Checkout(ctx, c.Commit)
	if err != nil {
		return agent.Outcome{}, err
	}
	defer func() { err = errors.Join(err, checkout.Close()) }()
	overview, err := tools.NewOverview(checkout, files, c.FocusFiles, maxMapBytes, c.PromptBytes())
	if err != nil {
		return agent.Outcome{}, err
	}
	scope := tools.InstructionScope{Commit: c.Commit, User: c.Pool.UserInstructions, Touches: c.FocusFiles}
	overview.Instructions, err = tools.Instructions(ctx, c.Pool.Clone, scope, c.PromptBytes())
	if err != nil {
		return agent.Outcome{}, err
	}

	outputLimit := tools.OutputLimit(c.PromptBytes())
	var fileTools []agent.Tool
	if len(files) > 0 {
		open := func(context.Context) (*workspace.Checkout, error) { return checkout, nil }
		fileTools = []agent.Tool{tools.Read(open, outputLimit), tools.Search(open, outputLimit)}
	}
	notes := []agent.Note{
		{Key: "system", System: true, Text: system},
		{Key: "task", Keep: true, Text: fmt.Sprint(task, "\n\n", overview)},
	}
	return agent.Agent{
		Models:          c.Models,
		Log:             c.Log,
		Caller:          c.Caller,
		ExcludeFamilies: c.ExcludeFamilies,
		Optional:        !c.Required,
		Tools:           slices.Concat(c.Memory.Tools(outputLimit), fileTools, answers),
		MaxTurns:        maxTurns,
	}.Run(ctx, append(notes, later...)...)
}

// Proposal is the tool call with which a model ended a conversation.
type Proposal[A any] struct {
	// Tool is the name of the tool. It is empty if no model answered.
	Tool string
	// Args holds the arguments of the call, which the tool has accepted.
	Args A
	By   journal.ModelRef
}

// Propose asks for advice that the run can do without. Any of the answers ends the conversation.
// If there is no model or no money for it, Propose returns an empty proposal and no error.
func Propose[A any](ctx context.Context, c Conversation, system, task string, answers ...agent.Tool) (Proposal[A], error) {
	if c.PromptBytes() == 0 {
		return Proposal[A]{}, nil
	}
	var final []agent.Tool
	for _, answer := range answers {
		final = append(final, answer.Final())
	}
	outcome, err := c.Run(ctx, system, task, final)
	if _, noModel := errors.AsType[*route.NoModelError](err); noModel {
		// The router has already recorded a fallback, which tells the user.
		return Proposal[A]{}, nil
	}
	if _, overCap := errors.AsType[*budget.CapError](err); overCap {
		warning := fmt.Sprintf("going on without the %s, whose next call could pass a cap", c.Caller.Role)
		return Proposal[A]{}, c.Log.Append(ctx, journal.Warned{Text: warning})
	}
	if err != nil {
		return Proposal[A]{}, err
	}
	proposal := Proposal[A]{Tool: outcome.Call.Name, By: outcome.Last}
	err = json.Unmarshal([]byte(outcome.Call.Args), &proposal.Args)
	return proposal, err
}
