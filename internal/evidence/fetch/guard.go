package fetch

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"syscall"
	"time"

	"golang.org/x/net/http/httpproxy"
)

const connectTimeout = 15 * time.Second

// guard carries requests, but only to addresses that are public or allowed.
type guard struct {
	allowed         allowances
	resolver        *net.Resolver
	direct, proxied *http.Transport // apart, since the proxy itself may be private
}

func newGuard(allowed allowances) *guard {
	g := &guard{allowed: allowed, resolver: net.DefaultResolver, direct: newTransport(), proxied: newTransport()}
	g.direct.Proxy, g.direct.DialContext = nil, g.dial
	return g
}

// newTransport uses the proxy that the environment names.
func newTransport() *http.Transport {
	proxy := httpproxy.FromEnvironment().ProxyFunc()
	return &http.Transport{
		Proxy:                  func(r *http.Request) (*url.URL, error) { return proxy(r.URL) },
		DialContext:            (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout:    connectTimeout,
		IdleConnTimeout:        30 * time.Second,
		MaxResponseHeaderBytes: 256 << 10,
		ForceAttemptHTTP2:      true,
	}
}

func (g *guard) RoundTrip(r *http.Request) (*http.Response, error) {
	proxy, err := g.proxied.Proxy(r)
	if err != nil {
		return nil, err
	}
	if proxy == nil {
		return g.direct.RoundTrip(r)
	}
	// The proxy looks the name up again, and may take any of its addresses.
	host := r.URL.Hostname()
	found, err := g.lookup(r.Context(), host)
	if err != nil || len(found) == 0 {
		found = []netip.Addr{{}}
	}
	for _, a := range found {
		if err := g.allowed.check(host, netip.AddrPortFrom(a, portOf(r.URL))); err != nil {
			return nil, err
		}
	}
	return g.proxied.RoundTrip(r)
}

func (g *guard) lookup(ctx context.Context, host string) ([]netip.Addr, error) {
	if a, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{a}, nil
	}
	found, err := g.resolver.LookupNetIP(ctx, "ip", host)
	for i, a := range found {
		found[i] = a.Unmap()
	}
	return found, err
}

// dial checks each address as its socket is about to connect, so no later answer from DNS can change it.
func (g *guard) dial(ctx context.Context, network, address string) (net.Conn, error) {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	dialer := net.Dialer{Timeout: connectTimeout, Resolver: g.resolver, Control: func(_, found string, _ syscall.RawConn) error {
		to, err := netip.ParseAddrPort(found)
		if err != nil {
			return err
		}
		return g.allowed.check(host, to)
	}}
	return dialer.DialContext(ctx, network, address)
}
