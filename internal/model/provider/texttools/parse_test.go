package texttools

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bob/internal/base/llm"
)

// TestMain fixes the seed, unless -rapid.seed gives another.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

var tools = []llm.Tool{{Name: "read"}, {Name: "write"}}

func TestParse(t *testing.T) {
	const call = `{"name": "read", "arguments": {"path":"a"}}`
	read := []llm.ToolCall{{Name: "read", Args: `{"path":"a"}`}}
	for name, c := range map[string]struct {
		reply, text string
		calls       []llm.ToolCall
	}{
		"no closing tag":     {"So.<tool_call>" + call, "So.", read},
		"a fence inside":     {"<tool_call>\n```json\n" + call + "\n```\n</tool_call>", "", read},
		"a fence outside":    {"```xml\n<tool_call>" + call + "</tool_call>\n```", "", read},
		"a fence for tags":   {"So.\n```json\n" + call + "\n```", "So.", read},
		"no tags":            {call, "", read},
		"a brace too many":   {"<tool_call>" + call + "}</tool_call>", "", read},
		"a brace too few":    {"<tool_call>" + call[:len(call)-1] + "</tool_call>", "", read},
		"parameters":         {`<tool_call>{"name":"read","parameters":{"path":"a"}}`, "", read},
		"arguments as text":  {`<tool_call>{"name":"read","arguments":"{\"path\":\"a\"}"}`, "", read},
		"arguments beside":   {`<tool_call>{"name":"read","path":"a"}`, "", read},
		"an invented result": {"<tool_call>" + call + "</tool_call>\n<tool_response>ok</tool_response>\n<tool_call>" + call, "", read},
		"a raw line break": {
			"<tool_call>{\"name\":\"read\",\"arguments\":{\"path\":\"a\nb\"}}", "",
			[]llm.ToolCall{{Name: "read", Args: `{"path":"a\u000ab"}`}},
		},
		"talk of the tag":      {"Use <tool_call> tags.", "Use <tool_call> tags.", nil},
		"JSON that is no call": {`{"name": "bob"}`, `{"name": "bob"}`, nil},
		"an example in prose":  {call + "\nwould read it.", call + "\nwould read it.", nil},
		"two without tags":     {call + "\n\n" + call, "", append(read, read...)},
		"two after prose":      {"Either\n" + call + "\n" + call, "Either\n" + call + "\n" + call, nil},
	} {
		if text, calls := parse(c.reply, tools); text != c.text || !reflect.DeepEqual(calls, c.calls) {
			t.Errorf("%s: got %q and %+v", name, text, calls)
		}
	}
}

func TestBrokenCallCannotRun(t *testing.T) {
	for _, reply := range []string{
		`<tool_call>{"name":"write","arguments":{"content":"say "}}" twice"}}</tool_call>`,
		`<tool_call>{"name":"write","arguments":{"content":"a",}}</tool_call>`,
		`{"name":"write","arguments":{"content":"a" "b"}}`,
		`<tool_call>{"name":"write","arguments":{"content":"a"</tool_call>`,
		`<tool_call>{"name":"write","arguments":{"content":"\d"}}</tool_call>`,
	} {
		if _, calls := parse(reply, tools); len(calls) != 1 || calls[0].Name != "write" || json.Valid([]byte(calls[0].Args)) {
			t.Errorf("%s: got %+v", reply, calls)
		}
	}
}

func joined(pieces ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 12), func(s []string) string { return strings.Join(s, "") })
}

var (
	prose = joined("word", " ", "\n", "é", "{", "}", `"`, "<", "```go\nx\n```\n")
	// tricky generates text from all the pieces that mean something to the parser.
	tricky = joined("a", "é", " ", "\n", "\t", `\`, `"`, "{", "}", "<", ",", "```", openTag, closeTag, "\n<tool_response>", "</tool_response>",
		`{"name": "read"`, `, "arguments": `, `{"name":"read","arguments":{}}`)

	anyCall = rapid.Custom(func(t *rapid.T) llm.ToolCall {
		var args strings.Builder
		enc := json.NewEncoder(&args)
		enc.SetEscapeHTML(false)
		if err := enc.Encode(rapid.MapOfN(rapid.SampledFrom([]string{"name", "path", "arguments"}), tricky, 0, 3).Draw(t, "args")); err != nil {
			t.Fatal(err)
		}
		return llm.ToolCall{Name: rapid.SampledFrom(tools).Draw(t, "tool").Name, Args: strings.TrimSpace(args.String())}
	})
)

// formatReply returns a reply as it appears in the model's next request.
func formatReply(text string, calls []llm.ToolCall) string {
	return flatten([]llm.Message{{From: llm.Assistant, Text: text, Calls: calls}})[0].Text
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		said := strings.TrimSpace(prose.Draw(t, "text"))
		made := rapid.SliceOfN(anyCall, 1, 3).Draw(t, "calls")
		if text, calls := parse(formatReply(said, made), tools); text != said || !reflect.DeepEqual(calls, made) {
			t.Fatalf("got %q and %+v", text, calls)
		}
	})
}

func TestReplyCutAnywhereYieldsNoOtherCall(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		made := rapid.SliceOfN(anyCall, 1, 2).Draw(t, "calls")
		reply := formatReply("So.", made)
		for cut := range len(reply) {
			_, calls := parse(reply[:cut], tools)
			for i, c := range calls {
				if json.Valid([]byte(c.Args)) && (i >= len(made) || c != made[i]) {
					t.Fatalf("%q yields %+v", reply[:cut], c)
				}
			}
		}
	})
}

func TestAnyReplyIsTextOrCalls(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		reply := tricky.Draw(t, "start") + rapid.String().Draw(t, "middle") + tricky.Draw(t, "end")
		text, calls := parse(reply, tools)
		if len(calls) == 0 && text != reply || !strings.HasPrefix(strings.TrimSpace(reply), strings.TrimSpace(text)) {
			t.Fatalf("the text became %q", text)
		}
		for i, c := range calls {
			if strings.HasPrefix(c.Args, openTag) && i != len(calls)-1 {
				t.Fatalf("a call follows a broken one: %+v", calls)
			}
		}
	})
}

func TestResultCannotCloseItsFrame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		result := tricky.Draw(t, "result")
		framed := flatten([]llm.Message{{From: llm.ToolResult, Text: result}})[0].Text
		closing := framed[strings.LastIndexByte(framed, '\n')+1:]
		if !strings.Contains(framed, result) || strings.Count(framed, closing) != 1 {
			t.Fatalf("got %q", framed)
		}
	})
}

func TestOverheadBoundsWhatTheProtocolAdds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		req := llm.Request{Tools: tools, Messages: []llm.Message{{From: llm.User, Text: "Go."}}}
		for _, c := range rapid.SliceOfN(anyCall, 0, 40).Draw(t, "calls") {
			c.ID = "call_0123456789"
			req.Messages = append(req.Messages, llm.Message{From: llm.Assistant, Calls: []llm.ToolCall{c}},
				llm.Message{From: llm.ToolResult, CallID: c.ID, Text: tricky.Draw(t, "result")})
		}
		sent := 0
		for _, m := range addToolInstructions(flatten(req.Messages), tools) {
			sent += len(m.Text)
		}
		if sent > req.Size()+Overhead() {
			t.Fatalf("%d bytes are sent for %d", sent, req.Size())
		}
	})
}
