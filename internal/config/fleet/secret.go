package fleet

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// Secret is a key. It prints as a placeholder, so it cannot slip into a log.
// Convert it to a string to use it.
type Secret string

const placeholder = "[key]"

func (Secret) String() string { return placeholder }

// Format prints the placeholder for the verbs that bypass String, such as %#v and %d.
func (Secret) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, placeholder) }

// MarshalText puts the placeholder into JSON and structured logs.
func (Secret) MarshalText() ([]byte, error) { return []byte(placeholder), nil }

// lookUpSecret returns the value of a variable without surrounding space, or "" if no variable is named.
func lookUpSecret(getenv func(string) string, variable string) Secret {
	if variable == "" {
		return ""
	}
	return Secret(strings.TrimSpace(getenv(variable)))
}

// KeyEnvs returns every variable that the file names for a key or a webhook, sorted.
func (f *Fleet) KeyEnvs() []string {
	var names []string
	for _, p := range f.Providers {
		if p.KeyEnv != "" {
			names = append(names, p.KeyEnv)
		}
	}
	if f.Search != nil && f.Search.KeyEnv != "" {
		names = append(names, f.Search.KeyEnv)
	}
	for _, t := range f.Notify {
		names = append(names, t.URLEnv, t.TokenEnv)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

var (
	quotedAddress = regexp.MustCompile(`"[^"\s]*://[^"]*"`)
	word          = regexp.MustCompile(`[\w.-]+`)
	// keyShape matches a vendor's usual prefix, or a longer run of letters and digits than a name has.
	keyShape = regexp.MustCompile(`^(sk|gsk|hf|xai)[-_].{12}|^AIza|^BSA.{24}|[A-Za-z0-9]{24}`)
)

// looksLikeKey reports whether text is probably a key. A name in capitals with no digit never is, however
// long.
func looksLikeKey(text string) bool {
	return keyShape.MatchString(text) && (text != strings.ToUpper(text) || strings.ContainsAny(text, "0123456789"))
}

// redactKeys replaces the keys and webhook addresses in a message, in case the user pasted one in place of a
// name.
func redactKeys(message string) string {
	return word.ReplaceAllStringFunc(quotedAddress.ReplaceAllString(message, placeholder), func(w string) string {
		if looksLikeKey(w) {
			return placeholder
		}
		return w
	})
}

// KeyMissing reports whether the variable for the provider's key is unset, which [LoadWithoutKeys] allows.
func (p *Provider) KeyMissing() bool { return p.KeyEnv != "" && p.Key == "" }
