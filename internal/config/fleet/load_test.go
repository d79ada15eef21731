package fleet

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"bob/internal/base/llm"
	"bob/internal/config/yamlfile"
)

const valid = `providers:
  cloud: {kind: openai, base_url: "https://api.example.com/v1/", key_env: CLOUD_KEY}
  home: {kind: openai, base_url: "http://localhost:8080/v1"}
  sub: {kind: claude-cli, plan: {usd_per_month: 100, tokens_per_week: 25000000}}
  spare: {kind: anthropic, key_env: SPARE_KEY}
models:
  flash: {provider: cloud, id: f1, family: " DeepSeek ", tier: commodity, price: {input: 0.3, output: 1.2}}
  qwen: {provider: home, id: q1, family: qwen, tier: local}
  opus: {provider: sub, id: opus, family: claude, tier: frontier}
  big: {provider: spare, id: b1, family: claude, tier: frontier, price: {input: 4, output: 20}}
roles:
  worker: [flash]
  critic: [qwen]
`

const key = "sk-test-0123456789abcdef"

func getenv(name string) string {
	return map[string]string{"CLOUD_KEY": " " + key + "\n", "BLANK": " ", "BROKEN": "a\nb"}[name]
}

func write(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "fleet.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// edited loads the valid fleet after applying pairs of replacements to its text.
func edited(t *testing.T, pairs ...string) *Fleet {
	t.Helper()
	f, err := Load(write(t, strings.NewReplacer(pairs...).Replace(valid)), getenv)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestDefaults(t *testing.T) {
	f := edited(t)
	cloud := &Provider{Name: "cloud", Kind: OpenAI, BaseURL: "https://api.example.com/v1", KeyEnv: "CLOUD_KEY", Key: key}
	equal(t, f.Roles[llm.Worker], []*Model{{
		Name: "flash", Provider: cloud, ID: "f1", Family: "deepseek", Tier: Commodity, Context: 128000, MaxOutput: 8000,
		Price: &Price{Rates: Rates{Input: 0.3, Cached: 0.3, CacheWrite: 0.3, Output: 1.2}}, Tools: NativeTools, Coordinates: Thousandths,
	}})
	equal(t, f.Budget, Budget{RunUSD: 5})
	equal(t, f.Limits, Limits{
		Parallel: 4, Rounds: 12, Stall: 3 * time.Minute, Outage: 6 * time.Hour, Command: 20 * time.Minute, Silence: 30 * time.Minute,
		Decisions: 20, CriticFamilies: 1,
	})
	equal(t, f.Models["qwen"].Context, 32000)
	equal(t, f.Models["opus"].Tools, TextTools)
	equal(t, f.Models["big"].Price.CacheWrite, 5)
	equal(t, f.Providers["spare"].BaseURL, "https://api.anthropic.com")
	equal(t, f.KeyEnvs(), []string{"CLOUD_KEY", "SPARE_KEY"})
	equal(t, f.Warnings(), nil)
	equal(t, edited(t, "tier: local", "tier: local, context: 16000").Models["qwen"].MaxOutput, 4000)
}

func TestEveryOptionalField(t *testing.T) {
	f := edited(t,
		"kind: claude-cli", "kind: claude-cli, command: /opt/claude, concurrency: 2",
		"output: 1.2}", "output: 1.2, cached: 0, cache_write: 0.4, long: {above: 200000, input: 0.6, output: 2}}, "+
			"context: 1000000, max_output: 16000, tools: text, tokens_per_run: 5000000, params: {thinking: {type: enabled}, top_p: 0.9}",
		"[qwen]", "[opus, qwen]\n  conductor: opus\nbudget: {run_usd: 2, sprint_usd: 1, day_usd: 20}\n"+
			"limits: {parallel: 2, rounds: 3, stall: 3s, outage: 0, command: 1h, frontier_audits: 2}")
	equal(t, f.Providers["sub"], &Provider{Name: "sub", Kind: ClaudeCLI, Command: "/opt/claude", Concurrency: 2, Plan: &Plan{100, 25000000}})
	equal(t, f.Models["flash"], &Model{
		Name: "flash", Provider: f.Providers["cloud"], ID: "f1", Family: "deepseek", Tier: Commodity,
		Context: 1000000, MaxOutput: 16000, Tools: TextTools, Coordinates: Thousandths, TokensPerRun: 5000000,
		Price:  &Price{Rates: Rates{0.3, 0, 0.4, 1.2}, LongAbove: 200000, Long: Rates{0.6, 0.6, 0.6, 2}},
		Params: map[string]json.RawMessage{"thinking": []byte(`{"type":"enabled"}`), "top_p": []byte("0.9")},
	})
	equal(t, f.Roles[llm.Critic], []*Model{f.Models["opus"], f.Models["qwen"]})
	equal(t, f.Roles[llm.Conductor], []*Model{f.Models["opus"]})
	equal(t, f.Budget, Budget{2, 1, 20})
	equal(t, f.Limits, Limits{2, 3, 3 * time.Second, 0, time.Hour, 30 * time.Minute, 2, 0, 20, 1})
}

func TestDocumentedExampleLoads(t *testing.T) {
	page, err := os.ReadFile("../../../docs/fleet.md")
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(string(page), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	if _, err := LoadWithoutKeys(write(t, example), getenv); err != nil {
		t.Error(err)
	}
}

func TestEachMistakeGetsOneMessage(t *testing.T) {
	const (
		end, url, price = "critic: [qwen]", "http://localhost:8080/v1", ", price: {input: 0.3, output: 1.2}"
		audits          = "\nlimits: {frontier_audits: 1}"
	)
	for _, c := range []struct{ old, new, want string }{
		{"kind: openai", "kind: OpenAI", `2: provider "cloud": kind names the unknown kind "OpenAI"; did you mean "openai"?`},
		{"kind: openai, ", "", `2: provider "cloud": kind is missing; use one of openai,`},
		{`, base_url: "` + url + `"`, "", `3: provider "home": base_url is missing`},
		{url, "localhost:8080", `3: provider "home": base_url is not an http or https address`},
		{url, "https://me:hunter2@example.com", `3: provider "home": base_url contains credentials`},
		{url, "https://example.com?key=hunter2", `3: provider "home": base_url has a query`},
		{url, url + "/chat/completions/", `3: provider "home": base_url ends in /chat/completions`},
		{"CLOUD_KEY", "UNSET", `2: provider "cloud": key_env names UNSET, which is unset or blank`},
		{"CLOUD_KEY", "BLANK", `2: provider "cloud": key_env names BLANK, which is unset or blank`},
		{"CLOUD_KEY", "BROKEN", `2: provider "cloud": key_env names BROKEN, whose value contains a line break`},
		{"CLOUD_KEY", "$CLOUD_KEY", `2: provider "cloud": key_env starts with $`},
		{"CLOUD_KEY", key, `2: provider "cloud": key_env looks like a key`},
		{"CLOUD_KEY", "hunter2aaaabbbbccccddddeeee", `2: provider "cloud": key_env looks like a key`},
		{"CLOUD_KEY", "@hunter2", "2: not valid YAML"},
		{"key_env: CLOUD_KEY", "api_key: hunter2", `2: provider "cloud": api_key must not be in this file`},
		{"key_env: CLOUD_KEY", "key:hunter2", `2: provider "cloud": key must not be in this file`},
		{"key_env: CLOUD_KEY", key, `2: provider "cloud" has the unknown field "[key]"`},
		{"key_env: CLOUD_KEY", "command: x", `2: provider "cloud": command is only for CLI kinds`},
		{"key_env: CLOUD_KEY", "concurrency: 0", `2: provider "cloud": concurrency is zero`},
		{"claude-cli", "claude-cli, key_env: X", `4: provider "sub": key_env is only for HTTP kinds`},
		{", plan: {usd_per_month: 100, tokens_per_week: 25000000}", "", `4: provider "sub": plan is missing`},
		{", tokens_per_week: 25000000", "", `4: provider "sub": plan.tokens_per_week is missing`},
		{"provider: cloud", "provider: clod", `7: model "flash": provider names the unknown provider "clod"; did you mean "cloud"?`},
		{"id: f1, ", "", `7: model "flash": id is missing`},
		{`" DeepSeek "`, `""`, `7: model "flash": family is empty`},
		{`" DeepSeek "`, `"a\nb"`, `7: model "flash": family cannot be shown`},
		{"  big:", `  "\e[2J":`, `10: model "\x1b[2J" has a name that cannot be shown`},
		{", tier: local", "", `8: model "qwen": tier is missing; use one of commodity, local, frontier`},
		{"tier: local", "tier: cheap", `8: model "qwen": tier names the unknown tier "cheap"`},
		{price, "", `7: model "flash": price is missing`},
		{price, ", price: 0", `7: model "flash": price is a single value, not a map`},
		{", output: 1.2", "", `7: model "flash": price.output is missing`},
		{"output: 1.2", "output: -1", `7: model "flash": price.output is negative`},
		{"output: 1.2", "output: 1, long: {input: 1, output: 2}", `7: model "flash": price.long.above is missing`},
		{"id: q1", "id: q1, max_output: 32000", `8: model "qwen": max_output is 32000, which leaves no room`},
		{"id: q1", "id: q1, params: {max_tokens: 9}", `8: model "qwen": params.max_tokens is set by bob; use the model's max_output`},
		{"id: q1", "id: q1, params: {n: 2}", `8: model "qwen": params.n is set by bob`},
		{"id: opus", "id: opus, tools: native", `9: model "opus": tools is always text`},
		{"worker:", "workers:", `12: roles has the unknown field "workers"; did you mean "worker"?`},
		{"[flash]", "[]", "12: roles.worker is empty"},
		{end, "", "11: roles.critic is missing"},
		{"roles:\n  worker: [flash]\n  " + end, "", "1: roles is missing"},
		{"[flash]", "[flsh]", `12: roles.worker names the unknown model "flsh"; did you mean "flash"?`},
		{"[flash]", "[flash, flash]", `12: roles.worker lists "flash" twice`},
		{"[flash]", "[flash, opus]", `12: roles.worker lists the frontier model "opus"`},
		{end, end + "\n  coordinator: opus", `14: roles.coordinator lists the frontier model "opus"`},
		{"[qwen]", "[qwen, opus]", `13: roles.critic lists the frontier model "opus", but no frontier audit`},
		{"[qwen]", "[opus]" + audits, `13: roles.critic has no commodity or local model outside the family "deepseek"`},
		{"family: qwen", "family: DEEPSEEK", `13: roles.critic has no commodity or local model outside the family "deepseek"`},
		{end, end + "\nsearch: {kind: bing}", `14: search.kind names the unknown kind "bing"`},
		{end, end + "\nsearch: {kind: searxng}", "14: search.base_url is missing"},
		{end, end + "\nsearch: {kind: searxng, base_url: 'http://a/search/'}", "14: search.base_url ends in /search"},
		{end, end + "\nsearch: {kind: searxng, base_url: 'http://a', key_env: K}", "14: search.key_env is only for brave"},
		{end, end + "\nsearch: {kind: brave, key_env: K}", "14: search.usd_per_query is missing"},
		{end, end + "\nsearch: {kind: brave, usd_per_query: 0}", "14: search.key_env is missing"},
		{end, end + "\nsearch: {kind: brave, usd_per_query: 0, key_env: BSAhunter2_aaaabbbbccccddddeeee}", "14: search.key_env looks like a key"},
		{end, end + "\nsearch: {kind: brave, usd_per_query: 0, key_env: K, api_key: hunter2}", "14: search.api_key must not be in this file"},
		{end, end + "\nnotify: {kind: slack, url: 'http://h/hunter2'}", "14: notify is a map, not a list"},
		{end, end + "\nnotify: ['http://h/hunter2']", "14: notify is a single value, not a map"},
		{end, end + "\nnotify: [{kind: 'http://h/hunter2'}]", "14: notify.kind names the unknown kind [key]; use one of slack, discord, ntfy, command"},
		{end, end + "\nnotify: [{kind: slack}]", "14: notify.url_env is missing"},
		{end, end + "\nnotify: [{kind: slack, url: h/hunter2}]", "14: notify.url is not an http or https address"},
		{end, end + "\nnotify: [{kind: ntfy, url: 'http://hunter2/'}]", "14: notify.url is not an http or https address with a path"},
		{end, end + "\nnotify: [{kind: slack, url: $HOOK}]", "14: notify.url starts with $"},
		{end, end + "\nnotify: [{kind: slack, url: 'http://h/hunter2', url_env: K}]", "14: notify.url_env is given as well as url"},
		{end, end + "\nnotify: [{kind: slack, url_env: 'http://h/hunter2'}]", "14: notify.url_env is an address"},
		{end, end + "\nnotify: [{kind: slack, url_env: UNSET}]", "14: notify.url_env names UNSET, which is unset"},
		{end, end + "\nnotify: [{kind: slack, url_env: CLOUD_KEY}]", "14: notify.url_env names CLOUD_KEY, whose value is not an http"},
		{end, end + "\nnotify: [{kind: slack, url: 'http://h/x', token_env: K}]", "14: notify.token_env is only for ntfy"},
		{end, end + "\nnotify: [{kind: ntfy, url: 'http://h/x', token_env: BROKEN}]", "14: notify.token_env names BROKEN, whose value contains a line break"},
		{end, end + "\nnotify: [{kind: command}]", "14: notify.command is missing"},
		{end, end + "\nnotify: [{kind: command, command: cat, on: []}]", "14: notify.on is empty"},
		{end, end + "\nnotify:\n- kind: command\n  command: cat\n  on: [questions]", `17: notify.on names the unknown choice "questions"; did you mean "question"?`},
		{end, end + "\nbudget: {run_usd: 0}", "14: budget.run_usd is zero"},
		{end, end + "\nbudget: {day_usd: .inf}", "14: budget.day_usd is not a finite number"},
		{end, end + "\nlimits: {stall: 180}", "14: limits.stall is not a duration"},
		{end, end + "\nlimits: {command: 0s}", "14: limits.command is zero"},
		{end, end + "\nlimits: {rounds: 0}", "14: limits.rounds is zero"},
		{end, end + "\nlimits: {critic_families: 0}", "14: limits.critic_families is zero"},
		{end, end + "\nlimits: {critic_families: 2}", "13: roles.critic has only 1 of the 2 families that limits.critic_families asks for"},
	} {
		t.Run(c.want, func(t *testing.T) {
			_, err := Load(write(t, strings.Replace(valid, c.old, c.new, 1)), getenv)
			e, ok := errors.AsType[*yamlfile.Error](err)
			if !ok || len(e.Problems) != 1 || !strings.Contains(err.Error(), "fleet.yaml:"+c.want) {
				t.Fatalf("got %v", err)
			}
			if strings.Contains(err.Error(), "hunter2") || strings.Contains(err.Error(), key) {
				t.Errorf("the message shows a secret: %v", err)
			}
		})
	}
}

func TestFrontierCriticNeedsAPlan(t *testing.T) {
	_, err := LoadWithoutKeys(write(t, strings.Replace(valid, "[qwen]", "[qwen, big]\nlimits: {frontier_audits: 1}", 1)), getenv)
	if want := `:13: roles.critic lists the frontier model "big", which may audit only on a subscription`; !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("got %v", err)
	}
}

func TestSearch(t *testing.T) {
	with := func(search string) *Fleet { return edited(t, "roles:", "search: "+search+"\nroles:") }
	equal(t, edited(t).Search, nil)
	equal(t, with("{kind: searxng, base_url: 'http://search/'}").Search, &Search{Kind: SearXNG, BaseURL: "http://search"})
	brave := with("{kind: brave, key_env: CLOUD_KEY, usd_per_query: 0.005}")
	equal(t, brave.Search, &Search{Brave, "https://api.search.brave.com", "CLOUD_KEY", key, 0.005})

	unkeyed := with("{kind: brave, key_env: UNSET, usd_per_query: 0}")
	equal(t, unkeyed.KeyEnvs(), []string{"CLOUD_KEY", "SPARE_KEY", "UNSET"})
	if err := unkeyed.Search.CheckKey(); !strings.Contains(fmt.Sprint(err), "search.key_env names UNSET, which is unset") {
		t.Errorf("got %v", err)
	}
}

func TestNotify(t *testing.T) {
	text := valid + `notify:
  - {kind: ntfy, url: "http://h/a", token_env: CLOUD_KEY, on: end}
  - {kind: ntfy, url_env: UNSET, on: [end, silence]}
  - {kind: command, command: cat, env: HOME}
`
	f, err := LoadWithoutKeys(write(t, text), getenv)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, f.Notify[0], NotifyTarget{Name: "ntfy", Kind: Ntfy, On: []Trigger{OnEnd}, URL: "http://h/a", Token: key, TokenEnv: "CLOUD_KEY"})
	equal(t, f.Notify[1].Name, "ntfy 2")
	equal(t, strings.HasPrefix(fmt.Sprint(f.Notify[1].Unready), "url_env names UNSET"), true)
	equal(t, f.Notify[2], NotifyTarget{Name: "command", Kind: Command, On: allTriggers, Command: "cat", Env: []string{"HOME"}})
	equal(t, f.KeyEnvs(), []string{"CLOUD_KEY", "SPARE_KEY", "UNSET"})
}

func TestMissingFile(t *testing.T) {
	_, err := Load(filepath.Join(t.TempDir(), "fleet.yaml"), getenv)
	if _, ok := errors.AsType[*yamlfile.Error](err); !ok || !strings.Contains(err.Error(), "`bob init`") {
		t.Errorf("got %v", err)
	}
}

func TestLoadWithoutKeysReadsOnlyNamedVariables(t *testing.T) {
	var asked []string
	_, err := LoadWithoutKeys(write(t, valid), func(name string) string {
		asked = append(asked, name)
		return ""
	})
	if err != nil || !slices.Equal(asked, []string{"CLOUD_KEY", "SPARE_KEY"}) {
		t.Errorf("asked for %v, with error %v", asked, err)
	}
}

func TestUnauditableFallbackIsAWarning(t *testing.T) {
	equal(t, edited(t, "[flash]", "[flash, qwen]").Warnings(),
		[]string{`no commodity or local critic could audit the fallback worker "qwen"; add a critic outside the family "qwen"`})
}

// moreCritics adds two local models to the valid fleet, and asks for two critic families.
var moreCritics = []string{"roles:\n", `  glm: {provider: home, id: g1, family: glm, tier: local}
  coder: {provider: home, id: q2, family: qwen, tier: local}
limits: {critic_families: 2, frontier_audits: 1}
roles:
`}

func TestCriticFamilies(t *testing.T) {
	f := edited(t, append(moreCritics, "[qwen]", "[qwen, glm]")...)
	equal(t, f.Limits.CriticFamilies, 2)
	equal(t, f.Warnings(), nil)

	for critics, why := range map[string]string{
		"[qwen, coder]": "two models of one family",
		"[qwen, flash]": "the worker's own family",
		"[qwen, opus]":  "a frontier critic",
	} {
		_, err := Load(write(t, strings.NewReplacer(append(moreCritics, "[qwen]", critics)...).Replace(valid)), getenv)
		if !strings.Contains(fmt.Sprint(err), "has only 1 of the 2 families") {
			t.Errorf("%s: got %v", why, err)
		}
	}
}

func TestTooFewFamiliesForAFallbackIsAWarning(t *testing.T) {
	equal(t, edited(t, append(moreCritics, "[qwen]", "[qwen, glm]", "[flash]", "[flash, coder]")...).Warnings(),
		[]string{`only 1 of the 2 families that limits.critic_families asks for could audit the fallback worker "coder"; add a critic of another family`})
}

func TestKeyIsNeverPrinted(t *testing.T) {
	p := edited(t).Providers["cloud"]
	data, err := json.Marshal(p)
	if err != nil {
		t.Fatal(err)
	}
	shown := []string{string(data)}
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%d"} {
		shown = append(shown, fmt.Sprintf(verb, p))
	}
	for _, text := range shown {
		if strings.Contains(text, key) || !strings.Contains(text, "[key]") {
			t.Errorf("got %s", text)
		}
	}
}
