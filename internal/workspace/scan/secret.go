package scan

import (
	"regexp"
	"strings"
)

// secretPatterns lists the kinds of secret that have a recognisable form.
// Others are not looked for, because guessing by entropy would report every hash and fixture.
var secretPatterns = []struct {
	kind    string
	pattern *regexp.Regexp
}{
	{"a private key", regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\\[rn]|[\s"'+,]|[\w-]+: .*\n)+` +
		`[A-Za-z0-9+/]{16,}=*(?:(?:\\[rn]|[\s"'+,])+[A-Za-z0-9+/]{16,}=*)*`)},
	{"an AWS key", regexp.MustCompile(`\b(?:AKIA|ASIA)[A-Z0-9]{16}\b|(?i:aws_?secret_?(?:access_?)?key)\W{1,6}[A-Za-z0-9/+]{40}\b`)},
	{"a GitHub token", regexp.MustCompile(`\b(?:gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{60,})`)},
	{"a GitLab token", regexp.MustCompile(`\bglpat-[\w-]{20,}`)},
	{"a Slack token", regexp.MustCompile(`\bxox[abeprs]-\d{8,}-[\w-]{16,}|hooks\.slack\.com/services/T\w{8,}/B\w{8,}/\w{24}`)},
	{"a Google key", regexp.MustCompile(`\bAIza[\w-]{35}`)},
	{"a Stripe key", regexp.MustCompile(`\b[sr]k_live_[A-Za-z0-9]{20,}`)},
	{"a model provider's key", regexp.MustCompile(`\bsk-(?:(?:proj|ant|or|svcacct)-[\w-]{32,}|[A-Za-z0-9]{32,})|\bhf_[A-Za-z]{34}\b`)},
	{"a package registry's token", regexp.MustCompile(`\bnpm_[A-Za-z0-9]{36}\b|\bpypi-AgE[\w-]{50,}`)},
}

// secret says where a secret was found. It does not contain the secret.
type secret struct {
	kind string
	line int
}

const (
	maxSecretsPerFile = 20
	// minSecretBytes is the length of the shortest unbroken word that a secret contains.
	minSecretBytes = 20
)

// placeholder matches the marks by which manuals show that a key is not real.
var placeholder = regexp.MustCompile(`(?i:x{8})|EXAMPLE`)

// findSecrets returns the secrets in content that are not also in old.
func findSecrets(content, old string) []secret {
	var found []secret
	for _, p := range secretPatterns {
		for _, at := range p.pattern.FindAllStringIndex(content, -1) {
			match := content[at[0]:at[1]]
			if len(found) < maxSecretsPerFile && !placeholder.MatchString(match) && !strings.Contains(old, match) {
				found = append(found, secret{p.kind, 1 + strings.Count(content[:at[0]], "\n")})
			}
		}
	}
	return found
}

// FindSecret returns the kind and the line of a secret in a text. The line is 0 if there is none.
func FindSecret(text string) (kind string, line int) {
	// The patterns are slow, and most prose has no word that is long enough to be a secret.
	if !hasLongWord(text) {
		return "", 0
	}
	if found := findSecrets(text, ""); len(found) > 0 {
		return found[0].kind, found[0].line
	}
	return "", 0
}

func hasLongWord(text string) bool {
	length := 0
	for i := 0; i < len(text) && length < minSecretBytes; i++ {
		length++
		if !isSecretByte(text[i]) {
			length = 0
		}
	}
	return length == minSecretBytes
}

func isSecretByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c == '-' || c == '+' || c == '/'
}

var secretFileName = regexp.MustCompile(`(?i)\.(env|pem|key|p12|pfx|jks|keystore|kdbx|ppk|tfvars|tfstate)$` +
	`|^id_(rsa|dsa|ecdsa|ed25519)|^(secrets?|credentials)(\.(json|ya?ml|toml|ini|csv|txt))?$` +
	`|^\.env\.|^\.(envrc|netrc|npmrc|pypirc|pgpass|git-credentials)$`)

// IsSecretFile reports whether a file's base name is one that files of secrets usually have.
func IsSecretFile(name string) bool { return secretFileName.MatchString(name) }

// Redact returns text with each secret replaced by "[secret]".
func Redact(text string) string {
	for _, p := range secretPatterns {
		text = p.pattern.ReplaceAllLiteralString(text, "[secret]")
	}
	return text
}
