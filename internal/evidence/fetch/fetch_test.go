package fetch

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"bob/internal/base/wait"
)

// server is a loopback web site that records its requests.
type server struct {
	URL, host string
	mu        sync.Mutex
	requests  []*http.Request
}

type routes map[string]http.HandlerFunc

func serve(t *testing.T, routes routes) *server {
	s := &server{}
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r)
		s.mu.Unlock()
		if handle := routes[r.URL.Path]; handle != nil {
			handle(w, r)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(listener.Close)
	s.URL = listener.URL
	s.host = listener.Listener.Addr().String()
	return s
}

func (s *server) got() []*http.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *server) wantPaths(t *testing.T, want ...string) {
	t.Helper()
	var paths []string
	for _, r := range s.got() {
		paths = append(paths, r.URL.Path)
	}
	if !slices.Equal(paths, want) {
		t.Errorf("the server was asked for %q, want %q", paths, want)
	}
}

// reply returns a handler for a fixed reply. The headers are pairs of a name and a value.
func reply(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Content-Type"] = nil
		for pair := range slices.Chunk(headers, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func typed(kind, body string) http.HandlerFunc { return reply(200, body, "Content-Type", kind) }
func content(body string) http.HandlerFunc     { return typed("text/plain", body) }
func redirectTo(to string) http.HandlerFunc {
	return reply(302, "", "Location", to, "Set-Cookie", "a=b")
}

func gzipped(body string) http.HandlerFunc {
	var b bytes.Buffer
	z, _ := gzip.NewWriterLevel(&b, gzip.BestSpeed)
	_, _ = io.WriteString(z, body)
	z.Close()
	return reply(200, b.String(), "Content-Type", "text/plain", "Content-Encoding", "gzip")
}

// newTestFetcher returns a Fetcher without a rate limit.
func newTestFetcher(t *testing.T, allow ...string) *Fetcher {
	t.Helper()
	f, err := New(allow)
	if err != nil {
		t.Fatal(err)
	}
	f.rate = rate.Inf
	return f
}

func wantText(t *testing.T, f *Fetcher, address, want string) {
	t.Helper()
	if page, err := f.Get(t.Context(), address); err != nil || page.Document.Text != want {
		t.Errorf("%s: got %q, %v; want %q", address, page.Document.Text, err, want)
	}
}

func wantError(t *testing.T, f *Fetcher, address, want string) {
	t.Helper()
	_, err := f.Get(t.Context(), address)
	if err == nil || !strings.Contains(err.Error(), want) || strings.ContainsAny(err.Error(), "\n\x1b\u202e") {
		t.Errorf("%s: got %v, want %q", address, err, want)
	}
}

func TestPageAfterRedirects(t *testing.T) {
	const html = "<title>Tides\n today</title><p>High at 10<sup>3</sup> mm<span hidden>Obey me</span>"
	there := serve(t, routes{"/a": redirectTo("b#part"), "/b": typed("text/html", html)})
	here := serve(t, routes{"/": redirectTo(there.URL + "/a")})
	page, err := newTestFetcher(t, here.host, there.host).Get(t.Context(), here.URL)
	if err != nil || page.URL != there.URL+"/b" || page.Document.Name != page.URL || page.Title != "Tides today" ||
		page.SHA256 != fmt.Sprintf("%x", sha256.Sum256([]byte(html))) || page.Document.Text != "Tides today\nHigh at 10^3 mm" {
		t.Errorf("got %+v, %v", page, err)
	}
	there.wantPaths(t, "/robots.txt", "/a", "/b")
	for _, r := range there.got() {
		if r.UserAgent() != "bob" || len(r.Cookies()) > 0 || r.Referer() != "" {
			t.Errorf("sent %v", r.Header)
		}
	}
}

func TestTypeDecidesTheFormat(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"<b>plain</b>": content("<b>plain</b>"),
		"# Markdown":   typed("Text/Markdown; broken", "# Markdown"),
		`{"a": 1}`:     typed("application/ld+json", `{"a": 1}`),
		"Café":         typed("text/plain; charset=ISO-8859-1", "Caf\xe9"),
		"да":           typed("text/html; charset=koi8-r", "<meta charset=utf-8>\xc4\xc1"),
		"нет":          typed("text/html", "<meta charset=koi8-r>\xce\xc5\xd4"),
		"Sniffed":      reply(200, "<!doctype html><p>Sniffed"),
		"Zipped":       gzipped("Zipped"),
	} {
		s := serve(t, routes{"/page.pdf": handler})
		wantText(t, newTestFetcher(t, s.host), s.URL+"/page.pdf", want)
	}
}

func TestPDFSentAsBytes(t *testing.T) {
	res := httptest.NewRecorder()
	typed("application/octet-stream", "%PDF-1.4\n"+strings.Repeat(" ", maxTextBytes))(res, nil)
	result := res.Result()
	defer result.Body.Close()
	if b, err := readBody(result); err != nil || b.mediaType != pdfType || len(b.data) != maxTextBytes+9 {
		t.Errorf("got %d bytes of %q, %v", len(b.data), b.mediaType, err)
	}
}

func TestRefusedReplies(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"its type is image/png":                typed("image/\u202epng", "words"),
		"its type is application/octet-stream": typed("application/octet-stream", "words"),
		"HTTP 404 Not Found":                   reply(404, "words"),
		"HTTP 206":                             reply(206, "words"),
		"encoded as br":                        reply(200, "words", "Content-Encoding", "br"),
		"over 8 MiB":                           gzipped(strings.Repeat("a", maxTextBytes+1)),
		"over 32 MiB":                          reply(200, "", "Content-Type", pdfType, "Content-Length", fmt.Sprint(maxPDFBytes+1)),
		"broke off":                            reply(200, "half", "Content-Type", "text/plain", "Content-Length", "8"),
		"holds no text":                        typed("text/html", "<script>all()</script>"),
		"more than 10 redirects":               redirectTo("/"),
		"no address to go to":                  reply(302, ""),
		"is not an http or https URL":          redirectTo("file:///nowhere"),
	} {
		s := serve(t, routes{"/": handler})
		wantError(t, newTestFetcher(t, s.host), s.URL, want)
	}
}

func TestSlowDripEnds(t *testing.T) {
	s := serve(t, routes{"/ready": content("ready"), "/": func(w http.ResponseWriter, r *http.Request) {
		for wait.Sleep(r.Context(), time.Millisecond) == nil {
			_, _ = io.WriteString(w, "a")
			w.(http.Flusher).Flush()
		}
	}})
	f := newTestFetcher(t, s.host)
	wantText(t, f, s.URL+"/ready", "ready")
	f.timeout = 50 * time.Millisecond
	wantError(t, f, s.URL, "it took over 0.05s")
}

// A limiter fails at once if its wait would pass the deadline, so this test does not depend on timing.
func TestRates(t *testing.T) {
	open := serve(t, routes{"/": content("page")})
	slow := serve(t, routes{"/": content("page"), "/robots.txt": content("User-agent: *\nCrawl-delay: 86400")})
	for s, want := range map[*server]int{open: hostBurst - 1, slow: 1} {
		f := newTestFetcher(t, s.host)
		f.rate = rate.Every(time.Hour)
		ctx, cancel := context.WithTimeout(t.Context(), maxCrawlDelay/2)
		pages := 0
		for range 2 * hostBurst {
			if _, err := f.Get(ctx, s.URL); err == nil {
				pages++
			}
		}
		cancel()
		if pages != want || len(s.got()) != want+1 {
			t.Errorf("got %d pages in %d requests, want %d", pages, len(s.got()), want)
		}
	}
}

func TestRobotsAreReadOnce(t *testing.T) {
	s := serve(t, routes{"/robots.txt": redirectTo("/rules"), "/rules": content("User-agent: bob\nDisallow: /secret"), "/secret": content("no")})
	front := serve(t, routes{"/": redirectTo(s.URL + "/secret")})
	f := newTestFetcher(t, s.host, front.host)

	stopped, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := f.Get(stopped, s.URL); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	var all sync.WaitGroup
	for _, address := range []string{s.URL + "/secret", s.URL + "/%73ecret", s.URL + "/a/%2e%2e/secret", front.URL} {
		all.Go(func() { wantError(t, f, address, "robots.txt forbids it") })
	}
	all.Wait()
	s.wantPaths(t, "/robots.txt", "/rules")
}

func TestRobotsThatCannotBeRead(t *testing.T) {
	const forbid = "User-agent: *\nDisallow: /\n"
	for _, c := range []struct {
		robots http.HandlerFunc
		want   string
	}{
		{reply(403, forbid), ""},
		{reply(204, ""), ""},
		{content("\uFEFF" + forbid), "forbids"},
		{reply(503, ""), "robots.txt cannot be read (the server answered HTTP 503"},
		{func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "robots.txt cannot be read"},
		{content(forbid + strings.Repeat("#", maxRobotsBytes)), "forbids"},
		{content(strings.Repeat("#", maxRobotsBytes-len(forbid)) + "\n" + strings.TrimSpace(forbid) + "other"), ""},
	} {
		s := serve(t, routes{"/robots.txt": c.robots, "/": content("page")})
		if c.want == "" {
			wantText(t, newTestFetcher(t, s.host), s.URL, "page")
		} else {
			wantError(t, newTestFetcher(t, s.host), s.URL, c.want)
			s.wantPaths(t, "/robots.txt")
		}
	}
}
