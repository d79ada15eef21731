package gate

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"bob/internal/config/board"
	"bob/internal/config/project"
	"bob/internal/lang/testreport"
	"bob/internal/record/journal"
)

// runOf returns a run with per-test results, written as in "+TestA -TestB ~TestC": passed, failed and skipped.
// A lone "-" is a failure of the whole suite. The exit code is 1 if anything failed.
func runOf(tests string) suiteRun {
	outcomes := map[byte]testreport.Outcome{'+': testreport.Passed, '-': testreport.Failed, '~': testreport.Skipped}
	run := suiteRun{SuiteRan: journal.SuiteRan{PerTest: true}}
	for word := range strings.FieldsSeq(tests) {
		run.Tests = append(run.Tests, testreport.Test{Suite: "p", Name: word[1:], Outcome: outcomes[word[0]]})
		if word[0] == '-' {
			run.Exit = 1
		}
	}
	return run
}

// exitOnly returns a run with no per-test results.
func exitOnly(exit int, output string) suiteRun {
	return suiteRun{SuiteRan: journal.SuiteRan{Exit: exit, Output: output}}
}

func (s suiteRun) exiting(exit int) suiteRun {
	s.Exit = exit
	return s
}

func (s suiteRun) timingOut() suiteRun {
	s.TimedOut = true
	return s
}

func (s suiteRun) unreadable() suiteRun {
	s.Fault = "cut off"
	return s
}

func namesOf(tests []testreport.Test) string {
	var names []string
	for _, test := range tests {
		names = append(names, test.Name)
	}
	return strings.Join(names, " ")
}

const buildFailure = "FAIL\tp [build failed]\n"

func TestOutcomesOfTestsThatShareAnID(t *testing.T) {
	for tests, want := range map[string]testreport.Outcome{
		"+TestA -TestA": testreport.Failed, "-TestA +TestA": testreport.Failed,
		"+TestA ~TestA": testreport.Passed, "~TestA +TestA": testreport.Passed, "~TestA": testreport.Skipped,
	} {
		wantEqual(t, tests, runOf(tests).outcomes()["p.TestA"], want)
	}
}

func TestCompareSuites(t *testing.T) {
	for name, c := range map[string]struct {
		before, after suiteRun
		// fault is the start of the fault, and is empty for none.
		fault, retired string
	}{
		"a test is added":               {before: runOf("+TestA"), after: runOf("+TestA +TestB")},
		"a test breaks":                 {before: runOf("+TestA"), after: runOf("-TestA"), fault: "failing: p.TestA"},
		"a new test fails":              {before: runOf("+TestA"), after: runOf("+TestA -TestB"), fault: "failing: p.TestB"},
		"a test is removed":             {before: runOf("+TestA +TestB"), after: runOf("+TestA"), fault: "ran before"},
		"a test is skipped":             {before: runOf("+TestA"), after: runOf("~TestA"), fault: "ran before"},
		"a failure stays":               {before: runOf("-TestA"), after: runOf("-TestA")},
		"a failure is removed":          {before: runOf("-TestA +TestB"), after: runOf("+TestB"), fault: "ran before"},
		"a failure is skipped":          {before: runOf("-TestA"), after: runOf("~TestA"), fault: "ran before"},
		"a kill hides behind a failure": {before: runOf("-TestA"), after: runOf("-TestA").exiting(137), fault: "the suite"},
		"an exit code with no failure":  {before: runOf("+TestA"), after: runOf("+TestA").exiting(1), fault: "the suite"},
		"a timeout":                     {before: runOf("+TestA"), after: runOf("+TestA").timingOut(), fault: "the suite"},
		"an unreadable report":          {before: runOf(""), after: runOf("").unreadable(), fault: "the suite's report"},
		"no tests yet":                  {before: runOf("").exiting(5), after: runOf("").exiting(5)},
		"only an exit code of 0":        {before: exitOnly(0, ""), after: exitOnly(0, "")},
		"only an exit code of 1":        {before: exitOnly(1, ""), after: exitOnly(1, ""), fault: "the suite"},
		"an allowed test is removed":    {before: runOf("+TestAllowed"), after: runOf(""), retired: "p.TestAllowed"},
		"an allowed test breaks":        {before: runOf("+TestAllowed"), after: runOf("-TestAllowed"), fault: "failing"},
	} {
		got := compareSuites(change{allowed: newAllowedTestChanges([]string{"TestAllowed"}, nil)}, c.before, c.after)
		if !strings.HasPrefix(got.fault, c.fault) || (got.fault == "") != (c.fault == "") || strings.Join(got.retired, " ") != c.retired {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestRedTestsIn(t *testing.T) {
	perTest := suites{after: runOf("+TestA +TestB +TestB/1 +TestFlaky ~TestSkipped"), flaky: []string{"p.TestFlaky"}}
	for name, c := range map[string]struct {
		s   suites
		run suiteRun
		// want has found, failed and the tests.
		want string
	}{
		"all pass":                        {perTest, runOf("+TestA +TestB +TestB/1"), "false false "},
		"one fails":                       {perTest, runOf("-TestA +TestB +TestB/1"), "true true TestA"},
		"one is missing":                  {perTest, runOf("+TestB +TestB/1"), "true false TestA"},
		"one is skipped":                  {perTest, runOf("~TestA +TestB +TestB/1"), "false false "},
		"nothing builds":                  {perTest, runOf("-"), "true false TestA TestB TestB/1"},
		"a sub-case has another name":     {perTest, runOf("+TestA +TestB +TestB/2"), "false false "},
		"only flaky or skipped ones fail": {perTest, runOf("+TestA +TestB +TestB/1 -TestFlaky -TestSkipped"), "false false "},
		"an exit code of 0":               {suites{}, exitOnly(0, ""), "false false "},
		"an exit code of 1":               {suites{}, exitOnly(1, ""), "true true "},
		"an exit code from the build":     {suites{}, exitOnly(1, buildFailure), "true false "},
	} {
		red := redTestsIn(c.run, c.s, nil)
		wantEqual(t, name, fmt.Sprintf("%t %t %s", red.found, red.failed, namesOf(red.tests)), c.want)
	}
}

func TestJudgeRedFirst(t *testing.T) {
	code := changedFile{name: "calc.go", old: "package a", new: "package b"}
	code.Path = code.name
	test := changedFile{name: "calc_test.go", role: roleTest}
	alwaysTrue := []journal.Evidence{{State: journal.Verified, AtBase: true}}
	becameTrue := []journal.Evidence{{State: journal.Verified}}
	for name, c := range map[string]struct {
		kind     board.Kind
		paths    string
		changed  []changedFile
		red      bool
		criteria []journal.Evidence
		want     string
	}{
		"a red test":                 {board.Feature, "**", []changedFile{code, test}, true, nil, "red-first"},
		"a green test":               {board.Feature, "**", []changedFile{code, test}, false, becameTrue, "!red-first"},
		"no test":                    {board.Feature, "**", []changedFile{code}, false, becameTrue, "!red-first"},
		"no code":                    {board.Feature, "**", []changedFile{test}, false, nil, "!red-first"},
		"neither":                    {board.Feature, "**", nil, false, nil, "?red-first"},
		"an unknown kind":            {"", "**", []changedFile{code}, false, nil, "?red-first"},
		"no room, with a criterion":  {board.Feature, "calc.go", []changedFile{code}, false, becameTrue, "?red-first"},
		"no room, with no criterion": {board.Feature, "calc.go", []changedFile{code}, false, alwaysTrue, "!red-first"},
	} {
		work := change{changed: c.changed}
		work.sprint.Sprint = board.Sprint{Kind: c.kind, Paths: []string{c.paths}}
		wantEqual(t, name, summarize([]journal.Check{judgeRedFirst(work, redTests{found: c.red}, c.criteria)}), c.want)
	}
}

func TestHiddenFailures(t *testing.T) {
	for name, c := range map[string]struct{ before, after, oldTests, want string }{
		"a rewritten test":               {"+TestA", "+TestA", "-TestA", "TestA"},
		"one that failed at the base":    {"-TestA", "+TestA", "-TestA", "TestA"},
		"one that still fails":           {"-TestA", "-TestA", "-TestA", ""},
		"one that may change":            {"+TestAllowed", "+TestAllowed", "-TestAllowed", ""},
		"one that the base did not have": {"+TestA", "+TestA", "+TestA -TestB", ""},
		"one that did not build before":  {"-", "+TestB", "-TestB -TestB/1", "TestB"},
	} {
		s := suites{before: runOf(c.before), after: runOf(c.after)}
		wantEqual(t, name, namesOf(hiddenFailures(runOf(c.oldTests), s, newAllowedTestChanges([]string{"TestAllowed"}, nil))), c.want)
	}
}

func TestFateOfAMutant(t *testing.T) {
	asserted := testreport.Test{Name: "TestA", Outcome: testreport.Failed, Output: "got 1, want 2"}
	crashed := testreport.Test{Name: "TestB/1", Outcome: testreport.Failed, Output: "panic: runtime error: index out of range"}
	silentParent := testreport.Test{Name: "TestB", Outcome: testreport.Failed}
	for name, c := range map[string]struct {
		run    suiteRun
		caught []testreport.Test
		want   mutantFate
	}{
		"an assertion":             {runOf("-TestA"), []testreport.Test{asserted}, mutantKilled},
		"a silent failure":         {runOf("-TestB"), []testreport.Test{silentParent}, mutantKilled},
		"an assertion and a crash": {runOf("-TestA"), []testreport.Test{asserted, crashed}, mutantKilled},
		"a crash in a sub-case":    {runOf("-TestB"), []testreport.Test{silentParent, crashed}, mutantCrashed},
		"a timeout":                {runOf("-TestA").timingOut(), []testreport.Test{asserted}, mutantCrashed},
		"a crash outside any test": {runOf("-"), nil, mutantCrashed},
		"a build failure":          {exitOnly(1, buildFailure), nil, mutantDidNotBuild},
		"all pass":                 {runOf("+TestA"), nil, mutantSurvived},
		"only other tests fail":    {runOf("+TestA -TestB"), nil, mutantSurvived},
	} {
		wantEqual(t, name, fateOf(c.run, c.caught), c.want)
	}
}

func TestJudgeMutants(t *testing.T) {
	one := make([]journal.Mutant, 1)
	three := make([]journal.Mutant, 3)
	for name, c := range map[string]struct {
		score                   mutationScore
		killRequired, testsOnly bool
		want                    string
	}{
		"one kill is enough":           {mutationScore{killed: 1, survivors: three}, true, false, "mutants"},
		"a survivor":                   {mutationScore{survivors: one}, true, false, "!mutants"},
		"a survivor and a crash":       {mutationScore{crashed: 1, survivors: one}, true, false, "?mutants"},
		"a survivor, and out of time":  {mutationScore{outOfTime: true, survivors: one}, true, false, "?mutants"},
		"a survivor in a tests sprint": {mutationScore{survivors: one}, true, true, "?mutants"},
		"three survivors and a crash":  {mutationScore{crashed: 1, survivors: three}, true, true, "!mutants"},
		"no kill is required":          {mutationScore{survivors: three}, false, false, "?mutants"},
		"only crashes":                 {mutationScore{crashed: 2}, true, false, "?mutants"},
		"none builds":                  {mutationScore{}, true, false, "?mutants"},
	} {
		wantEqual(t, name, summarize([]journal.Check{judgeMutants(c.score, 5, c.killRequired, c.testsOnly)}), c.want)
	}
}

func TestTimeForExtraMutants(t *testing.T) {
	wantEqual(t, "the first", hasTimeForExtraMutant(0, time.Hour, time.Second), true)
	wantEqual(t, "within half the suite's time", hasTimeForExtraMutant(2, 20*time.Second, time.Minute), true)
	wantEqual(t, "beyond it", hasTimeForExtraMutant(2, 21*time.Second, time.Minute), false)
	wantEqual(t, "beyond the count", hasTimeForExtraMutant(maxExtraMutants, 0, time.Minute), false)
}

func TestExcuseFailures(t *testing.T) {
	passed := map[string]bool{"p.TestFlaky": true}
	wantEqual(t, "only a flaky failure", excuseFailures(runOf("+TestA -TestFlaky"), passed).ok(), true)
	wantEqual(t, "an exit code with no failure", excuseFailures(runOf("+TestFlaky").exiting(2), passed).ok(), false)
	mixed := excuseFailures(runOf("-TestA -TestFlaky"), passed)
	wantEqual(t, "a real failure too", fmt.Sprint(mixed.ok(), " ", namesOf(mixed.failures()), " ", len(mixed.Flaky)), "false TestA 1")
}

func TestBaselineAdvice(t *testing.T) {
	for name, c := range map[string]struct {
		run  suiteRun
		want string
	}{
		"all pass":             {runOf("+TestA"), ""},
		"a named failure":      {runOf("-TestA"), ""},
		"no tests yet":         {runOf("").exiting(5), ""},
		"a timeout":            {runOf("+TestA").timingOut(), "limits.command"},
		"no network":           {exitOnly(1, "module lookup disabled by GOPROXY=off"), "go mod download"},
		"an unreadable report": {runOf("").unreadable(), "cannot be read"},
		"an unnamed failure":   {exitOnly(1, ""), "names no failing test"},
	} {
		if got := baselineAdvice(c.run); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestOldTestsFailingInAScript(t *testing.T) {
	s := suites{before: runOf("+TestA +TestAB"), after: runOf("+TestA +TestAB +TestNew")}
	for output, want := range map[string]string{
		"--- FAIL: TestA\n--- PASS: TestAB": "TestA",
		"not ok 2 - TestAB":                 "TestAB",
		"✔ TestA\n✖ TestAB\n":               "TestAB",
		"--- FAIL: TestNew":                 "",
	} {
		wantEqual(t, output, namesOf(oldTestsFailingIn(output, s)), want)
	}
}

func TestJudgingFiles(t *testing.T) {
	repo := newMemoryRepo(t)
	commit := repo.write("", map[string]string{
		"Makefile": "check:\n\tsh verify.sh\n", "verify.sh": "", "src/a.sh": "", "src/a_test.sh": "",
	})
	files, _ := repo.Files(t.Context(), commit)
	criterion := board.Criterion{Means: board.Run, Text: "sh src/a_test.sh src/a.sh data/missing.csv"}
	stuck := board.Sprint{Paths: []string{"src"}, Done: []board.Criterion{criterion}}
	got, err := judgingFiles(t.Context(), repo, files, board.Board{Project: project.Project{Test: "make check"}, Sprints: []board.Sprint{stuck}}, stuck)
	must(t, err)
	wantEqual(t, "the files", strings.Join(got, " "), "Makefile data/missing.csv src/a_test.sh verify.sh")
}
