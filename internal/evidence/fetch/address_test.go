package fetch

import (
	"encoding/binary"
	"math/rand/v2"
	"net/netip"
	"strings"
	"testing"
)

// The tests in this file open no connection.

func permits(t *testing.T, allow, host, to string) bool {
	t.Helper()
	return newTestFetcher(t, strings.Fields(allow)...).guard.allowed.check(host, netip.MustParseAddrPort(to)) == nil
}

func TestPublic(t *testing.T) {
	for want, list := range map[bool]string{
		true: `1.1.1.1 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 198.20.0.0 223.255.255.255
			2606:4700::1 2001:200::1 ::ffff:1.1.1.1 64:ff9b::1.1.1.1 2002:101:101::`,
		false: `0.0.0.0 0.1.2.3 100.64.0.0 100.127.255.255 168.63.129.16 192.0.0.192 192.0.2.1 198.19.0.1 240.0.0.1 255.255.255.255
			:: ::1 ::1.1.1.1 ::ffff:0:1.1.1.1 64:ff9b:1::1 100::1 2001::1 2001:db8::1 3fff::1 fc00::1 fe80::1 fec0::1 ff02::1 2606:4700::1%eth0`,
	} {
		for _, text := range strings.Fields(list) {
			if isPublic(netip.MustParseAddr(text)) != want {
				t.Errorf("%s: want %v", text, want)
			}
		}
	}
}

// random4 returns an IPv4 address that is often in or near a special-purpose block.
func random4(r *rand.Rand) netip.Addr {
	b := binary.BigEndian.AppendUint32(nil, r.Uint32())
	starts := [][]byte{{}, {10}, {100}, {127}, {169}, {169, 254}, {172}, {192}, {192, 168}}
	copy(b, starts[r.IntN(len(starts))])
	return netip.AddrFrom4([4]byte(b))
}

func TestNoFormHidesAPrivateAddress(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		a := random4(r)
		b := a.As4()
		shared := b[0] == 100 && b[1]>>6 == 1
		if isPublic(a) && (a.IsPrivate() || !a.IsGlobalUnicast() || shared) {
			t.Fatalf("%s passes", a)
		}
		for _, form := range []netip.Addr{
			netip.AddrFrom16(a.As16()),
			netip.MustParseAddr("64:ff9b::" + a.String()),
			netip.AddrFrom16([16]byte{0x20, 2, b[0], b[1], b[2], b[3], 15: byte(r.Uint32())}),
		} {
			if isPublic(form) != isPublic(a) || isPublic(form.WithZone("eth0")) {
				t.Fatalf("%s is not judged as %s, or passes with a zone", form, a)
			}
		}
	}
}

func TestAllowingOneAllowsNoOther(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 2000 {
		to := netip.AddrPortFrom(random4(r), uint16(1+r.IntN(65535)))
		near := to.Addr().As4()
		near[r.IntN(4)] ^= 1 << r.IntN(8)
		if !permits(t, to.String(), "a.test", to.String()) {
			t.Fatalf("%s does not allow itself", to)
		}
		otherAddress := netip.AddrPortFrom(netip.AddrFrom4(near), to.Port())
		otherPort := netip.AddrPortFrom(to.Addr(), to.Port()^1<<r.IntN(16))
		for _, other := range []netip.AddrPort{otherAddress, otherPort} {
			if permits(t, to.String(), "a.test", other.String()) != isPublic(other.Addr()) {
				t.Fatalf("allowing %s changes the rule for %s", to, other)
			}
		}
	}
}

func TestAllowances(t *testing.T) {
	for _, c := range []struct {
		allow, host, to string
		want            bool
	}{
		{"Wiki.LAN.", "wiki.lan", "10.0.0.1:81", true},
		{"wiki.lan", "a.wiki.lan", "10.0.0.1:80", false},
		{"wiki.lan", "10.0.0.1", "10.0.0.1:80", false},
		{"wiki.lan:81", "wiki.lan", "10.0.0.1:81", true},
		{"wiki.lan:81", "wiki.lan", "10.0.0.1:80", false},
		{"10.0.0.0/24", "a.test", "[::ffff:10.0.0.9]:80", true},
		{"10.0.0.0/24", "a.test", "10.0.1.9:80", false},
		{"::1", "::1", "[::1]:80", true},
		{"[::1]", "::1", "127.0.0.1:80", false},
		{"[::1]:81", "::1", "[::1]:80", false},
		{"fe80::1%a", "fe80::1%a", "[fe80::1%a]:80", true},
		{"fe80::1%a fe80::1", "fe80::1%b", "[fe80::1%b]:80", false},
	} {
		if permits(t, c.allow, c.host, c.to) != c.want {
			t.Errorf("%+v", c)
		}
	}
	for _, bad := range []string{
		"", "*", "*.lan", "http://wiki.lan", "wiki.lan/a", "wiki.lan:", "wiki.lan:0", "wiki.lan:65536",
		":80", "10.0.0.0/33", "10.1", "a b", "a,b",
	} {
		if _, err := New([]string{bad}); err == nil || !strings.Contains(err.Error(), "is not a host; give") {
			t.Errorf("%q: got %v", bad, err)
		}
	}
}
