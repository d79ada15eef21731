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

const maxURLBytes = 8 << 10

var defaultPorts = map[string]uint16{"http": 80, "https": 443}

// Canonical returns the normal form of an http or https URL, without its fragment. It rejects a URL that
// holds credentials.
func Canonical(address string) (string, error) {
	u, err := parseURL(address)
	if err != nil {
		return "", err
	}
	return u.String(), nil
}

// parseURL returns the normal form of a URL. Its errors never quote an address that may hold a password.
func parseURL(address string) (*url.URL, error) {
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
	host, hostOK := parseHost(u.Hostname())
	port, portOK := parsePort(u.Port())
	if !hostOK || !portOK {
		return nil, fmt.Errorf("%s has no valid host and port", shown)
	}
	u.Host = net.JoinHostPort(host, fmt.Sprint(port))
	if port == 0 || port == defaultPorts[u.Scheme] {
		u.Host = u.Host[:strings.LastIndexByte(u.Host, ':')]
	}
	// Escapes are normalised before dot segments are resolved, because %2e%2e is a dot segment too.
	path := u.EscapedPath()
	// EscapedPath ignores a RawPath that holds a space, and would then turn %2F into a slash.
	if u.RawPath != "" {
		path = u.RawPath
	}
	u.RawPath = "/" + strings.TrimPrefix(normalizeEscapes(path), "/")
	u.Path, _ = url.PathUnescape(u.RawPath)
	u.RawQuery = normalizeEscapes(u.RawQuery)
	u.ForceQuery = false
	u = u.ResolveReference(u)
	if len(u.String()) > maxURLBytes {
		return nil, fmt.Errorf("%s is over %d KiB long", shown, maxURLBytes>>10)
	}
	return u, nil
}

var (
	idnaProfile = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false))
	hostName    = regexp.MustCompile(`^[\w-]+(\.[\w-]+)*$`)
	// numericHost matches names such as 127.1 and 0x7f000001, which a resolver or a proxy may read as an address.
	numericHost = regexp.MustCompile(`(^|\.)(\d+|0x[0-9a-f]*)$`)
)

// parseHost returns a host name or an IP address in the form that is sent, and reports whether it is valid.
func parseHost(host string) (string, bool) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.String(), true
	}
	host, err := idnaProfile.ToASCII(host)
	host = strings.TrimSuffix(host, ".")
	return host, err == nil && hostName.MatchString(host) && !numericHost.MatchString(host)
}

// parsePort returns a port, or 0 for empty text, and reports whether it is valid.
func parsePort(text string) (uint16, bool) {
	port, err := strconv.ParseUint(text, 10, 16)
	return uint16(port), text == "" || err == nil && port > 0
}

func portOf(u *url.URL) uint16 {
	if port, _ := parsePort(u.Port()); port != 0 {
		return port
	}
	return defaultPorts[u.Scheme]
}

var (
	escapable  = regexp.MustCompile(`%[[:xdigit:]]{2}|[^\w.~!$&'()*+,;=:@/?\[\]-]`)
	unreserved = regexp.MustCompile(`^[\w.~-]$`)
)

// normalizeEscapes normalises the percent-encoding of a path or a query, as RFC 3986 describes.
func normalizeEscapes(s string) string {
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
