package provider_test

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"bob/internal/config/fleet"
)

// response is what a server does with one request.
type response struct {
	status int // 0 means 200
	header map[string]string
	body   string
	// repeat is written in a loop after the body, until the client hangs up.
	repeat string
	// abort breaks the connection after the body.
	abort bool
}

// stream returns a response of server-sent events, each named by its type if it has one.
func stream(events ...string) response {
	var body strings.Builder
	for _, e := range events {
		if kind := gjson.Get(e, "type").Str; kind != "" {
			body.WriteString("event: " + kind + "\n")
		}
		body.WriteString("data: " + strings.ReplaceAll(e, "\n", "") + "\n\n")
	}
	return response{header: map[string]string{"Content-Type": "text/event-stream"}, body: body.String()}
}

func (r response) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	for name, value := range r.header {
		w.Header().Set(name, value)
	}
	w.WriteHeader(cmp.Or(r.status, http.StatusOK))
	for text := r.body; req.Context().Err() == nil; text = r.repeat {
		_, _ = io.WriteString(w, text) // the client may have hung up
		w.(http.Flusher).Flush()
		if r.abort {
			panic(http.ErrAbortHandler)
		}
		if r.repeat == "" {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// request is what a server received.
type request struct {
	path   string
	header http.Header
	body   gjson.Result
}

// server is a fake vendor on the loopback interface.
type server struct {
	url  string
	mu   sync.Mutex
	seen []request
}

// serveWith starts a server that answers each request with the handler that answer returns. n counts the
// earlier requests.
func serveWith(t *testing.T, answer func(n int, r request) http.Handler) *server {
	s := &server{}
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // an incomplete body fails the test's assertions
		got := request{r.URL.Path, r.Header, gjson.ParseBytes(body)}
		s.mu.Lock()
		n := len(s.seen)
		s.seen = append(s.seen, got)
		s.mu.Unlock()
		answer(n, got).ServeHTTP(w, r)
	}))
	t.Cleanup(listener.Close)
	s.url = listener.URL
	return s
}

// serve starts a server that sends the responses in order, and then repeats the last.
func serve(t *testing.T, responses ...response) *server {
	return serveWith(t, func(n int, _ request) http.Handler { return responses[min(n, len(responses)-1)] })
}

func (s *server) requests() []request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.seen)
}

func (s *server) last() request {
	seen := s.requests()
	return seen[len(seen)-1]
}

// model returns a model of the given family at s. The family is also its name in the fleet.
func (s *server) model(kind fleet.Kind, family string) *fleet.Model {
	return newModel(&fleet.Provider{Kind: kind, BaseURL: s.url, KeyEnv: "VENDOR_KEY", Key: key}, family)
}

// quote returns s as a JSON string.
func quote(s string) string {
	quoted, _ := json.Marshal(s)
	return string(quoted)
}
