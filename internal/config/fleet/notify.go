package fleet

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"bob/internal/config/yamlfile"
)

// NotifyKind is the way in which a notification is delivered.
type NotifyKind string

// These are the kinds of target.
const (
	Slack   NotifyKind = "slack"
	Discord NotifyKind = "discord"
	Ntfy    NotifyKind = "ntfy"
	Command NotifyKind = "command"
)

// Trigger is a reason to notify.
type Trigger string

// These are the triggers.
const (
	OnQuestion Trigger = "question"
	OnFallback Trigger = "fallback"
	OnBudget   Trigger = "budget"
	OnSilence  Trigger = "silence"
	OnEnd      Trigger = "end"
)

var allTriggers = []Trigger{OnQuestion, OnFallback, OnBudget, OnSilence, OnEnd}

// NotifyTarget is where notifications go.
type NotifyTarget struct {
	// Name is the target's kind, followed by a number for the second and later targets of that kind.
	Name string
	Kind NotifyKind
	On   []Trigger

	// URL is set for every kind but Command.
	URL    Secret
	URLEnv string
	// Token is set only for Ntfy.
	Token    Secret
	TokenEnv string

	// Command is the shell command of a target of that kind.
	Command string
	// Env names further environment variables that Command gets.
	Env []string

	// Unready says why a variable of the target cannot be used. Only [LoadWithoutKeys] returns such a target.
	Unready error
}

func readTargets(list *yamlfile.Value, getenv func(string) string, needKeys bool) (targets []NotifyTarget) {
	counts := map[NotifyKind]int{}
	for _, v := range list.List() {
		v.Only("kind", "on", "url", "url_env", "token_env", "command", "env")
		t := NotifyTarget{Kind: yamlfile.Choice(v.Get("kind"), "", Slack, Discord, Ntfy, Command), On: readTriggers(v.Get("on"))}
		t.Name = string(t.Kind)
		counts[t.Kind]++
		if counts[t.Kind] > 1 {
			t.Name = fmt.Sprint(t.Kind, " ", counts[t.Kind])
		}
		if t.Kind == Command {
			t.readCommand(v)
		} else if t.Kind != "" {
			t.readWebhook(v, getenv)
		}
		if field, err := t.checkVariables(); err != nil && needKeys {
			v.Get(field).Failf("%v", err)
		} else if err != nil {
			t.Unready = fmt.Errorf("%s %w", field, err)
		}
		targets = append(targets, t)
	}
	return targets
}

func readTriggers(v *yamlfile.Value) (on []Trigger) {
	if !v.Present() {
		return slices.Clone(allTriggers)
	}
	for _, item := range v.Texts() {
		on = append(on, yamlfile.Choice(item, "", allTriggers...))
	}
	if len(on) == 0 {
		v.Missing("list some triggers, as in [question, end], or remove it to have all")
	}
	return on
}

func (t *NotifyTarget) readCommand(v *yamlfile.Value) {
	t.Command = v.Get("command").RequireText("give a shell command that reads JSON from standard input")
	for _, name := range v.Get("env").Texts() {
		t.Env = append(t.Env, readKeyEnv(name))
	}
	for _, field := range []string{"url", "url_env", "token_env"} {
		refuse(v.Get(field), "is only for webhooks; remove it, and list under env the variables that the command needs")
	}
}

func (t *NotifyTarget) readWebhook(v *yamlfile.Value, getenv func(string) string) {
	refuse(v.Get("command"), "is only for the kind command; remove it")
	refuse(v.Get("env"), "is only for the kind command; remove it")
	if t.Kind != Ntfy {
		refuse(v.Get("token_env"), "is only for ntfy, as this webhook's address is its own key; remove it")
	} else {
		t.TokenEnv = readKeyEnv(v.Get("token_env"))
		t.Token = lookUpSecret(getenv, t.TokenEnv)
	}
	inline := v.Get("url")
	variable := v.Get("url_env")
	switch {
	case inline.Present():
		refuse(variable, "is given as well as url; keep one")
		t.URL = Secret(inline.Text())
		if strings.HasPrefix(inline.Text(), "$") {
			inline.Failf("starts with $; write the variable's bare name in url_env instead")
		} else if !t.URL.isWebhook() {
			inline.Failf("is not %s", webhookHint)
		}
	case strings.Contains(variable.Text(), "://"):
		variable.Failf("is an address, not the name of a variable; export it and write the variable's name here, or use url")
	case !inline.Failed():
		variable.RequireText("name the variable that contains the webhook's address, or give that as url")
		t.URLEnv = readKeyEnv(variable)
		t.URL = lookUpSecret(getenv, t.URLEnv)
	}
}

const webhookHint = "an http or https address with a path; give all of the webhook's address, which for ntfy ends in the topic"

func (address Secret) isWebhook() bool {
	u, err := url.Parse(string(address))
	return err == nil && u.Hostname() != "" && (u.Scheme == "http" || u.Scheme == "https") && strings.Trim(u.Path, "/") != ""
}

// checkVariables returns the field whose variable is unset or invalid, and an error that continues from that
// field's name.
func (t *NotifyTarget) checkVariables() (field string, err error) {
	switch {
	case t.URLEnv != "" && t.URL == "":
		return "url_env", fmt.Errorf("names %s, which is unset or blank; export it with the webhook's address as its value", t.URLEnv)
	case t.URLEnv != "" && !t.URL.isWebhook():
		return "url_env", fmt.Errorf("names %s, whose value is not %s", t.URLEnv, webhookHint)
	case t.TokenEnv != "":
		return "token_env", t.Token.check(t.TokenEnv)
	}
	return "", nil
}
