package provider_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
)

// callDelta returns a delta of one call. fields are JSON members that come before its function.
func callDelta(fields, name, args string) string {
	return delta(fmt.Sprintf(`{"tool_calls":[{%s"function":{"name":%q,"arguments":%s}}]}`, fields, name, quote(args)))
}

func TestCallsAreGatheredFromAnyServersDeltas(t *testing.T) {
	a1 := readA.Args[:5]
	a2 := readA.Args[5:]
	b1 := readB.Args[:5]
	b2 := readB.Args[5:]
	for name, deltas := range map[string][]string{
		"interleaved": {callDelta(`"index":0,"id":"a",`, "read", a1), callDelta(`"index":1,"id":"b",`, "read", b1),
			callDelta(`"index":0,`, "", a2), callDelta(`"index":1,`, "", b2)},
		"Qwen's empty ids": {callDelta(`"index":0,"id":"a",`, "read", a1), callDelta(`"index":0,"id":"",`, "", a2),
			callDelta(`"index":1,"id":"b",`, "read", b1), callDelta(`"index":1,"id":"",`, "", b2)},
		"Gemini's lack of an index": {callDelta(`"id":"a",`, "read", readA.Args), callDelta(`"id":"b",`, "read", b1), callDelta("", "", b2)},
		"one index and no ids":      {callDelta(`"index":0,`, "read", readA.Args), callDelta(`"index":0,`, "read", readB.Args)},
		"one id":                    {callDelta(`"index":0,"id":"a",`, "read", readA.Args), callDelta(`"index":1,"id":"a",`, "read", readB.Args)},
		"the name each time": {callDelta(`"index":0,"id":"a",`, "read", a1), callDelta(`"index":0,"id":"a",`, "read", a2),
			callDelta(`"index":1,"id":"b",`, "read", readB.Args)},
		"llama.cpp's objects": {delta(`{"tool_calls":[{"function":{"name":"read","arguments":` + readA.Args + `}},
			{"function":{"name":"read","arguments":` + readB.Args + `}}]}`)},
	} {
		t.Run(name, func(t *testing.T) {
			calls := ask(t, serve(t, stream(append(deltas, finish("stop"))...)).model(fleet.OpenAI, "any"), firstRequest()).Message.Calls
			equal(t, "calls", withoutIDs(calls...), withoutIDs(readA, readB))
			if len(calls) == 2 && (calls[0].ID == calls[1].ID || calls[0].ID == "" || calls[1].ID == "") {
				t.Errorf("got %+v, want distinct ids", calls)
			}
		})
	}
}

func TestCallWithoutArgumentsGetsAnEmptyObject(t *testing.T) {
	s := serve(t, stream(callDelta(`"id":"a",`, "setup", ""), finish("tool_calls")))
	equal(t, "calls", ask(t, s.model(fleet.OpenAI, "any"), firstRequest()).Message.Calls, []llm.ToolCall{{ID: "a", Name: "setup", Args: "{}"}})
}

func TestCallThatLeaksIntoTheTextDoesNotRun(t *testing.T) {
	for _, text := range []string{
		`read {"path":"a.go"}`,
		`<｜DSML｜tool_calls><｜DSML｜invoke name="read"></｜DSML｜invoke></｜DSML｜tool_calls>`,
		`[TOOL_REQUEST]{"name":"read","arguments":{}}[END_TOOL_REQUEST]`,
	} {
		reply := ask(t, serve(t, textResponse(fleet.OpenAI, text)).model(fleet.OpenAI, "deepseek"), firstRequest())
		equal(t, "message", reply.Message, llm.Message{From: llm.Assistant, Text: text})
	}
}

func TestClosingStopDoesNotHideACutOff(t *testing.T) {
	s := serve(t, stream(delta(`{"reasoning_content":"Hm"}`), finish("length"), finish("stop")))
	equal(t, "cut off", ask(t, s.model(fleet.OpenAI, "any"), firstRequest()).CutOff, true)
}

func TestUsageInEachVendorsForm(t *testing.T) {
	usage := func(fields string) string { return `{"choices":[],"usage":{` + fields + `}}` }
	for name, c := range map[string]struct {
		chunk string
		want  *llm.Usage
	}{
		"DeepSeek": {usage(`"prompt_tokens":140,"completion_tokens":20,"prompt_cache_hit_tokens":40,"prompt_cache_miss_tokens":100`),
			&scriptedUsage},
		"Kimi":   {`{"choices":[{"delta":{},"usage":{"prompt_tokens":140,"completion_tokens":20,"cached_tokens":40}}]}`, &scriptedUsage},
		"Gemini": {usage(`"prompt_tokens":100,"completion_tokens":20,"total_tokens":620`), &llm.Usage{Input: 100, Output: 520}},
		"OpenRouter": {usage(`"prompt_tokens":150,"completion_tokens":20,"completion_tokens_details":{"reasoning_tokens":5},
			"prompt_tokens_details":{"cached_tokens":40,"cache_write_tokens":10}`), &llm.Usage{Input: 100, Cached: 40, CacheWrite: 10, Output: 20}},
		"none":      {`{"choices":[],"usage":null}`, nil},
		"zeros":     {usage(`"prompt_tokens":0,"completion_tokens":0`), nil},
		"no output": {usage(`"prompt_tokens":100`), nil},
		"negative":  {usage(`"prompt_tokens":100,"completion_tokens":-20`), nil},
		"absurd":    {usage(`"prompt_tokens":9000000000000000000,"completion_tokens":20`), nil},
	} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, stream(delta(`{"content":"Hello."}`), finish("stop"), c.chunk))
			equal(t, "usage", ask(t, s.model(fleet.OpenAI, "any"), firstRequest()).Usage, c.want)
			equalJSON(t, s.last().body, "stream_options.include_usage", "true")
		})
	}
}

func TestOutputLimitHasTheNameThatTheServerReads(t *testing.T) {
	s := serve(t, textResponse(fleet.OpenAI, "Hello."))
	for id, want := range map[string]string{"gpt-6-luna": `{"max_completion_tokens":1000}`, "gpt-oss:20b": `{"max_tokens":1000}`} {
		m := s.model(fleet.OpenAI, "gpt")
		m.ID = id
		ask(t, m, firstRequest())
		equalJSON(t, s.last().body, "{max_tokens,max_completion_tokens}", want)
	}
}

// The model is served under an alias, so only the server's error reveals its quirk.
func TestNextAttemptAllowsForTheQuirk(t *testing.T) {
	for errorText, content := range map[string]func(request) bool{
		"Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.": func(r request) bool {
			return !r.body.Get("max_tokens").Exists() && r.body.Get("max_completion_tokens").Int() == 1000
		},
		"The `reasoning_content` in the thinking mode must be passed back to the API.": func(r request) bool {
			return r.body.Get("messages.2.reasoning_content").Exists()
		},
		"thinking is enabled but reasoning_content is missing in assistant tool call message at index 2": func(r request) bool {
			return r.body.Get("messages.2.reasoning_content").Str != ""
		},
		"Function call is missing a thought_signature in functionCall parts.": func(r request) bool {
			return r.body.Get("messages.2.tool_calls.0.extra_content.google.thought_signature").Exists()
		},
		"property 'reasoning' is unsupported":    func(r request) bool { return !r.body.Get("messages.4.reasoning").Exists() },
		"Unknown parameter: stream_options":      func(r request) bool { return !r.body.Get("stream_options").Exists() },
		"Conversation roles must alternate user": func(r request) bool { return r.body.Get("messages.@reverse.0.content").Str == "One.\n\nTwo." },
	} {
		t.Run(errorText[:25], func(t *testing.T) {
			s := serveWith(t, func(_ int, r request) http.Handler {
				if content(r) {
					return textResponse(fleet.OpenAI, "Hello.")
				}
				return response{status: 400, body: anthropicError("invalid_request_error", errorText)}
			})
			req := withReply(firstRequest(), llm.Message{From: llm.Assistant, Calls: []llm.ToolCall{readA}})
			req.Messages = append(req.Messages,
				llm.Message{From: llm.Assistant, Text: "So.", Echo: &llm.Echo{Model: "alias", Data: []byte(`{"reasoning":"Hm"}`)}},
				llm.Message{From: llm.User, Text: "One."}, llm.Message{From: llm.User, Text: "Two."})
			model := connect(t, s.model(fleet.OpenAI, "alias"), longTimeout)
			fail(t, model, req, llm.Transient)
			if _, err := model.Complete(t.Context(), req); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestErrorThatPersistsDespiteTheQuirkIsARefusal(t *testing.T) {
	s := serve(t, response{status: 400, body: openAIError("", "Unknown parameter: stream_options")})
	model := connect(t, s.model(fleet.OpenAI, "any"), longTimeout)
	fail(t, model, firstRequest(), llm.Transient)
	fail(t, model, firstRequest(), llm.Refused)
}

func TestSilentTruncationByALocalServer(t *testing.T) {
	// This conversation has about 20,000 tokens, of which the last turn has 3,000.
	long := firstRequest()
	long.Messages[1].Text = strings.Repeat("twelve words ", 8500)
	long = withReply(long, llm.Message{From: llm.Assistant, Calls: []llm.ToolCall{readA}})
	long.Messages[3].Text = strings.Repeat("other words ", 1500)
	ruled := firstRequest()
	ruled.Messages[1].Text = strings.Repeat(strings.Repeat("-", 80)+"\n", 1000)

	for name, c := range map[string]struct {
		tier      fleet.Tier
		req       llm.Request
		read      int
		truncated bool
	}{
		"all was read":             {fleet.Local, long, 20_000, false},
		"the context is full":      {fleet.Local, long, 4096, true},
		"only the last turn":       {fleet.Local, long, 3100, true},
		"text that has few tokens": {fleet.Local, ruled, 2000, false},
		"a hosted model":           {fleet.Commodity, long, 4096, false},
	} {
		for kind := range dialects {
			t.Run(name+"/"+string(kind), func(t *testing.T) {
				r := textResponse(kind, "Hello.")
				r.body = strings.NewReplacer(`tokens":140`, fmt.Sprint(`tokens":`, c.read), `tokens":100`, fmt.Sprint(`tokens":`, c.read),
					`tokens":40`, `tokens":0`).Replace(r.body)
				m := serve(t, r).model(kind, "qwen")
				m.Tier = c.tier
				if !c.truncated {
					equal(t, "text", ask(t, m, c.req).Message.Text, "Hello.")
					return
				}
				f := fail(t, connect(t, m, longTimeout), c.req, llm.Overflow)
				contains(t, f.Hint, "OLLAMA_CONTEXT_LENGTH")
				equal(t, "usage", f.Usage, &llm.Usage{Input: int64(c.read), Output: 20})
			})
		}
	}
}
