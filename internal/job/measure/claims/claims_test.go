package claims

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"bob/internal/base/testkit"
)

func countKinds(items []Item) map[Kind]int {
	counts := map[Kind]int{}
	for _, item := range items {
		counts[item.Kind]++
	}
	return counts
}

// checkItems checks what both generators promise.
func checkItems(t rapid.TB, items []Item) {
	t.Helper()
	seen := wordSet{}
	balance := 0
	for i, item := range items {
		if seen[item.ID] || seen[item.Claim] || item.Claim == "" || !utf8.ValidString(item.Claim+item.Source) {
			t.Fatalf("item %d is repeated or malformed: %+v", i, item)
		}
		seen[item.ID] = true
		seen[item.Claim] = true
		balance--
		if item.Kind == True {
			balance += 2
		}
		if balance < -1 || balance > 1 {
			t.Fatalf("the first %d items are not half true", i+1)
		}
	}
}

func TestBuiltInIsLargeAndEvenInEveryPrefix(t *testing.T) {
	passages := len(builtInPassages())
	for seed := range uint64(10) {
		items := BuiltIn(seed)
		checkItems(t, items)
		if trues := countKinds(items)[True]; len(items) < 1000 || trues < 400 {
			t.Fatalf("seed %d: %d items, %d true", seed, len(items), trues)
		}
		kinds := map[Kind]int{}
		sources := map[string]int{}
		for i, item := range items {
			kinds[item.Kind]++
			sources[item.Source]++
			for _, o := range operators {
				if math.Abs(float64(kinds[o.kind])-float64(i)/2/float64(len(operators))) > 2 {
					t.Fatalf("seed %d: the first %d items have %v", seed, i+1, kinds)
				}
			}
			if n := sources[item.Source]; n > i/passages+4 {
				t.Fatalf("seed %d: %d of the first %d items share a passage", seed, n, i+1)
			}
		}
	}
}

func TestSeedDecidesTheItems(t *testing.T) {
	docs := []Document{{Text: report}}
	for _, generate := range []func(uint64) []Item{BuiltIn, func(seed uint64) []Item { return FromDocuments(docs, seed) }} {
		if first := generate(1); !slices.Equal(first, generate(1)) || slices.Equal(first, generate(2)) {
			t.Error("the items do not follow from the seed")
		}
	}
}

func TestPassagesAreWellFormed(t *testing.T) {
	for _, p := range builtInPassages() {
		if n := len(strings.Fields(p.source.text)); n < minWords || n > maxWords || len(p.names) != 2 || len(p.speakers) != 2 {
			t.Errorf("%v: %d words, speakers %q", p.names, n, p.speakers)
		}
		for _, fact := range p.facts {
			if strings.Contains(p.source.text, strings.TrimSuffix(fact.text, ".")) {
				t.Errorf("not reworded: %s", fact.text)
			}
		}
	}
}

func TestWordingDoesNotRevealTheLabel(t *testing.T) {
	items := BuiltIn(1)
	length := map[bool]int{}
	firsts := 0
	uses := map[string]map[bool]int{"not": {}, "all": {}, "only": {}, "always": {}, "than": {}, "according": {}, "and": {}}
	for i, item := range items {
		s := parseSentence(item.Claim)
		length[item.Kind == True] += len(s.words)
		for w := range uses {
			if s.mentions(w) {
				uses[w][item.Kind == True]++
			}
		}
		if i%2 == 0 && item.Kind == True {
			firsts++
		}
	}
	alike := func(what string, a, b int, within float64) {
		if float64(max(a, b)) > within*float64(min(a, b)) {
			t.Errorf("%s: %d true against %d planted", what, a, b)
		}
	}
	alike("words", length[true], length[false], 1.1)
	alike("first of a pair", firsts, len(items)/2-firsts, 1.3)
	for w, n := range uses {
		alike(w, n[true], n[false], 2.5)
	}
}

const report = "---\ntitle: The front matter has 12 words in it.\n---\n" +
	"# The heading has 13 words in it.\n\n" +
	"The depot in France holds 40 buses for the city. It was rebuilt in 1999 by the council.\n" +
	"The night service was started in 2011 with a\n[grant](https://example.org/a.b) from the **county**.\n\n" +
	"```\nThe code block has 14 words in it.\n\nThe code block goes on for 15 lines.\n```\n\n" +
	"    The indented code has 16 words in it.\n\n" +
	"| The table has 17 words in it. | x |\n|---|---|\n\n" +
	"<!--\nThe comment has 18 words in it.\n-->\n\n" +
	"The underlined heading has 19 words.\n===\n\n" +
	"- Fares on the coast road rose last year.\n" +
	"- Every bus, with the driver.\n" +
	"- Check the tyres of the buses daily.\n\n" +
	"Most drivers live near the depot gates. A full wash of a bus takes 9 minutes.\n"

func TestFromDocumentsClaimsOnlyWholeSentencesOfProse(t *testing.T) {
	want := []string{
		"A full wash of a bus takes 9 minutes.",
		"Fares on the coast road rose last year.",
		"Most drivers live near the depot gates.",
		"The depot in France holds 40 buses for the city.",
		"The night service was started in 2011 with a grant from the county.",
	}
	for _, newline := range []string{"\n", "\r\n", "\r"} {
		items := FromDocuments([]Document{{Text: strings.ReplaceAll(report, "\n", newline)}, {Text: report}, {}}, 1)
		checkItems(t, items)
		var got []string
		for _, item := range items {
			if strings.Contains(item.Source, item.Claim) != (item.Kind == True) || strings.Contains(item.Source, "words") {
				t.Errorf("wrong source: %+v", item)
			}
			if item.Kind == True {
				got = append(got, item.Claim)
			}
		}
		slices.Sort(got)
		if !slices.Equal(got, want) {
			t.Errorf("with %q, the true claims are %q", newline, got)
		}
	}
}

func TestFromDocumentsChangesOnlyNumbersInOtherLanguages(t *testing.T) {
	items := FromDocuments([]Document{{Text: "Der Turm am Hafen ist 40 Meter hoch. Ein Wagen fasst höchstens 30 Leute."}}, 1)
	if counts := countKinds(items); len(items) != 2 || counts[Number] != 1 {
		t.Errorf("got %+v", items)
	}
}

func TestFromDocumentsCapsHugeDocuments(t *testing.T) {
	testkit.Slow(t)
	var text strings.Builder
	for i := range 40_000 {
		fmt.Fprintf(&text, "The shed at gate-%d holds 40 crates of fruit. ", i)
	}
	items := FromDocuments([]Document{{Text: text.String()}, {Text: strings.Repeat("“ [ *", 200_000)}}, 1)
	checkItems(t, items)
	if len(items) != maxItems {
		t.Errorf("got %d items", len(items))
	}
}

func TestFromDocumentsTakesAnyBytes(t *testing.T) {
	pieces := strings.Fields("The the a an is not does According to says that , . 40 1,200 2.5 % in 2019 May Each of only some " +
		"than rose ` `` \" “ ( ) [ ] ** - ``` İ \x00 \xff days Linux `--x` end.")
	piece := rapid.OneOf(rapid.SampledFrom(pieces), rapid.SampledFrom([]string{"The bus is", "\n", "town.", "of the"}))
	rapid.Check(t, func(t *rapid.T) {
		checkItems(t, FromDocuments([]Document{
			{Text: strings.Join(rapid.SliceOfN(piece, 20, 400).Draw(t, "words"), " ")},
			{Text: string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"))},
		}, 1))
	})
}
