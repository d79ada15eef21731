package provider_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/model/provider"
)

const (
	key = "made.up.key.0123456789"
	// longTimeout is a stall timeout that no test reaches.
	longTimeout = time.Minute
)

var (
	readTool = llm.Tool{Name: "read", Description: "Read a file.",
		Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"}}}`)}
	readA = llm.ToolCall{ID: "call_a", Name: "read", Args: `{"path":"a.go"}`}
	readB = llm.ToolCall{ID: "call_b", Name: "read", Args: `{"path":"b é.go"}`}
)

func newModel(p *fleet.Provider, family string) *fleet.Model {
	return &fleet.Model{Name: family, Provider: p, ID: "asked-for", Family: family, Tier: fleet.Commodity,
		Context: 100_000, MaxOutput: 1000, Tools: fleet.NativeTools}
}

func connect(t *testing.T, m *fleet.Model, stall time.Duration) llm.Model {
	t.Helper()
	model, err := provider.New(m, stall)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

// firstRequest returns the first request of a conversation.
func firstRequest() llm.Request {
	return llm.Request{
		Caller:   llm.Caller{Run: "r1", Sprint: "parser", Role: llm.Worker},
		Messages: []llm.Message{{From: llm.System, Text: "Be brief."}, {From: llm.User, Text: "What is in a.go?"}},
		Tools:    []llm.Tool{readTool},
	}
}

// withReply returns req extended by the reply, and by a result for each of its calls.
func withReply(req llm.Request, reply llm.Message) llm.Request {
	req.Messages = append(req.Messages[:len(req.Messages):len(req.Messages)], reply)
	for _, c := range reply.Calls {
		req.Messages = append(req.Messages, llm.Message{From: llm.ToolResult, CallID: c.ID, Text: "contents of " + gjson.Get(c.Args, "path").Str})
	}
	return req
}

// throughJournal returns req as it is read back from the journal.
func throughJournal(t *testing.T, req llm.Request) llm.Request {
	t.Helper()
	stored, err := json.Marshal(req.Messages)
	req.Messages = nil
	if err := errors.Join(err, json.Unmarshal(stored, &req.Messages)); err != nil {
		t.Fatal(err)
	}
	return req
}

// ask makes a call that must succeed. It uses a new client, as a process that has just started would.
func ask(t *testing.T, m *fleet.Model, req llm.Request) llm.Reply {
	t.Helper()
	reply, err := connect(t, m, longTimeout).Complete(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

// fail makes a call that must fail in the given class.
func fail(t *testing.T, model llm.Model, req llm.Request, class llm.FailureClass) llm.Failure {
	t.Helper()
	reply, err := model.Complete(t.Context(), req)
	f, ok := errors.AsType[*llm.Failure](err)
	if !ok {
		t.Fatalf("got %+v and %v, want a failure", reply, err)
	}
	if f.Class != class {
		t.Fatalf("%q is %s, want %s", f, f.Class, class)
	}
	return *f
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in %s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q in %s", part, text)
		}
	}
}

// equalJSON compares the JSON value at a path with want, ignoring formatting. An empty want means that there
// is no value.
func equalJSON(t *testing.T, doc gjson.Result, path, want string) {
	t.Helper()
	got := doc.Get(path)
	if got.Exists() != (want != "") || !reflect.DeepEqual(got.Value(), gjson.Parse(want).Value()) {
		t.Errorf("%s: got %s, want %s", path, got.Raw, want)
	}
}
