package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/config/fleet"
	"bob/internal/evidence/memory"
	"bob/internal/model"
	"bob/internal/model/budget"
	"bob/internal/record/journal"
)

// probeModels tests each model that has a role. A model makes one small tool call, unless it only embeds or only sees.
// An embedder returns two vectors, and a vision model finds a button in an image.
func probeModels(ctx context.Context, f *fleet.Fleet, models *model.Set, log journal.Log) []Check {
	// Each model is probed in one role, which is one that needs tools if it has any such.
	roles := map[string]llm.Role{}
	for _, role := range slices.Sorted(maps.Keys(f.Roles)) {
		needsTools := role != llm.Embedder && role != llm.Vision
		for _, m := range f.Roles[role] {
			if needsTools || roles[m.Name] == "" {
				roles[m.Name] = role
			}
		}
	}
	checks := make([]Check, len(roles))
	var probes sync.WaitGroup
	for i, name := range slices.Sorted(maps.Keys(roles)) {
		probes.Go(func() {
			m := f.Models[name]
			c := probe(ctx, m, models, roles[name])
			if c.OK && slices.Contains(f.Roles[llm.Vision], m) {
				before := c.Detail
				c = probeVision(ctx, m, models.Chat[name], log)
				c.Detail = strings.TrimPrefix(before+"; "+c.Detail, "; ")
			}
			checks[i] = c
		})
	}
	probes.Wait()
	return checks
}

func probe(ctx context.Context, m *fleet.Model, models *model.Set, role llm.Role) Check {
	switch {
	case m.Provider.KeyMissing():
		return Check{Name: m.Name, Detail: m.Provider.KeyEnv + " is not set", Fix: "export the key under that name, or change key_env"}
	case role == llm.Vision:
		// Vision is the model's only role, so probeVision is all that it must pass.
		return Check{Name: m.Name, OK: true}
	case role == llm.Embedder:
		began := time.Now()
		embedder := &memory.Model{ID: m.ID, Context: m.Context, Caller: llm.Caller{Role: role}, Model: models.Embedders[m.Name]}
		dimension, err := embedder.Probe(ctx)
		return newCheck(m.Name, fmt.Sprintf("gave vectors of dimension %d in %s", dimension, elapsed(began)), err)
	}
	return probeTools(ctx, m, models.Chat[m.Name], role)
}

var ping = llm.Tool{
	Name:        "ping",
	Description: "Send a word.",
	Schema:      json.RawMessage(`{"type":"object","properties":{"word":{"type":"string"}},"required":["word"]}`),
}

func probeTools(ctx context.Context, m *fleet.Model, chat llm.Model, role llm.Role) Check {
	began := time.Now()
	reply, err := chat.Complete(ctx, llm.Request{
		Caller:   llm.Caller{Role: role, Thread: m.Name},
		Messages: []llm.Message{{From: llm.User, Text: `Call the tool ping with the word "pong". Say nothing else.`}},
		Tools:    []llm.Tool{ping},
	})
	called := slices.ContainsFunc(reply.Message.Calls, func(c llm.ToolCall) bool { return c.Name == ping.Name && json.Valid([]byte(c.Args)) })
	failure, failed := errors.AsType[*llm.Failure](err)
	capErr, overCap := errors.AsType[*budget.CapError](err)
	c := Check{Name: m.Name}
	switch {
	case failed:
		c.Detail = failure.Message
		c.Fix = fixFor(failure)
	case overCap:
		c.Detail = capErr.Text
		c.Fix = fmt.Sprintf("raise budget.%s_usd in the fleet file", capErr.Cap)
	case err != nil:
		c.Detail = err.Error()
	case reply.CutOff:
		c.Detail = "its reply was cut off before any tool call"
		c.Fix = "raise max_output, which reasoning also spends"
	case !called:
		c.Detail = fmt.Sprintf("it answered, but did not call the tool: %q", text.Line(reply.Message.Text, 80))
		c.Fix = "turn on tool calls at its server, try `tools: text` in its entry, or use a stronger model"
	default:
		notes := []string{"called the tool in " + elapsed(began)}
		if reply.ServedBy != "" && reply.ServedBy != m.ID {
			notes = append(notes, "served by "+reply.ServedBy)
		}
		if reply.Usage == nil && m.Metered() {
			notes = append(notes, "it counts no tokens, so each call is charged at its worst case")
		}
		c.OK = true
		c.Detail = strings.Join(notes, "; ")
	}
	return c
}

func elapsed(since time.Time) string { return time.Since(since).Round(10 * time.Millisecond).String() }

// fixFor tells the user what to do about a failed call.
func fixFor(f *llm.Failure) string {
	switch {
	case f.Hint != "":
		return f.Hint
	case f.Class == llm.Transient:
		return "check base_url and the network, or try again: a run would retry, and then fall back"
	case f.Class == llm.QuotaSpent:
		return "the plan's allowance is spent for now; a run would fall back, or wait for it"
	default:
		return "check the model's id, context, max_output and params in the fleet file"
	}
}
