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
	f.Add([]byte("caf\xe9\n  x\n"), "café\nx", "thé\n\ty")
	f.Add([]byte("\xff\xfea\x00\n\x00b\x00"), "b", "😀")
	f.Add([]byte("4\xff\xfe"), "4", "")
	f.Add([]byte("|\xa5\xb9"), "|", "å")
	f.Fuzz(func(t *testing.T, content []byte, old, new string) {
		if !utf8.ValidString(old) || !utf8.ValidString(new) {
			return // they come from JSON
		}
		given := bytes.Clone(content)
		out, note, err := Apply(content, old, new)
		if !bytes.Equal(content, given) {
			t.Fatal("the caller's bytes were changed")
		}
		if err != nil {
			return
		}
		before, _ := View(content)
		after, ok := View(out)
		if !ok || note == "" || bytes.Equal(out, content) {
			t.Fatalf("it wrote %q, and said %q", out, note)
		}
		// Only white space may be matched loosely, or be made up.
		before = ink(before)
		after = ink(after)
		old = ink(old)
		new = ink(new)
		for at := range len(before) + 1 {
			if rest, found := strings.CutPrefix(before[at:], old); found && before[:at]+new+rest == after {
				return
			}
		}
		t.Errorf("it wrote %q, which reads %q", out, after)
	})
}

func ink(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' }), "")
}
