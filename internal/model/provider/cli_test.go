package provider_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"bob/internal/base/llm"
	"bob/internal/base/testkit"
	"bob/internal/config/fleet"
)

func TestProgramRunsInAnEmptyFolderWithOnlyItsOwnLogin(t *testing.T) {
	t.Setenv("CLAUDE_CODE_OAUTH_TOKEN", "made-up")
	t.Setenv("SOMETHING_NEW", "1")
	for kind, encode := range programs {
		f, m := newFakeProgram(t, kind, encode(scenario{text: "Hello."}))
		ask(t, m, firstRequest())
		equal(t, "the working folder", f.recorded("folder"), "")
		equal(t, string(kind)+" has claude's login", strings.Contains(f.recorded("env"), "OAUTH_TOKEN=made-up"), kind == fleet.ClaudeCLI)
		lacks(t, f.recorded("env"), "SOMETHING_NEW")
		if _, err := os.Stat(filepath.Dir(f.recorded("cwd"))); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: the prompt's folder is left: %v", kind, err)
		}
	}
}

func TestPromptMayBeLongerThanAnArgument(t *testing.T) {
	testkit.Slow(t)
	req := firstRequest()
	for i := range req.Messages {
		req.Messages[i].Text = strings.Repeat("wörd ", 50_000)
	}
	for kind, encode := range programs {
		f, m := newFakeProgram(t, kind, encode(scenario{text: "Hello."}))
		ask(t, m, req)
		equal(t, string(kind), strings.Count(f.recorded("prompt"), "wörd"), 100_000)
	}
}

func TestProgramFailures(t *testing.T) {
	reset := time.Now().Add(3 * time.Hour)
	limit := func(more string) string {
		return fmt.Sprintf(`{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":%d%s}}`, reset.Unix(), more)
	}
	for name, c := range map[string]struct {
		kind  fleet.Kind
		run   programRun
		class llm.FailureClass
		says  string
		waits bool
	}{
		"claude's window": {fleet.ClaudeCLI, programRun{exit: 1, stdout: []string{limit(""),
			`{"type":"result","subtype":"success","is_error":true,"api_error_status":429,"result":"You've hit your 5-hour limit"}`}},
			llm.QuotaSpent, "5-hour limit", true},
		"claude's extra usage": {fleet.ClaudeCLI,
			programRun{stdout: append([]string{limit(`,"isUsingOverage":true`)}, claudeRun(scenario{text: "Paid."}).stdout...)},
			llm.QuotaSpent, "extra usage", true},
		"claude's stored key": {fleet.ClaudeCLI, programRun{repeat: `{"type":"system","subtype":"init","apiKeySource":"/login managed key"}`},
			llm.Permanent, "API key", false},
		"claude's logout": {fleet.ClaudeCLI,
			programRun{exit: 1, stdout: []string{`{"type":"result","is_error":true,"result":"Not logged in · Please run /login"}`}},
			llm.Permanent, "log in to", false},
		"claude's refusal": {fleet.ClaudeCLI, programRun{repeat: `{"type":"stream_event","event":` + messageEnd("refusal")[0] + `}`},
			llm.Refused, "refusal", false},
		"claude's own tool": {fleet.ClaudeCLI, programRun{repeat: `{"type":"system","subtype":"init","tools":["Bash"]}`},
			llm.Permanent, "Bash is on", false},
		"codex's window": {fleet.CodexCLI, programRun{exit: 1, stdout: []string{
			`{"type":"turn.failed","error":{"message":"You’ve hit your usage limit. Or try again at ` +
				reset.Format("Jan 2th, 2006 3:04 PM") + `."}}`}},
			llm.QuotaSpent, "usage limit", true},
		"codex's own tool": {fleet.CodexCLI, programRun{repeat: `{"type":"item.started","item":{"type":"command_execution"}}`},
			llm.Permanent, "command_execution is on", false},
		"kimi's window": {fleet.KimiCLI, programRun{exit: 1, stderr: "error: provider.auth_error: 403 You've reached your weekly usage limit"},
			llm.QuotaSpent, "usage limit", false},
		"opencode's wrong endpoint": {fleet.OpenCodeCLI, programRun{exit: 1, stdout: []string{
			`{"type":"error","error":{"data":{"statusCode":429,"responseBody":"{\"error\":{\"code\":\"1113\",\"message\":\"No\"}}"}}}`}},
			llm.Permanent, "coding-plan endpoint", false},
		"opencode's own tool": {fleet.OpenCodeCLI, programRun{repeat: `{"type":"tool_use","part":{"tool":"bash","state":{"status":"completed"}}}`},
			llm.Permanent, "bash is on", false},
		"another version": {fleet.ClaudeCLI, programRun{exit: 1, stderr: "error: unknown option '--restricted'"},
			llm.Permanent, "npm install", false},
		"no output": {fleet.CodexCLI, programRun{}, llm.Transient, "exit 0 without a reply", false},
		"a crash after a reply": {fleet.KimiCLI, programRun{exit: 1, stdout: kimiRun(scenario{text: "It"}).stdout},
			llm.Transient, "exit 1", false},
		"a flood": {fleet.CodexCLI, programRun{stdout: []string{strings.Repeat("x", 9<<20)}}, llm.Transient, "far more", false},
	} {
		t.Run(name, func(t *testing.T) {
			program, m := newFakeProgram(t, c.kind, c.run)
			f := fail(t, connect(t, m, longTimeout), firstRequest(), c.class)
			contains(t, f.Error(), c.says)
			equal(t, "waits for hours", f.Wait > time.Hour, c.waits)
			pid, err := strconv.Atoi(program.recorded("pid"))
			if err != nil || !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
				t.Errorf("process %d is left: %v", pid, err)
			}
		})
	}
}

func TestMissingProgramIsPermanent(t *testing.T) {
	m := newModel(&fleet.Provider{Kind: fleet.CodexCLI, Command: filepath.Join(t.TempDir(), "absent")}, "gpt")
	f := fail(t, connect(t, m, longTimeout), firstRequest(), llm.Permanent)
	contains(t, f.Hint, "npm install -g @openai/codex@")
	equal(t, "unbilled", f.Unbilled, true)
}

func TestCodexMayReconnectBeforeItReplies(t *testing.T) {
	r := codexRun(scenario{text: "Hello."})
	r.stdout = append([]string{"A notice.", `{"type":"error","message":"Reconnecting... 1/5 (timeout)"}`}, r.stdout...)
	_, m := newFakeProgram(t, fleet.CodexCLI, r)
	equal(t, "text", ask(t, m, firstRequest()).Message.Text, "Hello.")
}

func TestKimiWithoutItsRecordHasUnknownUsage(t *testing.T) {
	_, m := newFakeProgram(t, fleet.KimiCLI, programRun{stdout: []string{`{"role":"assistant","content":"Hello."}`}})
	equal(t, "reply", ask(t, m, firstRequest()), llm.Reply{Message: llm.Message{From: llm.Assistant, Text: "Hello."}})
}
