package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/model/provider/fault"
	"bob/internal/model/provider/turns"
)

var opencode = program{
	name:     "opencode",
	npm:      "opencode-ai@1.19.5",
	overhead: 4000,
	invoke:   invokeOpenCode,
	read:     readOpenCode,
}

// openCodeConfig gives bob an agent of its own, whose ban on tools overrides anything that the user's
// configuration allows.
const openCodeConfig = `{"share": "disabled", "snapshot": false, "compaction": {"auto": false},
"agent": {"bob": {"mode": "primary", "prompt": %s, "permission": {"*": "deny"}}}}`

func invokeOpenCode(m *fleet.Model, p prompt, dir string) invocation {
	return invocation{
		// Without a title, opencode would spend a second call on generating one.
		args: []string{"run", "--pure", "--format", "json", "--agent", "bob", "--title", "bob", "--model", m.ID},
		env: []string{
			"OPENCODE_CONFIG_CONTENT=" + fmt.Sprintf(openCodeConfig, quote("{file:"+filepath.Join(dir, "system.md")+"}")),
			`OPENCODE_PERMISSION={"*":"deny"}`,
			"OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX=" + strconv.Itoa(m.MaxOutput),
			"OPENCODE_DISABLE_PROJECT_CONFIG=1",
			"OPENCODE_DISABLE_CLAUDE_CODE=1",
			"OPENCODE_DISABLE_AUTOUPDATE=1",
		},
		files: map[string]string{"system.md": p.system},
		stdin: p.transcript,
	}
}

func readOpenCode(o *outcome, line gjson.Result) bool {
	part := line.Get("part")
	switch line.Get("type").Str {
	case "text":
		o.addText(part.Get("text").Str)
		return true
	case "tool_use":
		if part.Get("state.status").Str == "completed" && part.Get("tool").Str != "invalid" {
			o.abortForOwnTool(part.Get("tool").Str)
		}
	case "step_finish":
		t := part.Get("tokens")
		o.usage = turns.ValidUsage(llm.Usage{Input: t.Get("input").Int(), Cached: t.Get("cache.read").Int(),
			CacheWrite: t.Get("cache.write").Int(), Output: t.Get("output").Int() + t.Get("reasoning").Int()})
		switch reason := part.Get("reason").Str; reason {
		case "length":
			o.finish = finishCutOff
		case "unknown", "other", "tool-calls":
			// After these, opencode would call the model again.
			o.abortBrokenStream()
		default:
			o.finish = cmp.Or(strings.ReplaceAll(reason, "-", "_"), "stop")
		}
	case "error":
		data := line.Get("error.data")
		o.serverError = fault.Response{Status: int(data.Get("statusCode").Int()),
			Body: cmp.Or(data.Get("responseBody").Str, data.Get("message").Str, line.Get("error").Raw)}
	}
	return false
}
