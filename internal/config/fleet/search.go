package fleet

import (
	"fmt"
	"net/url"
	"strings"

	"bob/internal/config/yamlfile"
)

// SearchKind is the protocol of a search service.
type SearchKind string

// These are the kinds of search service.
const (
	SearXNG SearchKind = "searxng"
	Brave   SearchKind = "brave"
)

// Path returns what follows the base URL in a query.
func (k SearchKind) Path() string {
	if k == Brave {
		return "/res/v1/web/search"
	}
	return "/search"
}

// Search is the service that searches the web.
type Search struct {
	Kind    SearchKind
	BaseURL string
	KeyEnv  string
	// Key is the value of the variable KeyEnv. [Load] does not check it: see [Search.CheckKey].
	Key         Secret
	USDPerQuery float64
}

func readSearch(v *yamlfile.Value, getenv func(string) string) *Search {
	if !v.Present() {
		return nil
	}
	refuseInlineKey(v)
	v.Only("kind", "base_url", "key_env", "usd_per_query")
	s := &Search{Kind: yamlfile.Choice(v.Get("kind"), "", SearXNG, Brave), USDPerQuery: v.Get("usd_per_query").Number(0)}
	switch s.Kind {
	case SearXNG:
		s.BaseURL = readBaseURL(v.Get("base_url"), "", "http://localhost:8888")
		refuse(v.Get("key_env"), "is only for brave, as SearXNG takes no key; remove it")
	case Brave:
		s.BaseURL = readBaseURL(v.Get("base_url"), braveURL, braveURL)
		require(v.Get("usd_per_query"), "give the price of one query, such as 0.005, since an unknown price is never taken as zero")
		v.Get("key_env").RequireText("name the variable that contains the key, such as BRAVE_API_KEY")
		s.KeyEnv = readKeyEnv(v.Get("key_env"))
		s.Key = lookUpSecret(getenv, s.KeyEnv)
	}
	if u, err := url.Parse(s.BaseURL); err == nil && strings.HasSuffix(u.Path, s.Kind.Path()) {
		v.Get("base_url").Failf("ends in %s, which bob adds itself; remove that part", s.Kind.Path())
	}
	return s
}

const braveURL = "https://api.search.brave.com"

// CheckKey returns an error if the service needs a key and has no valid one. It is not part of [Load], so
// that a command that does not search needs no such key.
func (s *Search) CheckKey() error {
	if s.Kind != Brave {
		return nil
	}
	if err := s.Key.check(s.KeyEnv); err != nil {
		return fmt.Errorf("the fleet's search.key_env %w", err)
	}
	return nil
}
