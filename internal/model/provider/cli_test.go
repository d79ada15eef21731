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
	"bob/internal/config/fleet"
)

func TestProgramRunsInAnEmptyFolderWithOnlyItsOwnLogin(t *testing.T) {
	t.Setenv("CLAUDE_CODE_OAUTH_TOKEN", "made-up")
	t.Setenv("SOMETHING_NEW", "1")
	for kind, play := range programs {
		f, m := newFake(t, kind, play(scene{text: "Hello."}))
		ask(t, m, opening())
		equal(t, "the working folder", f.saw("folder"), "")
		equal(t, string(kind)+" has claude's login", strings.Contains(f.saw("env"), "OAUTH_TOKEN=made-up"), kind == fleet.ClaudeCLI)
		lacks(t, f.saw("env"), "SOMETHING_NEW")
		if _, err := os.Stat(filepath.Dir(f.saw("cwd"))); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: the prompt's folder is left: %v", kind, err)
		}
	}
}

func TestPromptMayBeLongerThanAnArgument(t *testing.T) {
	req := opening()
	for i := range req.Messages {
		req.Messages[i].Text = strings.Repeat("wörd ", 50_000)
	}
	for kind, play := range programs {
		f, m := newFake(t, kind, play(scene{text: "Hello."}))
		ask(t, m, req)
		equal(t, string(kind), strings.Count(f.saw("prompt"), "wörd"), 100_000)
	}
}

func TestProgramFailures(t *testing.T) {
	reset := time.Now().Add(3 * time.Hour)
	limit := func(more string) string {
		return fmt.Sprintf(`{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":%d%s}}`, reset.Unix(), more)
	}
	for name, c := range map[string]struct {
		kind  fleet.Kind
		run   run
		class llm.FailureClass
		says  string
		waits bool
	}{
		"claude's window": {fleet.ClaudeCLI, run{exit: 1, stdout: []string{limit(""),
			`{"type":"result","subtype":"success","is_error":true,"api_error_status":429,"result":"You've hit your 5-hour limit"}`}},
			llm.QuotaSpent, "5-hour limit", true},
		"claude's extra usage": {fleet.ClaudeCLI, run{stdout: append([]string{limit(`,"isUsingOverage":true`)}, claudeRun(scene{text: "Paid."}).stdout...)},
			llm.QuotaSpent, "extra usage", true},
		"claude's stored key": {fleet.ClaudeCLI, run{repeat: `{"type":"system","subtype":"init","apiKeySource":"/login managed key"}`},
			llm.Permanent, "API key", false},
		"claude's logout": {fleet.ClaudeCLI, run{exit: 1, stdout: []string{`{"type":"result","is_error":true,"result":"Not logged in · Please run /login"}`}},
			llm.Permanent, "log in to", false},
		"claude's refusal": {fleet.ClaudeCLI, run{repeat: `{"type":"stream_event","event":` + messageEnd("refusal")[0] + `}`},
			llm.Refused, "refusal", false},
		"claude's own tool": {fleet.ClaudeCLI, run{repeat: `{"type":"system","subtype":"init","tools":["Bash"]}`}, llm.Permanent, "Bash is on", false},
		"codex's window": {fleet.CodexCLI, run{exit: 1, stdout: []string{
			`{"type":"turn.failed","error":{"message":"You’ve hit your usage limit. Or try again at ` + reset.Format("Jan 2th, 2006 3:04 PM") + `."}}`}},
			llm.QuotaSpent, "usage limit", true},
		"codex's own tool": {fleet.CodexCLI, run{repeat: `{"type":"item.started","item":{"type":"command_execution"}}`},
			llm.Permanent, "command_execution is on", false},
		"kimi's window": {fleet.KimiCLI, run{exit: 1, stderr: "error: provider.auth_error: 403 You've reached your weekly usage limit"},
			llm.QuotaSpent, "usage limit", false},
		"opencode's wrong endpoint": {fleet.OpenCodeCLI, run{exit: 1, stdout: []string{
			`{"type":"error","error":{"data":{"statusCode":429,"responseBody":"{\"error\":{\"code\":\"1113\",\"message\":\"No\"}}"}}}`}},
			llm.Permanent, "coding-plan endpoint", false},
		"opencode's own tool": {fleet.OpenCodeCLI, run{repeat: `{"type":"tool_use","part":{"tool":"bash","state":{"status":"completed"}}}`},
			llm.Permanent, "bash is on", false},
		"another version":       {fleet.ClaudeCLI, run{exit: 1, stderr: "error: unknown option '--restricted'"}, llm.Permanent, "npm install", false},
		"no output":             {fleet.CodexCLI, run{}, llm.Transient, "exit 0 without a reply", false},
		"a crash after a reply": {fleet.KimiCLI, run{exit: 1, stdout: kimiRun(scene{text: "It"}).stdout}, llm.Transient, "exit 1", false},
		"a flood":               {fleet.CodexCLI, run{stdout: []string{strings.Repeat("x", 9<<20)}}, llm.Transient, "far more", false},
	} {
		t.Run(name, func(t *testing.T) {
			program, m := newFake(t, c.kind, c.run)
			f := fail(t, connect(t, m, patience), opening(), c.class)
			contains(t, f.Error(), c.says)
			equal(t, "waits for hours", f.Wait > time.Hour, c.waits)
			pid, err := strconv.Atoi(program.saw("pid"))
			if err != nil || !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
				t.Errorf("process %d is left: %v", pid, err)
			}
		})
	}
}

func TestMissingProgramIsLasting(t *testing.T) {
	m := newModel(&fleet.Provider{Kind: fleet.CodexCLI, Command: filepath.Join(t.TempDir(), "absent")}, "gpt")
	f := fail(t, connect(t, m, patience), opening(), llm.Permanent)
	contains(t, f.Hint, "npm install -g @openai/codex@")
	equal(t, "unbilled", f.Unbilled, true)
}

func TestCodexMayReconnectBeforeItReplies(t *testing.T) {
	r := codexRun(scene{text: "Hello."})
	r.stdout = append([]string{"A notice.", `{"type":"error","message":"Reconnecting... 1/5 (timeout)"}`}, r.stdout...)
	_, m := newFake(t, fleet.CodexCLI, r)
	equal(t, "text", ask(t, m, opening()).Message.Text, "Hello.")
}

func TestKimiWithoutItsRecordHasUnknownUsage(t *testing.T) {
	_, m := newFake(t, fleet.KimiCLI, run{stdout: []string{`{"role":"assistant","content":"Hello."}`}})
	equal(t, "reply", ask(t, m, opening()), llm.Reply{Message: llm.Message{From: llm.Assistant, Text: "Hello."}})
}
