package provider_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"bob/internal/base/llm"
	"bob/internal/base/testkit"
	"bob/internal/config/fleet"
	"bob/internal/model/provider"
)

func TestPathIsUnderTheBaseURL(t *testing.T) {
	for kind, d := range dialects {
		s := serve(t, textResponse(kind, "Hello."))
		for _, base := range []string{"/api/coding", "/api/coding/"} {
			m := s.model(kind, "any")
			m.Provider.BaseURL += base
			ask(t, m, firstRequest())
			equal(t, "path", s.last().path, "/api/coding"+d.path)
		}
	}
}

func TestParamsAddReplaceAndRemoveFields(t *testing.T) {
	s := serve(t, textResponse(fleet.OpenAIResponses, "Hello."))
	m := s.model(fleet.OpenAIResponses, "gpt")
	m.Params = map[string]json.RawMessage{"reasoning": []byte(`{"effort":"low"}`), "store": []byte("true"), "include": []byte("null")}
	ask(t, m, firstRequest())
	equalJSON(t, s.last().body, "{reasoning,store,include}", `{"reasoning":{"effort":"low"},"store":true}`)
}

func TestNothingIsSentThatAVendorRejects(t *testing.T) {
	for kind := range dialects {
		s := serve(t, textResponse(kind, "Hello."))
		req := firstRequest()
		req.Tools = append(req.Tools, llm.Tool{Name: "setup", Schema: []byte(`{"type":"object"}`)})
		ask(t, s.model(kind, "any"), req)
		equalJSON(t, s.last().body, "{temperature,top_p,tool_choice,response_format,thinking,reasoning_effort}", "{}")
		contains(t, s.last().body.Get("tools.1").Raw, `{"type":"object","properties":{}}`)

		req.Tools = nil
		ask(t, s.model(kind, "any"), req)
		equalJSON(t, s.last().body, "tools", "")
	}
}

func TestReplyNeedNotBeStreamed(t *testing.T) {
	for kind, body := range map[fleet.Kind]string{
		fleet.OpenAI: `{"model":"really-served","choices":[{"finish_reason":"tool_calls","message":{"content":"Looking.",
			"tool_calls":[{"id":"call_a","function":{"name":"read","arguments":"{\"path\":\"a.go\"}"}}]}}],
			"usage":{"prompt_tokens":140,"completion_tokens":20,"prompt_cache_hit_tokens":40},"base_resp":{"status_code":0},"error":null}`,
		fleet.Anthropic: `{"type":"message","model":"really-served","stop_reason":"tool_use","content":[{"type":"text","text":"Looking."},
			{"type":"tool_use","id":"call_a","name":"read","input":{"path":"a.go"}}],
			"usage":{"input_tokens":100,"cache_read_input_tokens":40,"output_tokens":20}}`,
		fleet.OpenAIResponses: `{"model":"really-served","status":"completed","output":[` + messageItem("Looking.") + `,` + callItem(readA) + `],
			"usage":{"input_tokens":140,"input_tokens_details":{"cached_tokens":40},"output_tokens":20}}`,
	} {
		reply := ask(t, serve(t, response{body: "\n\n\n" + body}).model(kind, "any"), firstRequest())
		equal(t, string(kind), reply, llm.Reply{Usage: &scriptedUsage, ServedBy: servedBy,
			Message: llm.Message{From: llm.Assistant, Text: "Looking.", Calls: []llm.ToolCall{readA}}})
	}
}

func TestStreamsThatBendTheFormat(t *testing.T) {
	plain := textResponse(fleet.OpenAI, "Hello.").body
	long := strings.Repeat("x", 500_000)
	for name, c := range map[string]struct {
		reply response
		text  string
	}{
		"comments":              {response{body: ": OPENROUTER PROCESSING\n\n:\n\n" + plain}, "Hello."},
		"CRLF and a BOM":        {response{body: "\uFEFF" + strings.ReplaceAll(plain, "\n", "\r\n")}, "Hello."},
		"no space":              {response{body: strings.ReplaceAll(plain, "data: ", "data:")}, "Hello."},
		"no last line break":    {response{body: stream(delta(`{"content":"Hello."}`)).body + "data: " + finish("stop")}, "Hello."},
		"a break after the end": {response{body: stream(delta(`{"content":"Hello."}`), finish("stop")).body, abort: true}, "Hello."},
		"never closed":          {response{body: plain, repeat: ":\n\n"}, "Hello."},
		"a long event":          {textResponse(fleet.OpenAI, long), long},
		"content in parts":      {stream(delta(`{"content":[{"type":"text","text":"Hello."}]}`), finish("stop")), "Hello."},
	} {
		t.Run(name, func(t *testing.T) {
			equal(t, "text", ask(t, serve(t, c.reply).model(fleet.OpenAI, "any"), firstRequest()).Message.Text, c.text)
		})
	}
}

func TestEndlessReplyFails(t *testing.T) {
	s := serve(t, response{repeat: stream(delta(`{"content":"` + strings.Repeat("again ", 50_000) + `"}`)).body})
	contains(t, fail(t, connect(t, s.model(fleet.OpenAI, "any"), longTimeout), firstRequest(), llm.Transient).Message, "far past the output limit")
}

func TestReasoningKeepsASlowReplyAlive(t *testing.T) {
	testkit.Slow(t)
	const stall = 2 * time.Second
	s := serveWith(t, func(int, request) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			for range 50 {
				_, _ = io.WriteString(w, stream(delta(`{"reasoning_content":"hm"}`)).body)
				w.(http.Flusher).Flush()
				time.Sleep(stall / 40)
			}
			_, _ = io.WriteString(w, textResponse(fleet.OpenAI, "Hello.").body)
		})
	})
	if _, err := connect(t, s.model(fleet.OpenAI, "any"), stall).Complete(t.Context(), firstRequest()); err != nil {
		t.Error(err)
	}
}

func TestSilenceBeforeTheHeadersIsAStall(t *testing.T) {
	s := serveWith(t, func(int, request) http.Handler {
		return http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	})
	contains(t, fail(t, connect(t, s.model(fleet.OpenAI, "any"), 100*time.Millisecond), firstRequest(), llm.Transient).Message, "stalled")
}

func TestOnlyACallThatNeverConnectedIsFree(t *testing.T) {
	gone := httptest.NewServer(nil)
	m := (&server{url: gone.URL}).model(fleet.OpenAI, "any")
	gone.Close()
	equal(t, "unbilled without a connection", fail(t, connect(t, m, longTimeout), firstRequest(), llm.Transient).Unbilled, true)

	s := serveWith(t, func(int, request) http.Handler { panic(http.ErrAbortHandler) })
	equal(t, "unbilled after a hang-up", fail(t, connect(t, s.model(fleet.OpenAI, "any"), longTimeout),
		firstRequest(), llm.Transient).Unbilled, false)
}

func TestKeyFollowsNoRedirect(t *testing.T) {
	elsewhere := serve(t, textResponse(fleet.Anthropic, "Hello."))
	s := serve(t, response{status: 307, header: map[string]string{"Location": elsewhere.url + "/?key=" + key}})
	lacks(t, fail(t, connect(t, s.model(fleet.Anthropic, "any"), longTimeout), firstRequest(), llm.Permanent).Message, key)
	equal(t, "requests elsewhere", len(elsewhere.requests()), 0)
}

func TestKeyWithALineBreakIsNamedAndNotShown(t *testing.T) {
	m := serve(t, response{}).model(fleet.OpenAI, "any")
	m.Provider.Key += "\n"
	_, err := provider.New(m, longTimeout)
	contains(t, fmt.Sprint(err), "VENDOR_KEY")
	lacks(t, fmt.Sprint(err), key)
}
