package scan

import (
	"strings"
	"testing"
)

// Each is joined here, so that no scanner finds one in this file.
var (
	filler = strings.Repeat("a1B2", 12)
	github = "ghp" + "_" + filler[:36]
)

func privateKey(lines ...string) string {
	return "-----BEGIN " + "PRIVATE KEY-----\n" + strings.Join(lines, "\n") + "\n"
}

func TestSecretsAreFoundAndRedacted(t *testing.T) {
	for sort, text := range map[string]string{
		"a private key":              privateKey(filler, filler),
		"an AWS key":                 "AK" + "IA" + strings.ToUpper(filler[:16]),
		"a GitHub token":             github,
		"a GitLab token":             "glpat" + "-" + filler,
		"a Slack token":              "xoxb" + "-12345678-" + filler,
		"a Google key":               "AI" + "za" + filler[:35],
		"a Stripe key":               "sk" + "_live_" + filler,
		"a model provider's key":     "sk" + "-proj-" + filler,
		"a package registry's token": "npm" + "_" + filler[:36],
	} {
		content := "first line\nkey = " + text
		if got := findSecrets(content, ""); len(got) != 1 || got[0] != (secret{sort, 2}) {
			t.Errorf("%s: found %v", sort, got)
		}
		if got := findSecrets(content, text); len(got) > 0 {
			t.Errorf("%s was there before, yet found %v", sort, got)
		}
		if got := Redact(content); strings.TrimSpace(got) != "first line\nkey = [secret]" {
			t.Errorf("%s: redacted to %q", sort, got)
		}
	}
}

func TestLookalikesAreNoSecrets(t *testing.T) {
	for _, text := range []string{
		"sha256 = " + filler, "sk-test-token", "task-" + filler, privateKey("..."),
		"ghp" + "_" + strings.Repeat("x", 36), "AK" + "IAIOSFODNN7EXAMPLE",
	} {
		if got := findSecrets(text, ""); len(got) > 0 {
			t.Errorf("%q: found %v", text, got)
		}
	}
}

func TestOldSecretsHideNoNewOne(t *testing.T) {
	many := strings.Repeat(github+"\n", 2*mostSecrets)
	for old, content := range map[string]string{
		many: many + github + "new",
		// Keys of one type begin alike.
		privateKey(filler, filler): privateKey(filler, strings.ToUpper(filler)),
	} {
		if got := findSecrets(content, old); len(got) != 1 {
			t.Errorf("found %v in %q", got, content)
		}
	}
}

func TestLinksThatLeave(t *testing.T) {
	for target, want := range map[string]bool{
		"b": false, "./b/": false, "../b": false,
		"../../b": true, "/etc": true, "b/../c": true, "../.git/config": true, "../.GIT": true,
	} {
		if got := leaves("docs/link", target); got != want {
			t.Errorf("a link to %s: got %v", target, got)
		}
	}
}
