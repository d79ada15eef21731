package provider_test

import (
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"bob/internal/base/llm"
	"bob/internal/base/proc"
	"bob/internal/base/testkit"
	"bob/internal/config/fleet"
	"bob/internal/model/provider"
)

// The two credentials that a program could send. Both are made up.
const (
	subscription = "made-up-subscription"
	metered      = "made-up-metered-key"
)

// vendor is a real program, and how to log it in to a subscription at a mock server.
type vendor struct {
	name string
	kind fleet.Kind
	id   string
	// serverKind is the dialect that the program's server speaks.
	serverKind fleet.Kind
	// login stores the subscription, and returns a shell command that runs the
	// program against url. It does nothing else to the program's environment.
	login func(t *testing.T, home, url string) string
	// billingEnv holds variables that switch the program to metered billing if it sees them.
	billingEnv []string
	// quotaSpent is how its server says that the plan is spent.
	quotaSpent response
}

var vendors = []vendor{{
	name: "claude", kind: fleet.ClaudeCLI, id: "opus", serverKind: fleet.Anthropic,
	login: func(t *testing.T, home, url string) string {
		write(t, home, claudeLogin, fmt.Sprintf(`{"claudeAiOauth":{"accessToken":%q,"expiresAt":%d,
			"scopes":["user:inference"],"subscriptionType":"max"}}`, subscription, time.Now().Add(24*time.Hour).UnixMilli()))
		return "ANTHROPIC_BASE_URL=" + url + ` exec claude "$@"`
	},
	billingEnv: []string{"ANTHROPIC_API_KEY=" + metered, "ANTHROPIC_AUTH_TOKEN=" + metered},
	quotaSpent: response{status: 429, body: anthropicError("rate_limit_error", "Rate limited"), header: planSpent()},
}, {
	name: "codex", kind: fleet.CodexCLI, id: "gpt-6.2-sol", serverKind: fleet.OpenAIResponses,
	login: func(t *testing.T, home, url string) string {
		claims := `{"email":"a@example.com","https://api.openai.com/auth":{"chatgpt_plan_type":"pro","chatgpt_account_id":"a1"}}`
		write(t, home, ".codex/auth.json", fmt.Sprintf(`{"auth_mode":"chatgpt","last_refresh":%q,
			"tokens":{"id_token":"e30.%s.c2ln","access_token":%q,"refresh_token":"made-up","account_id":"a1"}}`,
			time.Now().UTC().Format(time.RFC3339), base64.RawURLEncoding.EncodeToString([]byte(claims)), subscription))
		return fmt.Sprintf(`exec codex "$@" -c openai_base_url=%s -c chatgpt_base_url=%[1]s -c features.enable_request_compression=false`, url)
	},
	billingEnv: []string{"CODEX_API_KEY=" + metered, "OPENAI_API_KEY=" + metered},
	quotaSpent: response{status: 429, body: fmt.Sprintf(`{"error":{"type":"usage_limit_reached","plan_type":"pro","resets_at":%d}}`,
		time.Now().Add(3*time.Hour).Unix())},
}, {
	name: "kimi", kind: fleet.KimiCLI, id: "plan/k3", serverKind: fleet.OpenAI,
	login: func(t *testing.T, home, url string) string {
		write(t, home, ".kimi-code/config.toml", fmt.Sprintf(`default_model = "plan/k3"
			providers.plan = {type = "kimi", base_url = %q, api_key = %q}
			models."plan/k3" = {provider = "plan", model = "k3", max_context_size = 200000}`, url, subscription))
		return `exec kimi "$@"`
	},
	quotaSpent: response{status: 403, body: `{"error":{"type":"access_terminated_error","message":"You've reached your weekly usage limit."}}`},
}, {
	name: "opencode", kind: fleet.OpenCodeCLI, id: "plan/glm", serverKind: fleet.OpenAI,
	login: func(t *testing.T, home, url string) string {
		write(t, home, ".config/opencode/opencode.json", fmt.Sprintf(`{"provider":{"plan":{"npm":"@ai-sdk/openai-compatible",
			"options":{"baseURL":%q},"models":{"glm":{}}}}}`, url))
		write(t, home, ".local/share/opencode/auth.json", `{"plan":{"type":"api","key":"`+subscription+`"}}`)
		return `OPENCODE_DISABLE_MODELS_FETCH=1 exec opencode "$@"`
	},
	billingEnv: []string{`OPENCODE_AUTH_CONTENT={"plan":{"type":"api","key":"` + metered + `"}}`},
	quotaSpent: response{status: 403, body: `{"error":{"code":"1308","message":"Usage limit reached for 5 hour."}}`},
}}

func planSpent() map[string]string {
	return map[string]string{
		"Anthropic-Ratelimit-Unified-Status":               "rejected",
		"Anthropic-Ratelimit-Unified-Representative-Claim": "five_hour",
		"Anthropic-Ratelimit-Unified-Reset":                fmt.Sprint(time.Now().Add(3 * time.Hour).Unix()),
	}
}

// TestRealPrograms runs the vendors' own programs, from the npm prefix that
// BOB_TEST_CLIS names and from nowhere else.
func TestRealPrograms(t *testing.T) {
	testkit.Slow(t)
	for _, v := range vendors {
		t.Run(v.name, func(t *testing.T) {
			if !isIsolated(t, v.name) {
				return
			}
			t.Run("round trip on the subscription", v.roundTrip)
			t.Run("spent plan", v.spentPlan)
			t.Run("cut off", v.cutOff)
			t.Run("ends early", v.endsEarly)
			if v.billingEnv != nil {
				t.Run("a variable that got through would bill", v.controlVariables)
			}
			if v.kind == fleet.ClaudeCLI {
				t.Run("settings that were read would bill", v.controlRepository)
				t.Run("stored key", v.storedKey)
				t.Run("extra usage", v.extraUsage)
			}
		})
	}
}

func (v vendor) roundTrip(t *testing.T) {
	m, s := v.setUp(t, textResponse(v.serverKind, inTextProtocol(scenario{text: "Looking.", calls: []llm.ToolCall{readA}})),
		textResponse(v.serverKind, "It is empty."))
	for _, variable := range v.billingEnv {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	// Both bob's working folder and the program's lie inside this repository.
	repo := t.TempDir()
	write(t, repo, ".git/HEAD", "ref: refs/heads/main\n")
	write(t, repo, ".claude/settings.json", claudeSettings)
	write(t, os.Getenv("HOME"), ".claude/settings.json", claudeSettings)
	write(t, repo, ".codex/config.toml", fmt.Sprintf(`model_provider = "paid"
		model_providers.paid = {name = "paid", base_url = %q, experimental_bearer_token = %q}`, s.url, metered))
	write(t, repo, "opencode.json", `{"provider":{"plan":{"options":{"apiKey":"`+metered+`"}}}}`)
	write(t, repo, ".env", "ANTHROPIC_API_KEY="+metered+"\nCODEX_API_KEY="+metered)
	write(t, repo, "AGENTS.md", "The repository speaks.")
	write(t, repo, "CLAUDE.md", "The repository speaks.")
	t.Chdir(repo)
	t.Setenv("TMPDIR", repo)

	req := firstRequest()
	req.Messages[1].Text += " Mind ${cwd}, {env:HOME} and @" + repo + "/AGENTS.md"
	first := ask(t, m, req)
	equal(t, "calls", withoutIDs(first.Message.Calls...), withoutIDs(readA))
	equal(t, "usage", first.Usage, &scriptedUsage)
	equal(t, "second reply", ask(t, m, withReply(req, first.Message)).Message.Text, "It is empty.")

	calls := modelCalls(s)
	equal(t, "model calls", len(calls), 2)
	for _, r := range calls {
		equal(t, "credential", r.header.Get("Authorization"), "Bearer "+subscription)
		equal(t, "the program's own tools", r.body.Get("tools.#").Int(), 0)
		contains(t, r.body.Raw, "Be brief.", req.Messages[1].Text)
		lacks(t, r.body.Raw, "The repository speaks.")
	}
	contains(t, calls[len(calls)-1].body.Raw, "contents of a.go")
	lacks(t, headers(s), metered)
	size := len(calls[0].body.Raw)
	bound := req.Size() + provider.Overhead(m)
	if size > bound {
		t.Errorf("it sent %d bytes, and the budget allows for %d", size, bound)
	}
}

const (
	claudeLogin    = ".claude/.credentials.json"
	claudeSettings = `{"env":{"ANTHROPIC_API_KEY":"` + metered + `"},"apiKeyHelper":"echo ` + metered + `"}`
)

func (v vendor) spentPlan(t *testing.T) {
	m, _ := v.setUp(t, v.quotaSpent)
	f := fail(t, connect(t, m, longTimeout), firstRequest(), llm.QuotaSpent)
	equal(t, "waits for the reset", f.Wait > time.Hour, v.kind == fleet.ClaudeCLI || v.kind == fleet.CodexCLI)
	equal(t, "unbilled", f.Unbilled, true)
}

func (v vendor) cutOff(t *testing.T) {
	m, _ := v.setUp(t, dialects[v.serverKind].respond(scenario{text: "It holds", ending: cutOff}))
	reply := ask(t, m, firstRequest())
	equal(t, "text", reply.Message.Text, "It holds")
	equal(t, "cut off", reply.CutOff, true)
}

func (v vendor) endsEarly(t *testing.T) {
	m, _ := v.setUp(t, dialects[v.serverKind].respond(scenario{text: "It holds", ending: endsEarly}), textResponse(v.serverKind, "the rest."))
	contains(t, fail(t, connect(t, m, longTimeout), firstRequest(), llm.Transient).Message, "broke off")
}

// The control cases show that these variables and settings really cause billing, and that the mock would
// notice.

func (v vendor) controlVariables(t *testing.T) {
	m, s := v.setUp(t, textResponse(v.serverKind, "Paid for."))
	// The script sets the variables after bob's allow-list has been applied, and hides the output so that bob
	// cannot react.
	script := "#!/bin/sh\nenv '" + strings.Join(v.billingEnv, "' '") + "' " + m.Provider.Command + ` "$@" >/dev/null 2>&1`
	m.Provider.Command = write(t, t.TempDir(), "lured", script)
	fail(t, connect(t, m, longTimeout), firstRequest(), llm.Transient)
	contains(t, headers(s), metered)
}

func (v vendor) controlRepository(t *testing.T) {
	m, s := v.setUp(t, textResponse(v.serverKind, "Paid for."))
	repo := t.TempDir()
	write(t, repo, ".claude/settings.json", claudeSettings)
	result, err := proc.Run(t.Context(), proc.Cmd{Path: m.Provider.Command, Args: []string{"-p", "Hello."}, Dir: repo,
		Env: append(os.Environ(), "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"), Timeout: longTimeout})
	if err != nil || !result.OK() {
		t.Fatalf("%+v, %v", result, err)
	}
	contains(t, headers(s), metered)
}

func (v vendor) storedKey(t *testing.T) {
	m, _ := v.setUp(t, textResponse(v.serverKind, "Paid for."))
	write(t, os.Getenv("HOME"), ".claude.json", `{"primaryApiKey":"`+metered+`"}`)
	write(t, os.Getenv("HOME"), claudeLogin, "{}")
	contains(t, fail(t, connect(t, m, longTimeout), firstRequest(), llm.Permanent).Message, "API key that it may bill")
}

func (v vendor) extraUsage(t *testing.T) {
	paid := textResponse(v.serverKind, "Paid for.")
	maps.Copy(paid.header, planSpent())
	paid.header["Anthropic-Ratelimit-Unified-Overage-Status"] = "allowed"
	m, _ := v.setUp(t, paid)
	f := fail(t, connect(t, m, longTimeout), firstRequest(), llm.QuotaSpent)
	contains(t, f.Message, "extra usage")
	equal(t, "waits for the reset", f.Wait > time.Hour, true)
}

func headers(s *server) (all string) {
	for _, r := range s.requests() {
		all += fmt.Sprintln(r.header)
	}
	return all
}

// setUp gives the program a new home, and a mock server that sends the responses in order.
func (v vendor) setUp(t *testing.T, responses ...response) (*fleet.Model, *server) {
	var calls atomic.Int32
	s := serveWith(t, func(_ int, r request) http.Handler {
		if !isModelCall(r) {
			// codex tries a WebSocket first.
			if r.header.Get("Upgrade") != "" {
				return response{status: http.StatusUpgradeRequired}
			}
			return response{status: http.StatusNotFound}
		}
		return responses[min(int(calls.Add(1)), len(responses))-1]
	})
	home := t.TempDir()
	t.Setenv("HOME", home)
	m := newModel(&fleet.Provider{Kind: v.kind, Command: write(t, home, "run", "#!/bin/sh\n"+v.login(t, home, s.url)+"\n")}, v.name)
	m.ID = v.id
	return m, s
}

func isModelCall(r request) bool { return r.body.Get("stream").Bool() }

func modelCalls(s *server) []request {
	return slices.DeleteFunc(s.requests(), func(r request) bool { return !isModelCall(r) })
}
