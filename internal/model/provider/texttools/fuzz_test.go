package texttools

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzParse(f *testing.F) {
	const call = `{"name": "read", "arguments": {"path":"a"}}`
	for _, reply := range []string{
		"So.<tool_call>" + call + "</tool_call><tool_call>" + call,
		"```json\n" + call + "\n```",
		call + "\n" + call,
		`<tool_call>{"name":"write","args":"{\"text\":\"}\"}"`,
		"<tool_call>{\"name\":\"read\",\"path\":\"a\nb\"}</tool_call>\n<tool_response>",
	} {
		f.Add(reply)
	}
	f.Fuzz(func(t *testing.T, reply string) {
		text, calls := parse(reply, tools)
		if !strings.Contains(reply, text) || len(calls) == 0 && text != reply || len(calls) > strings.Count(reply, "{") {
			t.Errorf("got %q and %+q", text, calls)
		}
		for _, call := range calls {
			if !strings.Contains(reply, openTag) && !isOffered(call, tools) {
				t.Errorf("prose was taken for the call %+q", call)
			}
		}
		if !utf8.ValidString(reply) {
			return
		}

		// Inside an argument, the same reply must be read as plain text.
		var args strings.Builder
		encoder := json.NewEncoder(&args)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(map[string]string{"text": reply}); err != nil {
			t.Fatal(err)
		}
		_, calls = parse(openTag+`{"name":"write","arguments":`+args.String()+"}"+closeTag, tools)
		if len(calls) != 1 {
			t.Fatalf("as an argument it gives %+q", calls)
		}
		var got map[string]string
		err := json.Unmarshal([]byte(calls[0].Args), &got)
		if err != nil || !reflect.DeepEqual(got, map[string]string{"text": reply}) {
			t.Errorf("as an argument it gives %+q", calls)
		}
	})
}
