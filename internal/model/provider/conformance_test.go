package provider_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"bob/internal/base/llm"
	"bob/internal/base/testkit"
	"bob/internal/config/fleet"
	"bob/internal/model/provider"
)

// subject is one combination of a provider kind and a tool style, which must pass the conformance suite.
type subject struct {
	kind  fleet.Kind
	tools fleet.ToolStyle
}

var subjects = []subject{
	{fleet.OpenAI, fleet.NativeTools}, {fleet.OpenAI, fleet.TextTools},
	{fleet.OpenAIResponses, fleet.NativeTools}, {fleet.OpenAIResponses, fleet.TextTools},
	{fleet.Anthropic, fleet.NativeTools}, {fleet.Anthropic, fleet.TextTools},
	{fleet.ClaudeCLI, fleet.TextTools}, {fleet.CodexCLI, fleet.TextTools},
	{fleet.KimiCLI, fleet.TextTools}, {fleet.OpenCodeCLI, fleet.TextTools},
}

// scriptedModel is a model that follows a scenario, and records what it was sent.
type scriptedModel struct {
	*fleet.Model
	reached func() bool
	// prompt returns the prompt of the latest call.
	prompt func() string
	// settings returns the headers of that call, or the program's environment.
	settings func() string
}

func (s subject) newScriptedModel(t *testing.T, sc scenario) scriptedModel {
	if s.kind.IsCLI() {
		f, m := newFakeProgram(t, s.kind, programs[s.kind](sc))
		return scriptedModel{m,
			func() bool { return f.recorded("pid") != "" },
			func() string { return f.recorded("prompt") },
			func() string { return f.recorded("env") }}
	}
	if s.tools == fleet.TextTools {
		sc.text = inTextProtocol(sc)
		sc.calls = nil
	}
	srv := serve(t, dialects[s.kind].respond(sc))
	m := srv.model(s.kind, "any")
	m.Tools = s.tools
	return scriptedModel{m,
		func() bool { return len(srv.requests()) > 0 },
		func() string { return srv.last().body.Raw },
		func() string { return fmt.Sprint(srv.last().header) }}
}

func TestConformance(t *testing.T) {
	for _, s := range subjects {
		t.Run(fmt.Sprint(s.kind, ",", s.tools), func(t *testing.T) {
			t.Run("text", s.text)
			t.Run("images", s.images)
			t.Run("calls and results", s.callsAndResults)
			if s.kind.IsCLI() && testing.Short() {
				// Each further case starts a dozen processes.
				return
			}
			t.Run("cut off", s.cutOff)
			t.Run("ends early", s.endsEarly)
			t.Run("stalls", s.stalls)
			t.Run("cancelled", s.cancelled)
			t.Run("classes", s.classes)
			t.Run("hides keys", s.hidesKeys)
			t.Run("inherits nothing", s.inheritsNothing)
			if !s.kind.IsCLI() {
				t.Run("says who calls", s.saysWhoCalls)
			}
		})
	}
}

func (s subject) text(t *testing.T) {
	st := s.newScriptedModel(t, scenario{text: "It holds <nothing> & \"é\"."})
	reply := ask(t, st.Model, firstRequest())
	want := llm.Reply{Message: llm.Message{From: llm.Assistant, Text: "It holds <nothing> & \"é\"."}, Usage: &scriptedUsage}
	// The other programs do not say which model answered.
	if !s.kind.IsCLI() || s.kind == fleet.ClaudeCLI {
		want.ServedBy = servedBy
	}
	equal(t, "reply", reply, want)
	contains(t, st.prompt(), "asked-for", "Be brief.", "What is in a.go?", "Read a file.")
	equal(t, "has overhead", provider.Overhead(st.Model) > 0, s.tools == fleet.TextTools)
}

func (s subject) images(t *testing.T) {
	st := s.newScriptedModel(t, scenario{text: "A button."})
	req := firstRequest()
	req.Messages[1].Images = []llm.Image{{PNG: []byte("pixels"), Width: 1260, Height: 784}}
	if s.kind.IsCLI() {
		f := fail(t, connect(t, st.Model, longTimeout), req, llm.Refused)
		equal(t, "turned down for nothing", f.Unbilled && !st.reached(), true)
		return
	}
	// The truncation check of a local model must accept that few tokens were counted for the image.
	st.Tier = fleet.Local
	ask(t, st.Model, req)
	wantImage := map[fleet.Kind]string{
		fleet.OpenAI:          `{"type":"image_url","image_url":{"url":"data:image/png;base64,cGl4ZWxz"}}`,
		fleet.OpenAIResponses: `{"type":"input_image","image_url":"data:image/png;base64,cGl4ZWxz","detail":"high"}`,
		fleet.Anthropic:       `{"type":"image","source":{"type":"base64","media_type":"image/png","data":"cGl4ZWxz"}}`,
	}
	contains(t, st.prompt(), "What is in a.go?", wantImage[s.kind])
	equal(t, "images in the journal", len(throughJournal(t, req).Images()), 0)
}

func (s subject) callsAndResults(t *testing.T) {
	st := s.newScriptedModel(t, scenario{text: "Looking.", calls: []llm.ToolCall{readA, readB}})
	reply := ask(t, st.Model, firstRequest()).Message
	equal(t, "text", reply.Text, "Looking.")
	equal(t, "calls", withoutIDs(reply.Calls...), withoutIDs(readA, readB))
	ids := map[string]bool{"": true}
	for _, c := range reply.Calls {
		ids[c.ID] = true
	}
	equal(t, "distinct ids", len(ids)-1, 2)

	ask(t, st.Model, throughJournal(t, withReply(firstRequest(), reply)))
	contains(t, st.prompt(), "Looking.", "contents of a.go", "contents of b é.go")
	equal(t, "mentions of the second file", strings.Count(st.prompt(), "b é.go"), 2)
	if s.tools == fleet.NativeTools {
		equal(t, "mentions of an id", strings.Count(st.prompt(), `"call_b"`), 2)
	}
}

func (s subject) cutOff(t *testing.T) {
	st := s.newScriptedModel(t, scenario{text: "Looking.", calls: []llm.ToolCall{{ID: "call_a", Name: "read", Args: `{"path":"a`}}, ending: cutOff})
	reply := ask(t, st.Model, firstRequest())
	equal(t, "cut off", reply.CutOff, true)
	if len(reply.Message.Calls) != 1 {
		t.Fatalf("got %+v, want one call", reply.Message)
	}
	contains(t, reply.Message.Calls[0].Args, `{"path":"a`)

	ask(t, st.Model, withReply(firstRequest(), reply.Message))
	lacks(t, strings.ReplaceAll(st.prompt(), `\"`, `"`), `{"path":"a`)
}

func (s subject) endsEarly(t *testing.T) {
	st := s.newScriptedModel(t, scenario{text: "Looking.", calls: []llm.ToolCall{readA}, ending: endsEarly})
	f := fail(t, connect(t, st.Model, longTimeout), firstRequest(), llm.Transient)
	if f.Unbilled || f.Usage != nil {
		t.Errorf("got %+v, want a call that is charged at its worst", f)
	}
}

func (s subject) stalls(t *testing.T) {
	testkit.Slow(t)
	st := s.newScriptedModel(t, scenario{text: "Look", ending: stalls})
	// This is long enough for several keep-alives.
	stall := 150 * time.Millisecond
	if s.kind.IsCLI() && s.kind != fleet.ClaudeCLI {
		stall /= 3
	}
	contains(t, fail(t, connect(t, st.Model, stall), firstRequest(), llm.Transient).Message, "stalled")
}

func (s subject) cancelled(t *testing.T) {
	st := s.newScriptedModel(t, scenario{text: "Look", ending: stalls})
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		for ctx.Err() == nil && !st.reached() {
			time.Sleep(5 * time.Millisecond)
		}
	}()
	_, err := connect(t, st.Model, time.Hour).Complete(ctx, firstRequest())
	if _, blamed := errors.AsType[*llm.Failure](err); blamed || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}

func (s subject) classes(t *testing.T) {
	for class, sc := range map[llm.FailureClass]scenario{
		llm.Transient:  {status: 503, errorText: "Try later"},
		llm.QuotaSpent: {status: 429, errorText: "You have reached your usage limit"},
		llm.Permanent:  {status: 401, errorText: "Who are you?"},
		llm.Overflow:   {status: 400, errorText: "prompt is too long"},
		llm.Refused:    {status: 400, errorText: "Content Exists Risk"},
	} {
		f := fail(t, connect(t, s.newScriptedModel(t, sc).Model, longTimeout), firstRequest(), class)
		contains(t, f.Message, sc.errorText)
		equal(t, "unbilled after "+f.Message, f.Unbilled, true)
	}
}

func (s subject) hidesKeys(t *testing.T) {
	secret := key
	// bob does not know a program's token, and recognises it by its form.
	if s.kind.IsCLI() {
		secret = "sk-made-up-token-0123456789"
	}
	// The key is repeated so often that one copy spans the point where the message is shortened.
	st := s.newScriptedModel(t, scenario{status: 401, errorText: "Bad key \x1b[31m" + strings.Repeat(secret+" ", 200)})
	f := fail(t, connect(t, st.Model, longTimeout), firstRequest(), llm.Permanent)
	contains(t, f.Message, "Bad key [key]")
	lacks(t, fmt.Sprintf("%v %+v", &f, f), secret[:5], "\x1b", "\n")
}

func (s subject) inheritsNothing(t *testing.T) {
	elsewhere := serve(t, response{status: 500})
	for _, name := range []string{"OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "ANTHROPIC_API_KEY",
		"ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_USE_BEDROCK", "CODEX_API_KEY", "CODEX_ACCESS_TOKEN", "KIMI_MODEL_API_KEY", "ZAI_API_KEY"} {
		t.Setenv(name, "inherited")
	}
	for _, vendor := range []string{"OPENAI", "ANTHROPIC"} {
		t.Setenv(vendor+"_BASE_URL", elsewhere.url+"/inherited")
		t.Setenv(vendor+"_CUSTOM_HEADERS", "X-Custom: inherited")
	}
	st := s.newScriptedModel(t, scenario{text: "Hello."})
	st.Provider.Key = ""
	ask(t, st.Model, firstRequest())
	lacks(t, st.settings(), "=inherited", "inherited]", "/inherited", "Authorization", "X-Api-Key")
	equal(t, "requests elsewhere", len(elsewhere.requests()), 0)
}

func (s subject) saysWhoCalls(t *testing.T) {
	st := s.newScriptedModel(t, scenario{text: "Hello."})
	ask(t, st.Model, firstRequest())
	contains(t, st.settings(), "X-Bob-Call:[r1/parser/worker]", "User-Agent:[bob]", "Authorization:[Bearer "+key+"]")
	lacks(t, st.settings(), "Stainless")
}
