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
	// taggedCall matches the start of a call. A tag with no JSON after it is only a mention of the tag.
	taggedCall = regexp.MustCompile("(?:```\\w+\\s*)?<tool_call>\\s*(?:```\\w*\\s*)?(\\{)")
	// untaggedCall matches a call without tags. Small models often leave them out, or use a code fence
	// instead.
	untaggedCall = regexp.MustCompile("(?m)^(?:```\\w*\\s*)?(\\{)\\s*\"name\"\\s*:")
	// callEnd matches what may follow a call's JSON. Anything else means that a stray quote ended the JSON
	// early.
	callEnd        = regexp.MustCompile("^[\\s}`]*(</tool_call>[\\s`]*|<tool_call>|$)")
	inventedResult = regexp.MustCompile(`(?m)^<tool_(response|result)`)
	callName       = regexp.MustCompile(`"name"\s*:\s*"([^"]*)"`)
)

// parse splits a reply into its text and its tool calls. An incomplete call comes last, with arguments that
// are not JSON, so that it cannot run.
func parse(reply string, tools []llm.Tool) (text string, calls []llm.ToolCall) {
	at := taggedCall.FindStringSubmatchIndex(reply)
	if at == nil {
		return parseUntagged(reply, tools)
	}
	text = strings.TrimSpace(reply[:at[0]])
	for {
		call, rest := readCall(reply[at[2]:])
		calls = append(calls, call)
		reply = rest
		at = taggedCall.FindStringSubmatchIndex(rest)
		// A call that follows a result that the model made up is dropped, since it depends on that result.
		if at == nil || inventedResult.MatchString(reply[:at[0]]) {
			return text, calls
		}
	}
}

// parseUntagged accepts bare JSON as a call only if it names a tool, and either it is complete and ends the
// reply, or the reply holds nothing but calls.
func parseUntagged(reply string, tools []llm.Tool) (string, []llm.ToolCall) {
	at := untaggedCall.FindStringSubmatchIndex(reply)
	if at == nil {
		return reply, nil
	}
	call, rest := readCall(reply[at[2]:])
	if isOffered(call, tools) && rest == "" && json.Valid([]byte(call.Args)) {
		return strings.TrimSpace(reply[:at[0]]), []llm.ToolCall{call}
	}
	if calls := parseBareCalls(reply, tools); calls != nil {
		return "", calls
	}
	return reply, nil
}

// parseBareCalls reads a reply that holds only bare calls, up to the first broken one. It returns nil for any
// other reply.
func parseBareCalls(reply string, tools []llm.Tool) (calls []llm.ToolCall) {
	reply = strings.TrimSpace(reply)
	for reply != "" {
		if at := untaggedCall.FindStringSubmatchIndex(reply); at == nil || at[2] != 0 {
			return nil
		}
		_, rest := scanObject(reply)
		call, _ := readCall(strings.TrimSuffix(reply, rest))
		if !isOffered(call, tools) {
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

func isOffered(call llm.ToolCall, tools []llm.Tool) bool {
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
	call = llm.ToolCall{Name: doc.Get("name").Str, Args: findArguments(doc)}
	return call, rest[len(strings.TrimSuffix(end[0], openTag)):]
}

// findArguments returns a call's arguments, which are under one of the common keys, or else beside the name.
func findArguments(call gjson.Result) string {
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

// scanObject returns the JSON object at the start of s, and what follows it. It fixes the two mistakes that
// are unambiguous: a raw line break or tab in a string, and a missing last brace after complete arguments.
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
