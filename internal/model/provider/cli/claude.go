package cli

import (
	"cmp"
	"path/filepath"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/model/provider/anthropic"
	"bob/internal/model/provider/fault"
	"bob/internal/model/provider/turns"
)

var claude = program{
	name:     "claude",
	npm:      "@anthropic-ai/claude-code@2.1.358",
	login:    []string{"CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CONFIG_DIR"},
	streams:  true,
	overhead: 4000,
	invoke:   invokeClaude,
	read:     readClaude,
}

func invokeClaude(m *fleet.Model, p prompt, dir string) invocation {
	return invocation{
		args: []string{
			"-p", "--model", m.ID, "--system-prompt-file", filepath.Join(dir, "system.md"),
			"--output-format", "stream-json", "--verbose", "--include-partial-messages",
			"--tools", "", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence",
			"--restricted", // ignores settings files, where a key could be set
			"--safe-mode",  // ignores CLAUDE.md, hooks and plugins
		},
		env: []string{
			"CLAUDE_CODE_MAX_OUTPUT_TOKENS=" + strconv.Itoa(m.MaxOutput),
			"CLAUDE_CODE_MAX_RETRIES=0",
			"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", // an @path in the prompt is only text
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
			"DISABLE_COMPACT=1",
		},
		files: map[string]string{"system.md": p.system},
		stdin: p.transcript,
	}
}

func readClaude(o *outcome, line gjson.Result) bool {
	switch line.Get("type").Str {
	case "system":
		if tool := line.Get("tools.0"); tool.Exists() {
			o.armed(tool.String())
		}
		// It names a stored key whether or not it has a subscription to use first.
		if source := line.Get("apiKeySource").Str; source != "" && source != "none" {
			o.abort(llm.Permanent, "it has an API key that it may bill, from "+source,
				"log out of claude and in again with the subscription, or use kind anthropic")
		}
	case "user": // claude tells the model to go on from where it was
		o.broke()
	case "stream_event":
		return readClaudeStream(o, line.Get("event"))
	case "rate_limit_event":
		info := line.Get("rate_limit_info")
		if at := info.Get("resetsAt").Int(); at > 0 && info.Get("status").Str == "rejected" {
			o.reset = time.Unix(at, 0)
		}
		if info.Get("isUsingOverage").Bool() {
			o.abort(llm.QuotaSpent, "the plan is spent, and more would be billed as extra usage", "")
		}
	case "result":
		o.usage = turns.ValidUsage(anthropic.Usage(line.Get("usage")))
		if line.Get("is_error").Bool() { // its subtype is "success" all the same
			o.complaint = fault.Response{Status: int(line.Get("api_error_status").Int()),
				Body: cmp.Or(line.Get("result").Str, line.Get("errors.0").Str, line.Get("subtype").Str)}
			return false
		}
		o.text.Reset()
		o.text.WriteString(line.Get("result").Str)
		o.finish = cmp.Or(line.Get("stop_reason").Str, "end_turn")
		o.servedBy = cmp.Or(o.servedBy, line.Get("modelUsage.@keys.0").Str)
	}
	return false
}

// readClaudeStream follows the API's own events. After a reply that is cut off,
// claude would ask three more times and then report only an error.
func readClaudeStream(o *outcome, event gjson.Result) bool {
	delta := event.Get("delta")
	switch event.Get("type").Str {
	case "message_start":
		o.text.Reset()
		o.servedBy = event.Get("message.model").Str
		o.tally = anthropic.Usage(event.Get("message.usage"))
	case "content_block_delta":
		o.text.WriteString(delta.Get("text").Str)
		return cmp.Or(delta.Get("text").Str, delta.Get("thinking").Str, delta.Get("signature").Str) != ""
	case "message_delta":
		if stop := delta.Get("stop_reason").Str; stop == cutOff || fault.FromFinishReason(stop) != nil {
			o.tally.Output = event.Get("usage.output_tokens").Int()
			o.finish = stop
			o.usage = turns.ValidUsage(o.tally)
			o.halt = true
		}
	}
	return false
}
