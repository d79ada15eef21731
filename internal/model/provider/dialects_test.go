package provider_test

import (
	"fmt"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
)

// scenario is what a scripted model does, independent of any dialect.
type scenario struct {
	text   string
	calls  []llm.ToolCall
	ending ending

	// status, if set, makes the server answer with errorText instead of a reply.
	status    int
	errorText string
}

type ending int

const (
	complete ending = iota
	// cutOff means that the output limit ends the reply.
	cutOff
	// endsEarly means that the stream closes before its finish reason.
	endsEarly
	// stalls means that only keep-alives follow the content.
	stalls
)

// scriptedUsage is the token count of every scripted reply.
var scriptedUsage = llm.Usage{Input: 100, Cached: 40, Output: 20}

const servedBy = "really-served"

// dialect encodes a scenario in one HTTP API.
type dialect struct {
	path      string
	events    func(scenario) (content, finish []string)
	keepAlive string
}

var dialects = map[fleet.Kind]dialect{
	fleet.OpenAI:          {"/chat/completions", chatEvents, ": keep-alive\n\n" + stream(delta(`{"content":""}`)).body},
	fleet.OpenAIResponses: {"/responses", responsesEvents, ":\n\n" + stream(`{"type":"keepalive"}`).body},
	fleet.Anthropic:       {"/v1/messages", anthropicEvents, stream(`{"type":"ping"}`).body},
}

func (d dialect) respond(s scenario) response {
	if s.status != 0 {
		return response{status: s.status, body: `{"error":{"message":` + quote(s.errorText) + `}}`}
	}
	content, finish := d.events(s)
	if s.ending == complete || s.ending == cutOff {
		return stream(append(content, finish...)...)
	}
	r := stream(content...)
	if s.ending == stalls {
		r.repeat = d.keepAlive
	}
	return r
}

// textResponse returns a complete reply that holds only text.
func textResponse(kind fleet.Kind, text string) response {
	return dialects[kind].respond(scenario{text: text})
}

// halves returns the two pieces in which s is streamed, as JSON strings.
func halves(s string) []string {
	runes := []rune(s)
	return []string{quote(string(runes[:len(runes)/2])), quote(string(runes[len(runes)/2:]))}
}

func (s scenario) reason(forText, forCalls, forCutOff string) string {
	switch {
	case s.ending == cutOff:
		return forCutOff
	case len(s.calls) > 0:
		return forCalls
	default:
		return forText
	}
}

func delta(fields string) string {
	return `{"id":"c1","model":"` + servedBy + `","choices":[{"index":0,"delta":` + fields + `}]}`
}

func finish(reason string) string {
	return `{"choices":[{"index":0,"delta":{},"finish_reason":"` + reason + `"}]}`
}

func chatEvents(s scenario) (content, end []string) {
	for _, half := range halves(s.text) {
		content = append(content, delta(`{"role":"assistant","content":`+half+`}`))
	}
	for i, c := range s.calls {
		const start = `{"tool_calls":[{"index":%d,"id":%q,"type":"function","function":{"name":%q}}]}`
		content = append(content, delta(fmt.Sprintf(start, i, c.ID, c.Name)))
		for _, half := range halves(c.Args) {
			content = append(content, delta(fmt.Sprintf(`{"tool_calls":[{"index":%d,"function":{"arguments":%s}}]}`, i, half)))
		}
	}
	return content, []string{
		finish(s.reason("stop", "tool_calls", "length")),
		`{"choices":[],"usage":{"prompt_tokens":140,"completion_tokens":20,"total_tokens":160,"prompt_tokens_details":{"cached_tokens":40}}}`,
		"[DONE]",
	}
}

const messageStart = `{"type":"message_start","message":{"id":"msg_1","type":"message","role":"assistant","content":[],
	"model":"` + servedBy + `","usage":{"input_tokens":100,"cache_read_input_tokens":40,"output_tokens":1}}}`

func contentBlock(index int, start string, deltas ...string) []string {
	events := []string{fmt.Sprintf(`{"type":"content_block_start","index":%d,"content_block":%s}`, index, start)}
	for _, d := range deltas {
		events = append(events, fmt.Sprintf(`{"type":"content_block_delta","index":%d,"delta":%s}`, index, d))
	}
	return append(events, fmt.Sprintf(`{"type":"content_block_stop","index":%d}`, index))
}

func textBlock(index int, text string) []string {
	h := halves(text)
	return contentBlock(index, `{"type":"text","text":""}`, `{"type":"text_delta","text":`+h[0]+`}`, `{"type":"text_delta","text":`+h[1]+`}`)
}

func callBlock(index int, c llm.ToolCall) []string {
	h := halves(c.Args)
	return contentBlock(index, fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":{}}`, c.ID, c.Name),
		`{"type":"input_json_delta","partial_json":`+h[0]+`}`, `{"type":"input_json_delta","partial_json":`+h[1]+`}`)
}

func messageEnd(reason string) []string {
	return []string{`{"type":"message_delta","delta":{"stop_reason":"` + reason + `"},"usage":{"output_tokens":20}}`, `{"type":"message_stop"}`}
}

func anthropicEvents(s scenario) (content, end []string) {
	content = append([]string{messageStart}, textBlock(0, s.text)...)
	for i, c := range s.calls {
		content = append(content, callBlock(i+1, c)...)
	}
	return content, messageEnd(s.reason("end_turn", "tool_use", "max_tokens"))
}

func itemDone(item string) string { return `{"type":"response.output_item.done","item":` + item + `}` }

func messageItem(text string) string {
	return `{"type":"message","id":"msg_1","role":"assistant","status":"completed",
		"content":[{"type":"output_text","annotations":[],"text":` + quote(text) + `}]}`
}

func callItem(c llm.ToolCall) string {
	return fmt.Sprintf(`{"type":"function_call","id":"fc_%s","call_id":%[1]q,"name":%q,"arguments":%s}`, c.ID, c.Name, quote(c.Args))
}

// responseEnd returns the last event of a response. The response is incomplete if a reason is given.
func responseEnd(reason string) string {
	status := "completed"
	details := "null"
	if reason != "" {
		status = "incomplete"
		details = `{"reason":"` + reason + `"}`
	}
	return fmt.Sprintf(`{"type":"response.%s","response":{"id":"resp_1","status":%[1]q,"incomplete_details":%s,"model":%q,
		"usage":{"input_tokens":140,"input_tokens_details":{"cached_tokens":40},"output_tokens":20,"total_tokens":160}}}`, status, details, servedBy)
}

func responsesEvents(s scenario) (content, end []string) {
	content = []string{`{"type":"response.created","response":{"id":"resp_1","status":"in_progress","error":null}}`, itemDone(messageItem(s.text))}
	for _, c := range s.calls {
		content = append(content, itemDone(callItem(c)))
	}
	return content, []string{responseEnd(s.reason("", "", "max_output_tokens"))}
}
