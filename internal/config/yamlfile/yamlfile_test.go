package yamlfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

func read(t *testing.T, text string) (*Value, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("f.yaml", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read("f.yaml", "write one")
}

func mustRead(t *testing.T, text string) *Value {
	t.Helper()
	v, err := read(t, text)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func wantError(t *testing.T, err error, prefix string) {
	t.Helper()
	if _, ok := errors.AsType[*Error](err); !ok || !strings.HasPrefix(err.Error(), prefix) {
		t.Errorf("got %v\nwant an *Error that starts %s", err, prefix)
	}
}

func TestEveryWayOfSavingReadsAlike(t *testing.T) {
	const clean = "# note\na: é\n# note\nb: |\n  x\n  y\nc: [1, true]\n"
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(clean)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	for name, text := range map[string]string{
		"clean":            clean,
		"UTF-8 BOM":        "\ufeff" + clean,
		"UTF-16LE":         utf16(unicode.LittleEndian),
		"UTF-16BE":         utf16(unicode.BigEndian),
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"trailing ---":     clean + "---\n\n# end\n---\n",
		"trailing ...":     clean + "...\n",
		"leading ---":      "---" + strings.TrimPrefix(clean, "# note"),
		"directive":        "%YAML 1.2\n---\na: é\nb: |\n  x\n  y\nc: [1, true]\n",
		"tabs after colon": strings.ReplaceAll(clean, ": ", ":\t"),
		"JSON with tabs":   "{\n\t\"a\": \"\\u00e9\",\n\n\t\"b\": \"x\\ny\\n\",\n\n\n\t\"c\": [1, true]\n}",
		"merge keys":       "<<: [&m {a: é, c: 0}, {a: no}, *m]\n\n\nb: \"x\\ny\\n\"\n\n\nc: [1, true]\n",
	} {
		t.Run(name, func(t *testing.T) {
			v := mustRead(t, text)
			if got, want := string(v.JSON()), `{"a":"é","b":"x\ny\n","c":[1,true]}`; got != want || v.Err() != nil {
				t.Errorf("got %s, %v; want %s", got, v.Err(), want)
			}
			if line := v.Get("c").Line(); line != 7 {
				t.Errorf("c is on line %d, want 7", line)
			}
		})
	}
}

func TestReadRefuses(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	wide := ""
	deep := ""
	for i := 1; i < 60; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", i, i, i-1, i-1)
		deep += strings.Repeat(" ", i) + "a:\n"
	}
	for i := range maxFields + 1 {
		wide += fmt.Sprintf("k%d:\n- x\n", i)
	}
	for name, c := range map[string]struct{ text, want string }{
		"empty":           {"# nothing\n", "f.yaml:1: the file is empty; write one"},
		"Latin-1":         {"a: 1\nb: caf\xe9\n", "f.yaml:2: this line is not UTF-8"},
		"bare UTF-16":     {"a\x00:\x00", "f.yaml:1: this line is not UTF-8"},
		"tab indent":      {"a:\n\tb: 1\n", "f.yaml:2: YAML allows no tab"},
		"tab in text":     {"a: 1\nb: go\ttest\n", "f.yaml:2: there is a tab inside"},
		"tab in quotes":   {"a: 1\nb: \"go\ttest\"\n", "f.yaml:2: there is a tab inside"},
		"no-break space":  {"a: 1\nb:\u00a02\nc: 3\n", "f.yaml:2: a no-break space"},
		"colon in text":   {"a: 1\nb: fix: this\n", "f.yaml:2: not valid YAML (mapping value"},
		"open quote":      {"a: 1\nb: \"x\n", "f.yaml:2: not valid YAML (could not find end"},
		"two documents":   {"a: 1\n---\n---\nb: 2\n", "f.yaml:4: a second document"},
		"shell negation":  {"a: 1\nrun: ! grep x y\n", "f.yaml:2: YAML reads text that starts with !"},
		"bare glob":       {"a:\n- *.go\n", "f.yaml:2: YAML reads text that starts with *"},
		"alias of itself": {"a: &a [*a]\n", "f.yaml:1: YAML reads text that starts with *"},
		"merged text":     {"a: &a x\nb:\n  <<: *a\n", "f.yaml:3: << merges only maps"},
		"alias bomb":      {bomb, "f.yaml:19: with its aliases written out"},
		"large":           {strings.Repeat("x", maxFileBytes+1), "f.yaml: the file is over 8 MiB"},
		"many marks":      {strings.Repeat("[", maxPunctuation+1), "f.yaml: the file has over 1000000 of the characters"},
		"deep brackets":   {strings.Repeat("[", 1000), "f.yaml:1: lists and maps nest more than 32"},
		"deep dashes":     {strings.Repeat("- ", 1000), "f.yaml:1: lists and maps nest more than 32"},
		"deep indents":    {deep, "f.yaml:33: lists and maps nest more than 32"},
		"wide map":        {wide, "f.yaml:2001: a map has over 1000 fields"},
		"wide braces":     {"{" + strings.Repeat("a,", 2000) + "}", "f.yaml:1: a map has over 1000 fields"},
		"long list":       {strings.Repeat("- x\n", maxItems+1), "f.yaml:50001: a list has over 50000 items"},
		"long name":       {strings.Repeat("k", 300) + ": 1", "f.yaml:1: the name before a colon is over 256"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := read(t, c.text)
			wantError(t, err, c.want)
		})
	}
}

func TestUnreadableFile(t *testing.T) {
	dir := t.TempDir()
	missing := filepath.Join(dir, "none.yaml")
	_, err := Read(missing, "write one")
	wantError(t, err, missing+": there is no such file; write one")
	if !errors.Is(err, fs.ErrNotExist) {
		t.Error("a missing file is not fs.ErrNotExist")
	}
	_, err = Read(dir, "write one")
	wantError(t, err, dir+": cannot be read (is a directory)")
}

func TestScalars(t *testing.T) {
	v := mustRead(t, "a: true\nb: 1.10\nc: 007\nd: 1_000\ne: 1e6\nf: '0.5'\ng: 1h30m\nh:\ni: !!str 5\n")
	got := fmt.Sprintln(v.Get("a").Text(), v.Get("b").Text(), v.Get("c").Text(), v.Get("d").Int(0), v.Get("e").Int(0),
		v.Get("f").Number(0), v.Get("g").Duration(0), v.Get("h").Int(9), v.Get("i").Text(), v.Get("z").Duration(time.Second))
	if want := "true 1.10 007 1000 1000000 0.5 1h30m0s 9 5 1s\n"; got != want || v.Err() != nil {
		t.Errorf("got %s%v\nwant %s", got, v.Err(), want)
	}
}

func TestTabsSurviveInBlocksAndComments(t *testing.T) {
	v := mustRead(t, "a: | # x\ty\n  go\ttest\nb: 'x\ty'\t# x\ty\nc: z\t\n")
	if got, want := string(v.JSON()), `{"a":"go\ttest\n","b":"x\ty","c":"z"}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestJSONKeepsTypes(t *testing.T) {
	v := mustRead(t, `[1e-05, 0x10, .5, True, "true", '7', !!str 7, text, ~, {}, []]`)
	if got, want := string(v.JSON()), `[1e-05,16,0.5,true,"true","7","7","text",null,{},[]]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestValuesRefuse(t *testing.T) {
	number := func(v *Value) { v.Number(1) }
	whole := func(v *Value) { v.Int(1) }
	duration := func(v *Value) { v.Duration(1) }
	only := func(v *Value) { v.Only("paths", "goal") }
	for _, c := range []struct {
		text string
		ask  func(*Value)
		want string
	}{
		{".nan", number, "a is not a finite number"},
		{"NaN", number, "a is not a finite number"},
		{"Inf", number, "a is not a finite number"},
		{"$5", number, "a is not a finite number"},
		{"0,30", number, "a is not a finite number"},
		{"-1", number, "a is negative"},
		{"1e13", number, "a is too large"},
		{"[1]", number, "a is a list, not a single value"},
		{"1.5", whole, "a is not a whole number"},
		{"128.000", whole, "a is not a whole number"},
		{"180", duration, "a is not a duration; give it a unit"},
		{"-3m", duration, "a is negative"},
		{"x", only, "a is a single value, not a map"},
		{"{PATHS: x}", only, `a has the unknown field "PATHS"; did you mean "paths"?`},
		{"{pahts: x}", only, `a has the unknown field "pahts"; did you mean "paths"?`},
		{`{"\e[2J": x}`, only, `a has the unknown field "\x1b[2J"; use one of paths, goal`},
		{"{goal: x, goal: y}", only, "a.goal is given twice, first on line 2"},
		{"x, y", func(v *Value) { v.Texts() }, "a is one text with a comma"},
		{"[.inf]", func(v *Value) { v.JSON() }, "a is not a finite number"},
	} {
		t.Run(c.text, func(t *testing.T) {
			v := mustRead(t, "\na: "+c.text)
			c.ask(v.Get("a"))
			wantError(t, v.Err(), "f.yaml:2: "+c.want)
		})
	}
}

func TestProblemsAreSortedAndBounded(t *testing.T) {
	v := mustRead(t, strings.Repeat("- x\n", maxProblems+7))
	v.List()[1].Failf("is second")
	for _, item := range v.List() {
		item.Failf("is wrong")
	}
	lines := strings.Split(v.Err().Error(), "\n")
	got := fmt.Sprintf("%d|%s|%s|%s", len(lines), lines[0], lines[1], lines[len(lines)-1])
	if want := "51|f.yaml:1: the file is wrong|f.yaml:2: the file is second|f.yaml: and 7 more; fix those above first"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
