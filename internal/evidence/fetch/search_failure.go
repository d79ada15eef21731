package fetch

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"bob/internal/base/llm"
	"bob/internal/base/wait"
	"bob/internal/config/fleet"
)

// statusFailure converts an error status of the search service into a failure. Only HTTP 429 sets its Wait.
func (s *Searcher) statusFailure(res *http.Response, body []byte) *llm.Failure {
	// Brave bills only successful queries, but a 5xx error may come after the work was done.
	code := res.StatusCode
	f := &llm.Failure{Class: llm.Permanent, Message: statusText(res), Unbilled: code/100 == 3 || code/100 == 4}
	if detail := gjson.GetBytes(body, "error.detail").Str; detail != "" {
		f.Message += ": " + detail
	}
	denied := code > http.StatusBadRequest && code <= http.StatusForbidden
	badSubscription := strings.Contains(gjson.GetBytes(body, "error.code").Str, "SUBSCRIPTION")
	switch {
	case code/100 == 3:
		f.Hint = "bob follows no redirect; set search.base_url to the final address"
	case code == http.StatusTooManyRequests:
		f.Class = llm.Transient
		f.Wait = retryDelay(res.Header)
		if f.Wait > maxRetryWait {
			f.Class = llm.QuotaSpent
			f.Hint = "it asks for a wait of " + f.Wait.Round(time.Second).String()
		} else if s.service.Kind == fleet.SearXNG {
			f.Hint = "if the server is yours, set server.limiter to false in its settings.yml"
		}
	case code >= http.StatusInternalServerError || code == http.StatusRequestTimeout:
		f.Class = llm.Transient
	case code == http.StatusForbidden && s.service.Kind == fleet.SearXNG:
		f.Hint = "JSON is off on that server; add json to search.formats in its settings.yml"
	case s.service.Kind == fleet.Brave && (denied || badSubscription):
		f.Hint = "check the key in " + s.service.KeyEnv + ", and its plan"
	case code == http.StatusBadRequest || code == http.StatusUnprocessableEntity:
		f.Class = llm.Refused
	default:
		f.Hint = "check search.kind and search.base_url"
	}
	return f
}

// retryDelay returns how long the service asks bob to wait, or one second if it does not say. It reads
// Retry-After and Brave's headers, which each list a per-second and a per-month figure.
func retryDelay(h http.Header) time.Duration {
	seconds := wait.RetryAfter(h, time.Now()).Seconds()
	limits := parseNumbers(h.Get("X-RateLimit-Limit"))
	left := parseNumbers(h.Get("X-RateLimit-Remaining"))
	for i, reset := range parseNumbers(h.Get("X-RateLimit-Reset")) {
		// A limit of 0 means that there is no limit.
		if i < min(len(limits), len(left)) && limits[i] > 0 && left[i] == 0 {
			seconds = max(seconds, reset)
		}
	}
	if seconds <= 0 {
		return time.Second
	}
	return time.Duration(seconds * float64(time.Second))
}

// parseNumbers parses a comma-separated list, and returns at least one number. A negative or unreadable entry
// becomes 0.
func parseNumbers(header string) (all []float64) {
	for text := range strings.SplitSeq(header, ",") {
		n, _ := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if !(n > 0) {
			n = 0
		}
		all = append(all, min(n, 1e9))
	}
	return all
}
