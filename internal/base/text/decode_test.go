package text_test

import (
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"bob/internal/base/text"
)

func TestReadReportsInputOverItsLimit(t *testing.T) {
	const saved = "a\r\nb\r\nc\r\n"
	if content, err := text.Read(strings.NewReader(saved), len(saved)); content != "a\nb\nc\n" || err != nil {
		t.Errorf("at its limit: got %q, %v", content, err)
	}
	if content, err := text.Read(strings.NewReader(saved), 6); !errors.Is(err, text.ErrTooLong) {
		t.Errorf("over it: got %q, %v", content, err)
	}
}

// randomUTF8 returns valid UTF-8 that does not start with a byte-order mark. Half of the results start with a long
// run of ASCII, which misleads a decoder that guesses from the first kilobyte, and which fills the reader's buffer.
func randomUTF8(random *rand.Rand) string {
	special := []rune("\x00\r\n\uFEFF\uFFFE\uFFFDÿþï»¿Ã©€😀")
	var b strings.Builder
	b.WriteString(strings.Repeat("a", random.IntN(2)*random.IntN(5000)))
	for range random.IntN(200) {
		r := random.Int32N(utf8.MaxRune >> random.IntN(15))
		if random.IntN(3) == 0 {
			r = special[random.IntN(len(special))]
		}
		b.WriteRune(r)
	}
	return strings.TrimLeft(b.String(), "\uFEFF")
}

func TestValidUTF8WithoutAMarkIsUnchanged(t *testing.T) {
	for seed := range uint64(300) {
		s := randomUTF8(rand.New(rand.NewPCG(seed, 0)))
		if got := text.Decode([]byte(s)); got != s {
			t.Fatalf("seed %d: Decode turned %q into %q", seed, s, got)
		}
		got, err := io.ReadAll(text.NewReader(iotest.OneByteReader(strings.NewReader(s))))
		if err != nil || string(got) != s {
			t.Fatalf("seed %d: NewReader turned %q into %q, %v", seed, s, got, err)
		}
	}
}

func TestDecodeAndEncodeLikeAreInverses(t *testing.T) {
	for encoded, decoded := range map[string]string{
		"":                                   "",
		"caf\xe9\r\n":                        "caf\xe9\r\n",
		"\xef\xbb\xbfcaf\xe9":                "caf\xe9",
		"\xff\xfe":                           "",
		"\xff\xfe\xe9\x00\x3d\xd8\x00\xde":   "é😀",
		"\xfe\xff\x00\xe9\x00\r\x00\n\x00a":  "é\r\na",
		"\xef\xbb\xbf\xef\xbb\xbfsecond one": "\uFEFFsecond one",
	} {
		if got := text.Decode([]byte(encoded)); got != decoded {
			t.Errorf("Decode(%q) = %q, want %q", encoded, got, decoded)
		}
		if got := text.EncodeLike([]byte(encoded), decoded); string(got) != encoded {
			t.Errorf("EncodeLike gave %q, want %q", got, encoded)
		}
	}
}
