package fetch

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/idna"

	"bob/internal/base/text"
)

const longestURL = 8 << 10

var defaultPorts = map[string]uint16{"http": 80, "https": 443}

// Canonical is the one spelling of an http or https address, without its
// fragment. One that holds credentials is refused.
func Canonical(address string) (string, error) {
	u, err := parse(address)
	if err != nil {
		return "", err
	}
	return u.String(), nil
}

// parse never shows an address that may hold a password.
func parse(address string) (*url.URL, error) {
	shown := strconv.Quote(text.Line(address, 100))
	if strings.Contains(address, "@") {
		shown = "the address"
	}
	address, _, _ = strings.Cut(strings.TrimSpace(address), "#")
	u, err := url.Parse(address)
	switch {
	case err != nil || defaultPorts[u.Scheme] == 0 || u.Host == "":
		return nil, fmt.Errorf("%s is not an http or https URL; write one such as https://example.com/page", shown)
	case u.User != nil:
		return nil, errors.New("the address holds credentials, which bob never sends; remove them")
	}
	host, hostOK := readHost(u.Hostname())
	port, portOK := readPort(u.Port())
	if !hostOK || !portOK {
		return nil, fmt.Errorf("%s has no valid host and port", shown)
	}
	u.Host = net.JoinHostPort(host, fmt.Sprint(port))
	if port == 0 || port == defaultPorts[u.Scheme] {
		u.Host = u.Host[:strings.LastIndexByte(u.Host, ':')]
	}
	// Escapes go first, since %2e%2e is a dot segment too.
	path := u.EscapedPath()
	if u.RawPath != "" { // which EscapedPath passes over if it has a space, and so loses a %2F
		path = u.RawPath
	}
	u.RawPath = "/" + strings.TrimPrefix(escape(path), "/")
	u.Path, _ = url.PathUnescape(u.RawPath)
	u.RawQuery = escape(u.RawQuery)
	u.ForceQuery = false
	u = u.ResolveReference(u)
	if len(u.String()) > longestURL {
		return nil, fmt.Errorf("%s is over %d KiB long", shown, longestURL>>10)
	}
	return u, nil
}

var (
	names    = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false))
	hostName = regexp.MustCompile(`^[\w-]+(\.[\w-]+)*$`)
	// A resolver or proxy may read 127.1 or 0x7f000001 as an address.
	numeric = regexp.MustCompile(`(^|\.)(\d+|0x[0-9a-f]*)$`)
)

// readHost spells a name or an address as it is sent.
func readHost(host string) (string, bool) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.String(), true
	}
	host, err := names.ToASCII(host)
	host = strings.TrimSuffix(host, ".")
	return host, err == nil && hostName.MatchString(host) && !numeric.MatchString(host)
}

// readPort gives 0 for none.
func readPort(text string) (uint16, bool) {
	port, err := strconv.ParseUint(text, 10, 16)
	return uint16(port), text == "" || err == nil && port > 0
}

func portOf(u *url.URL) uint16 {
	if port, _ := readPort(u.Port()); port != 0 {
		return port
	}
	return defaultPorts[u.Scheme]
}

var (
	escapable  = regexp.MustCompile(`%[[:xdigit:]]{2}|[^\w.~!$&'()*+,;=:@/?\[\]-]`)
	unreserved = regexp.MustCompile(`^[\w.~-]$`)
)

// escape gives a path or query one spelling, as RFC 3986 does.
func escape(s string) string {
	return escapable.ReplaceAllStringFunc(s, func(piece string) string {
		if raw, err := url.PathUnescape(piece); err == nil {
			piece = raw
		}
		if unreserved.MatchString(piece) {
			return piece
		}
		return "%" + strings.ReplaceAll(fmt.Sprintf("% X", piece), " ", "%")
	})
}
