package fetch

import (
	"strings"
	"testing"
)

func TestCanonical(t *testing.T) {
	for address, want := range map[string]string{
		" HTTPS://Example.COM.:443#100% ":   "https://example.com/",
		"http://a.test:0443/b/../c/./%7e/?": "http://a.test:443/c/~/",
		"http://a.test/%2e%2e/a%2fb é?é= %": "http://a.test/a%2Fb%20%C3%A9?%C3%A9=%20%25",
		"http://a.test//a//[b]?z=1&a=%2b+":  "http://a.test//a//[b]?z=1&a=%2B+",
		"http://Bücher.test":                "http://xn--bcher-kva.test/",
		"http://r3---a_b.test":              "http://r3---a_b.test/",
		"http://[0:0::1]:80":                "http://[::1]/",
		"http://[fe80::1%25a]:81":           "http://[fe80::1%25a]:81/",
	} {
		got, err := Canonical(address)
		if again, _ := Canonical(got); got != want || again != want {
			t.Errorf("%q: got %q, then %q, %v; want %q", address, got, again, err, want)
		}
	}
	for _, bad := range []string{
		"", "a.test/b", "ftp://a.test", "javascript:a()", "http:a.test", "http://:80", "http://a.test:0", "http://a.test:65536",
		"http://127.1", "http://0x7f000001", "http://2130706433", "http://a..test", "http://a.test/\x1b",
		"http://me:hunter2@a.test", "ftp://me:hunter2@a.test", "http://me:hunter2#@a.test",
		"http://a.test/" + strings.Repeat("a", maxURLBytes),
	} {
		if got, err := Canonical(bad); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.50q: got %.50q, %v", bad, got, err)
		}
	}
}
