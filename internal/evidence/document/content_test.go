package document_test

import (
	"strings"
	"testing"

	"bob/internal/evidence/document"
)

func TestMainContent(t *testing.T) {
	prose := strings.Repeat("<p>The tide came in over the flats, as it does twice a day, and the gauge at the pier recorded its height.</p>", 12)
	const (
		menu   = `<nav><a href=/>Start</a> <a href=/b>Shop</a></nav>`
		footer = `<footer>Copyright</footer>`
		table  = `<table><tr><td><a href=/a>Brest</a><td>7<sup>2</sup></table>`
	)
	for name, c := range map[string]struct{ page, kept, dropped string }{
		"article": {
			menu + `<div class=cookie-banner>We use cookies</div><div>` + prose + `</div>` +
				`<div class=related><ul><li><a href=/c>Ten more tides</a></ul></div>` + footer,
			"recorded its height", "Start;cookies;Ten more;Copyright",
		},
		"table beside the article": {
			menu + `<div><div>` + prose + `</div></div><div class=sidebar>In metres</div><div class=sidebar>` + table + `</div>`,
			"In metres;Brest | 7^2 |", "Start",
		},
		"reference": {
			menu + `<main><div>` + prose + `</div><h2>Options</h2><div class=extra><dl><dt>-n<dd>Dry run</dl></div>` +
				`<aside>Needs version 2</aside><ul><li><a href=/d>Install</a></ul></main>`,
			"Options;-n\nDry run;Needs version 2;Install", "Start",
		},
		"thread": {`<div>` + prose + `</div><div class=comments>` + strings.ReplaceAll(prose, "flats", "sands") + `</div>`, "flats;sands", ""},
		"short": {
			menu + `<h1>Hours</h1><div class=banner>Closed Monday</div><p>Open at 9` + footer,
			"Hours;Closed Monday;Open at 9", "Start;Copyright",
		},
		"only a footer": {footer, "Copyright", ""},
		"hidden": {
			`<div style="DISPLAY : none">` + prose + `</div><p>Was <del>4</del>5<noscript><p>Enable scripts</noscript>`,
			"Was [struck out: 4]5", "tide;Enable",
		},
		"deep": {strings.Repeat("<div>", 500) + strings.Repeat(prose, 100), "recorded its height", ""},
	} {
		d, err := document.ReadResponse(t.Context(), name, "text/html", "", []byte("\uFEFF<title>Tides</title>"+c.page))
		if err != nil || d.Title != "Tides" {
			t.Errorf("%s: got %q, %v", name, d.Title, err)
		}
		for want, pieces := range map[bool]string{true: c.kept, false: c.dropped} {
			for piece := range strings.SplitSeq(pieces, ";") {
				if piece != "" && strings.Contains(d.Text, piece) != want {
					t.Errorf("%s: want %v for %q in %q", name, want, piece, d.Text)
				}
			}
		}
	}
}
