package testreport

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// run makes a report from words such as "+passed -failed ~skipped".
func run(short string) Report {
	var tests []Test
	for word := range strings.FieldsSeq(short) {
		outcome := map[byte]Outcome{'+': Passed, '-': Failed, '~': Skipped}[word[0]]
		tests = append(tests, Test{Suite: "p", Name: word[1:], Outcome: outcome})
	}
	return newReport(tests)
}

func TestCompare(t *testing.T) {
	for name, c := range map[string]struct{ before, after, want string }{
		"unchanged":            {"+a -b ~c", "+a -b ~c", "known:b"},
		"broken":               {"+a", "-a", "broken:a"},
		"deleted and skipped":  {"+a +b", "~b", "lost:a lost-skip:b"},
		"new":                  {"~a", "-a -b +c", "failing:a failing:b added:c"},
		"fixed":                {"-a ~b", "+a +b", ""},
		"build broke":          {"+a", "-", "lost:a failing:"},
		"build still broken":   {"-", "-", "known:"},
		"twin deleted":         {"+a +a", "+a", "lost:a"},
		"twin skipped":         {"+a +a", "~a +a", "lost-skip:a"},
		"twin broken":          {"+a +a", "-a +a", "broken:a"},
		"twin added":           {"+a", "+a +a", "added:a"},
		"twins swapped":        {"+a -a", "-a +a", "broken:a"},
		"behind a known twin":  {"+a -a", "-a", "lost:a known:a"},
		"second failing twin":  {"-a", "-a -a", "failing:a known:a"},
		"under a known parent": {"-Test -Test/a +Test/b", "-Test -Test/a -Test/b -Test/c", "broken:Test/b failing:Test/c known:Test known:Test/a"},
		"varying subtests":     {"+Test +Test/0x1 +Test/0x2", "+Test +Test/0x3 +Test/0x4", "added:Test/0x3 added:Test/0x4"},
		"varying parameters":   {"+t[1]", "+t[7]", "added:t[7]"},
		"fewer subtests":       {"+Test +Test/a +Test/b", "+Test +Test/a", "lost:Test/b"},
		"fewer parameters":     {"+t[1] +t[2]", "+t[1] +u[2]", "lost:t[2] added:u[2]"},
		"skipped, not varying": {"+Test +Test/a", "+Test ~Test/a +Test/b", "lost-skip:Test/a added:Test/b"},
		"parent fails":         {"+Test +Test/a", "-Test +Test/b", "broken:Test lost:Test/a added:Test/b"},
		"titles with slashes":  {"+GET/a", "+GET/b", "lost:GET/a added:GET/b"},
	} {
		d := Compare(run(c.before), run(c.after))
		var got []string
		for i, list := range [][]Test{d.Broken, d.Lost, d.Failing, d.Known, d.Added} {
			for _, test := range list {
				label := []string{"broken", "lost", "failing", "known", "added"}[i]
				if label == "lost" && test.Outcome != "" {
					label += "-" + string(test.Outcome)
				}
				got = append(got, fmt.Sprintf("%s:%s", label, test.Name))
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestACleanDeltaMeansNothingGotWorse(t *testing.T) {
	reports := rapid.Map(rapid.StringMatching(`([-+~](a|b|Test|Test/x|Test/y|t\[1\]|t\[2\]) ){0,6}`), run)
	rapid.Check(t, func(t *rapid.T) {
		before := reports.Draw(t, "before")
		after := reports.Draw(t, "after")
		d := Compare(before, after)
		if n := len(d.Broken) + len(d.Failing) + len(d.Known); n != after.Count(Failed) {
			t.Fatalf("%d of %d failures are listed", n, after.Count(Failed))
		}
		clean := len(d.Broken)+len(d.Failing)+len(d.Lost) == 0
		if clean && (after.Count(Passed) < before.Count(Passed) || after.Count(Failed) > before.Count(Failed)) {
			t.Fatalf("worse, yet clean: %+v", d)
		}
		if same := Compare(after, after); len(same.Broken)+len(same.Failing)+len(same.Lost)+len(same.Added) > 0 {
			t.Fatalf("differs from itself: %+v", same)
		}
	})
}
