package proc

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"
)

func TestTailKeepsBothEndsHoweverTheStreamIsCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		half := rapid.IntRange(1, 20).Draw(t, "half")
		tail := NewTail(2 * half)
		all := ""
		for _, chunk := range rapid.SliceOf(rapid.StringMatching(`[a-z]{0,50}`)).Draw(t, "chunks") {
			fmt.Fprint(tail, chunk)
			all += chunk
			if kept := len(tail.head) + len(tail.tail); kept > 4*half {
				t.Fatalf("holds %d bytes", kept)
			}
		}
		want := all
		if len(all) > 2*half {
			want = fmt.Sprintf("%s\n[… %d bytes left out …]\n%s", all[:half], len(all)-2*half, all[len(all)-half:])
		}
		if got := tail.String(); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestTailIsCleanText(t *testing.T) {
	for _, c := range []struct{ name, in, want string }{
		{"binary", "\x1b[1ma\x00\xff", "a\uFFFD"},
		{"character across the halves", "abcéde", "abcéde"},
		{"cut through characters", "€€€€€", "€\n[… 9 bytes left out …]\n€"},
		{"cut through an escape", "a\x1b]0;title\athe end", "a\n[… 10 bytes left out …]\n end"},
	} {
		tail := NewTail(8)
		fmt.Fprint(tail, c.in)
		if got := tail.String(); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
