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

// complaint is the failure that a search service's status stands for. It has a Wait only if that is 429.
func (s *Searcher) complaint(res *http.Response, body []byte) *llm.Failure {
	// Brave bills only what succeeds, but a server's error may come after the work.
	code := res.StatusCode
	f := &llm.Failure{Class: llm.Permanent, Message: status(res), Unbilled: code/100 == 3 || code/100 == 4}
	if detail := gjson.GetBytes(body, "error.detail").Str; detail != "" {
		f.Message += ": " + detail
	}
	switch {
	case code/100 == 3:
		f.Hint = "bob follows no redirect; set search.base_url to the final address"
	case code == http.StatusTooManyRequests:
		f.Class = llm.Transient
		f.Wait = askedWait(res.Header)
		if f.Wait > longestWait {
			f.Class = llm.QuotaSpent
			f.Hint = "it asks for a wait of " + f.Wait.Round(time.Second).String()
		} else if s.service.Kind == fleet.SearXNG {
			f.Hint = "if the server is yours, set server.limiter to false in its settings.yml"
		}
	case code >= http.StatusInternalServerError || code == http.StatusRequestTimeout:
		f.Class = llm.Transient
	case code == http.StatusForbidden && s.service.Kind == fleet.SearXNG:
		f.Hint = "JSON is off on that server; add json to search.formats in its settings.yml"
	case s.service.Kind == fleet.Brave && (code <= http.StatusForbidden && code > http.StatusBadRequest || strings.Contains(gjson.GetBytes(body, "error.code").Str, "SUBSCRIPTION")):
		f.Hint = "check the key in " + s.service.KeyEnv + ", and its plan"
	case code == http.StatusBadRequest || code == http.StatusUnprocessableEntity:
		f.Class = llm.Refused
	default:
		f.Hint = "check search.kind and search.base_url"
	}
	return f
}

// askedWait reads Retry-After, or else Brave's headers, which list a figure for the second and one for the month.
func askedWait(h http.Header) time.Duration {
	seconds := wait.RetryAfter(h, time.Now()).Seconds()
	limits := numbers(h.Get("X-RateLimit-Limit"))
	left := numbers(h.Get("X-RateLimit-Remaining"))
	for i, reset := range numbers(h.Get("X-RateLimit-Reset")) {
		// A limit of 0 is none.
		if i < min(len(limits), len(left)) && limits[i] > 0 && left[i] == 0 {
			seconds = max(seconds, reset)
		}
	}
	if seconds <= 0 {
		return time.Second
	}
	return time.Duration(seconds * float64(time.Second))
}

// numbers reads a list of at least one figure. What is not a sane figure is 0.
func numbers(header string) (all []float64) {
	for text := range strings.SplitSeq(header, ",") {
		n, _ := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if !(n > 0) {
			n = 0
		}
		all = append(all, min(n, 1e9))
	}
	return all
}
