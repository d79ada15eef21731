package chromium

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/idna"
)

// Origins is an allow-list. A host that begins with "*." stands for all under it.
type Origins []origin

type origin struct{ scheme, host, port string }

var hostName = regexp.MustCompile(`^(\*\.[a-z0-9_-]+\.)?[a-z0-9_.-]+$`)

func originOf(address string) (origin, bool) {
	u, err := url.Parse(address)
	if err != nil {
		return origin{}, false
	}
	usual := map[string]string{"http": "80", "https": "443"}[u.Scheme]
	host, err := idna.ToASCII(strings.ToLower(u.Hostname()))
	return origin{u.Scheme, host, cmp.Or(u.Port(), usual)}, err == nil && usual != "" && u.User == nil && (hostName.MatchString(host) || net.ParseIP(host) != nil)
}

// ParseOrigins reads addresses, of which only the scheme, host and port count.
func ParseOrigins(addresses ...string) (all Origins, err error) {
	for _, address := range addresses {
		o, ok := originOf(address)
		if !ok {
			return nil, fmt.Errorf("%q is no address that bob opens; write it as https://example.com, http://localhost:3000 or https://*.example.com, with no user name", address)
		}
		all = append(all, o)
	}
	return all, nil
}

// Allows reports whether an address is at one of the origins.
func (all Origins) Allows(address string) bool {
	o, ok := originOf(address)
	return ok && !strings.Contains(o.host, "*") && slices.ContainsFunc(all, func(allowed origin) bool {
		under, wild := strings.CutPrefix(allowed.host, "*")
		return o.scheme == allowed.scheme && o.port == allowed.port && (o.host == allowed.host || wild && strings.HasSuffix(o.host, under))
	})
}

// resolverRules hold to the list those connections that are no requests, such as WebSockets.
func (all Origins) resolverRules() (rules string) {
	for _, o := range all {
		if at := net.JoinHostPort(o.host, o.port); strings.HasPrefix(o.host, "*") {
			rules += "EXCLUDE " + o.host + ", "
		} else {
			rules += "MAP " + at + " " + at + ", "
		}
	}
	return rules + "MAP * ~NOTFOUND"
}
