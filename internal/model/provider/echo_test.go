package provider_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"bob/internal/base/llm"
	"bob/internal/base/testkit"
	"bob/internal/config/fleet"
)

const signature = `{"google":{"thought_signature":"SIGNED"}}`

// thinker is a model that reasons, and then calls readA. Everything that only that model may be sent holds
// THOUGHT or SIGNED.
type thinker struct {
	kind   fleet.Kind
	family string
	reply  response
	// path is where want must appear in the next request.
	path string
	want string
}

func chatThinker(family, path, want string, deltas ...string) thinker {
	events := append(deltas, callDelta(`"index":0,"id":"call_a",`, "read", readA.Args), finish("stop"))
	return thinker{fleet.OpenAI, family, stream(events...), "messages.2." + path, want}
}

var (
	claudeThinks = thinker{fleet.Anthropic, "claude", stream(slices.Concat([]string{messageStart},
		contentBlock(0, `{"type":"thinking","thinking":""}`, `{"type":"thinking_delta","thinking":"THOUGHT <a>"}`,
			`{"type":"signature_delta","signature":"SIGNED1"}`),
		textBlock(1, "Looking."),
		contentBlock(2, `{"type":"redacted_thinking","data":"SIGNED2"}`),
		contentBlock(3, `{"type":"thinking","thinking":""}`, `{"type":"signature_delta","signature":"SIGNED3"}`),
		callBlock(4, readA), messageEnd("tool_use"))...),
		"messages.1.content", `[{"type":"thinking","thinking":"THOUGHT <a>","signature":"SIGNED1"},{"type":"text","text":"Looking."},
			{"type":"redacted_thinking","data":"SIGNED2"},{"type":"thinking","thinking":"","signature":"SIGNED3"},
			{"type":"tool_use","id":"call_a","name":"read","input":{"path":"a.go"}}]`}

	gptThinks = thinker{fleet.OpenAIResponses, "gpt", stream(
		itemDone(`{"type":"reasoning","id":"rs_1","status":"completed","summary":[],"encrypted_content":"SIGNED"}`),
		itemDone(callItem(readA)), responseEnd("")),
		"[store,include,input.2,input.3]", `[false,["reasoning.encrypted_content"],
			{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"SIGNED"},
			{"type":"function_call","id":"fc_call_a","call_id":"call_a","name":"read","arguments":"{\"path\":\"a.go\"}"}]`}
)

var thinkers = []thinker{
	claudeThinks, gptThinks,
	chatThinker("deepseek", "reasoning_content", `"THOUGHT <a>"`, delta(`{"reasoning_content":"THOUGHT"}`), delta(`{"reasoning_content":" <a>"}`)),
	chatThinker("vllm", "{reasoning,reasoning_content}", `{"reasoning":"THOUGHT"}`, delta(`{"reasoning":"THOUGHT"}`)),
	chatThinker("minimax", "content", `"<think>THOUGHT</think>\nLooking."`,
		delta(`{"content":"<think>THOUGHT</th"}`), delta(`{"content":"ink>\nLooking."}`)),
	chatThinker("openrouter", "{reasoning,reasoning_details}", `{"reasoning_details":[
			{"type":"reasoning.text","index":0,"text":"THOUGHT on","format":"f","signature":"SIGNED1"},
{"type":"reasoning.encrypted","data":"SIGNED2"}]}`,
		delta(`{"reasoning":"THOUGHT","reasoning_details":[{"type":"reasoning.text","index":0,"text":"THOUGHT","format":"f","signature":""}]}`),
		delta(`{"reasoning":" on","reasoning_details":[{"type":"reasoning.text","index":0,"text":" on","signature":"SIGNED1"}]}`),
		delta(`{"reasoning_details":[{"type":"reasoning.encrypted","data":"SIGNED2"}]}`)),
	chatThinker("gemini-apart", "tool_calls.#.extra_content", "["+signature+"]", delta(`{"extra_content":`+signature+`}`)),
	{fleet.OpenAI, "gemini", stream(callDelta(`"id":"call_a",`, "read", readA.Args),
		delta(`{"tool_calls":[{"extra_content":`+signature+`}]}`), finish("stop")),
		"messages.2.tool_calls.#.extra_content", "[" + signature + "]"},
}

// firstTurn lets the thinker reply to req, and returns the request that follows.
func (th thinker) firstTurn(t *testing.T, req llm.Request) (*server, *fleet.Model, llm.Request) {
	s := serve(t, th.reply)
	m := s.model(th.kind, th.family)
	reply := ask(t, m, req).Message
	lacks(t, reply.Text, "THOUGHT")
	return s, m, withReply(req, reply)
}

func TestReasoningGoesBackAlsoAfterAResume(t *testing.T) {
	for _, th := range thinkers {
		t.Run(th.family, func(t *testing.T) {
			req := firstRequest()
			// These bytes do not survive the journal's JSON.
			req.Messages[1].Text += " \xff\xfe"
			s, m, req := th.firstTurn(t, req)
			for _, req := range []llm.Request{req, throughJournal(t, req)} {
				ask(t, m, req)
				equalJSON(t, s.last().body, th.path, th.want)
			}
		})
	}
}

func TestNoModelIsSentAnothersReasoning(t *testing.T) {
	for _, th := range thinkers {
		_, _, req := th.firstTurn(t, firstRequest())
		for _, next := range subjects {
			t.Run(fmt.Sprint(th.family, "/", next), func(t *testing.T) {
				if next.kind.IsCLI() {
					testkit.Slow(t)
				}
				st := next.newScriptedModel(t, scenario{text: "Hello."})
				ask(t, st.Model, throughJournal(t, req))
				contains(t, st.prompt(), "contents of a.go")
				lacks(t, st.prompt(), "THOUGHT", "SIGNED", "rs_1", "fc_call_a")
			})
		}
	}
}

func TestStandInsForAnothersReasoning(t *testing.T) {
	_, _, req := gptThinks.firstTurn(t, firstRequest())
	for _, c := range []struct {
		kind               fleet.Kind
		family, path, want string
	}{
		{fleet.OpenAI, "deepseek", "messages.2.reasoning_content", `" "`},
		{fleet.OpenAI, "kimi", "messages.2.reasoning_content", `" "`},
		{fleet.OpenAI, "qwen", "messages.2.reasoning_content", ""},
		{fleet.OpenAI, "gemini", "messages.2.tool_calls.0.extra_content.google.thought_signature", `"skip_thought_signature_validator"`},
		{fleet.Anthropic, "deepseek", "messages.1.content.#.type", `["thinking","tool_use"]`},
		{fleet.Anthropic, "claude", "messages.1.content.#.type", `["tool_use"]`},
	} {
		s := serve(t, textResponse(c.kind, "Hello."))
		ask(t, s.model(c.kind, c.family), req)
		equalJSON(t, s.last().body, c.path, c.want)
	}
}

func TestEchoFromAModelThatHadTheNameBeforeIsIgnored(t *testing.T) {
	for _, th := range thinkers {
		_, _, req := th.firstTurn(t, firstRequest())
		for kind := range dialects {
			if kind != th.kind {
				s := serve(t, textResponse(kind, "Hello."))
				ask(t, s.model(kind, th.family), req)
				lacks(t, s.last().body.Raw, "THOUGHT", "SIGNED")
			}
		}
	}
}

func TestHistoryIsRepairedForAnyServer(t *testing.T) {
	req := withReply(firstRequest(), llm.Message{From: llm.Assistant, Calls: []llm.ToolCall{
		{ID: "functions.read:0", Name: "read", Args: `{"path":"a`}, {ID: "same", Name: "no such tool", Args: "[]"}}})
	req = withReply(req, llm.Message{From: llm.Assistant, Calls: []llm.ToolCall{{ID: "same", Name: "read", Args: "{}"}}})
	req.Messages = append(req.Messages, llm.Message{From: llm.Assistant}, llm.Message{From: llm.User, Text: "Go on."})
	before := throughJournal(t, req)

	for kind, paths := range map[fleet.Kind]struct{ calls, results string }{
		fleet.OpenAI:          {"messages.#.tool_calls|@flatten|#.id", "messages.#.tool_call_id"},
		fleet.OpenAIResponses: {`input.#(type=="function_call")#.call_id`, `input.#(type=="function_call_output")#.call_id`},
		fleet.Anthropic:       {"messages.#.content|@flatten|#.id", "messages.#.content|@flatten|#.tool_use_id"},
	} {
		s := serve(t, textResponse(kind, "Hello."))
		ask(t, s.model(kind, "any"), req)
		body := s.last().body
		equalJSON(t, body, paths.calls, `["bob_0","same","bob_2"]`)
		equalJSON(t, body, paths.results, `["bob_0","same","bob_2"]`)
		lacks(t, body.Raw, `path\":\"a`, "no such tool", `"[]"`)
		contains(t, body.Raw, "(empty)")
	}
	equal(t, "the caller's messages", req.Messages, before.Messages)

	s := serve(t, textResponse(fleet.OpenAI, "Hello."))
	ask(t, s.model(fleet.OpenAI, "kimi"), req)
	equalJSON(t, s.last().body, "messages.3.tool_call_id", `"functions.read:0"`)
}

func TestThinkingIsLeftOutOnceItsConversationChanges(t *testing.T) {
	for name, change := range map[string]func(*llm.Request){
		"the system prompt": func(r *llm.Request) { r.Messages[0].Text = "Be long." },
		"a message":         func(r *llm.Request) { r.Messages[1].Text = "[trimmed]" },
		"the tools":         func(r *llm.Request) { r.Tools = append(r.Tools, llm.Tool{Name: "setup"}) },
	} {
		t.Run(name, func(t *testing.T) {
			s, m, req := claudeThinks.firstTurn(t, firstRequest())
			change(&req)
			// Thinking that comes after the change is valid for the new conversation.
			ask(t, m, withReply(req, ask(t, m, req).Message))
			equalJSON(t, s.last().body, "messages.1.content.#.type", `["text","tool_use"]`)
			equalJSON(t, s.last().body, "messages.3.content.#.type", `["thinking","text","redacted_thinking","thinking","tool_use"]`)
		})
	}
}

func TestRejectedReasoningIsNotSentAgain(t *testing.T) {
	for errorText, th := range map[string]thinker{
		anthropicError("invalid_request_error", "The block is bound to a different conversation"): claudeThinks,
		anthropicError("invalid_request_error", "Invalid `signature` in `thinking` block"):        claudeThinks,
		openAIError("invalid_encrypted_content", "It could not be verified"):                      gptThinks,
	} {
		_, _, req := th.firstTurn(t, firstRequest())
		s := serve(t, response{status: 400, body: errorText}, th.reply)
		model := connect(t, s.model(th.kind, th.family), longTimeout)
		fail(t, model, req, llm.Transient)
		if _, err := model.Complete(t.Context(), req); err != nil {
			t.Fatal(err)
		}
		lacks(t, s.last().body.Raw, "SIGNED", "fc_call_a")
	}
}

func TestReasoningThatWasCutOffIsNotSentBack(t *testing.T) {
	for kind, r := range map[fleet.Kind]response{
		fleet.Anthropic: stream(slices.Concat([]string{messageStart},
			contentBlock(0, `{"type":"thinking","thinking":"THOUGHT"}`), messageEnd("max_tokens"))...),
		fleet.OpenAIResponses: stream(itemDone(`{"type":"reasoning","id":"rs_1","encrypted_content":"SIGNED"}`), responseEnd("max_output_tokens")),
	} {
		reply := ask(t, serve(t, r).model(kind, "any"), firstRequest())
		equal(t, string(kind), reply, llm.Reply{Message: llm.Message{From: llm.Assistant}, CutOff: true, Usage: &scriptedUsage, ServedBy: servedBy})
	}
}

func TestReasoningKeepsItsItemWhenCallsTravelInText(t *testing.T) {
	s := serve(t, stream(itemDone(`{"type":"reasoning","id":"rs_1","encrypted_content":"SIGNED"}`),
		itemDone(messageItem(inTextProtocol(scenario{calls: []llm.ToolCall{readA}}))), responseEnd("")))
	m := s.model(fleet.OpenAIResponses, "gpt")
	m.Tools = fleet.TextTools
	ask(t, m, withReply(firstRequest(), ask(t, m, firstRequest()).Message))
	equalJSON(t, s.last().body, "input.#.id", `["rs_1","msg_1"]`)
}

// A provider's cache hits only if each request begins with the one before.
func TestEachRequestExtendsTheLast(t *testing.T) {
	for _, th := range thinkers {
		s, m, req := th.firstTurn(t, firstRequest())
		for range 3 {
			req = throughJournal(t, withReply(req, ask(t, m, req).Message))
		}
		earlier := ""
		for _, r := range s.requests() {
			history := strings.ReplaceAll(r.body.Get("[tools,system,input,messages]").Raw, `,"cache_control":`+ephemeral, "")
			if !strings.HasPrefix(history, earlier) {
				t.Errorf("%s: %s\ndoes not extend %s", th.family, history, earlier)
			}
			earlier = strings.TrimSuffix(history, "]]")
		}
	}
}
