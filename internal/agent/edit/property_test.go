package edit

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func joined(pieces ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 12), func(s []string) string { return strings.Join(s, "") })
}

var (
	rawText   = joined("a", "b", " ", "\t", "\n", "\r\n", "\r", "\xe9", "\x80", "\x81", "é", "😀")
	modelText = joined("a", "b", "c", " ", "\t", "\n", "é")
	bom       = rapid.SampledFrom([]string{"", "\uFEFF"})
)

func TestBytesOutsideAnExactEditStay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before := bom.Draw(t, "bom") + rawText.Draw(t, "before")
		after := rawText.Draw(t, "after")
		target := "<" + rawText.Draw(t, "target") + ">"
		file := []byte(before + target + after)
		text, _ := View(file)
		old := text[strings.Index(text, "<") : strings.Index(text, ">")+1]
		new := "[" + modelText.Draw(t, "new") + "]"

		out, _, err := Apply(file, old, new)
		// The only edit that is refused here adds UTF-8 to a file that keeps other bytes.
		mixes := !utf8.ValidString(before+" "+after) && strings.Count(new, "é") > countMultibyte(target)
		if mixes != errors.Is(err, errMixesEncodings) || !mixes && err != nil {
			t.Fatalf("mixes: %v; error: %v", mixes, err)
		}
		if mixes {
			return
		}
		if !bytes.HasPrefix(out, []byte(before+"[")) || !bytes.HasSuffix(out, []byte("]"+after)) || string(file) != before+target+after {
			t.Fatalf("%q became %q", file, out)
		}
		if got, _ := View(out); got != strings.Replace(text, old, new, 1) {
			t.Fatalf("%q reads %q", out, got)
		}
	})
}

func TestReindentingGivesWhatARightEditWould(t *testing.T) {
	units := rapid.SampledFrom([]string{"\t", "  ", "    "})
	rapid.Check(t, func(t *rapid.T) {
		// Each block opens two levels, as code does, and then moves by at most one level on each line.
		block := func(name string) func(unit string, margin int) string {
			depths := []int{0, 1, 2}
			for _, step := range rapid.SliceOfN(rapid.IntRange(-1, 1), 0, 5).Draw(t, name) {
				depths = append(depths, max(0, depths[len(depths)-1]+step))
			}
			return func(unit string, margin int) (text string) {
				for i, depth := range depths {
					text += fmt.Sprintf("%s%s%d\n", strings.Repeat(unit, margin+depth), name, i)
				}
				return text
			}
		}
		old, new := block("old"), block("new")
		fileUnit := units.Draw(t, "file unit")
		fileMargin := rapid.IntRange(0, 3).Draw(t, "file margin")
		unit := units.Draw(t, "unit")
		margin := rapid.IntRange(0, 3).Draw(t, "margin")
		before := rawText.Draw(t, "before") + "\n"
		after := rawText.Draw(t, "after")
		ending := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "ending")
		file := func(middle string) string { return before + strings.ReplaceAll(middle, "\n", ending) + after }

		out, _, err := Apply([]byte(file(old(fileUnit, fileMargin))), old(unit, margin), new(unit, margin))
		if want := file(new(fileUnit, fileMargin)); err != nil || string(out) != want {
			t.Fatalf("got %q, %v; want %q", out, err, want)
		}
	})
}

func TestAnyEditChangesTheFileOrGivesAdvice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file := []byte(rawText.Draw(t, "file"))
		out, note, err := Apply(file, modelText.Draw(t, "old"), modelText.Draw(t, "new"))
		if err != nil && out != nil || err == nil && (note == "" || bytes.Equal(out, file)) {
			t.Fatalf("got %q, %q, %v", out, note, err)
		}
	})
}

func TestRewriteReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file := []byte(bom.Draw(t, "bom") + rawText.Draw(t, "file"))
		text, _ := View(file)
		if out, err := Rewrite(file, text); err != nil || !bytes.Equal(out, file) {
			t.Fatalf("rewriting %q with itself gave %q, %v", file, out, err)
		}
		text = modelText.Draw(t, "text")
		out, err := Rewrite(file, text)
		if got, _ := View(out); err != nil || got != text {
			t.Fatalf("reads back as %q, %v", got, err)
		}
	})
}

func TestEditAroundOtherBytesKeepsThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		middle := strings.ReplaceAll(rawText.Draw(t, "middle"), "\r", "")
		file := []byte("<" + middle + ">")
		view, _ := View(file)
		new := "[" + view[1:len(view)-1] + "]"
		if out, _, err := Apply(file, view, new); err != nil || string(out) != "["+middle+"]" {
			t.Fatalf("%q became %q, %v", file, out, err)
		}
	})
}
