package numbers_test

import (
	"errors"
	"flag"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/dustin/go-humanize"
	"pgregory.net/rapid"

	"bob/internal/evidence/numbers"
)

func reason(claimed, found string) string {
	return fmt.Sprintf("The claim says %q, but the evidence says %q.", claimed, found)
}

// Each figure is put in the same sentence, so that only the numbers decide.
func TestFigures(t *testing.T) {
	for _, c := range []struct{ claimed, fits, clashes string }{
		{"80.4", "80.42", "77.8"},
		{"78", "77.8", "76.8"},
		{"3,000", "3,008", "3,600"},
		{"100%", "99.9%", "95%"},
		{"about 3,000", "3,200", "4,100"},
		{"nearly 50", "48", "30"},
		{"3,008", "about 3,000", "about 5,000"},
		{"over 3,000", "3,008", "3,000"},
		{"at least 40", "40", "39"},
		{"no more than 40", "40", "41"},
		{"under 40", "nearly 40", "over 40"},
		{"more than 20", "over 20", "over 10"},
		{"40 or more", "55", "35"},
		{"40+", "55", "35"},
		{"<= 7", "7", "8"},
		{"45", "over 40", "over 50"},
		{"45", "up to 50", "up to 30"},
		{"15", "10–20", "20–30"},
		{"10-20", "15", "25"},
		{"10 to 20", "10–20", "10–30"},
		{"1,234,567", "1.234.567", "1.234.568"},
		{"1 234 567", "12,34,567", "1'234'000,5"},
		{"3 , 417", "3417", "3_418"},
		{"3.5", "3,5", "3,7"},
		{"1,250 kg", "1.25 kg", "1.5 kg"},
		{"1.234,5", "1,234.5", "1,243.5"},
		{".5", "0.5", "0.7"},
		{"2.5e6", "2,500,000", "2,900,000"},
		{"$ 5 million", "$5,200,000", "$6m"},
		{"€1.2bn", "1,200 million euros", "EUR 1.4 billion"},
		{"$5–7 million", "$6 million", "$9 million"},
		{"12k", "12,040", "14 thousand"},
		{"two hundred and forty-one", "241", "214"},
		{"1,500,000", "one million five hundred thousand", "three million"},
		{"24", "two dozen", "sixty"},
		{"twenty-first", "21st", "22nd"},
		{"25%", "a quarter of all", "a third of all"},
		{"25 per cent", "0.25", "0.35"},
		{"75%", "3/4", "3 out of 5"},
		{"-5", "minus five", "5"},
		{"−3 °C", "26.6 °F", "3 °C"},
		{"8 km", "5 miles", "8 miles"},
		{"2.2 lb", "1,000 g", "2.2 kg"},
		{"90 minutes", "1 hour 30 minutes", "1 hour 50 minutes"},
		{"30 minutes", "half an hour", "two and a half hours"},
		{"180 cm", "5 ft 11", "6 ft 2"},
		{"80.4%", "80.4", "77.8"},
		{"250ms", "0.25 seconds", "2.5s"},
		{"4 KB", "4096 bytes", "4 MB"},
		{"2019", "5 March 2019", "2018"},
		{"March 5th, 2019", "2019-03-05", "2019-05-03"},
		{"5 March", "March 5, 2019", "March 6, 2019"},
		{"after May 2008", "June 2008", "11 May 2008"},
		{"before 1990", "1989", "1990"},
		{"1970s", "1974", "1984"},
		{"2019", "2018–19", "2016–17"},
	} {
		t.Run(c.claimed, func(t *testing.T) {
			say := func(figure string) string { return "The measured result was " + figure + "." }
			if got := numbers.Contradiction(say(c.claimed), say(c.fits)); got != "" {
				t.Error(got)
			}
			want := reason(c.claimed, strings.TrimSuffix(c.clashes, " of all"))
			if got := numbers.Contradiction(say(c.claimed), say(c.clashes)); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestContradictionNamesTheFiguresThatClash(t *testing.T) {
	for _, c := range []struct{ claim, evidence, claimed, found string }{
		{"80.4", "77.8", "80.4", "77.8"},
		{"Heron scores 80.4 on the benchmark.", "On the benchmark, Heron reached **77.8**.", "80.4", "77.8"},
		{"Heron scores 80.4 on SWE-bench.", "| Model | SWE-bench |\n|---|---|\n| Heron | 77.8 |\n| Ibis | 41.0 |", "80.4", "77.8"},
		{"Heron scores 80.4.", "Scores: Heron 77.8, Ibis 70.2", "80.4", "77.8"},
		{"Heron scores 80.4.", "Heron scores 77.8 [80]. See page 80.", "80.4", "77.8"},
		{"The dose is 50 mg.", "The dose is 50 µg.", "50 mg", "50 µg"},
		{"The gap is 5 mm.", "The gap is 5 µm.", "5 mm", "5 µm"},
		{"It makes 3 retries.", "const maxRetries = 5", "3", "5"},
		{"Over 200 tests ran.", "We ran 180 tests on 900 files.", "Over 200", "180"},
		{"It has 1500 tests.", "It has 1800\ntests.", "1500", "1800"},
		{"It has 5M users.", "There are 8 million users.", "5M", "8 million"},
		{"Accuracy rose from 70.1 to 80.4.", "Accuracy rose from 70.1 to 77.8.", "80.4", "77.8"},
		{"It takes between 5 and 7 days.", "It takes two weeks.", "5 and 7 days", "two weeks"},
		{"Sales were over $70m in total.", "Sales were $40m at home and $20m abroad, $60m in total.", "over $70m", "$60m"},
		{"The B-52 has 6 engines.", "The B-52 has eight engines.", "6", "eight"},
	} {
		if got, want := numbers.Contradiction(c.claim, c.evidence), reason(c.claimed, c.found); got != want {
			t.Errorf("%s\ngot %q, want %q", c.claim, got, want)
		}
	}
}

func TestSilentWhereItCannotTell(t *testing.T) {
	for _, c := range []struct{ why, claim, evidence string }{
		{"nothing", "", ""},
		{"no number", "It has 12 tests.", "It has tests."},
		{"another thing", "The team has 12 engineers.", "The team has 14 desks."},
		{"another subject", "Coverage is 80%.", "Rain fell on 75% of days."},
		{"another currency", "The fee is $50.", "The fee is €46."},
		{"another rate", "It costs $120 a year.", "It costs $10 a month."},
		{"another rate of a count", "It serves 60 requests per minute.", "It serves 1 request per second."},
		{"points", "Its share rose 5 percentage points.", "Its share rose 12%."},
		{"a sum", "It has 30 tests.", "It has 12 unit tests. There are 18 slow tests."},
		{"a sum beyond a bound", "It has over 25 tests.", "It has 12 unit tests and 18 slow tests."},
		{"a difference", "The score improved by 7.7.", "The score improved from 70.1 to 77.8."},
		{"a multiple", "There are 36 items.", "There are 3 boxes of 12 items."},
		{"a unit in a name", "The timeout is 30 seconds.", "timeout_ms: 30000\nidle_timeout: 5s"},
		{"two numbers side by side", "It has 300 seats.", "On May 5 , 300 seats came and 20 seats went."},
		{"a share", "80% of tests pass.", "Of 50 tests, 40 pass, and 6% of tests are slow."},
		{"the rest", "80% of tests pass.", "20% of tests fail."},
		{"a span of years", "The works took 12 years.", "The works ran from 1990 to 2002, and took 3 years to plan."},
		{"a list", "It has 4 backends.", "It has disk, memory, cloud and tape. Two backends are new."},
		{"bullets", "It has 3 backends.", "Two backends are new.\n\n- disk\n- memory\n- tape\n"},
		{"a relative date", "The shop closed in 2002.", "The shop opened in 2000 and closed two years later."},
		{"a fall", "Sales fell 5%.", "Sales: -5%."},
		{"a fall beyond a bound", "Sales fell more than 5%.", "Sales: -7%."},
		{"a separator in doubt", "It takes under 1,000 ms.", "It takes 1.2 ms."},
		{"a denial", "It did not score 80.", "It did score 77."},
		{"a hyphenated name", "They flew the B-52.", "They flew the B-29."},
		{"a version", "It needs version 3.12.", "It needs version 3.11."},
		{"a long version", "It needs 1.2.3.", "It needs 1.2.4."},
		{"a product", "It needs Python 3.12.", "It needs Python 3.11."},
		{"a product that starts the sentence", "Python 3.12 is needed.", "Python 3.11 is needed."},
		{"a time of day", "It starts at 12:30.", "It starts at 13:45."},
		{"an expression", "The timeout is 300.", "timeout = 5 * 60"},
		{"a unit in the heading", "Latency is 42 ms.", "Latency (ms): 42. The latency budget is 50 ms."},
		{"an idiom", "One reason is cost.", "Three reasons are given."},
		{"an age", "They are in their 50s.", "They are 54 years old."},
		{"a second mention", "The limit is 20 files.", "The limit was 10 files. It is now 20."},
		{"a closer figure", "Over 500 people live there.", "Its population is 510, up from 400 people living there."},
	} {
		if got := numbers.Contradiction(c.claim, c.evidence); got != "" {
			t.Errorf("%s: %s", c.why, got)
		}
	}
}

func TestVetoesFalseBoundsAndNoTrueStatement(t *testing.T) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "500"), flag.Set("rapid.nofailfile", "true")); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.Int64Range(100, 1e9).Draw(t, "n")
		by := rapid.Int64Range(1, n/2).Draw(t, "by")
		separator := rapid.SampledFrom([]string{"", ",", ".", " ", " , ", "\u202f"}).Draw(t, "separator")
		thing := rapid.SampledFrom([]string{"files", "km", "bytes", "dollars"}).Draw(t, "thing")
		say := func(words string, n int64) string {
			return fmt.Sprintf("We measured %s %s %s.", words, strings.ReplaceAll(humanize.Comma(n), ",", separator), thing)
		}
		evidence := say("", n)
		rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.2g", float64(n)), 64)
		for claim, holds := range map[string]bool{
			evidence:                true,
			say("", int64(rounded)): true,
			say("at least", n):      true,
			say("over", n-by):       true,
			say("under", n+by):      true,
			say("over", n+by):       false,
			say("under", n-by):      false,
			say("", 3*n):            false,
		} {
			if !holds && separator == "." {
				// With this separator, "1.000" may also mean one.
				continue
			}
			if got := numbers.Contradiction(claim, evidence); (got == "") != holds {
				t.Fatalf("%s against %s: %q", claim, evidence, got)
			}
		}
	})
}

func BenchmarkLongEvidence(b *testing.B) {
	for _, piece := range []string{"We ran 17 tests in 2019. ", "17 tests, ", "7 ", "1-", "9", "ten ", "tests ", "| 1.5% "} {
		evidence := strings.Repeat(piece, 20_000/len(piece))
		b.Run(piece, func(b *testing.B) {
			for b.Loop() {
				numbers.Contradiction("We ran over 900 tests in 2021, and 44% took 3 hours.", evidence)
			}
		})
	}
}

func FuzzContradiction(f *testing.F) {
	f.Add("It scored over 80.4% on 5 March 2019.", "It scored 3/4, or $5–7 million, in the 1970s.")
	f.Add("between minus two and 1e9 km per hour", "1 , 000 °F\n- a third of 0/0\xff")
	f.Fuzz(func(t *testing.T, claim, evidence string) {
		if got := numbers.Contradiction(claim, evidence); strings.Contains(got, "\n") {
			t.Errorf("more than a line: %q", got)
		}
		if got := numbers.Contradiction(claim, ""); got != "" {
			t.Errorf("without evidence: %s", got)
		}
		if got := numbers.Contradiction(claim, claim); got != "" {
			t.Errorf("against itself: %s", got)
		}
	})
}
