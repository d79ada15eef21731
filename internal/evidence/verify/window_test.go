package verify

import (
	"errors"
	"flag"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestWindowsCoverAllAndOverlap(t *testing.T) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		piece := rapid.SampledFrom([]string{"word ", "End. ", "\n", "\n\n", "字", strings.Repeat("é", 400)})
		pieces := rapid.SliceOfN(piece, 1, 300).Draw(t, "pieces")
		text := strings.Join(pieces, "")
		size := rapid.IntRange(minWindowBytes, 3000).Draw(t, "size")
		all := SplitWindows(text, size)
		for i, w := range all {
			if w.To-w.From > size || !utf8.ValidString(text[w.From:w.To]) || i > 0 && all[i-1].To-w.From < size/5 {
				t.Fatalf("window %d of %v is wrong", i, all)
			}
		}
		if all[0].From != 0 || all[len(all)-1].To != len(text) {
			t.Fatalf("%v leave out some of %d bytes", all, len(text))
		}
	})
}

func TestStatements(t *testing.T) {
	for _, want := range [][]string{
		{"The bridge opened in 1932.", "It carries eight lanes;", "its arch is of steel."},
		{"Dr. Ames of the U.S. Army scored 77.8 vs. Prof. Bell, as in Fig. Two of the report."},
		{"It has two parts; no more."},
	} {
		if got := splitStatements(strings.Join(want, " ")); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
