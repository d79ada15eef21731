package provider_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
)

const ephemeral = `{"type":"ephemeral"}`

func TestAnthropicRequest(t *testing.T) {
	s := serve(t, textResponse(fleet.Anthropic, "Hello."))
	m := s.model(fleet.Anthropic, "claude")
	m.Provider.BaseURL += "/v1"
	req := withReply(firstRequest(), llm.Message{From: llm.Assistant, Calls: []llm.ToolCall{readA, readB}})
	req.Messages = append(req.Messages, llm.Message{From: llm.User, Text: "Hurry."})
	ask(t, m, req)

	r := s.last()
	equal(t, "path", r.path, "/v1/messages")
	equal(t, "key", r.header.Get("X-Api-Key"), key)
	equal(t, "version", r.header.Get("Anthropic-Version"), "2023-06-01")
	equalJSON(t, r.body, "[max_tokens,system.0.text]", `[1000,"Be brief."]`)
	equalJSON(t, r.body, "messages.#.role", `["user","assistant","user"]`)
	equalJSON(t, r.body, "messages.#.content.#.type", `[["text"],["tool_use","tool_use"],["tool_result","tool_result","text"]]`)
}

func TestCacheMarksEndTheSystemPromptAndTheConversation(t *testing.T) {
	const hour = `{"type":"ephemeral","ttl":"1h"}`
	for param, want := range map[string]string{"": ephemeral, hour: hour, "null": ""} {
		s := serve(t, textResponse(fleet.Anthropic, "Hello."))
		m := s.model(fleet.Anthropic, "claude")
		if param != "" {
			m.Params = map[string]json.RawMessage{"cache_control": []byte(param)}
		}
		ask(t, m, withReply(firstRequest(), llm.Message{From: llm.Assistant, Calls: []llm.ToolCall{readA, readB}}))
		body := s.last().body
		equalJSON(t, body, "system.0.cache_control", want)
		equalJSON(t, body, "messages.2.content.1.cache_control", want)
		equal(t, "marks before the end", strings.Count(body.Get("[messages.0,messages.1,messages.2.content.0]").Raw, "cache_control"), 0)
	}
}

func TestAnthropicUsageComesAtEitherEnd(t *testing.T) {
	const all = `{"input_tokens":100,"cache_read_input_tokens":40,"cache_creation_input_tokens":10,"output_tokens":20}`
	full := &llm.Usage{Input: 100, Cached: 40, CacheWrite: 10, Output: 20}
	for name, c := range map[string]struct {
		start, end string
		want       *llm.Usage
	}{
		"at the start":     {all, `{"output_tokens":20}`, full},
		"at the end":       {`{"input_tokens":0,"output_tokens":0}`, all, full},
		"zeros at the end": {all, `{"input_tokens":0,"output_tokens":20}`, full},
		"no final count":   {all, "null", nil},
	} {
		s := serve(t, stream(slices.Concat([]string{`{"type":"message_start","message":{"usage":` + c.start + `}}`}, textBlock(0, "Hello."),
			[]string{`{"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":` + c.end + `}`})...))
		equal(t, name, ask(t, s.model(fleet.Anthropic, "claude"), firstRequest()).Usage, c.want)
	}
}
