package edit

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"bob/internal/base/testkit"
)

func TestApply(t *testing.T) {
	for name, c := range map[string]struct{ file, old, new, want, note string }{
		"plain":       {"a\nb\nc\n", "b", "x", "a\nx\nc\n", "Changed line 2."},
		"insert":      {"a\nc\n", "a\n", "a\nb\nb\n", "a\nb\nb\nc\n", "Inserted lines 2-3."},
		"delete":      {"a\nb\nc\n", "b\n", "", "a\nc\n", "Deleted line 2."},
		"grow":        {"a\nb\nc\n", "a\nb\nc", "a\nx\ny\nc", "a\nx\ny\nc\n", "Replaced line 2 with lines 2-3."},
		"legacy CRLF": {"caf\xe9\r\none\r\ntwo\r\nend", "one\ntwo", "one\n2", "caf\xe9\r\none\r\n2\r\nend", "line 3"},
		"escaped bytes": {"caf\xe9 \x80\x81\n", "caf⟦0xE9⟧ ⟦0x80⟧",
			"th⟦0xE9⟧ ⟦0x80⟧⟦0x80⟧", "th\xe9 \x80\x80\x81\n", ""},
		"moved bytes":           {"\xe9 a\n\xe8 b\n", "⟦0xE9⟧ a\n⟦0xE8⟧ b", "⟦0xE8⟧ b", "\xe8 b\n", "Deleted line 1."},
		"ASCII in a mixed file": {"a é \xe9 b", "a é ⟦0xE9⟧ b", "x é ⟦0xE9⟧ y", "x é \xe9 y", ""},
		"the last byte goes":    {"é \xe9", "⟦0xE9⟧", "é", "é é", ""},
		"literal escapes":       {"a ⟦0xE9⟧", "a", "⟦0xE8⟧", "⟦0xE8⟧ ⟦0xE9⟧", ""},
		"a real U+FFFD":         {"a \uFFFD", "a", "\uFFFD", "\uFFFD \uFFFD", ""},
		"UTF-16, big-endian":    {"\xfe\xff\x00a\x00b", "b", "é", "\xfe\xff\x00a\x00\xe9", ""},
		"BOM":                   {"\uFEFFa\r\nb", "a\nb", "x\ny\nz", "\uFEFFx\r\ny\r\nz", ""},
		"UTF-16": {"\xff\xfea\x00\r\x00\n\x00b\x00", "b", "é\n😀",
			"\xff\xfea\x00\r\x00\n\x00\xe9\x00\r\x00\n\x00\x3d\xd8\x00\xde", ""},
		"mixed endings":        {"a\nb\r\nc\nd\r\n", "a\nb\nc\nd", "a\nx\ny\nc\nd", "a\nx\r\ny\r\nc\nd\r\n", ""},
		"model sends CRLF":     {"a\nb\n", "a\r\nb", "a\r\nc", "a\nc\n", ""},
		"no final newline":     {"a\r\nend", "end\n", "x\ny\n", "a\r\nx\r\ny", ""},
		"delete the last line": {"a\nend", "end\n", "", "a", "Deleted line 2."},
		"exact beats tolerant": {"a  b\na b\n", "a b", "c", "a  b\nc\n", ""},
		"trailing space stays": {"a \nb\t\nc\n", "a\nb\nc", "a\nb\nx", "a \nb\t\nx\n", "white space ignored"},
		"inner space stays":    {"x\ns = \"a  b\"\ny\n", "x\ns = \"a b\"\ny", "1\ns = \"a b\"\n2", "1\ns = \"a  b\"\n2\n", ""},
		"blank edges":          {"a\nb\n", "\nb\n\n", "\nc\n\n", "a\nc\n", ""},
		"indented too little": {"def f():\n    if a:\n        b\n", "if a:\n    b", "if a:\n    if c:\n        b\n\nd",
			"def f():\n    if a:\n        if c:\n            b\n\n    d\n", "re-indented"},
		"indented too much": {"a\nb\n", "    a\n    b", "    if x:\n        a", "if x:\n    a\n", "re-indented"},
		"spaces for tabs": {"{\n\tif a {\n\t\tb\n\t}\n}\n", "  if a {\n    b\n  }", "  if a {\n    for {\n      b\n    }\n  }",
			"{\n\tif a {\n\t\tfor {\n\t\t\tb\n\t\t}\n\t}\n}\n", "re-indented"},
		"tabs for spaces":       {"a:\n  b:\n    c\n", "\t\tc", "\t\tc:\n\t\t\td\n\te", "a:\n  b:\n    c:\n      d\n  e\n", "re-indented"},
		"two spaces for four":   {"if a:\n    b\n", "if a:\n  b", "if a:\n  if c:\n    b", "if a:\n    if c:\n        b\n", "re-indented"},
		"aligned comment":       {"\ta\n", "    a", "    /*\n     * why\n     */\n    a", "\t/*\n\t * why\n\t */\n\ta\n", "re-indented"},
		"inside an indentation": {"        a\n", "    a", "    a\n    b", "        a\n        b\n", "re-indented"},
		"after an indentation":  {"\ta\n", "a", "a\n\tb", "\ta\n\tb\n", "Inserted line 2."},
		"doubtful outdent":      {"\ta\n", "a", "a\nb", "\ta\nb\n", "check that you meant it"},
		"delete, tolerant":      {"a\n\tb\nc\n", "  b", "", "a\nc\n", "Deleted line 2."},
	} {
		out, note, err := Apply([]byte(c.file), c.old, c.new)
		if err != nil || string(out) != c.want || !strings.Contains(note, c.note) {
			t.Errorf("%s: got %q, %q, %v; want %q, %q", name, out, note, err, c.want, c.note)
		}
	}
}

const program = `package shop

func Total(items []Item) int {
	sum := 0
	for _, item := range items {
		sum += item.Price
	}
	return sum
}

func Count(items []Item) int {
	return len(items)
}
`

func TestApplyRefuses(t *testing.T) {
	for name, c := range map[string]struct {
		file, old, new string
		advice         []string
	}{
		"binary":          {"a\x00b", "a", "b", []string{"binary"}},
		"NUL":             {"a", "a", "\x00", []string{"NUL"}},
		"empty old":       {"a", "", "b", []string{"neighbouring line"}},
		"no change":       {"a\n", "a\r\n", "a\n", []string{"the same"}},
		"twice":           {program, "items []Item", "x", []string{"2 places", "At line 3", "At line 11", "func Count"}},
		"overlapping":     {"aaa", "aa", "b", []string{"2 places"}},
		"twice, tolerant": {"\ta\n\ta\n\ta\n", "a\na", "b", []string{"2 places", "At line 1", "At line 2"}},
		"many":            {strings.Repeat("a\n", 99), "a", "b", []string{"more than 5 places"}},
		"partly invented": {program, "\tfor _, item := range items {\n\t\tsum += item.Cost\n\t}", "x",
			[]string{"nowhere in the file: sum += item.Cost", "lines 3-9:", "\n\t\tsum += item.Price\n"}},
		"typo":             {program, "retrun len(items)", "x", []string{"lines 10-13:"}},
		"all invented":     {program, "zebra quagga", "}", []string{"read the file"}},
		"empty file":       {"", "abc", "b", []string{"read the file"}},
		"only space":       {"a\n\nb\n", "  \n", "x", []string{"not in the file"}},
		"applied":          {program, "\t\tsum += item.Cost", "\t\tsum += item.Price", []string{"applied already", "line 6"}},
		"inserted twice":   {program, "\tsum := 0\n", "\tsum := 0\n\tfor _, item := range items {\n", []string{"applied already", "lines 4-5"}},
		"indented twice":   {"    a\n    b\n", "  a\n  b", "    a\n    b", []string{"applied already"}},
		"spacing only":     {"\ta\n\tb\n", "a\nb", "  a\n  b", []string{"Copy it exactly", "lines 1-2:\n\ta\n\tb"}},
		"other nesting":    {"if a:\n    b\nc\n", "if a:\n  b\n  c", "if a:\n  b\n  d", []string{"Copy it exactly"}},
		"left of margin":   {"a\nb\n", "    a\n    b", "    a\nc", []string{"Copy it exactly"}},
		"mixes encodings":  {"caf\xe9", "caf", "→", []string{"not UTF-8", "iconv"}},
		"mixes them more":  {"éé \xe9 a", "a", "→", []string{"not UTF-8", "iconv"}},
		"a byte in UTF-8":  {"é a", "a", "⟦0xE9⟧", []string{"not UTF-8"}},
		"a byte in UTF-16": {"\xff\xfea\x00", "a", "⟦0xE9⟧", []string{"other characters"}},
		"a guessed byte":   {"the caf\xe9 is open", "the café is open", "x", []string{"\nthe caf⟦0xE9⟧ is open"}},
		"loses a byte":     {"caf\xe9", "caf⟦0xE9⟧", "th\uFFFD", []string{"U+FFFD", "copy those exactly"}},
		"half an escape":   {"caf\xe9", "E9", "x", []string{"part of an escape"}},
		"joins two bytes":  {"\xc3-\xa9", "-", "", []string{"other characters", "shell"}},
		"makes a mark":     {"-\xff\xfe", "-", "", []string{"other characters", "shell"}},
		"both forms":       {"a \xe9 ⟦0xE9⟧", "a", "b", []string{"looks like their escapes", "shell"}},
	} {
		out, note, err := Apply([]byte(c.file), c.old, c.new)
		if err == nil || out != nil || note != "" {
			t.Errorf("%s: got %q, %q, %v", name, out, note, err)
			continue
		}
		for _, want := range c.advice {
			if !strings.Contains(err.Error(), want) {
				t.Errorf("%s: the advice lacks %q:\n%v", name, want, err)
			}
		}
	}
}

func TestLargeFiles(t *testing.T) {
	testkit.Slow(t)
	var b strings.Builder
	for i := range 150_000 {
		fmt.Fprintf(&b, "\tvalue%d := compute(%d)\r\n", i, i)
	}
	file := []byte(b.String())
	if _, note, err := Apply(file, "  value140000 := compute(140000)", "  x"); err != nil || !strings.Contains(note, "line 140001") {
		t.Errorf("got %q, %v", note, err)
	}
	_, _, err := Apply(file, "value123456 := computed(123456)", "x")
	if err == nil || !strings.Contains(err.Error(), "value123456 := compute(") {
		t.Errorf("got %v", err)
	}
	for _, file := range []string{strings.Repeat("abc\n", 1<<19), strings.Repeat("abc", 1<<20)} {
		for _, old := range []string{"abc", strings.Repeat("abc\n", 5000) + "end", strings.Repeat(" abc\n", 5000)} {
			if _, _, err := Apply([]byte(file), old, "x"); err == nil || len(err.Error()) > 8000 {
				t.Errorf("want short advice, got %.200v", err)
			}
		}
	}
}

func TestView(t *testing.T) {
	for file, want := range map[string]string{
		"": "", "\uFEFFa\r\nb\rc\n": "a\nb\rc\n", "\x93caf\xe9\x94": "⟦0x93⟧caf⟦0xE9⟧⟦0x94⟧", "\xfe\xff\x00a\x00\r\x00\n": "a\n",
	} {
		if got, ok := View([]byte(file)); !ok || got != want {
			t.Errorf("View(%q) = %q, %v", file, got, ok)
		}
	}
	for _, file := range []string{"\x89PNG\r\n\x1a\n\x00", "\xff\xfea", "\xff\xfe\x00\xd8a\x00"} {
		if _, ok := View([]byte(file)); ok {
			t.Errorf("%q was taken for text", file)
		}
	}
}

func TestRewrite(t *testing.T) {
	for name, c := range map[string]struct{ previous, text, want string }{
		"empty":         {"", "a\r\n", "a\r\n"},
		"binary":        {"\x00\r\n", "a\n", "a\n"},
		"BOM and CRLF":  {"\uFEFFa\r\n", "x\ny\n", "\uFEFFx\r\ny\r\n"},
		"BOM sent too":  {"\uFEFFa", "\uFEFFb", "\uFEFFb"},
		"mixed":         {"a\nb\r\nc\r\n", "a\nx\ny\nc\n", "a\nx\r\ny\r\nc\r\n"},
		"escaped bytes": {"\xe9\r\n", "x\n⟦0xE9⟧\ny\n", "x\r\n\xe9\r\ny\r\n"},
		"a new copy":    {"", "caf⟦0xE9⟧\n", "caf\xe9\n"},
		"becomes UTF-8": {"\xe9\r\n", "é\n→\n", "é\r\n→\r\n"},
		"UTF-16":        {"\xff\xfea\x00\r\x00\n\x00", "é\n", "\xff\xfe\xe9\x00\r\x00\n\x00"},
	} {
		if got, err := Rewrite([]byte(c.previous), c.text); err != nil || string(got) != c.want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestRewriteRefusesToLoseOrMixBytes(t *testing.T) {
	for view, want := range map[string]error{
		"caf\uFFFD":    errLosesBytes,
		"caf⟦0xe9⟧":    errLosesBytes,
		"caf⟦0xE9⟧ →":  errMixesEncodings,
		"⟦0xC3⟧⟦0xA9⟧": errReadsDifferently,
	} {
		if out, err := Rewrite([]byte("caf\xe9"), view); out != nil || !errors.Is(err, want) {
			t.Errorf("%q: got %q, %v; want %v", view, out, err, want)
		}
	}
}
