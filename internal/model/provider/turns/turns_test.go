package turns_test

import (
	"reflect"
	"testing"

	"bob/internal/base/llm"
	"bob/internal/model/provider/turns"
)

func TestRepairKeepsCallsPairedAndLeavesItsInputAlone(t *testing.T) {
	broken := func() []llm.Message {
		return []llm.Message{
			{From: llm.Assistant, Echo: &llm.Echo{Model: "other"}, Calls: []llm.ToolCall{
				{ID: "a", Name: "read", Args: `{"path":"x"}`}, {ID: "a", Name: "no name", Args: "{"},
			}},
			{From: llm.ToolResult, CallID: "a", Text: "caf\xe9"},
			{From: llm.ToolResult, CallID: "a", Text: " "},
		}
	}
	want := []llm.Message{
		{From: llm.Assistant, Calls: []llm.ToolCall{
			{ID: "a", Name: "read", Args: `{"path":"x"}`}, {ID: "bob_1", Name: "unknown", Args: "{}"},
		}},
		{From: llm.ToolResult, CallID: "a", Text: "caf\uFFFD"},
		{From: llm.ToolResult, CallID: "bob_1", Text: turns.Blank},
	}
	messages := broken()
	if got := turns.Repair(messages, "m", turns.PlainID); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if !reflect.DeepEqual(messages, broken()) {
		t.Errorf("the input became %+v", messages)
	}
}

func TestUsageWithCache(t *testing.T) {
	for name, c := range map[string]struct{ got, want *llm.Usage }{
		"cache included": {turns.UsageWithCache(100, 30, 10, 5), &llm.Usage{Input: 60, Cached: 30, CacheWrite: 10, Output: 5}},
		"cache apart":    {turns.UsageWithCache(20, 30, 0, 5), &llm.Usage{Input: 20, Cached: 30, Output: 5}},
		"no prompt":      {turns.UsageWithCache(0, 0, 0, 5), nil},
		"negative":       {turns.UsageWithCache(100, 0, 0, -5), nil},
		"too large":      {turns.UsageWithCache(1<<40, 0, 0, 5), nil},
	} {
		if !reflect.DeepEqual(c.got, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, c.got, c.want)
		}
	}
}
