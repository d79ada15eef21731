package fleet

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"bob/internal/config/yamlfile"
)

var vendorURLs = map[Kind]string{
	Anthropic:       "https://api.anthropic.com",
	OpenAIResponses: "https://api.openai.com/v1",
}

func readProvider(v *yamlfile.Value, getenv func(string) string) *Provider {
	refuseInlineKey(v)
	v.Only("kind", "base_url", "key_env", "command", "concurrency", "plan")
	p := &Provider{
		Name:        v.Key(),
		Kind:        yamlfile.Choice(v.Get("kind"), "", OpenAI, OpenAIResponses, Anthropic, ClaudeCLI, CodexCLI, KimiCLI, OpenCodeCLI),
		Concurrency: readCount(v.Get("concurrency"), 0),
		Plan:        readPlan(v.Get("plan")),
	}
	switch {
	case p.Kind.IsCLI():
		p.Command = v.Get("command").Text()
		refuse(v.Get("base_url"), "is only for HTTP kinds; remove it")
		refuse(v.Get("key_env"), "is only for HTTP kinds, as a program uses its own login; remove it")
		if p.Plan == nil {
			v.Get("plan").Missing("state the subscription, as in plan: {usd_per_month: 100, tokens_per_week: 25000000}")
			// An empty plan keeps the provider's models from being reported for a missing price as well.
			p.Plan = &Plan{}
		}
	case p.Kind != "":
		p.BaseURL = readBaseURL(v.Get("base_url"), vendorURLs[p.Kind], "http://localhost:8080/v1")
		refuse(v.Get("command"), "is only for CLI kinds; remove it")
		p.KeyEnv = readKeyEnv(v.Get("key_env"))
		p.Key = lookUpSecret(getenv, p.KeyEnv)
	}
	return p
}

// refuse reports a problem if the value is present.
func refuse(v *yamlfile.Value, message string) {
	if v.Present() {
		v.Failf("%s", message)
	}
}

func refuseInlineKey(v *yamlfile.Value) {
	for _, name := range []string{"key", "api_key", "apikey", "apiKey", "api-key"} {
		refuse(v.Get(name), "must not be in this file; "+
			"put the key in an environment variable, and name that in the key_env of its provider or search")
	}
}

func readPlan(v *yamlfile.Value) *Plan {
	if !v.Present() {
		return nil
	}
	v.Only("usd_per_month", "tokens_per_week")
	return &Plan{
		USDPerMonth:   require(v.Get("usd_per_month"), "give the subscription's monthly price").Number(0),
		TokensPerWeek: int64(readCount(require(v.Get("tokens_per_week"), "estimate the tokens that it allows in a week"), 0)),
	}
}

// require reports a problem if the value is missing, and returns the value.
func require(v *yamlfile.Value, hint string) *yamlfile.Value {
	if !v.Present() {
		v.Missing(hint)
	}
	return v
}

var endpoint = regexp.MustCompile(`/(chat/completions|responses|v1/messages)$`)

// readBaseURL returns the address of an API. Its messages never show the address, which may contain a
// password.
func readBaseURL(v *yamlfile.Value, fallback, example string) string {
	if v.Text() == "" && fallback != "" {
		return fallback
	}
	text := strings.TrimRight(v.RequireText("give the address of the API, such as "+example), "/")
	u, err := url.Parse(text)
	switch {
	case err != nil || u.Hostname() == "" || (u.Scheme != "http" && u.Scheme != "https"):
		v.Failf("is not an http or https address; write one such as %s", example)
	case u.User != nil:
		v.Failf("contains credentials; remove them, and name the key's variable in key_env")
	case strings.ContainsAny(text, "?#"):
		v.Failf("has a query or fragment, which may contain credentials; end it before the ? or #")
	case endpoint.MatchString(u.Path):
		v.Failf("ends in %s, which bob adds itself; remove that part", endpoint.FindString(u.Path))
	}
	return text
}

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// readKeyEnv returns the name of an environment variable. Its messages never show a refused value, which is
// likely to be the key itself.
func readKeyEnv(v *yamlfile.Value) string {
	name := v.Text()
	switch {
	case strings.HasPrefix(name, "$"):
		v.Failf("starts with $; write the variable's bare name, such as DEEPSEEK_API_KEY")
	case name != "" && (!variableName.MatchString(name) || looksLikeKey(name)):
		v.Failf("looks like a key, not the name of a variable; put the key in an environment variable, and write its name here")
	default:
		return name
	}
	return ""
}

// checkKeys reports missing or malformed keys, but only for the providers that a role uses.
func (f *Fleet) checkKeys(providers *yamlfile.Value) {
	for _, p := range f.providersInUse() {
		if p.KeyEnv == "" {
			continue
		}
		if err := p.Key.check(p.KeyEnv); err != nil {
			providers.Get(p.Name).Get("key_env").Failf("%v", err)
		}
	}
}

func (key Secret) check(variable string) error {
	if key == "" {
		return fmt.Errorf("names %s, which is unset or blank; export it with the key as its value", variable)
	}
	if strings.ContainsFunc(string(key), func(r rune) bool { return r < ' ' || r > '~' }) {
		return fmt.Errorf("names %s, whose value contains a line break or another stray character; export the key alone", variable)
	}
	return nil
}
