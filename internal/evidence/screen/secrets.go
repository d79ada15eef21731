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

// veil keeps secrets out of all that is seen.
type veil struct {
	forms   []form
	holding map[driver.ID]string // fields, each with the name of the secret that was typed there
}

type form struct {
	name    string
	pattern *regexp.Regexp
}

func veilOf(secrets map[string]string) veil {
	v := veil{holding: map[driver.ID]string{}}
	// One may hold another, so the longest goes first.
	for _, name := range slices.SortedFunc(maps.Keys(secrets), func(a, b string) int { return cmp.Compare(len(secrets[b]), len(secrets[a])) }) {
		var pattern strings.Builder
		for _, r := range strings.TrimSpace(secrets[name]) { // each character as it is, or as an address or markup has it
			one := string(r)
			spellings := []string{regexp.QuoteMeta(one), regexp.QuoteMeta(html.EscapeString(one)), percent(one)}
			if r == ' ' {
				spellings = append(spellings, `\+`, "")
			}
			pattern.WriteString("(?:" + strings.Join(spellings, "|") + ")")
		}
		v.forms = append(v.forms, form{name, regexp.MustCompile("(?i)" + pattern.String())})
	}
	return v
}

func percent(text string) (encoded string) {
	for _, b := range []byte(text) {
		encoded += fmt.Sprintf("%%%02x", b)
	}
	return encoded
}

func stand(name string) string { return "{secret " + name + "}" }

func (v veil) text(text string) string {
	for _, f := range v.forms {
		text = f.pattern.ReplaceAllLiteralString(text, stand(f.name))
	}
	return text
}

func (v veil) texts(all []string) (veiled []string) {
	for _, text := range all {
		veiled = append(veiled, v.text(text))
	}
	return veiled
}

// over puts names for the secrets in a view's words, and blacks out each element that shows one.
func (v veil) over(view driver.View) driver.View {
	if len(v.forms) == 0 {
		return view
	}
	view.Address = v.text(view.Address)
	view.Title = v.text(view.Title)
	view.Effects.Notes = v.texts(view.Effects.Notes)
	view.Effects.Happened = v.texts(view.Effects.Happened)
	for i, e := range view.Elements {
		veiled := e
		veiled.Name = v.text(e.Name)
		veiled.Value = v.text(e.Value)
		veiled.Words = v.text(e.Words)
		veiled.Context = v.text(e.Context)
		veiled.Submits = v.text(e.Submits)
		veiled.Options = v.texts(e.Options)
		if name := v.holding[e.ID]; name != "" && e.Value != "" && veiled.Value != stand(name) {
			veiled.Value = "{not quite " + name + "}" // cut short, or rewritten by the page
		}
		if veiled.Name != e.Name || veiled.Value != e.Value || veiled.Words != e.Words || !slices.Equal(veiled.Options, e.Options) {
			draw.Draw(view.Shot, e.Box, image.Black, image.Point{}, draw.Src)
		}
		view.Elements[i] = veiled
	}
	return view
}
