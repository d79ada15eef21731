package chromium

import (
	"slices"
	"testing"

	"github.com/chromedp/cdproto/network"

	"bob/internal/evidence/screen/driver"
)

func mustParseOrigins(t *testing.T, addresses ...string) Origins {
	t.Helper()
	origins, err := ParseOrigins(addresses...)
	if err != nil {
		t.Fatal(err)
	}
	return origins
}

func TestOrigins(t *testing.T) {
	origins := mustParseOrigins(t, "https://App.test/start", "http://*.site.test:3000")
	for address, want := range map[string]bool{
		"https://app.test:443/other": true,
		"http://a.b.site.test:3000":  true,
		"http://app.test":            false,
		"https://app.test:444":       false,
		"https://sub.app.test":       false,
		"https://user@app.test":      false,
		"http://site.test:3000":      false,
		"http://mysite.test:3000":    false,
		"http://*.site.test:3000":    false,
		"data:text/html,x":           false,
	} {
		if got := origins.Allows(address); got != want {
			t.Errorf("%s: allowed is %v", address, got)
		}
	}
	for _, address := range []string{"app.test", "ftp://app.test", "https://*", "https://*.test", "https://a,b.test"} {
		if _, err := ParseOrigins(address); err == nil {
			t.Errorf("%s was accepted as an origin", address)
		}
	}
}

func TestMonitorWithholdsWritesThatAreNotCleared(t *testing.T) {
	const fetch, beacon = network.ResourceTypeFetch, network.ResourceTypePing
	send := []driver.Risk{driver.Send}
	for _, c := range []struct {
		method, url    string
		kind           network.ResourceType
		cleared        []driver.Risk
		allowed, wrote bool
		withheld       []driver.Risk
	}{
		{method: "GET", url: "https://app.test/", kind: fetch, allowed: true},
		{method: "GET", url: "https://other.test/", kind: fetch, cleared: send},
		{method: "POST", url: "https://app.test/save", kind: fetch, withheld: send},
		{method: "POST", url: "https://app.test/save", kind: fetch, cleared: send, allowed: true, wrote: true},
		{method: "POST", url: "https://app.test/checkout", kind: fetch, cleared: send, withheld: []driver.Risk{driver.Pay}},
		{method: "DELETE", url: "https://app.test/7", kind: fetch, cleared: send, withheld: []driver.Risk{driver.Delete}},
		{method: "POST", url: "https://app.test/count", kind: beacon},
	} {
		m := &monitor{origins: mustParseOrigins(t, "https://app.test")}
		m.beginAction(c.cleared)
		allowed := m.permitRequest(&network.Request{Method: c.method, URL: c.url}, c.kind)
		effects, _ := m.snapshot()
		noted := len(effects.Notes) > 0
		if allowed != c.allowed || noted == allowed || effects.Wrote != c.wrote || !slices.Equal(effects.Withheld, c.withheld) {
			t.Errorf("%+v: allowed is %v, with %+v", c, allowed, effects)
		}
	}
}
