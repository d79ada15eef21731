package screen

import (
	"cmp"
	"fmt"
	"html"
	"image"
	"image/draw"
	"maps"
	"regexp"
	"slices"
	"strings"

	"bob/internal/evidence/screen/driver"
)

// redactor removes secrets from everything that models and traces see.
type redactor struct {
	patterns []secretPattern
	// secretIn maps each field that was typed into to the name of the secret typed there, or to "" for plain text.
	secretIn map[driver.ID]string
}

// secretPattern matches the spellings of one secret.
type secretPattern struct {
	name    string
	pattern *regexp.Regexp
}

func newRedactor(secrets map[string]string) redactor {
	v := redactor{secretIn: map[driver.ID]string{}}
	// One secret may contain another, so the longest is replaced first.
	longestFirst := func(a, b string) int { return cmp.Compare(len(secrets[b]), len(secrets[a])) }
	for _, name := range slices.SortedFunc(maps.Keys(secrets), longestFirst) {
		var pattern strings.Builder
		// Each character may appear as it is, escaped for HTML, or encoded for a URL.
		for _, r := range strings.TrimSpace(secrets[name]) {
			char := string(r)
			spellings := []string{regexp.QuoteMeta(char), regexp.QuoteMeta(html.EscapeString(char)), percentEncode(char)}
			if r == ' ' {
				spellings = append(spellings, `\+`, "")
			}
			pattern.WriteString("(?:" + strings.Join(spellings, "|") + ")")
		}
		v.patterns = append(v.patterns, secretPattern{name, regexp.MustCompile("(?i)" + pattern.String())})
	}
	return v
}

func percentEncode(text string) (encoded string) {
	for _, b := range []byte(text) {
		encoded += fmt.Sprintf("%%%02x", b)
	}
	return encoded
}

// placeholder returns the text that replaces the named secret.
func placeholder(name string) string { return "{secret " + name + "}" }

func (v redactor) redact(text string) string {
	for _, secret := range v.patterns {
		text = secret.pattern.ReplaceAllLiteralString(text, placeholder(secret.name))
	}
	return text
}

func (v redactor) redactAll(all []string) (redacted []string) {
	for _, text := range all {
		redacted = append(redacted, v.redact(text))
	}
	return redacted
}

// redactView replaces the secrets in a view's text, and blacks out each element that shows one. It changes the view's
// elements and screenshot in place.
func (v redactor) redactView(view driver.View) driver.View {
	if len(v.patterns) == 0 {
		return view
	}
	view.Address = v.redact(view.Address)
	view.Title = v.redact(view.Title)
	view.Effects.Notes = v.redactAll(view.Effects.Notes)
	view.Effects.Happened = v.redactAll(view.Effects.Happened)
	for i, e := range view.Elements {
		redacted := e
		redacted.Name = v.redact(e.Name)
		redacted.Value = v.redact(e.Value)
		redacted.Words = v.redact(e.Words)
		redacted.Context = v.redact(e.Context)
		redacted.Submits = v.redact(e.Submits)
		redacted.Options = v.redactAll(e.Options)
		if name := v.secretIn[e.ID]; name != "" && e.Value != "" && redacted.Value != placeholder(name) {
			// The page has truncated or rewritten the secret, so no pattern matches it.
			redacted.Value = "{not quite " + name + "}"
		}
		if redacted.Name != e.Name || redacted.Value != e.Value || redacted.Words != e.Words ||
			!slices.Equal(redacted.Options, e.Options) {
			draw.Draw(view.Shot, e.Box, image.Black, image.Point{}, draw.Src)
		}
		view.Elements[i] = redacted
	}
	return view
}
