// Package doctor finds out, before the night does, what would stop a run.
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
	"bob/internal/model/route"
	"bob/internal/record/journal"
)

// Report is a diagnosis.
type Report struct {
	ID        string          `json:"doctor,omitempty"` // of its calls
	OK        bool            `json:"ok"`
	Machine   []Check         `json:"machine"`
	Models    []Check         `json:"models"`
	Notify    []Check         `json:"notify,omitempty"`
	Providers []Exposure      `json:"providers"`
	Warnings  []string        `json:"warnings"`
	Metered   journal.Dollars `json:"metered_usd"` // what the checks cost
}

// Check is one thing that was tried.
type Check struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
	Fix    string `json:"mend,omitempty"`
}

// NewCheck is the check for a result.
func NewCheck(name, detail string, err error) Check {
	if err != nil {
		return Check{Name: name, Detail: err.Error()}
	}
	return Check{Name: name, OK: true, Detail: detail}
}

// Exposure is what would be lost with a provider.
type Exposure struct {
	Provider string     `json:"provider"`
	Empty    []llm.Role `json:"roles_left_empty"`
}

// Exposures says, for each provider, which roles would be left empty without
// it, and without the models that are down already.
func Exposures(f *fleet.Fleet, checks []Check) []Exposure {
	exposures := []Exposure{}
	for _, name := range slices.Sorted(maps.Keys(f.Providers)) {
		left := func(role llm.Role, notFamilies ...string) []*fleet.Model {
			return slices.DeleteFunc(route.Eligible(f, role, notFamilies), func(m *fleet.Model) bool {
				down := slices.ContainsFunc(checks, func(c Check) bool { return c.Name == m.Name && !c.OK })
				return down || m.Provider.Name == name || role == llm.Critic && m.Tier == fleet.Frontier // those audits run out
			})
		}
		e := Exposure{Provider: name, Empty: []llm.Role{}}
		for _, role := range slices.Sorted(maps.Keys(f.Roles)) {
			var authors []string
			if workers := left(llm.Worker); role == llm.Critic && len(workers) > 0 {
				authors = []string{workers[0].Family}
			}
			if len(left(role, authors...)) == 0 {
				e.Empty = append(e.Empty, role)
			}
		}
		exposures = append(exposures, e)
	}
	return exposures
}

// Probe has each model that holds a role make one tiny tool call, or if it only embeds, two vectors.
// A vision model is shown an image, and needs no tools for that role.
func Probe(ctx context.Context, f *fleet.Fleet, models *model.Set, log journal.Log) []Check {
	roles := map[string]llm.Role{}
	for _, role := range slices.Sorted(maps.Keys(f.Roles)) {
		for _, m := range f.Roles[role] {
			if role != llm.Embedder && role != llm.Vision || roles[m.Name] == "" {
				roles[m.Name] = role
			}
		}
	}
	checks := make([]Check, len(roles))
	var all sync.WaitGroup
	for i, name := range slices.Sorted(maps.Keys(roles)) {
		all.Go(func() {
			m := f.Models[name]
			c := probe(ctx, m, models, roles[name])
			if c.OK && slices.Contains(f.Roles[llm.Vision], m) {
				before := c.Detail
				c = probeSight(ctx, m, models.Chat[name], log)
				c.Detail = strings.TrimPrefix(before+"; "+c.Detail, "; ")
			}
			checks[i] = c
		})
	}
	all.Wait()
	return checks
}

var ping = llm.Tool{Name: "ping", Description: "Send a word.",
	Schema: json.RawMessage(`{"type":"object","properties":{"word":{"type":"string"}},"required":["word"]}`)}

func probe(ctx context.Context, m *fleet.Model, models *model.Set, role llm.Role) Check {
	c := Check{Name: m.Name}
	if p := m.Provider; p.KeyMissing() {
		c.Detail = p.KeyEnv + " is not set"
		c.Fix = "export the key under that name, or change key_env"
		return c
	}
	if role == llm.Vision { // its only role, so the image is all that it must pass
		return NewCheck(m.Name, "", nil)
	}
	began := time.Now()
	if role == llm.Embedder {
		dimension, err := (&memory.Model{ID: m.ID, Context: m.Context, Caller: llm.Caller{Role: role}, Model: models.Embedders[m.Name]}).Probe(ctx)
		return NewCheck(m.Name, fmt.Sprintf("gave vectors of dimension %d in %s", dimension, time.Since(began).Round(10*time.Millisecond)), err)
	}
	reply, err := models.Chat[m.Name].Complete(ctx, llm.Request{
		Caller:   llm.Caller{Role: role, Thread: m.Name},
		Messages: []llm.Message{{From: llm.User, Text: `Call the tool ping with the word "pong". Say nothing else.`}},
		Tools:    []llm.Tool{ping},
	})
	called := slices.ContainsFunc(reply.Message.Calls, func(c llm.ToolCall) bool { return c.Name == ping.Name && json.Valid([]byte(c.Args)) })
	spent, broke := errors.AsType[*budget.CapError](err)
	switch failure, failed := errors.AsType[*llm.Failure](err); {
	case failed:
		c.Detail = failure.Message
		c.Fix = mend(failure)
	case broke:
		c.Detail = spent.Text
		c.Fix = fmt.Sprintf("raise budget.%s_usd in the fleet file", spent.Cap)
	case err != nil:
		c.Detail = err.Error()
	case reply.CutOff:
		c.Detail = "its reply was cut off before any tool call"
		c.Fix = "raise max_output, which reasoning also spends"
	case !called:
		c.Detail = fmt.Sprintf("it answered, but did not call the tool: %q", text.Line(reply.Message.Text, 80))
		c.Fix = "turn on tool calls at its server, try `tools: text` in its entry, or use a stronger model"
	default:
		notes := []string{"called the tool in " + time.Since(began).Round(10*time.Millisecond).String()}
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

func mend(f *llm.Failure) string {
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
