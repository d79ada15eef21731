package sprinttest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bob/internal/agent"
	"bob/internal/base/llm"
	"bob/internal/config/board"
	"bob/internal/config/fleet"
	"bob/internal/model/budget"
	"bob/internal/model/route"
	"bob/internal/record/journal"
	"bob/internal/run/advisor"
	"bob/internal/run/sprint"
)

// Args are the arguments of a tool call.
type Args = map[string]any

// Use returns a call of a tool.
func Use(tool string, args Args) llm.ToolCall {
	data, err := json.Marshal(args)
	if err != nil {
		panic(err)
	}
	return llm.ToolCall{Name: tool, Args: string(data)}
}

// Script returns an advisor's reply to a request, or the failure of its provider.
type Script func(llm.Request) (llm.ToolCall, error)

// Replies returns a script that makes the calls in turn in each conversation, and then repeats the last.
func Replies(calls ...llm.ToolCall) Script {
	return func(req llm.Request) (llm.ToolCall, error) {
		turn := 0
		for _, m := range req.Messages {
			if m.From == llm.Assistant {
				turn++
			}
		}
		return calls[min(turn, len(calls)-1)], nil
	}
}

// AddModel adds a model to the end of a role's list. Each call to it costs $0.001.
func (h *Harness) AddModel(role llm.Role, name, family string) *fleet.Model {
	m := &fleet.Model{
		Name:      name,
		Provider:  &fleet.Provider{Name: "fake"},
		ID:        name,
		Family:    family,
		Tier:      fleet.Commodity,
		Context:   100_000,
		MaxOutput: 1000,
		Price:     &fleet.Price{Rates: fleet.Rates{Output: 1}},
	}
	h.Fleet.Models[name] = m
	h.Fleet.Roles[role] = append(h.Fleet.Roles[role], m)
	return m
}

// AddAdvisor gives the fleet a conductor or a manager that follows a script. It is a frontier model with its role's name.
func (h *Harness) AddAdvisor(role llm.Role, script Script) {
	h.AddModel(role, string(role), "cedar").Tier = fleet.Frontier
	h.scripts[string(role)] = script
}

// Requests returns the requests that a model has had, in order.
func (h *Harness) Requests(model string) []llm.Request {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.requests[model])
}

// Told returns the text of all that a model was ever sent, with the results of its tool calls.
func (h *Harness) Told(model string) string {
	var told strings.Builder
	for _, req := range h.Requests(model) {
		for _, m := range req.Messages {
			told.WriteString(m.Text + "\n")
		}
	}
	return told.String()
}

// newRouter returns a real router over metered fake providers. It does not retry.
func (h *Harness) newRouter() *route.Router {
	money, err := budget.Open(h.Context(), h.Log, h.State)
	h.Must(err)
	models := map[string]llm.Model{}
	for name, m := range h.Fleet.Models {
		models[name] = money.Meter(m, 0, provider{h, name})
	}
	return route.New(h.Fleet, models, h.Log, nil)
}

// provider serves one model. A model without a script replies with no tool call.
type provider struct {
	h     *Harness
	model string
}

func (p provider) Complete(_ context.Context, req llm.Request) (llm.Reply, error) {
	p.h.mu.Lock()
	p.h.requests[p.model] = append(p.h.requests[p.model], req)
	p.h.mu.Unlock()

	reply := llm.Reply{Message: llm.Message{From: llm.Assistant}, Usage: &llm.Usage{Output: 1000}, ServedBy: p.model}
	script := p.h.scripts[p.model]
	if script == nil {
		return reply, nil
	}
	call, err := script(req)
	call.ID = fmt.Sprint("call_", len(req.Messages))
	reply.Message.Calls = []llm.ToolCall{call}
	return reply, err
}

// advisors runs real conversations with the scripted models, but gives them no checkout to read.
type advisors struct{ h *Harness }

func (a advisors) Propose(ctx context.Context, c sprint.Consultation) (advisor.Proposal[json.RawMessage], error) {
	var none advisor.Proposal[json.RawMessage]
	conversation := agent.Agent{Models: a.h.Router, Log: a.h.Log.For(c.Sprint), Caller: c.Caller(a.h.Log.Run), Optional: true, MaxTurns: 20}
	for _, tool := range c.Tools {
		conversation.Tools = append(conversation.Tools, tool.Final())
	}
	outcome, err := conversation.Run(ctx, agent.Note{Key: "system", System: true, Text: c.System}, agent.Note{Key: "task", Text: c.Prompt})
	if _, noModel := errors.AsType[*route.NoModelError](err); noModel {
		return none, nil
	} else if err != nil {
		return none, err
	}
	return advisor.Proposal[json.RawMessage]{Tool: outcome.Call.Name, Args: json.RawMessage(outcome.Call.Args), By: outcome.Last}, nil
}

func (a advisors) Divide(ctx context.Context, c sprint.Consultation, _ board.Sprint) (journal.SprintDivided, error) {
	reply, err := a.h.Router.Complete(ctx, llm.Request{Caller: c.Caller(a.h.Log.Run), Messages: []llm.Message{{From: llm.User, Text: c.Prompt}}})
	if err != nil {
		return journal.SprintDivided{}, err
	}
	divided := a.h.Division
	divided.By = a.h.servedBy(reply)
	return divided, nil
}

func (h *Harness) servedBy(reply llm.Reply) journal.ModelRef {
	m := h.Fleet.Models[reply.ServedBy]
	return journal.ModelRef{Model: m.Name, Family: m.Family, Tier: m.Tier}
}
