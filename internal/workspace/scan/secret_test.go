package scan

import (
	"strings"
	"testing"
)

// The secrets are joined from pieces, so that no scanner finds one in this file.
var (
	filler = strings.Repeat("a1B2", 12)
	github = "ghp" + "_" + filler[:36]
)

func privateKey(lines ...string) string {
	return "-----BEGIN " + "PRIVATE KEY-----\n" + strings.Join(lines, "\n") + "\n"
}

func TestSecretsAreFoundAndRedacted(t *testing.T) {
	for kind, text := range map[string]string{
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
		if got := findSecrets(content, ""); len(got) != 1 || got[0] != (secret{kind, 2}) {
			t.Errorf("%s: found %v", kind, got)
		}
		if got := findSecrets(content, text); len(got) > 0 {
			t.Errorf("%s was there before, yet found %v", kind, got)
		}
		if got, line := FindSecret(content); got != kind || line != 2 {
			t.Errorf("%s: FindSecret returned %q, %d", kind, got, line)
		}
		if got := Redact(content); strings.TrimSpace(got) != "first line\nkey = [secret]" {
			t.Errorf("%s: redacted to %q", kind, got)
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
	many := strings.Repeat(github+"\n", 2*maxSecretsPerFile)
	for old, content := range map[string]string{
		many: many + github + "new",
		// Two keys of one type begin with the same bytes.
		privateKey(filler, filler): privateKey(filler, strings.ToUpper(filler)),
	} {
		if got := findSecrets(content, old); len(got) != 1 {
			t.Errorf("found %v in %q", got, content)
		}
	}
}

func TestSecretFileNames(t *testing.T) {
	for name, want := range map[string]bool{
		"prod.env": true, ".env.local": true, "id_rsa": true, "server.PEM": true, "credentials.json": true, ".netrc": true,
		"environment.md": false, "secrets.go": false, "keyboard.txt": false,
	} {
		if got := IsSecretFile(name); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
