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

// Origins is an allow-list of web origins. A host that begins with "*." matches all its subdomains.
type Origins []origin

type origin struct{ scheme, host, port string }

var hostName = regexp.MustCompile(`^(\*\.[a-z0-9_-]+\.)?[a-z0-9_.-]+$`)

// parseOrigin returns the origin of an address. It reports false unless the address is HTTP or HTTPS, with a valid host
// and no user name.
func parseOrigin(address string) (origin, bool) {
	u, err := url.Parse(address)
	if err != nil {
		return origin{}, false
	}
	defaultPort := map[string]string{"http": "80", "https": "443"}[u.Scheme]
	host, err := idna.ToASCII(strings.ToLower(u.Hostname()))
	validHost := err == nil && (hostName.MatchString(host) || net.ParseIP(host) != nil)
	return origin{u.Scheme, host, cmp.Or(u.Port(), defaultPort)}, validHost && defaultPort != "" && u.User == nil
}

// ParseOrigins reads addresses, of which only the scheme, host and port count.
func ParseOrigins(addresses ...string) (all Origins, err error) {
	for _, address := range addresses {
		o, ok := parseOrigin(address)
		if !ok {
			return nil, fmt.Errorf("%q is not an address that bob can open; write it as https://example.com, "+
				"http://localhost:3000 or https://*.example.com, with no user name", address)
		}
		all = append(all, o)
	}
	return all, nil
}

// Allows reports whether an address is at one of the origins.
func (all Origins) Allows(address string) bool {
	o, ok := parseOrigin(address)
	return ok && !strings.Contains(o.host, "*") && slices.ContainsFunc(all, func(allowed origin) bool {
		under, wild := strings.CutPrefix(allowed.host, "*")
		return o.scheme == allowed.scheme && o.port == allowed.port &&
			(o.host == allowed.host || wild && strings.HasSuffix(o.host, under))
	})
}

// resolverRules returns Chromium's host resolver rules. They apply the allow-list to connections that request
// interception does not see, such as WebSockets.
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
