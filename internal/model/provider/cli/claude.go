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
	loginEnv: []string{"CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CONFIG_DIR"},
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
			// This ignores settings files, in which an API key could be set.
			"--restricted",
			// This ignores CLAUDE.md, hooks and plugins.
			"--safe-mode",
		},
		env: []string{
			"CLAUDE_CODE_MAX_OUTPUT_TOKENS=" + strconv.Itoa(m.MaxOutput),
			"CLAUDE_CODE_MAX_RETRIES=0",
			// This keeps an @path in the prompt from attaching that file.
			"CLAUDE_CODE_DISABLE_ATTACHMENTS=1",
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
			o.abortForOwnTool(tool.String())
		}
		// claude names a stored key here even if it also has a subscription that it would use first.
		if source := line.Get("apiKeySource").Str; source != "" && source != "none" {
			o.abort(llm.Permanent, "it has an API key that it may bill, from "+source,
				"log out of claude and in again with the subscription, or use kind anthropic")
		}
	case "user":
		// claude sends a user message only to make the model continue a broken reply.
		o.abortBrokenStream()
	case "stream_event":
		return readClaudeStream(o, line.Get("event"))
	case "rate_limit_event":
		info := line.Get("rate_limit_info")
		at := info.Get("resetsAt").Int()
		if at > 0 && info.Get("status").Str == "rejected" {
			o.reset = time.Unix(at, 0)
		}
		if info.Get("isUsingOverage").Bool() {
			o.abort(llm.QuotaSpent, "the plan is spent, and more would be billed as extra usage", "")
		}
	case "result":
		o.usage = turns.ValidUsage(anthropic.Usage(line.Get("usage")))
		// The subtype is "success" even for an error.
		if line.Get("is_error").Bool() {
			o.serverError = fault.Response{Status: int(line.Get("api_error_status").Int()),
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

// readClaudeStream reads the API's own events, which claude relays. It stops claude after a reply that is cut
// off, because claude would ask three more times and then report only an error.
func readClaudeStream(o *outcome, event gjson.Result) bool {
	delta := event.Get("delta")
	switch event.Get("type").Str {
	case "message_start":
		o.text.Reset()
		o.servedBy = event.Get("message.model").Str
		o.partialUsage = anthropic.Usage(event.Get("message.usage"))
	case "content_block_delta":
		o.text.WriteString(delta.Get("text").Str)
		return cmp.Or(delta.Get("text").Str, delta.Get("thinking").Str, delta.Get("signature").Str) != ""
	case "message_delta":
		if stop := delta.Get("stop_reason").Str; stop == finishCutOff || fault.FromFinishReason(stop) != nil {
			o.partialUsage.Output = event.Get("usage.output_tokens").Int()
			o.finish = stop
			o.usage = turns.ValidUsage(o.partialUsage)
			o.halt = true
		}
	}
	return false
}
