package fetch

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"bob/internal/base/text"
)

var (
	global6   = netip.MustParsePrefix("2000::/3")
	nat64     = netip.MustParsePrefix("64:ff9b::/96")
	sixToFour = netip.MustParsePrefix("2002::/16")

	// specialBlocks holds IANA's special-purpose blocks, multicast, and the address at which Azure's machines reach
	// their host.
	specialBlocks = mustParsePrefixes(`0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 168.63.129.16/32 169.254.0.0/16 172.16.0.0/12
		192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3
		2001::/23 2001:db8::/32 3fff::/20`)
)

func mustParsePrefixes(list string) (all []netip.Prefix) {
	for _, text := range strings.Fields(list) {
		all = append(all, netip.MustParsePrefix(text))
	}
	return all
}

// isPublic reports whether an address is on the open internet. An IPv6 address that embeds an IPv4 address is
// judged by the embedded one.
func isPublic(a netip.Addr) bool {
	b := a.As16()
	switch {
	case a.Zone() != "":
		return false
	case a.Is4In6() || nat64.Contains(a):
		a = netip.AddrFrom4([4]byte(b[12:]))
	case sixToFour.Contains(a):
		a = netip.AddrFrom4([4]byte(b[2:]))
	}
	return (a.Is4() || global6.Contains(a)) && !slices.ContainsFunc(specialBlocks, func(p netip.Prefix) bool { return p.Contains(a) })
}

// allowance is one value of --allow-private: either a host name, whatever it resolves to, or a block of
// addresses.
type allowance struct {
	name  string
	block netip.Prefix
	port  uint16 // 0 allows any port.
}

func parseAllowance(content string) (allowance, error) {
	content = strings.TrimSpace(content)
	if block, err := netip.ParsePrefix(content); err == nil && !block.Addr().Is4In6() {
		return allowance{block: block}, nil
	}
	host, portText, err := net.SplitHostPort(content)
	if err != nil {
		host = strings.TrimSuffix(strings.TrimPrefix(content, "["), "]")
	}
	host, hostOK := parseHost(host)
	port, portOK := parsePort(portText)
	if !hostOK || !portOK || strings.HasSuffix(content, ":") && err == nil {
		return allowance{}, fmt.Errorf("--allow-private %q is not a host; give a name, name:port, address, address:port or CIDR, "+
			"such as wiki.lan:8080 or 10.0.0.0/8", text.Line(content, 100))
	}
	if a, err := netip.ParseAddr(host); err == nil && a.Zone() == "" {
		return allowance{block: netip.PrefixFrom(a.Unmap(), a.Unmap().BitLen()), port: port}, nil
	}
	return allowance{name: host, port: port}, nil
}

type allowances []allowance

// check returns an error unless an address that host resolved to is public or allowed.
func (all allowances) check(host string, to netip.AddrPort) error {
	allows := func(a allowance) bool {
		byName := a.name != "" && a.name == host
		byAddress := to.Addr().Zone() == "" && a.block.Contains(to.Addr().Unmap())
		return (byName || byAddress) && (a.port == 0 || a.port == to.Port())
	}
	if to.IsValid() && isPublic(to.Addr()) || slices.ContainsFunc(all, allows) {
		return nil
	}
	return &privateAddressError{host, to}
}

// privateAddressError says that a host is not known to be public, and that the user has not allowed it.
type privateAddressError struct {
	host string
	// to has only a port if the host could not be resolved.
	to netip.AddrPort
}

func (e *privateAddressError) Error() string {
	cause := fmt.Sprintf("%s is at %s, which is not a public address", e.host, e.to.Addr())
	if !e.to.IsValid() {
		cause = e.host + " cannot be looked up here, so the proxy might lead to a private address"
	} else if e.host == e.to.Addr().String() {
		cause = e.host + " is not a public address"
	}
	target := net.JoinHostPort(e.host, fmt.Sprint(e.to.Port()))
	return fmt.Sprintf("%s; if you trust it, pass --allow-private %s", cause, text.ShellQuote(target))
}
