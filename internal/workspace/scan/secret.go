package scan

import (
	"regexp"
	"strings"
)

// Only secrets with a shape of their own are sought. Guessing by entropy would
// cry wolf at every hash and fixture.
var shapes = []struct {
	sort    string
	pattern *regexp.Regexp
}{
	{"a private key", regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\\[rn]|[\s"'+,]|[\w-]+: .*\n)+[A-Za-z0-9+/]{16,}=*(?:(?:\\[rn]|[\s"'+,])+[A-Za-z0-9+/]{16,}=*)*`)},
	{"an AWS key", regexp.MustCompile(`\b(?:AKIA|ASIA)[A-Z0-9]{16}\b|(?i:aws_?secret_?(?:access_?)?key)\W{1,6}[A-Za-z0-9/+]{40}\b`)},
	{"a GitHub token", regexp.MustCompile(`\b(?:gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{60,})`)},
	{"a GitLab token", regexp.MustCompile(`\bglpat-[\w-]{20,}`)},
	{"a Slack token", regexp.MustCompile(`\bxox[abeprs]-\d{8,}-[\w-]{16,}|hooks\.slack\.com/services/T\w{8,}/B\w{8,}/\w{24}`)},
	{"a Google key", regexp.MustCompile(`\bAIza[\w-]{35}`)},
	{"a Stripe key", regexp.MustCompile(`\b[sr]k_live_[A-Za-z0-9]{20,}`)},
	{"a model provider's key", regexp.MustCompile(`\bsk-(?:(?:proj|ant|or|svcacct)-[\w-]{32,}|[A-Za-z0-9]{32,})|\bhf_[A-Za-z]{34}\b`)},
	{"a package registry's token", regexp.MustCompile(`\bnpm_[A-Za-z0-9]{36}\b|\bpypi-AgE[\w-]{50,}`)},
}

type secret struct {
	sort string
	line int
}

const mostSecrets = 20 // in one file

// placeholder is how manuals mark a key that is none.
var placeholder = regexp.MustCompile(`(?i:x{8})|EXAMPLE`)

// findSecrets returns the secrets in a file, but for those that it held before.
func findSecrets(content, old string) []secret {
	var found []secret
	for _, shape := range shapes {
		for _, at := range shape.pattern.FindAllStringIndex(content, -1) {
			if text := content[at[0]:at[1]]; len(found) < mostSecrets && !placeholder.MatchString(text) && !strings.Contains(old, text) {
				found = append(found, secret{shape.sort, 1 + strings.Count(content[:at[0]], "\n")})
			}
		}
	}
	return found
}

// FindSecret names a secret that a text holds, and its line, which is 0 if there is none.
func FindSecret(text string) (sort string, line int) {
	// The patterns are slow, and most prose has no word as long as the shortest key.
	run := 0
	for i := 0; i < len(text) && run < shortestSecret; i++ {
		run++
		if !inSecret(text[i]) {
			run = 0
		}
	}
	if run == shortestSecret {
		if found := findSecrets(text, ""); len(found) > 0 {
			return found[0].sort, found[0].line
		}
	}
	return "", 0
}

const shortestSecret = 20

func inSecret(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c == '-' || c == '+' || c == '/'
}

var secretName = regexp.MustCompile(`(?i)\.(env|pem|key|p12|pfx|jks|keystore|kdbx|ppk|tfvars|tfstate)$|^id_(rsa|dsa|ecdsa|ed25519)|^(secrets?|credentials)(\.(json|ya?ml|toml|ini|csv|txt))?$` +
	`|^\.env\.|^\.(envrc|netrc|npmrc|pypirc|pgpass|git-credentials)$`)

// IsSecretFile reports whether a file's name is one that is given to files of secrets.
func IsSecretFile(name string) bool { return secretName.MatchString(name) }

// Redact returns text without the secrets in it.
func Redact(text string) string {
	for _, shape := range shapes {
		text = shape.pattern.ReplaceAllLiteralString(text, "[secret]")
	}
	return text
}
