package claims

import (
	"math/rand/v2"
	"regexp"
	"testing"
)

func TestOperatorsOnPlainSentences(t *testing.T) {
	// Want is a pattern for the whole plant; "" means that the operator must skip.
	examples := map[Kind][]struct{ fact, rest, want string }{
		Number: {
			{fact: "The hall has 40 seats.", want: `The hall has [567]0 seats\.`},
			{fact: "The hall has 40 seats.", rest: "The others have 50, 60 and 70."},
			{fact: "The fee is $1,200.", want: `The fee is \$1,[4-9]00\.|The fee is \$2,000\.`},
			{fact: "Two ferries serve the port.", want: `(Three|Four) ferries serve the port\.`},
			{fact: "Turnout was 95%."},
			{fact: "Files over 40 MB are refused."},
			{fact: "The job ends in 5 days."},
			{fact: "If 3 calls fail, the run stops."},
			{fact: "The wait is 4 to 6 days."},
			{fact: "The tool needs Python 3 and `-n 20`."},
			{fact: "The hall opened on 12 May 1990."},
		},
		Unit: {
			{fact: "The trip takes 3 days.", want: `The trip takes 3 weeks\.`},
			{fact: "The well is 60 metres deep.", want: `The well is 60 feet deep\.`},
			{fact: "The trip takes 3 days.", rest: "By sea, it takes 3 weeks."},
			{fact: "The trip takes at most 3 days."},
			{fact: "The crane lifts 90 kilograms."},
			{fact: "The ticket costs 5 pounds."},
		},
		Entity: {
			{fact: "The agent runs on Linux.", rest: "Ports to Windows and macOS exist.", want: `The agent runs on FreeBSD\.`},
			{
				fact: "The work was done at Elm College.",
				rest: "Not Marwick, Corvane, Tessaly, Brindlow or Ostrey.",
				want: `The work was done at Halden College\.`,
			},
			{fact: "The `--fast` flag skips tests.", want: "The `--slow` flag skips tests\\."},
			{fact: "The agent does not run on Linux."},
		},
		Date: {
			{fact: "The mill closed in 1950.", want: `The mill closed in 19(4[35-8]|5[2-57])\.`},
			{fact: "The fair is on Mondays.", want: `The fair is on (Tues|Wednes|Thurs|Fri|Satur|Sun)days\.`},
			{fact: "The mill had closed by 1950."},
			{fact: "The fault appeared in 2000 cases."},
			{fact: "The fair ends on 31 March."},
		},
		Negation: {
			{fact: "The gate is locked at night.", want: `The gate is not locked at night\.`},
			{fact: "The bus does not carry dogs.", want: `The bus carries dogs\.`},
			{fact: "Guests cannot smoke.", want: `Guests can smoke\.`},
			{fact: "Some gates are locked."},
			{fact: "Sales rose after prices were cut."},
		},
		Direction: {
			{fact: "Rents rose last year.", want: `Rents fell last year\.`},
			{fact: "The inn has an older roof than the mill.", want: `The inn has a newer roof than the mill\.`},
			{fact: "Rents rose last year.", rest: "Later they fell."},
			{fact: "The role fell back to a spare."},
		},
		Quantifier: {
			{fact: "Some of the wells are dry.", want: `All of the wells are dry\.`},
			{fact: "All wells are dry.", want: `Only some wells are dry\.`},
			{fact: "All of the milk is sold.", want: `Only some of the milk is sold\.`},
			{fact: "Each well has a pump.", want: `No well has a pump\.`},
			{fact: "The pump sometimes fails.", want: `The pump always fails\.`},
			{fact: "Pumps that sometimes fail are replaced."},
			{fact: "Not all of the wells are dry."},
		},
		Attribution: {
			{fact: "According to the mayor, rents are high.", want: `According to the \w+ \w+, rents are high\.`},
			{fact: "The mayor said that rents are high.", want: `The [A-Z]\w+ \w+ said that rents are high\.`},
			{fact: "It is said that rents are high."},
		},
		Addition: {
			{fact: "The gate is locked at night.", want: `The gate is locked at night, [a-z ]+\.`},
			{fact: "Das Tor ist nachts zu."},
		},
	}
	for _, o := range operators {
		if len(examples[o.kind]) == 0 {
			t.Errorf("no examples of %s", o.kind)
		}
		for _, e := range examples[o.kind] {
			p := passage{source: parseSentence(e.fact + " " + e.rest), code: codeSpans([]string{"Use `--fast` or `--slow`."})}
			want := regexp.MustCompile("^(?:" + e.want + ")$")
			for seed := range uint64(20) {
				if got := o.apply(parseSentence(e.fact), p, rand.New(rand.NewPCG(seed, 0))); !want.MatchString(got) {
					t.Errorf("%s of %q is %q, want %q", o.kind, e.fact, got, e.want)
					break
				}
			}
		}
	}
}

func TestBoundsMoveOnlyWhereTheyBecomeFalse(t *testing.T) {
	p := passage{source: parseSentence("The hall has 47 seats."), trusted: true}
	want := regexp.MustCompile(`more than [678]0 seats`)
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		if got := changeNumber(parseSentence("The hall has more than 40 seats."), p, random); !want.MatchString(got) {
			t.Fatalf("a lower bound became %q", got)
		}
		if got := changeNumber(parseSentence("The hall has fewer than 50 seats."), p, random); got != "" {
			t.Fatalf("an upper bound became %q", got)
		}
	}
}
