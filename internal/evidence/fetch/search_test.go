package fetch

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
)

const (
	key     = "made-up-key-0123456789"
	results = `[{"url": "javascript:a()"}, {"url": "http://me:pw@a.test"}, {"url": 7}, {"url": "https://A.test#x", "title": "One\n\u001b[2Jline"},
		{"url": "https://a.test/"}, {"url": "http://b.test/2"}, {"url": "http://c.test/3"}]`
)

var hits = []Hit{{"https://a.test/", "One line"}, {"http://b.test/2", ""}}

// service starts a search server that sends each reply in turn, and then repeats the last.
func service(t *testing.T, kind fleet.SearchKind, replies ...http.HandlerFunc) (*Searcher, *server) {
	var asked atomic.Int32
	s := serve(t, routes{kind.Path(): func(w http.ResponseWriter, r *http.Request) {
		replies[min(int(asked.Add(1)), len(replies))-1](w, r)
	}})
	searcher := NewSearcher(&fleet.Search{Kind: kind, BaseURL: s.URL})
	searcher.limiter.SetLimit(rate.Inf)
	if kind == fleet.Brave {
		searcher.service.KeyEnv = "BRAVE_KEY"
		searcher.service.Key = key
	}
	return searcher, s
}

func TestSearXNG(t *testing.T) {
	searcher, s := service(t, fleet.SearXNG, reply(200, `{"results": `+results+`, "unresponsive_engines": [["a", "timeout"]]}`))
	got, err := searcher.Search(t.Context(), "!!g tides\u2003:de \x00!wp\x1f <3 C++ a&format=csv !!", 2)
	if err != nil || !slices.Equal(got, hits) {
		t.Fatalf("got %v, %v", got, err)
	}
	if q := s.got()[0].URL.Query(); q.Get("q") != "g tides de wp 3 C++ a&format=csv" || q.Get("format") != "json" {
		t.Errorf("asked %v", q)
	}
}

func TestBrave(t *testing.T) {
	searcher, s := service(t, fleet.Brave, reply(429, "", "Retry-After", "0.001"),
		reply(200, `{"web": {"results": `+results+`}}`, "X-RateLimit-Limit", "50, 0"), reply(200, `{"type": "search"}`))
	got, err := searcher.Search(t.Context(), strings.Repeat("a ", 60), 2)
	if err != nil || !slices.Equal(got, hits) || searcher.limiter.Limit() != 50 {
		t.Fatalf("got %v, %v, at a rate of %v", got, err, searcher.limiter.Limit())
	}
	if got, err := searcher.Search(t.Context(), strings.Repeat("é", 500), 99); err != nil || got != nil {
		t.Fatalf("got %v, %v", got, err)
	}
	first := s.got()[0]
	last := s.got()[2].URL.Query()
	if first.Header.Get("X-Subscription-Token") != key || strings.Contains(first.RequestURI, key) || len(first.TransferEncoding) > 0 ||
		len(strings.Fields(first.URL.Query().Get("q"))) != 50 || last.Get("q") != strings.Repeat("é", 400) || last.Get("count") != "20" {
		t.Errorf("asked %+v, and %v", first, last)
	}
}

func wantFailure(t *testing.T, s *Searcher, want string, class llm.FailureClass, unbilled bool) {
	t.Helper()
	_, err := s.Search(t.Context(), "tides", 5)
	f, ok := errors.AsType[*llm.Failure](err)
	if !ok || f.Class != class || f.Unbilled != unbilled || !strings.Contains(f.Error(), want) || strings.Contains(f.Error(), key) {
		t.Errorf("got %#v, want %q", err, want)
	}
}

func TestSearchFailures(t *testing.T) {
	elsewhere := serve(t, nil)
	month := []string{"X-RateLimit-Limit", "1, 2000", "X-RateLimit-Remaining", "1, 0", "X-RateLimit-Reset", "1, 7200"}
	for _, c := range []struct {
		kind     fleet.SearchKind
		reply    http.HandlerFunc
		want     string
		class    llm.FailureClass
		unbilled bool
		requests int
	}{
		{fleet.SearXNG, reply(403, ""), "JSON is off", llm.Permanent, true, 1},
		{fleet.SearXNG, reply(200, "<html>"), "not a list of results", llm.Permanent, false, 1},
		{fleet.SearXNG, reply(200, `{"results": [], "unresponsive_engines": [["a", "CAPTCHA"]]}`), "CAPTCHA", llm.Transient, false, 1},
		{
			fleet.Brave, reply(422, `{"error": {"code": "SUBSCRIPTION_TOKEN_INVALID", "detail": "`+key+` is bad"}}`),
			"[key] is bad (check the key in BRAVE_KEY", llm.Permanent, true, 1,
		},
		{fleet.Brave, reply(422, `{"error": {"code": "VALIDATION"}}`), "HTTP 422", llm.Refused, true, 1},
		{fleet.Brave, redirectTo(elsewhere.URL), "follows no redirect", llm.Permanent, true, 1},
		{fleet.Brave, reply(429, "", "Retry-After", "0.001"), "HTTP 429", llm.Transient, true, maxSearchAttempts},
		{fleet.Brave, reply(429, "", month...), "a wait of 2h", llm.QuotaSpent, true, 1},
		{fleet.Brave, reply(504, ""), "HTTP 504", llm.Transient, false, 1},
		{fleet.Brave, reply(200, `{"type": "search", "web": {"res`), "not a list of results", llm.Permanent, false, 1},
	} {
		searcher, s := service(t, c.kind, c.reply)
		wantFailure(t, searcher, c.want, c.class, c.unbilled)
		if len(s.got()) != c.requests {
			t.Errorf("%s: %d requests", c.want, len(s.got()))
		}
	}
	elsewhere.wantPaths(t)
}

func TestLostReplyIsNotPaidForTwice(t *testing.T) {
	abort := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	searcher, s := service(t, fleet.Brave, reply(200, `{"type": "search"}`), abort)
	if _, err := searcher.Search(t.Context(), "opens a connection", 1); err != nil {
		t.Fatal(err)
	}
	wantFailure(t, searcher, "broke off", llm.Transient, false)
	s.wantPaths(t, fleet.Brave.Path(), fleet.Brave.Path())
}

func TestUnsentSearchIsUnbilled(t *testing.T) {
	searcher, s := service(t, fleet.Brave, reply(200, ""))
	// The server does not speak TLS, so no request is sent.
	searcher.service.BaseURL = "https://" + s.host
	wantFailure(t, searcher, "check search.base_url", llm.Transient, true)
	searcher.service.BaseURL = s.URL
	searcher.service.Key = ""
	wantFailure(t, searcher, "BRAVE_KEY, which is unset", llm.Permanent, true)
	s.wantPaths(t)
}

func TestNoMonthlyLimitIsNoReasonToWait(t *testing.T) {
	res := httptest.NewRecorder()
	reply(429, "", "X-RateLimit-Limit", "50, 0", "X-RateLimit-Remaining", "0, 0", "X-RateLimit-Reset", "2, 7200")(res, nil)
	if got := retryDelay(res.Header()); got != 2*time.Second {
		t.Errorf("got %v", got)
	}
}
