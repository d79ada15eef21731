package fetch

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/time/rate"

	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/base/wait"
	"bob/internal/config/fleet"
)

const (
	maxSearchAttempts = 4
	maxRetryWait      = 30 * time.Second

	// These are the limits of Brave's API.
	maxQueryWords = 50
	maxQueryRunes = 400
	maxHits       = 20
)

// Hit is one result of a search. Its URL is canonical, and its title is a single line.
type Hit struct{ URL, Title string }

// Searcher searches the web within the rate limit of its service. It is safe for concurrent use.
type Searcher struct {
	service *fleet.Search
	// transport may reach private addresses, because the user configured the service's. It follows no
	// redirect.
	transport *http.Transport
	limiter   *rate.Limiter
}

// NewSearcher returns a Searcher for a service. It makes no request, so a missing key is reported only by
// Search.
func NewSearcher(service *fleet.Search) *Searcher {
	limiter := rate.NewLimiter(hostRate, hostBurst)
	if service.Kind == fleet.Brave {
		// Assume Brave's slowest plan until a reply states the limit of the user's plan.
		limiter = rate.NewLimiter(1, 1)
	}
	return &Searcher{service, newTransport(), limiter}
}

// Search returns up to limit hits, the best first. It repeats a query only after HTTP 429, so it is billed at
// most once. Any error is a [*llm.Failure].
func (s *Searcher) Search(ctx context.Context, query string, limit int) ([]Hit, error) {
	if err := s.service.CheckKey(); err != nil {
		return nil, &llm.Failure{Class: llm.Permanent, Message: err.Error(), Unbilled: true}
	}
	query = sanitizeQuery(query)
	if query == "" || limit < 1 {
		return nil, &llm.Failure{Class: llm.Refused, Message: "there is nothing to search for", Unbilled: true}
	}
	for try := 1; ; try++ {
		hits, failure := s.searchOnce(ctx, query, limit)
		if failure == nil {
			return hits, nil
		}
		retry := failure.Wait != 0 && failure.Wait <= maxRetryWait && try < maxSearchAttempts
		if retry {
			if err := wait.Sleep(ctx, failure.Wait); err == nil {
				continue
			}
		}
		if s.service.Key != "" {
			failure.Message = strings.ReplaceAll(failure.Message, string(s.service.Key), s.service.Key.String())
		}
		failure.Message = text.Line(fmt.Sprintf("search by %s: %s", s.service.Kind, failure.Message), 300)
		return nil, failure
	}
}

// sanitizeQuery removes the prefixes with which a word would select SearXNG's engine, language or timeout, and
// shortens the query to Brave's limits.
func sanitizeQuery(query string) string {
	var words []string
	for word := range strings.FieldsSeq(query) {
		word = strings.TrimLeft(text.Sanitize(word), "!?:<")
		if word != "" && len(words) < maxQueryWords {
			words = append(words, word)
		}
	}
	return fmt.Sprintf("%.*s", maxQueryRunes, strings.Join(words, " "))
}

func (s *Searcher) searchOnce(ctx context.Context, query string, limit int) ([]Hit, *llm.Failure) {
	if err := s.limiter.Wait(ctx); err != nil {
		return nil, &llm.Failure{Class: llm.Transient, Message: err.Error(), Unbilled: true}
	}
	ctx, cancel := withTimeout(ctx, requestTimeout)
	defer cancel()
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})

	res, err := s.send(ctx, query, limit)
	if err != nil {
		return nil, &llm.Failure{Class: llm.Transient, Message: rootCause(ctx, err).Error(), Unbilled: !connected.Load(),
			Hint: "check search.base_url, the network and that the server is running"}
	}
	defer res.Body.Close()
	limits := parseNumbers(res.Header.Get("X-RateLimit-Limit"))
	if s.service.Kind == fleet.Brave && limits[0] > 0 {
		s.limiter.SetLimit(rate.Limit(limits[0]))
	}
	data, err := io.ReadAll(io.LimitReader(res.Body, maxTextBytes))
	switch {
	case res.StatusCode != http.StatusOK:
		return nil, s.statusFailure(res, data)
	case err != nil:
		return nil, &llm.Failure{Class: llm.Transient, Message: rootCause(ctx, err).Error()}
	}
	return s.parseHits(data, limit)
}

func (s *Searcher) send(ctx context.Context, query string, limit int) (*http.Response, error) {
	params := url.Values{"q": {query}, "format": {"json"}}
	header := http.Header{"User-Agent": {userAgent}, "Accept": {"application/json"}}
	if s.service.Kind == fleet.Brave {
		params = url.Values{
			"q":                {query},
			"count":            {strconv.Itoa(min(limit, maxHits))},
			"result_filter":    {"web"},
			"text_decorations": {"false"},
			"operators":        {"false"},
		}
		header.Set("X-Subscription-Token", string(s.service.Key))
	}
	address := s.service.BaseURL + s.service.Kind.Path() + "?" + params.Encode()
	// The empty body cannot be rewound, which stops the transport from silently repeating a paid query.
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, io.NopCloser(http.NoBody))
	if err != nil {
		return nil, err
	}
	req.Header = header
	return s.transport.RoundTrip(req)
}

func (s *Searcher) parseHits(data []byte, limit int) (hits []Hit, _ *llm.Failure) {
	reply := gjson.ParseBytes(data)
	results := reply.Get("results")
	understood := results.IsArray()
	// Brave omits the list when it is empty.
	if s.service.Kind == fleet.Brave {
		results = reply.Get("web.results")
		understood = results.IsArray() || reply.Get("type").Str == "search"
	}
	if !understood || !json.Valid(data) {
		return nil, &llm.Failure{
			Class:   llm.Permanent,
			Message: "the reply is not a list of results",
			Hint:    "check search.kind and search.base_url",
		}
	}
	for _, result := range results.Array() {
		address, err := Canonical(result.Get("url").Str)
		if err == nil && len(hits) < limit && !slices.ContainsFunc(hits, func(h Hit) bool { return h.URL == address }) {
			hits = append(hits, Hit{address, text.Line(result.Get("title").Str, 300)})
		}
	}
	// An empty result during an outage must not be taken to mean that there is nothing to find.
	if down := reply.Get("unresponsive_engines"); len(hits) == 0 && len(down.Array()) > 0 {
		return nil, &llm.Failure{Class: llm.Transient, Message: "nothing was found, and these engines failed: " + down.Raw}
	}
	return hits, nil
}
