package fetch

import (
	"strings"
	"testing"
	"time"
)

func TestRobotsRules(t *testing.T) {
	const all = "User-agent: *\n"
	for _, c := range []struct{ file, allowed, forbidden string }{
		{"<html>Not found", "/", ""},
		{all + "Disallow:", "/", ""},
		{"Disallow: /a\n" + all + "Nonsense\nCrawl-delay: soon\nDisallow: /b # why", "/a /B /a/b", "/b /bc"},
		{"user-AGENT : *\rdisallow:/a\r", "/b", "/a"},
		{all + "Disallow: /\nUser-agent: Bob/1.0\nUser-agent: x\nDisallow: /a\n\nUser-agent: y\nDisallow: /b\nUser-agent: bob\nDisallow: /c",
			"/b", "/a /c"},
		{all + "Disallow: /\nUser-agent: bob", "/", ""},
		{"User-agent: bo\nUser-agent: bobcat\nDisallow: /", "/", ""},
		{all + "Disallow: /a\nAllow: /a\nAllow: /b\nDisallow: /b/c\nAllow: /b/c/d", "/a /b /b/c/d", "/b/c"},
		{all + "Disallow: /a*b\nDisallow: /*.pdf$\nDisallow: /$\nDisallow: /*?id=", "/x/ab /x.pdf?y /x", "/ab /a/x/bc /x.pdf.pdf / /x?id=1"},
		{all + "Disallow: /é\nDisallow: /%62\nDisallow: /c%2fd\nDisallow: /e%2A\nDisallow: /f$g", "/c/d /ex /f", "/%C3%A9 /b /c%2Fd /e* /f$g"},
	} {
		for want, paths := range map[bool]string{true: c.allowed, false: c.forbidden} {
			for _, path := range strings.Fields(paths) {
				if parseRobots(c.file).allows(path) != want {
					t.Errorf("%q: want %v for %s", c.file, want, path)
				}
			}
		}
	}
	for value, want := range map[string]time.Duration{"0.5": time.Second / 2, "1e99": maxCrawlDelay, "-1": 0, "NaN": 0} {
		if got := parseRobots(all + "Crawl-delay: " + value).delay; got != want {
			t.Errorf("a delay of %s gave %v", value, got)
		}
	}
}
