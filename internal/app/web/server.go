// Package web is the dashboard: each page is one operation's result, as HTML or as JSON.
package web

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"bob/internal/app"
)

// Server answers those who have its token.
type Server struct {
	App   *app.App
	Token string
	Hosts []string // names by which a proxy reaches it, besides those of loopback
}

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// Handler guards every route.
//
// The token travels in a header, and never in a cookie: a browser would send
// that to every port of localhost, and so to whatever a run has built.
func (s Server) Handler() http.Handler {
	routes := s.routes()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{"Content-Security-Policy": policy, "X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin",
			"Cache-Control": "no-store", "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Resource-Policy": "same-origin"} {
			w.Header().Set(name, value)
		}
		switch name, asset := strings.CutPrefix(r.URL.Path, "/assets/"); {
		case !s.ours(r.Host):
			http.Error(w, "This host name is not allowed. Behind a proxy, name it with --allow-host.", http.StatusForbidden)
		case !s.sameOrigin(r):
			http.Error(w, "Requests from another origin are not allowed.", http.StatusForbidden)
		case asset && assets[name] != "":
			http.ServeContent(w, r, name, time.Time{}, strings.NewReader(assets[name]))
		case !s.authorised(r):
			// As a page, this has the script, which tries the token that the browser keeps.
			refuse(w, r, http.StatusUnauthorized, errors.New("the token is missing or wrong; `bob serve` prints a link that has it"))
		default:
			routes.ServeHTTP(w, r)
		}
	})
}

func (s Server) ours(host string) bool {
	return slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, hostname(host)) || s.proxied(host)
}

func (s Server) proxied(host string) bool {
	return slices.ContainsFunc(s.Hosts, func(allowed string) bool { return hostname(allowed) == hostname(host) })
}

func hostname(host string) string { return strings.ToLower((&url.URL{Host: host}).Hostname()) }

// sameOrigin allows for a proxy that passes on a Host of its own.
func (s Server) sameOrigin(r *http.Request) bool {
	origin, err := url.Parse(r.Header.Get("Origin"))
	return r.Header.Get("Origin") == "" || err == nil && origin.Host != "" && (origin.Host == r.Host || s.proxied(origin.Host))
}

func (s Server) authorised(r *http.Request) bool {
	token, sent := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if !sent && r.Method == http.MethodGet {
		token = r.URL.Query().Get("token")
	}
	return subtle.ConstantTimeCompare([]byte(token), []byte(s.Token)) == 1
}

func isAPI(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/api/") }

// Problem is why a request was not met.
type Problem struct {
	Error  string `json:"error"`
	Locked bool   `json:"-"`
}

func refuse(w http.ResponseWriter, r *http.Request, code int, err error) {
	w.Header().Del("ETag")
	answer(w, r, code, "problem", Problem{err.Error(), code == http.StatusUnauthorized})
}

func answer[T any](w http.ResponseWriter, r *http.Request, code int, page string, result T) {
	kind := "text/html; charset=utf-8"
	var body []byte
	var err error
	if isAPI(r) {
		kind = "application/json"
		body, err = json.Marshal(result)
	} else {
		body, err = render(live, page, result)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", kind)
	w.WriteHeader(code)
	_, _ = w.Write(body) // the reader has gone
}

// staleAfter is how soon a page shows what leaves no record: a killed process, and the time.
const staleAfter = 5 * time.Second

// read serves an operation as a page, and under /api as JSON.
func read[T any](s Server, mux *http.ServeMux, path, page string, load func(context.Context, *http.Request) (T, error)) {
	handle := func(w http.ResponseWriter, r *http.Request) {
		version, err := s.App.Version(r.Context())
		tag := fmt.Sprintf(`"%d-%d"`, version, time.Now().Truncate(staleAfter).Unix())
		w.Header().Set("ETag", tag)
		if err == nil && r.Header.Get("If-None-Match") == tag {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		if result, err := load(r.Context(), r); app.IsMisuse(err) {
			refuse(w, r, http.StatusNotFound, err)
		} else if err != nil {
			refuse(w, r, http.StatusInternalServerError, err)
		} else {
			answer(w, r, http.StatusOK, page, result)
		}
	}
	mux.HandleFunc("GET "+path, handle)
	mux.HandleFunc("GET /api"+path, handle)
}

const largestBody = 256 << 10

// Done is the reply to an action.
type Done struct {
	Live bool `json:"live"` // a process has the run
}

// act serves an operation on a run. It has an App of its own, since it takes in a fleet's keys.
func act[B any](s Server, mux *http.ServeMux, name string, do func(ctx context.Context, a *app.App, run string, body B) (live bool, err error)) {
	mux.HandleFunc("POST /api/runs/{run}/"+name, func(w http.ResponseWriter, r *http.Request) {
		var body B
		decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, largestBody))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&body); err != nil && r.ContentLength != 0 {
			refuse(w, r, http.StatusBadRequest, fmt.Errorf("the body is not the JSON that docs/serve.md describes: %w", err))
			return
		}
		ctx := context.WithoutCancel(r.Context()) // a phone that drops off leaves nothing half done
		var live bool
		a, err := app.Open(ctx, s.App.Place)
		if err == nil {
			defer a.Close()
			live, err = do(ctx, a, r.PathValue("run"), body)
		}
		if app.IsMisuse(err) {
			refuse(w, r, http.StatusBadRequest, err)
		} else if err != nil {
			refuse(w, r, http.StatusConflict, err)
		} else {
			answer(w, r, http.StatusOK, "", Done{live})
		}
	})
}
