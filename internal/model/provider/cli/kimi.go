package cli

import (
	"bytes"
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/model/provider/turns"
)

var kimi = program{
	name:     "kimi",
	npm:      "@moonshot-ai/kimi-code@2.1.0",
	loginEnv: []string{"KIMI_CODE_HOME"},
	overhead: 4000,
	invoke:   invokeKimi,
	read:     readKimi,
	conclude: readKimiRecord,
}

const kimiAgent = "---\nname: bob\ndescription: A model without tools\ntools: []\n---\n"

// invokeKimi puts the whole prompt in the agent's file, because kimi does not read standard input.
func invokeKimi(m *fleet.Model, p prompt, dir string) invocation {
	// kimi expands ${cwd} and similar variables, and has no escape for them. A variable that is always empty
	// keeps "$" and "{" apart until the expansion is over.
	text := strings.ReplaceAll(p.system+"\n"+p.transcript, "${", "$${role_additional}{")
	return invocation{
		args: []string{"-p", "Write your next message.", "--model", m.ID, "--output-format", "stream-json",
			"--agent-file", filepath.Join(dir, "agent.md")},
		env: []string{
			"KIMI_MODEL_MAX_COMPLETION_TOKENS=" + strconv.Itoa(m.MaxOutput),
			"KIMI_LOOP_MAX_ATTEMPTS_PER_STEP=1",
			"KIMI_CODE_NO_AUTO_UPDATE=1",
			"KIMI_DISABLE_TELEMETRY=1",
		},
		files: map[string]string{"agent.md": kimiAgent + text},
	}
}

func readKimi(o *outcome, line gjson.Result) bool {
	o.session = cmp.Or(line.Get("session_id").Str, o.session)
	if line.Get("role").Str != "assistant" {
		return false
	}
	o.addText(line.Get("content").Str)
	o.finish = "stop"
	return true
}

// readKimiRecord reads the usage and the real finish reason from kimi's record of the session. Without the
// record they stay unknown.
func readKimiRecord(o *outcome) {
	home := cmp.Or(os.Getenv("KIMI_CODE_HOME"), filepath.Join(os.Getenv("HOME"), ".kimi-code"))
	paths, _ := fs.Glob(os.DirFS(home), "sessions/*/"+o.session+"/agents/main/wire.jsonl")
	if len(paths) != 1 {
		return
	}
	record, _ := os.ReadFile(filepath.Join(home, paths[0]))
	var sum llm.Usage
	for line := range bytes.Lines(record) {
		entry := gjson.ParseBytes(line)
		if entry.Get("type").Str == "usage.record" {
			u := entry.Get("usage")
			sum.Input += u.Get("inputOther").Int()
			sum.Cached += u.Get("inputCacheRead").Int()
			sum.CacheWrite += u.Get("inputCacheCreation").Int()
			sum.Output += u.Get("output").Int()
		}
		o.finish = cmp.Or(entry.Get("event.finishReason").Str, o.finish)
		// null means that the server gave no finish reason.
		if entry.Get("message.meta.finish.finishReason").Raw == "null" {
			o.abortBrokenStream()
			return
		}
	}
	o.usage = turns.ValidUsage(sum)
}
