package board

import (
	"net/url"
	"slices"

	"bob/internal/config/yamlfile"
)

// readApp reads the board's app and copies it into each screen criterion, so that changing the app changes
// the criterion.
func (b *Board) readApp(v *yamlfile.Value) {
	if !v.Present() {
		if b.NeedsBrowser() {
			v.Missing(`a screen criterion needs it, as in app: {start: npm start, url: "http://localhost:3000"}`)
		}
		return
	}
	v.Only("start", "url")
	app := App{
		Start: v.Get("start").Command().RequireText("give the command that serves the app"),
		URL:   v.Get("url").RequireText("give its first page, such as http://localhost:3000"),
	}
	if !isLoopbackURL(app.URL) {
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

// isLoopbackURL reports whether address is a plain http address on localhost, with a port and without a login.
func isLoopbackURL(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" || u.User != nil || u.Port() == "" {
		return false
	}
	return slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, u.Hostname())
}
