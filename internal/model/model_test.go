package model_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
	"bob/internal/model"
	"bob/internal/model/budget"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// replies holds the server's answer by path. Each bills 10 tokens.
var replies = map[string]string{
	"/chat/completions": `{"choices":[{"finish_reason":"stop","message":{"content":"Hi."}}],"usage":{"prompt_tokens":7,"completion_tokens":3}}`,
	"/embeddings":       `{"data":[{"embedding":[1,2]}],"usage":{"prompt_tokens":10}}`,
}

// fixture is a fleet of one loopback model and a search engine. Every successful call to either costs a cent.
type fixture struct {
	t     *testing.T
	fleet *fleet.Fleet
	log   journal.Log
	// requests counts the calls that reached the server or the search engine.
	requests atomic.Int32
	// failures is how many of the first requests fail for a transient reason.
	failures int32
}

func newFixture(t *testing.T, caps journal.Caps, failures int32) *fixture {
	f := &fixture{t: t, failures: failures}
	server := httptest.NewServer(f)
	t.Cleanup(server.Close)
	p := &fleet.Provider{Name: "p", Kind: fleet.OpenAI, BaseURL: server.URL, Concurrency: 1}
	price := &fleet.Price{Rates: fleet.Rates{Input: 1000, Output: 1000}}
	m := &fleet.Model{Name: "m", Provider: p, Tier: fleet.Commodity, Context: 1000, MaxOutput: 10, Price: price}
	f.fleet = &fleet.Fleet{
		Providers: map[string]*fleet.Provider{"p": p},
		Models:    map[string]*fleet.Model{"m": m},
		Roles:     map[llm.Role][]*fleet.Model{llm.Worker: {m}, llm.Embedder: {m}},
		Search:    &fleet.Search{Kind: "brave", USDPerQuery: 0.01},
		Limits:    fleet.Limits{Stall: 5 * time.Second},
	}
	j, err := journal.Open(t.Context(), filepath.Join(t.TempDir(), "journal.db"))
	f.must(err)
	t.Cleanup(func() { j.Close() })
	f.log = j.Log("run")
	f.must(f.log.Append(t.Context(), journal.ProcessStarted{Caps: caps}))
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if f.requests.Add(1) <= f.failures {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, replies[r.URL.Path])
}

func (f *fixture) Search(_ context.Context, _ llm.Caller, query string) ([]string, error) {
	if f.requests.Add(1) <= f.failures {
		return nil, &llm.Failure{Class: llm.Transient, Message: "busy", Unbilled: true}
	}
	return []string{"https://example.com/" + query}, nil
}

func (f *fixture) open() *model.Set {
	set, err := model.Open(f.t.Context(), f.fleet, f.log, state.Track(f.log))
	f.must(err)
	return set
}

// requireCosts checks the recorded cost of each call in dollars, and that no request went unrecorded.
func (f *fixture) requireCosts(want ...float64) {
	f.t.Helper()
	entries, err := f.log.Events(f.t.Context(), 0)
	f.must(err)
	var got []float64
	for _, entry := range entries {
		if ended, ok := entry.Event.(journal.CallEnded); ok {
			got = append(got, ended.Cost.USD())
		}
	}
	if !slices.Equal(got, want) || int(f.requests.Load()) != len(want) {
		f.t.Errorf("%d requests were recorded at %v, want %v", f.requests.Load(), got, want)
	}
}

var caller = llm.Caller{Role: llm.Worker, Thread: "thread"}

var request = llm.Request{Caller: caller, Messages: []llm.Message{{From: llm.User, Text: "Hello."}}}

// calls holds every way in which a Set reaches a paid service.
var calls = map[string]func(*fixture, *model.Set) error{
	"chat": func(f *fixture, set *model.Set) error {
		_, err := set.Chat["m"].Complete(f.t.Context(), request)
		return err
	},
	"router": func(f *fixture, set *model.Set) error {
		router, err := set.Router(f.t.Context())
		f.must(err)
		_, err = router.Complete(f.t.Context(), request)
		return err
	},
	"embedding": func(f *fixture, set *model.Set) error {
		_, err := set.Embedders["m"].Embed(f.t.Context(), llm.EmbedRequest{Caller: caller, Texts: []string{"Hello."}})
		return err
	},
	"search": func(f *fixture, set *model.Set) error {
		_, err := set.Search(f).Search(f.t.Context(), caller, "hello")
		return err
	},
}

func TestEveryAttemptIsMetered(t *testing.T) {
	for name, call := range calls {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, journal.Caps{}, 1)
			f.must(call(f, f.open()))
			f.requireCosts(0, 0.01)
		})
	}
}

func TestNoCallPassesASpentCap(t *testing.T) {
	f := newFixture(t, journal.Caps{Run: journal.USD(0.005)}, 0)
	set := f.open()
	for name, call := range calls {
		err := call(f, set)
		if _, ok := errors.AsType[*budget.CapError](err); !ok {
			t.Errorf("%s: got %v, want a cap error", name, err)
		}
	}
	f.requireCosts()
}

func TestOpenWithoutRetriesReturnsTheFirstFailure(t *testing.T) {
	f := newFixture(t, journal.Caps{}, 2)
	set, err := model.OpenWithoutRetries(t.Context(), f.fleet, f.log, state.Track(f.log))
	f.must(err)
	for _, name := range []string{"chat", "embedding"} {
		err := calls[name](f, set)
		if _, ok := errors.AsType[*llm.Failure](err); !ok {
			t.Errorf("%s: got %v, want the server's failure", name, err)
		}
	}
	f.requireCosts(0, 0)
}

func TestStoredSearchIsNotPaidForAgain(t *testing.T) {
	f := newFixture(t, journal.Caps{}, 0)
	for _, thread := range []string{"first", "first", "second", "first"} {
		// Each search opens a new Set, as a resumed process would.
		urls, err := f.open().Search(f).Search(t.Context(), llm.Caller{Role: llm.Search, Thread: thread}, thread)
		if want := []string{"https://example.com/" + thread}; err != nil || !slices.Equal(urls, want) {
			t.Errorf("got %v, %v; want %v", urls, err, want)
		}
	}
	f.requireCosts(0.01, 0.01)
}
