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

// guard is an http.RoundTripper that reaches only addresses that are public or allowed.
type guard struct {
	allowed  allowances
	resolver *net.Resolver
	// The transports are separate because the proxy itself may have a private address.
	direct, proxied *http.Transport
}

func newGuard(allowed allowances) *guard {
	g := &guard{allowed: allowed, resolver: net.DefaultResolver, direct: newTransport(), proxied: newTransport()}
	g.direct.Proxy = nil
	g.direct.DialContext = g.dial
	return g
}

// newTransport returns a transport that uses the proxy named in the environment.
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
	// The proxy resolves the name again and may use any of its addresses, so all of them must pass.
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

// dial checks each address just before its socket connects, so that DNS rebinding cannot change it
// afterwards.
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
