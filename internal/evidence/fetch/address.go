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

	// IANA's special-purpose blocks, multicast, and the one address by which Azure's machines reach their host.
	special = prefixes(`0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 168.63.129.16/32 169.254.0.0/16 172.16.0.0/12
		192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3
		2001::/23 2001:db8::/32 3fff::/20`)
)

func prefixes(list string) (all []netip.Prefix) {
	for _, text := range strings.Fields(list) {
		all = append(all, netip.MustParsePrefix(text))
	}
	return all
}

// public says whether an address is on the open internet. One that carries an IPv4 address is judged by that.
func public(a netip.Addr) bool {
	switch b := a.As16(); {
	case a.Zone() != "":
		return false
	case a.Is4In6() || nat64.Contains(a):
		a = netip.AddrFrom4([4]byte(b[12:]))
	case sixToFour.Contains(a):
		a = netip.AddrFrom4([4]byte(b[2:]))
	}
	return (a.Is4() || global6.Contains(a)) && !slices.ContainsFunc(special, func(p netip.Prefix) bool { return p.Contains(a) })
}

// allowance is a private host that the user allows: a name, wherever it leads, or else a block of addresses.
type allowance struct {
	name  string
	block netip.Prefix
	port  uint16 // 0 is any
}

func readAllowance(content string) (allowance, error) {
	content = strings.TrimSpace(content)
	if block, err := netip.ParsePrefix(content); err == nil && !block.Addr().Is4In6() {
		return allowance{block: block}, nil
	}
	host, portText, err := net.SplitHostPort(content)
	if err != nil {
		host = strings.TrimSuffix(strings.TrimPrefix(content, "["), "]")
	}
	host, hostOK := readHost(host)
	port, portOK := readPort(portText)
	if !hostOK || !portOK || strings.HasSuffix(content, ":") && err == nil {
		return allowance{}, fmt.Errorf("--allow-private %q is not a host; give a name, name:port, address, address:port or CIDR, such as wiki.lan:8080 or 10.0.0.0/8", text.Line(content, 100))
	}
	if a, err := netip.ParseAddr(host); err == nil && a.Zone() == "" {
		return allowance{block: netip.PrefixFrom(a.Unmap(), a.Unmap().BitLen()), port: port}, nil
	}
	return allowance{name: host, port: port}, nil
}

type allowances []allowance

// check is the rule for dialling an address that was found for a host.
func (all allowances) check(host string, to netip.AddrPort) error {
	allows := func(a allowance) bool {
		return (a.port == 0 || a.port == to.Port()) && (a.name != "" && a.name == host || to.Addr().Zone() == "" && a.block.Contains(to.Addr().Unmap()))
	}
	if to.IsValid() && public(to.Addr()) || slices.ContainsFunc(all, allows) {
		return nil
	}
	return &refusal{host, to}
}

type refusal struct {
	host string
	to   netip.AddrPort // without an address when the host was not found
}

func (r *refusal) Error() string {
	cause := fmt.Sprintf("%s is at %s, which is not a public address", r.host, r.to.Addr())
	if !r.to.IsValid() {
		cause = r.host + " cannot be looked up here, so the proxy might lead to a private address"
	} else if r.host == r.to.Addr().String() {
		cause = r.host + " is not a public address"
	}
	return fmt.Sprintf("%s; if you trust it, pass --allow-private %s", cause, text.ShellQuote(net.JoinHostPort(r.host, fmt.Sprint(r.to.Port()))))
}
