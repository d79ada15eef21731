// Package web serves the dashboard. Each page shows the result of one operation, as HTML or under /api as
// JSON. routes.go lists the pages, and Server.Handler guards them.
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
	"bob/internal/workspace/home"
)

// Server serves the dashboard to requests that carry its token.
type Server struct {
	Home  *home.Home
	Token string
	// Hosts lists the names by which a proxy reaches the server. Loopback names are always allowed.
	Hosts []string
}

var securityHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; " +
		"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
	"X-Content-Type-Options":       "nosniff",
	"Referrer-Policy":              "same-origin",
	"Cache-Control":                "no-store",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
}

// Handler returns all routes, behind checks of the host, the origin and the token.
//
// The token is sent in a header and never in a cookie. A browser would send a cookie to every port of
// localhost, and so to whatever a run has built.
func (s Server) Handler() http.Handler {
	routes := s.routes()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range securityHeaders {
			w.Header().Set(name, value)
		}
		name, asset := strings.CutPrefix(r.URL.Path, "/assets/")
		switch {
		case !s.allowedHost(r.Host):
			http.Error(w, "This host name is not allowed. Behind a proxy, name it with --allow-host.", http.StatusForbidden)
		case !s.sameOrigin(r):
			http.Error(w, "Requests from another origin are not allowed.", http.StatusForbidden)
		case asset && assets[name] != "":
			http.ServeContent(w, r, name, time.Time{}, strings.NewReader(assets[name]))
		case !s.authorised(r):
			// The error page includes the script, which tries again with the token that the browser has
			// stored.
			respondError(w, r, http.StatusUnauthorized, errors.New("the token is missing or wrong; `bob serve` prints a link that has it"))
		default:
			routes.ServeHTTP(w, r)
		}
	})
}

func (s Server) allowedHost(host string) bool {
	return slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, hostname(host)) || s.isProxyHost(host)
}

func (s Server) isProxyHost(host string) bool {
	return slices.ContainsFunc(s.Hosts, func(allowed string) bool { return hostname(allowed) == hostname(host) })
}

func hostname(host string) string { return strings.ToLower((&url.URL{Host: host}).Hostname()) }

// sameOrigin reports whether a request has no origin, or the dashboard's. A proxy may have replaced the Host
// header with its own.
func (s Server) sameOrigin(r *http.Request) bool {
	origin, err := url.Parse(r.Header.Get("Origin"))
	return r.Header.Get("Origin") == "" || err == nil && origin.Host != "" && (origin.Host == r.Host || s.isProxyHost(origin.Host))
}

func (s Server) authorised(r *http.Request) bool {
	token, sent := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if !sent && r.Method == http.MethodGet {
		token = r.URL.Query().Get("token")
	}
	return subtle.ConstantTimeCompare([]byte(token), []byte(s.Token)) == 1
}

func isAPI(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/api/") }

// Problem is the body of an error response.
type Problem struct {
	Error string `json:"error"`
	// Locked is set if the token was missing or wrong.
	Locked bool `json:"-"`
}

func respondError(w http.ResponseWriter, r *http.Request, code int, err error) {
	w.Header().Del("ETag")
	respond(w, r, code, "problem", Problem{err.Error(), code == http.StatusUnauthorized})
}

func respond[T any](w http.ResponseWriter, r *http.Request, code int, page string, result T) {
	kind := "text/html; charset=utf-8"
	var body []byte
	var err error
	if isAPI(r) {
		kind = "application/json"
		body, err = json.Marshal(result)
	} else {
		body, err = render(servedTemplates, page, result)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", kind)
	w.WriteHeader(code)
	// An error means that the client has gone.
	_, _ = w.Write(body)
}

// staleAfter bounds how long a page is cached. Some changes leave no event: a killed process, and the passing
// of time.
const staleAfter = 5 * time.Second

// handleGet serves the result of load as a page, and under /api as JSON.
func handleGet[T any](s Server, mux *http.ServeMux, path, page string, load func(context.Context, *http.Request) (T, error)) {
	handle := func(w http.ResponseWriter, r *http.Request) {
		version, err := s.Home.Journal.Last(r.Context())
		tag := fmt.Sprintf(`"%d-%d"`, version, time.Now().Truncate(staleAfter).Unix())
		w.Header().Set("ETag", tag)
		if err == nil && r.Header.Get("If-None-Match") == tag {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		result, err := load(r.Context(), r)
		switch {
		case app.IsUsageError(err):
			respondError(w, r, http.StatusNotFound, err)
		case err != nil:
			respondError(w, r, http.StatusInternalServerError, err)
		default:
			respond(w, r, http.StatusOK, page, result)
		}
	}
	mux.HandleFunc("GET "+path, handle)
	mux.HandleFunc("GET /api"+path, handle)
}

const maxBodyBytes = 256 << 10

// ActionResult is the response to an action.
type ActionResult struct {
	// Live is set if a process is executing the run.
	Live bool `json:"live"`
}

// handlePost serves an action on a run. Each request opens a Home of its own, because the action may load a
// fleet's keys.
func handlePost[B any](s Server, mux *http.ServeMux, name string,
	do func(ctx context.Context, h *home.Home, run string, body B) (live bool, err error),
) {
	mux.HandleFunc("POST /api/runs/{run}/"+name, func(w http.ResponseWriter, r *http.Request) {
		var body B
		decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBodyBytes))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&body); err != nil && r.ContentLength != 0 {
			respondError(w, r, http.StatusBadRequest, fmt.Errorf("the body is not the JSON that docs/serve.md describes: %w", err))
			return
		}
		// The action is finished even if the client disconnects, so nothing is left half done.
		ctx := context.WithoutCancel(r.Context())
		var live bool
		h, err := home.Open(ctx, s.Home.Config)
		if err == nil {
			defer h.Close()
			live, err = do(ctx, h, r.PathValue("run"), body)
		}
		if app.IsUsageError(err) {
			respondError(w, r, http.StatusBadRequest, err)
		} else if err != nil {
			respondError(w, r, http.StatusConflict, err)
		} else {
			respond(w, r, http.StatusOK, "", ActionResult{live})
		}
	})
}
