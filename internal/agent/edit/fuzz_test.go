package edit

import (
	"bytes"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func FuzzApply(f *testing.F) {
	f.Add([]byte("func f() {\r\n\treturn 1\r\n}\r\n"), "    return 1", "    return 2")
	f.Add([]byte("\xef\xbb\xbfa\nb\n\nc"), "b\n\nc", "")
	f.Add([]byte("caf\xe9\n  x\n"), "caf⟦0xE9⟧\nx", "th⟦0xE9⟧\n\ty")
	f.Add([]byte("\xff\xfea\x00\n\x00b\x00"), "b", "😀")
	f.Add([]byte("4\xff\xfe"), "4", "")
	f.Add([]byte("|\xa5\xb9"), "|", "å")
	f.Fuzz(func(t *testing.T, content []byte, old, new string) {
		if !utf8.ValidString(old) || !utf8.ValidString(new) {
			return // arguments come from JSON, which is always valid UTF-8
		}
		given := bytes.Clone(content)
		out, note, err := Apply(content, old, new)
		if !bytes.Equal(content, given) {
			t.Fatal("the caller's bytes were changed")
		}
		if err != nil {
			return
		}
		if utf8.Valid(content) && !utf8.Valid(out) && countMultibyte(string(out)) > 1 {
			t.Fatalf("it mixed encodings in %q", out)
		}
		before, _ := View(content)
		after, ok := View(out)
		if !ok || note == "" || bytes.Equal(out, content) {
			t.Fatalf("it wrote %q, and said %q", out, note)
		}
		// Only white space may be matched loosely or be added.
		before = withoutSpace(before)
		after = withoutSpace(after)
		old = withoutSpace(old)
		new = withoutSpace(new)
		for at := range len(before) + 1 {
			if rest, found := strings.CutPrefix(before[at:], old); found && before[:at]+new+rest == after {
				return
			}
		}
		t.Errorf("it wrote %q, which reads %q", out, after)
	})
}

func withoutSpace(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' }), "")
}
