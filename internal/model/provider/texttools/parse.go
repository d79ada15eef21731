package texttools

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"bob/internal/base/llm"
)

const (
	openTag  = "<tool_call>"
	closeTag = "</tool_call>"
)

var (
	// A tag in the middle of a sentence, with no JSON after it, is only talked about.
	tagged = regexp.MustCompile("(?:```\\w+\\s*)?<tool_call>\\s*(?:```\\w*\\s*)?(\\{)")
	// Small models often leave the tags out, or put a code fence in their place.
	untagged = regexp.MustCompile("(?m)^(?:```\\w*\\s*)?(\\{)\\s*\"name\"\\s*:")
	// Anything else after the JSON means that a stray quote ended it early.
	callEnd  = regexp.MustCompile("^[\\s}`]*(</tool_call>[\\s`]*|<tool_call>|$)")
	invented = regexp.MustCompile(`(?m)^<tool_(response|result)`)
	callName = regexp.MustCompile(`"name"\s*:\s*"([^"]*)"`)
)

// parse parts a reply into what it says and the calls it makes. A call that is
// not whole comes last, with arguments that are not JSON, so that it cannot run.
func parse(reply string, tools []llm.Tool) (text string, calls []llm.ToolCall) {
	at := tagged.FindStringSubmatchIndex(reply)
	if at == nil {
		return parseUntagged(reply, tools)
	}
	text = strings.TrimSpace(reply[:at[0]])
	for {
		call, rest := readCall(reply[at[2]:])
		calls = append(calls, call)
		reply = rest
		at = tagged.FindStringSubmatchIndex(rest)
		// A call after a result that the model made up rests on nothing.
		if at == nil || invented.MatchString(reply[:at[0]]) {
			return text, calls
		}
	}
}

// parseUntagged takes bare JSON for a call only if it names a tool, and either
// is whole and ends the reply, or the reply holds nothing but calls.
func parseUntagged(reply string, tools []llm.Tool) (string, []llm.ToolCall) {
	at := untagged.FindStringSubmatchIndex(reply)
	if at == nil {
		return reply, nil
	}
	if call, rest := readCall(reply[at[2]:]); offered(call, tools) && rest == "" && json.Valid([]byte(call.Args)) {
		return strings.TrimSpace(reply[:at[0]]), []llm.ToolCall{call}
	}
	if calls := onlyCalls(reply, tools); calls != nil {
		return "", calls
	}
	return reply, nil
}

// onlyCalls reads a reply that is bare calls and no prose, up to the first that is broken.
func onlyCalls(reply string, tools []llm.Tool) (calls []llm.ToolCall) {
	for reply = strings.TrimSpace(reply); reply != ""; {
		if at := untagged.FindStringSubmatchIndex(reply); at == nil || at[2] != 0 {
			return nil
		}
		_, rest := scanObject(reply)
		call, _ := readCall(strings.TrimSuffix(reply, rest))
		if !offered(call, tools) {
			return nil
		}
		calls = append(calls, call)
		if !json.Valid([]byte(call.Args)) {
			break
		}
		reply = strings.TrimSpace(rest)
	}
	return calls
}

func offered(call llm.ToolCall, tools []llm.Tool) bool {
	return slices.ContainsFunc(tools, func(t llm.Tool) bool { return t.Name == call.Name })
}

// readCall reads the call whose JSON begins s, and returns what follows it.
func readCall(s string) (call llm.ToolCall, rest string) {
	object, rest := scanObject(s)
	end := callEnd.FindStringSubmatch(rest)
	if end == nil || !json.Valid(object) {
		if name := callName.FindStringSubmatch(s); name != nil {
			call.Name = name[1]
		}
		call.Args = openTag + s
		return call, ""
	}
	doc := gjson.ParseBytes(object)
	call = llm.ToolCall{Name: doc.Get("name").Str, Args: arguments(doc)}
	return call, rest[len(strings.TrimSuffix(end[0], openTag)):]
}

// arguments finds them under any usual key, or else beside the name.
func arguments(call gjson.Result) string {
	for _, key := range []string{"arguments", "parameters", "args"} {
		if args := call.Get(key); args.Exists() {
			return cmp.Or(args.String(), "{}")
		}
	}
	var fields []string
	for key, value := range call.ForEach {
		if key.Str != "name" {
			fields = append(fields, key.Raw+":"+value.Raw)
		}
	}
	return "{" + strings.Join(fields, ",") + "}"
}

// scanObject takes the JSON object that begins s. It mends the two slips that
// have only one reading: a raw line break or tab in a string, and a last brace
// missing after whole arguments.
func scanObject(s string) (object []byte, rest string) {
	depth := 0
	quoted := false
	for i := 0; i < len(s); i++ {
		c := s[i]
		switch {
		case quoted && c < ' ':
			object = fmt.Appendf(object, `\u%04x`, c)
			continue
		case quoted && c == '\\' && i+1 < len(s):
			object = append(object, c)
			i++
			c = s[i]
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{':
			depth++
		case c == '}':
			depth--
		case c == '<':
			if depth == 1 && strings.HasPrefix(s[i:], closeTag) && strings.HasSuffix(strings.TrimSpace(s[:i]), "}") {
				object = append(object, '}')
			}
			return object, s[i:]
		}
		object = append(object, c)
		if depth == 0 {
			return object, s[i+1:]
		}
	}
	return object, ""
}
