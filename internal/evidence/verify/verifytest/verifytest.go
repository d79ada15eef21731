// Package verifytest provides scripted in-memory models, behind a real router and journal, for the
// tests of code that verifies claims. Start reading at [NewFleet].
package verifytest

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/model/route"
	"bob/internal/record/journal"
)

// Script is a model that computes its reply from the request.
type Script func(llm.Request) (llm.Reply, error)

// Fleet is a set of scripted models that records their requests.
type Fleet struct {
	Log journal.Log

	config fleet.Fleet
	models map[string]llm.Model

	mu       sync.Mutex
	requests map[string][]llm.Request
}

// NewFleet returns a fleet without models, with an empty journal.
func NewFleet(t *testing.T) *Fleet {
	t.Helper()
	j, err := journal.Open(t.Context(), filepath.Join(t.TempDir(), "journal.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { j.Close() })
	return &Fleet{
		Log: j.Log("run"),
		config: fleet.Fleet{
			Models: map[string]*fleet.Model{},
			Roles:  map[llm.Role][]*fleet.Model{},
			Limits: fleet.Limits{CriticFamilies: 1},
		},
		models:   map[string]llm.Model{},
		requests: map[string][]llm.Request{},
	}
}

// Add appends a model to a role. It returns the model's configuration, which the test may change.
func (f *Fleet) Add(role llm.Role, name, family string, script Script) *fleet.Model {
	m := &fleet.Model{Name: name, ID: name, Family: family, Provider: &fleet.Provider{Name: name}, Context: 128_000, MaxOutput: 4000}
	f.config.Models[name] = m
	f.config.Roles[role] = append(f.config.Roles[role], m)
	f.models[name] = scriptedModel{fleet: f, ref: journal.ModelRef{Model: name, Family: family}, script: script}
	return m
}

type scriptedModel struct {
	fleet  *Fleet
	ref    journal.ModelRef
	script Script
}

// Complete runs the script. Like the budget's wrapper around a real model, it records
// the reply in the journal, which is where the agent reads it.
func (m scriptedModel) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	m.fleet.mu.Lock()
	m.fleet.requests[m.ref.Model] = append(m.fleet.requests[m.ref.Model], req)
	m.fleet.mu.Unlock()
	reply, err := m.script(req)
	if err != nil {
		return reply, err
	}
	added := journal.MessageAdded{InThread: journal.InThread{Thread: req.Caller.Thread}, Message: reply.Message, By: m.ref}
	return reply, m.fleet.Log.For(req.Caller.Sprint).Append(ctx, added)
}

// Router returns a new router over the models, which knows of no earlier failure.
func (f *Fleet) Router() *route.Router { return route.New(&f.config, f.models, f.Log, nil) }

// Calls returns how many requests a model has had.
func (f *Fleet) Calls(name string) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.requests[name])
}

// Prompts returns the text of all messages that a model was sent.
func (f *Fleet) Prompts(name string) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	var b strings.Builder
	for _, req := range f.requests[name] {
		for _, m := range req.Messages {
			b.WriteString(m.Text + "\n")
		}
	}
	return b.String()
}

// Args holds the arguments of a tool call.
type Args map[string]any

// Call returns a model that always calls one tool.
func Call(tool string, args Args) Script {
	return func(req llm.Request) (llm.Reply, error) {
		data, err := json.Marshal(args)
		call := llm.ToolCall{ID: fmt.Sprint("call", len(req.Messages)), Name: tool, Args: string(data)}
		return llm.Reply{Message: llm.Message{From: llm.Assistant, Calls: []llm.ToolCall{call}}}, err
	}
}

// Verdict returns a critic that always gives the same verdict.
func Verdict(verdict, quote string, parts ...Args) Script {
	return Call("verdict", Args{"verdict": verdict, "quote": quote, "reason": "So it reads.", "parts": parts})
}

// Fail returns a model that always fails.
func Fail(class llm.FailureClass, message string) Script {
	return func(llm.Request) (llm.Reply, error) { return llm.Reply{}, &llm.Failure{Class: class, Message: message} }
}

// Prose is a model that never calls a tool.
func Prose(llm.Request) (llm.Reply, error) {
	return llm.Reply{Message: llm.Message{From: llm.Assistant, Text: "Supported."}}, nil
}

// Fenced returns the first two fenced blocks of a request's task. For a critic, they are the source and the claim.
func Fenced(req llm.Request) (first, second string) {
	parts := strings.Split(req.Messages[1].Text, "```")
	return strings.TrimSpace(parts[1]), strings.TrimSpace(parts[3])
}

// Literal is a critic that supports a claim that the source has word for word, unless the source also says that it is false.
func Literal(req llm.Request) (llm.Reply, error) {
	source, claim := Fenced(req)
	denial := "It is false that " + claim
	switch {
	case strings.Contains(source, denial):
		return Verdict("contradicted", denial)(req)
	case strings.Contains(source, claim):
		return Verdict("supported", claim)(req)
	}
	return Verdict("insufficient", "")(req)
}

// WantContains fails the test unless got contains each of the parts.
func WantContains(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing from:\n%s", part, got)
		}
	}
}

// WantNone fails the test if got contains any of the parts.
func WantNone(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(got, part) {
			t.Errorf("%q is in:\n%s", part, got)
		}
	}
}
