package fetch

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/net/dns/dnsmessage"

	"bob/internal/base/testkit"
)

// resolver returns a resolver backed by a loopback DNS server, which resolves every name to the addresses
// that answer returns.
func resolver(t *testing.T, answer func() []string) *net.Resolver {
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	go func() {
		for packet := make([]byte, 1500); ; {
			var m dnsmessage.Message
			n, from, err := conn.ReadFrom(packet)
			if err != nil || m.Unpack(packet[:n]) != nil {
				return
			}
			if q := m.Questions[0]; q.Type == dnsmessage.TypeA {
				for _, a := range answer() {
					m.Answers = append(m.Answers, dnsmessage.Resource{Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class},
						Body: &dnsmessage.AResource{A: netip.MustParseAddr(a).As4()}})
				}
			}
			m.Response = true
			m.RecursionAvailable = true
			data, _ := m.Pack()
			_, _ = conn.WriteTo(data, from)
		}
	}()
	return &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("udp", conn.LocalAddr().String())
	}}
}

func answers(addresses ...string) func() []string { return func() []string { return addresses } }

func TestPrivateServerGetsNoRequest(t *testing.T) {
	inner := serve(t, routes{"/": content("private")})
	front := serve(t, routes{"/": redirectTo(inner.URL), "/mapped": redirectTo(strings.Replace(inner.URL, "127.0.0.1", "[::ffff:127.0.0.1]", 1))})
	rules := serve(t, routes{"/robots.txt": redirectTo(inner.URL)})
	f := newTestFetcher(t, front.host, rules.host)
	for _, address := range []string{inner.URL, front.URL, rules.URL} {
		wantError(t, f, address, "127.0.0.1 is not a public address; if you trust it, pass --allow-private "+inner.host)
	}
	wantError(t, f, front.URL+"/mapped", "not a public address")
	inner.wantPaths(t)
}

func TestNameIsJudgedByItsAddress(t *testing.T) {
	t.Setenv("HTTP_PROXY", "")
	t.Setenv("http_proxy", "")
	s := serve(t, routes{"/": content("private")})
	name := strings.Replace(s.host, "127.0.0.1", "wiki.test", 1)
	f := newTestFetcher(t, "other.test", "wiki.test:1")
	dns := resolver(t, answers("127.0.0.1"))
	f.guard.resolver = dns
	wantError(t, f, "http://"+name, "wiki.test is at 127.0.0.1, which is not a public address; if you trust it, pass --allow-private "+name)
	s.wantPaths(t)

	f = newTestFetcher(t, name)
	f.guard.resolver = dns
	wantText(t, f, "http://"+name, "private")
	wantError(t, f, s.URL, "not a public address")
}

func TestRebinding(t *testing.T) {
	t.Setenv("HTTP_PROXY", "")
	t.Setenv("http_proxy", "")
	var moved atomic.Bool
	s := serve(t, routes{"/robots.txt": func(w http.ResponseWriter, r *http.Request) {
		moved.Store(true)
		reply(404, "", "Connection", "close")(w, r)
	}})
	second, err := net.Listen("tcp", strings.Replace(s.host, "127.0.0.1", "127.0.0.2", 1))
	if err != nil {
		testkit.Skip(t, "there is no second loopback address: "+err.Error())
	}
	defer second.Close()
	go func() {
		if conn, err := second.Accept(); err == nil {
			t.Error("the second address was dialled")
			conn.Close()
		}
	}()
	f := newTestFetcher(t, s.host)
	f.guard.resolver = resolver(t, func() []string {
		if moved.Load() {
			return []string{"127.0.0.2"}
		}
		return []string{"127.0.0.1"}
	})
	wantError(t, f, strings.Replace(s.URL, "127.0.0.1", "wiki.test", 1), "wiki.test is at 127.0.0.2")
	s.wantPaths(t, "/robots.txt")
}

func TestProxyIsAskedOnlyForWhatIsAllowed(t *testing.T) {
	// This proxy answers by itself and forwards nothing.
	proxy := serve(t, routes{"/": content("by proxy")})
	t.Setenv("HTTP_PROXY", proxy.URL)
	t.Setenv("NO_PROXY", "")
	t.Setenv("no_proxy", "")
	name := strings.Replace(proxy.host, "127.0.0.1", "wiki.test", 1)
	through := func(allow string, addresses ...string) *Fetcher {
		f := newTestFetcher(t, strings.Fields(allow)...)
		f.guard.resolver = resolver(t, answers(addresses...))
		return f
	}
	wantError(t, through("", "127.0.0.1"), "http://"+name, "not a public address")
	wantError(t, through(""), "http://"+name, "cannot be looked up here")
	wantError(t, through(""), proxy.URL, "not a public address")
	proxy.wantPaths(t)
	wantText(t, through(name), "http://"+name, "by proxy")
	wantText(t, through(proxy.host, "127.0.0.1"), "http://"+name, "by proxy")
}
