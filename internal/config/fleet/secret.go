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

// Format covers the verbs that pass String by, such as %#v and %d.
func (Secret) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, placeholder) }

// MarshalText covers JSON and structured logs.
func (Secret) MarshalText() ([]byte, error) { return []byte(placeholder), nil }

// KeyEnvs is every variable that the file names for a key or a webhook, sorted.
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
	// A common prefix, or a longer unbroken run than names have.
	keyShape = regexp.MustCompile(`^(sk|gsk|hf|xai)[-_].{12}|^AIza|^BSA.{24}|[A-Za-z0-9]{24}`)
)

// looksLikeKey spares names in capitals, however long.
func looksLikeKey(text string) bool {
	return keyShape.MatchString(text) && (text != strings.ToUpper(text) || strings.ContainsAny(text, "0123456789"))
}

// hideKeys guards a message against a key or a webhook that was pasted in place of a name.
func hideKeys(message string) string {
	return word.ReplaceAllStringFunc(quotedAddress.ReplaceAllString(message, placeholder), func(w string) string {
		if looksLikeKey(w) {
			return placeholder
		}
		return w
	})
}

// KeyMissing reports whether the variable that should hold the provider's key is unset, which [LoadUnkeyed] allows.
func (p *Provider) KeyMissing() bool { return p.KeyEnv != "" && p.Key == "" }
