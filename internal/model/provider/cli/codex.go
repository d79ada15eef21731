package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"bob/internal/config/fleet"
	"bob/internal/model/provider/turns"
)

var codex = program{
	name:     "codex",
	npm:      "@openai/codex@0.177.3",
	loginEnv: []string{"CODEX_HOME"},
	overhead: 4000,
	invoke:   invokeCodex,
	read:     readCodex,
}

// codexCatalog describes a model that has no tools. No flag removes the tools
// that codex's own catalog gives a model, among them one that runs code.
const codexCatalog = `{"models": [{"slug": %[1]s, "display_name": %[1]s, "base_instructions": %[2]s,
"shell_type": "disabled", "experimental_supported_tools": [], "supported_reasoning_levels": [],
"visibility": "list", "supported_in_api": true, "priority": 0, "support_verbosity": false,
"truncation_policy": {"mode": "tokens", "limit": 10000}}]}`

var codexSettings = []string{
	"approval_policy=never", "web_search=disabled", "agents.enabled=false", "analytics.enabled=false",
	"tools.experimental_request_user_input.enabled=false", "skills.include_instructions=false",
	"project_doc_max_bytes=0", "include_environment_context=false", "include_permissions_instructions=false",
}

// codexFeatures are turned off through settings, because --disable fails on a name that a later version has
// dropped.
var codexFeatures = []string{
	"apps", "browser_use", "code_mode_host", "computer_use", "goals", "hooks", "image_generation", "multi_agent", "plugins",
	"shell_snapshot", "shell_tool", "sleep_tool", "tool_suggest", "unbounded_connection_retries", "unified_exec", "view_image",
}

func invokeCodex(m *fleet.Model, p prompt, dir string) invocation {
	args := []string{
		"exec", "--json", "--model", m.ID, "--sandbox", "read-only",
		"--skip-git-repo-check", "--ephemeral", "--ignore-user-config", "--ignore-rules",
		"-c", "model_catalog_json=" + quote(filepath.Join(dir, "models.json")),
	}
	for _, setting := range codexSettings {
		args = append(args, "-c", setting)
	}
	for _, feature := range codexFeatures {
		args = append(args, "-c", "features."+feature+"=false")
	}
	return invocation{
		args:  append(args, "-"),
		files: map[string]string{"models.json": fmt.Sprintf(codexCatalog, quote(m.ID), quote(p.system))},
		stdin: p.transcript,
	}
}

func readCodex(o *outcome, line gjson.Result) bool {
	switch line.Get("type").Str {
	case "item.started", "item.completed":
		switch kind := line.Get("item.type").Str; kind {
		case "agent_message":
			if line.Get("type").Str == "item.completed" {
				o.addText(line.Get("item.text").Str)
			}
			return true
		case "reasoning":
			return true
		case "command_execution", "file_change", "mcp_tool_call", "web_search":
			o.abortForOwnTool(kind)
		}
	case "error", "turn.failed":
		message := cmp.Or(line.Get("error.message").Str, line.Get("message").Str)
		switch {
		case strings.Contains(message, "reason: max_output_tokens"):
			o.finish = finishCutOff
			o.serverError.Body = ""
			o.halt = true
		case o.text.Len() > 0 && strings.HasPrefix(message, "Reconnecting"):
			o.abortBrokenStream()
		default:
			o.serverError.Body = message
		}
	case "turn.completed":
		u := line.Get("usage")
		o.usage = turns.UsageWithCache(u.Get("input_tokens").Int(), u.Get("cached_input_tokens").Int(),
			u.Get("cache_write_input_tokens").Int(), u.Get("output_tokens").Int())
		o.finish = "stop"
		// codex has recovered from any earlier error.
		o.serverError.Body = ""
	}
	return false
}
