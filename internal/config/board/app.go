package board

import (
	"net/url"
	"slices"

	"bob/internal/config/yamlfile"
)

// serveBy gives each screen criterion the board's app, so that another app makes it another criterion.
func (b *Board) serveBy(v *yamlfile.Value) {
	if !v.Present() {
		if b.NeedsBrowser() {
			v.Missing(`a screen criterion needs it, as in app: {start: npm start, url: "http://localhost:3000"}`)
		}
		return
	}
	v.Only("start", "url")
	app := App{v.Get("start").RequireText("give the command that serves the app"), v.Get("url").RequireText("give its first page, such as http://localhost:3000")}
	if u, err := url.Parse(app.URL); err != nil || u.Scheme != "http" || u.User != nil || u.Port() == "" || !slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, u.Hostname()) {
		v.Get("url").Failf("is not in the sandbox; give an http address on localhost with its port, such as http://localhost:3000")
	}
	for _, s := range b.Sprints {
		for i, c := range s.Done {
			if c.Means == Screen {
				s.Done[i].App = app
			}
		}
	}
}
