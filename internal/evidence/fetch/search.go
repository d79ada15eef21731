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
	searchTries = 4
	longestWait = 30 * time.Second

	// Brave's limits.
	mostWords    = 50
	longestQuery = 400
	mostHits     = 20
)

// Hit is one result of a search. Its URL is canonical, and its title one line.
type Hit struct{ URL, Title string }

// Searcher searches the web at its service's rate. It is safe for concurrent use.
type Searcher struct {
	service   *fleet.Search
	transport *http.Transport // unguarded, as the address is the user's own; it follows no redirect
	limiter   *rate.Limiter
}

// NewSearcher makes no request, and leaves a missing key for Search to report.
func NewSearcher(service *fleet.Search) *Searcher {
	limiter := rate.NewLimiter(hostRate, hostBurst)
	if service.Kind == fleet.Brave {
		limiter = rate.NewLimiter(1, 1) // its slowest plan, until a reply tells of the user's
	}
	return &Searcher{service, newTransport(), limiter}
}

// Search returns the best hits, and is billed at most once. Its error is a [*llm.Failure].
func (s *Searcher) Search(ctx context.Context, query string, most int) ([]Hit, error) {
	if err := s.service.CheckKey(); err != nil {
		return nil, &llm.Failure{Class: llm.Permanent, Message: err.Error(), Unbilled: true}
	}
	query = asText(query)
	if query == "" || most < 1 {
		return nil, &llm.Failure{Class: llm.Refused, Message: "there is nothing to search for", Unbilled: true}
	}
	for try := 1; ; try++ {
		hits, failure := s.try(ctx, query, most)
		if failure == nil {
			return hits, nil
		}
		if failure.Wait == 0 || failure.Wait > longestWait || try == searchTries || wait.Sleep(ctx, failure.Wait) != nil {
			if s.service.Key != "" {
				failure.Message = strings.ReplaceAll(failure.Message, string(s.service.Key), s.service.Key.String())
			}
			failure.Message = text.Line(fmt.Sprintf("search by %s: %s", s.service.Kind, failure.Message), 300)
			return nil, failure
		}
	}
}

// asText takes off the marks by which a word would choose SearXNG's engine,
// language or timeout, and keeps as many words as Brave takes.
func asText(query string) string {
	var words []string
	for word := range strings.FieldsSeq(query) {
		word = strings.TrimLeft(text.Sanitize(word), "!?:<")
		if word != "" && len(words) < mostWords {
			words = append(words, word)
		}
	}
	return fmt.Sprintf("%.*s", longestQuery, strings.Join(words, " "))
}

func (s *Searcher) try(ctx context.Context, query string, most int) ([]Hit, *llm.Failure) {
	if err := s.limiter.Wait(ctx); err != nil {
		return nil, &llm.Failure{Class: llm.Transient, Message: err.Error(), Unbilled: true}
	}
	ctx, cancel := within(ctx, requestTimeout)
	defer cancel()
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})

	res, err := s.send(ctx, query, most)
	if err != nil {
		return nil, &llm.Failure{Class: llm.Transient, Message: cause(ctx, err).Error(), Unbilled: !connected.Load(),
			Hint: "check search.base_url, the network and that the server is running"}
	}
	defer res.Body.Close()
	if limits := numbers(res.Header.Get("X-RateLimit-Limit")); s.service.Kind == fleet.Brave && limits[0] > 0 {
		s.limiter.SetLimit(rate.Limit(limits[0]))
	}
	data, err := io.ReadAll(io.LimitReader(res.Body, largestText))
	switch {
	case res.StatusCode != http.StatusOK:
		return nil, s.complaint(res, data)
	case err != nil:
		return nil, &llm.Failure{Class: llm.Transient, Message: cause(ctx, err).Error()}
	}
	return s.hits(data, most)
}

func (s *Searcher) send(ctx context.Context, query string, most int) (*http.Response, error) {
	params := url.Values{"q": {query}, "format": {"json"}}
	header := http.Header{"User-Agent": {agent}, "Accept": {"application/json"}}
	if s.service.Kind == fleet.Brave {
		params = url.Values{"q": {query}, "count": {strconv.Itoa(min(most, mostHits))}, "result_filter": {"web"}, "text_decorations": {"false"}, "operators": {"false"}}
		header.Set("X-Subscription-Token", string(s.service.Key))
	}
	// An empty body that cannot be read again keeps the transport from repeating a query unasked.
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, s.service.BaseURL+s.service.Kind.Path()+"?"+params.Encode(), io.NopCloser(http.NoBody))
	if err != nil {
		return nil, err
	}
	req.Header = header
	return s.transport.RoundTrip(req)
}

func (s *Searcher) hits(data []byte, most int) (hits []Hit, _ *llm.Failure) {
	reply := gjson.ParseBytes(data)
	results := reply.Get("results")
	understood := results.IsArray()
	if s.service.Kind == fleet.Brave { // which leaves the list out when it is empty
		results = reply.Get("web.results")
		understood = results.IsArray() || reply.Get("type").Str == "search"
	}
	if !understood || !json.Valid(data) {
		return nil, &llm.Failure{Class: llm.Permanent, Message: "the reply is not a list of results", Hint: "check search.kind and search.base_url"}
	}
	for _, result := range results.Array() {
		address, err := Canonical(result.Get("url").Str)
		if err == nil && len(hits) < most && !slices.ContainsFunc(hits, func(h Hit) bool { return h.URL == address }) {
			hits = append(hits, Hit{address, text.Line(result.Get("title").Str, 300)})
		}
	}
	// An outage is not the finding that nothing is known.
	if down := reply.Get("unresponsive_engines"); len(hits) == 0 && len(down.Array()) > 0 {
		return nil, &llm.Failure{Class: llm.Transient, Message: "nothing was found, and these engines failed: " + down.Raw}
	}
	return hits, nil
}
