package gate

import (
	"context"
	"errors"
	"fmt"
	"html"
	"strings"
	"testing"
	"time"

	"bob/internal/base/proc"
	"bob/internal/config/board"
	"bob/internal/config/project"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
)

// playedProject is a project whose commands are played by functions of its files.
type playedProject struct {
	t      *testing.T
	repo   *memoryRepo
	runner *Runner
	board  board.Board
	base   string
	// suite returns a line for each test: +, - or ~ for its outcome, its suite, a space, its name, and after a bar its output.
	suite func(read func(path string) string) []string
	// printed has what a script prints. Any script but the suite then fails.
	printed map[string]string
	// suiteRuns counts the runs of the suite.
	suiteRuns int
}

func newPlayedProject(t *testing.T, files map[string]string, results ...string) *playedProject {
	p := &playedProject{t: t, repo: newMemoryRepo(t), printed: map[string]string{}}
	p.board.Project = project.Project{Test: "suite", TestReport: "report.xml"}
	p.base = p.repo.write(p.repo.write("", map[string]string{"main.sh": "true"}), files)
	p.suite = func(func(string) string) []string { return results }
	newCheckout := func(_ context.Context, commit string) (checkout, error) {
		return &playedCheckout{project: p, files: p.repo.trees[commit]}, nil
	}
	p.runner = &Runner{backend: backend{repo: p.repo, log: &memoryLog{}, newCheckout: newCheckout, now: time.Now}}
	return p
}

// baseline returns the baseline, and the text of its refusal if there is one.
func (p *playedProject) baseline() (journal.BaselineRecorded, string) {
	baseline, err := p.runner.runBaseline(p.t.Context(), p.board, p.base)
	return baseline, p.refusal(err)
}

func (p *playedProject) review(changed map[string]string) string {
	_, err := p.runner.runReviewBaseline(p.t.Context(), p.board, p.base, p.repo.write(p.base, changed))
	return p.refusal(err)
}

func (p *playedProject) refusal(err error) string {
	if refusal, ok := errors.AsType[*BaselineError](err); ok {
		return refusal.Explain()
	}
	must(p.t, err)
	return ""
}

type playedCheckout struct {
	checkout
	project *playedProject
	files   tree
	report  string
}

func (c *playedCheckout) Run(_ context.Context, cmd sandbox.Command) (proc.Result, error) {
	p := c.project
	if !strings.HasSuffix(cmd.Script, "suite") {
		if strings.Contains(cmd.Script, "no-such-program") {
			return proc.Result{Exit: notFoundExit, Output: "sh: 1: no-such-program: not found"}, nil
		}
		output, fails := p.printed[cmd.Script]
		if fails {
			return proc.Result{Exit: 1, Output: output}, nil
		}
		return proc.Result{}, nil
	}
	p.suiteRuns++
	result := proc.Result{Output: p.printed["suite"]}
	c.report = "<testsuite>"
	for _, line := range p.suite(func(path string) string { return p.repo.blobs[c.files[path].ID] }) {
		id, output, _ := strings.Cut(html.EscapeString(line[1:]), "|")
		suite, name, _ := strings.Cut(id, " ")
		note := map[byte]string{'-': "<failure>" + output + "</failure>", '~': "<skipped/>"}[line[0]]
		c.report += fmt.Sprintf(`<testcase classname="%s" name="%s">%s</testcase>`, suite, name, note)
		if line[0] == '-' {
			result.Exit = 1
		}
	}
	c.report += "</testsuite>"
	return result, nil
}

func (c *playedCheckout) Setup(ctx context.Context, p project.Project) (proc.Result, error) {
	return c.Run(ctx, sandbox.Command{Script: p.Setup})
}

func (c *playedCheckout) Replace(_ context.Context, files []git.File) error {
	c.files = c.files.with(files)
	return nil
}

func (c *playedCheckout) ReadReports(pattern string) ([][]byte, error) {
	if !strings.Contains(pattern, "report.xml") {
		return nil, nil
	}
	return [][]byte{[]byte(c.report)}, nil
}

func (c *playedCheckout) Restore(context.Context) error { return nil }
func (c *playedCheckout) RemoveReports(string) error    { return nil }
func (c *playedCheckout) SaveCaches() error             { return nil }
func (c *playedCheckout) Close() error                  { return nil }

// wantSays fails the test unless a text has all the phrases. With no phrases, it must be empty.
func wantSays(t *testing.T, got string, phrases ...string) {
	t.Helper()
	if len(phrases) == 0 && got != "" {
		t.Errorf("got %q, want nothing", got)
	}
	for _, phrase := range phrases {
		if !strings.Contains(got, phrase) {
			t.Errorf("%q does not say %q", got, phrase)
		}
	}
}

const (
	threePythonTests = "def test_a(): pass\ndef test_b(): pass\ndef test_c(): pass\n"
	threeGoTests     = "package p\n\nfunc TestA(t *testing.T) {}\nfunc TestB(t *testing.T) {}\nfunc TestC(t *testing.T) {}\n"
	noRedis          = "|dial tcp 127.0.0.1:6379: connect: connection refused"
)

func TestBaselineMustEarnTrust(t *testing.T) {
	python := map[string]string{"tests/test_x.py": threePythonTests}
	golang := map[string]string{"p/p_test.go": threeGoTests}
	for name, c := range map[string]struct {
		files   map[string]string
		results []string
		printed string
		want    []string
	}{
		"no tests yet": {},
		"half fail":    {results: []string{"+p A", "-p B"}},
		"none passes": {
			results: []string{"-p A|E   ModuleNotFoundError: No module named 'yaml'"},
			want:    []string{"no test passes", "p.A: ModuleNotFoundError", "provides yaml in `setup`", "accept_baseline"},
		},
		"most fail": {
			results: []string{"+p A", "-p B|odd", "-p C" + noRedis, "-p D" + noRedis},
			want:    []string{"most tests fail (3 of 4)", "are:\n  p.C and 1 more: dial tcp", "cache: redis"},
		},
		"all are skipped":               {results: []string{"~p A"}, want: []string{"every test is skipped"}},
		"a large file does not load":    {python, []string{"+p A", "+p B", "-tests.test_x "}, "", []string{"(3 of 5)"}},
		"the runner stops early":        {nil, []string{"+p A", "-p B"}, "!!!! stopping after 1 failures !!!!", []string{"a crash hides"}},
		"a panic hides a test":          {golang, []string{"+m/p TestA", "-m/p TestB|panic: nil map"}, "", []string{"1 test did not run"}},
		"a panic in the last test":      {files: golang, results: []string{"+m/p TestA", "+m/p TestB", "-m/p TestC|panic: nil map"}},
		"nothing is collected":          {files: map[string]string{"app/tests.py": threePythonTests}, want: []string{"app/tests.py", "python_files"}},
		"only other tests are reported": {python, []string{"+calc doctest"}, "", []string{"runs no test from any test file"}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPlayedProject(t, c.files, c.results...)
			p.printed["suite"] = c.printed
			_, refusal := p.baseline()
			wantSays(t, refusal, c.want...)

			for _, accept := range []*bool{&p.board.AcceptBaseline, &p.runner.Lenient} {
				*accept = true
				baseline, refusal := p.baseline()
				wantSays(t, refusal)
				wantEqual(t, "the acceptance is recorded", baseline.Accepted != "", c.want != nil)
				*accept = false
			}
		})
	}
}

func TestCheckWhoseProgramIsNotFoundIsRefused(t *testing.T) {
	p := newPlayedProject(t, nil, "+p A")
	p.printed["spell"] = "README.md:1: wrod"
	p.board.Checks = []project.Check{{Name: "spelling", Run: "spell"}}
	_, refusal := p.baseline()
	wantSays(t, refusal)

	p.board.Checks = append(p.board.Checks, project.Check{Name: "lint", Run: "no-such-program check ."})
	want := []string{"the check lint needs a program", "no-such-program: not found", "in `setup`", "from `checks`", "accept_baseline"}
	baseline, refusal := p.baseline()
	wantSays(t, refusal, want...)
	wantEqual(t, "the passing tests, which a trial reports", baseline.Suite.Passed, 1)
	wantSays(t, p.review(map[string]string{"new.sh": "true"}), want...)

	for _, accept := range []*bool{&p.board.AcceptBaseline, &p.runner.Lenient} {
		*accept = true
		baseline, refusal = p.baseline()
		wantSays(t, refusal)
		wantEqual(t, "what is accepted", baseline.Accepted, "the check lint needs a program that is not found")
		*accept = false
	}

	p.base = p.repo.write("", map[string]string{"README.md": "There is no code yet."})
	_, refusal = p.baseline()
	wantSays(t, refusal)
}

func TestSkippedTestsAreUnguarded(t *testing.T) {
	baseline, _ := newPlayedProject(t, nil, "+p A", "~tests.test_x test_a", "~tests.test_x test_b").baseline()
	gaps := baseline.Unguarded()
	if len(gaps) != 1 || gaps[0].Kind != journal.GapSkippedTests {
		t.Fatalf("got %v, want only the skipped tests", gaps)
	}
	wantSays(t, gaps[0].Text, "skipped 2 tests", "tests.test_x.test_a")
}

func TestExitCodeAloneDoesNotShowThatATestRan(t *testing.T) {
	wantSays(t, journal.BaselineRecorded{}.Unguarded()[0].Text, "only an exit code", "cannot tell whether it ran any test")
}

func TestAdviceOnUncollectedPythonFitsAnyRunner(t *testing.T) {
	_, refusal := newPlayedProject(t, map[string]string{"tests/test_x.py": threePythonTests}).baseline()
	wantSays(t, refusal, "\nPoint `test` at the folder", "unittest", "pytest")
}

func TestRefusedBaselineIsRunAgain(t *testing.T) {
	p := newPlayedProject(t, nil, "-p A"+noRedis)
	p.baseline()
	p.suite = func(func(string) string) []string { return []string{"+p A"} }
	_, refusal := p.baseline()
	wantSays(t, refusal)
}

func TestTestsUnderOtherNamesAreCollected(t *testing.T) {
	p := newPlayedProject(t, map[string]string{"test_x.py": threePythonTests})
	p.suite = func(read func(string) string) []string {
		if read("test_x.py") != threePythonTests {
			return []string{"-all everything"}
		}
		return []string{"+all everything"}
	}
	_, refusal := p.baseline()
	wantSays(t, refusal)
}

func TestFailuresThatACriterionMustMendDoNotCount(t *testing.T) {
	results := []string{"-m/a TestNew", "-m/b TestNew", "-tests.test_x ", "-x.test.js math adds up"}
	all := "--- FAIL: TestNew\nFAIL m/a\nFAIL m/b\nERROR tests/test_x.py\n● math › adds up"
	for printed, want := range map[string][]string{
		all:                                     nil,
		strings.Replace(all, "m/b", "m/b/c", 1): {"(1 failing)", "m/b.TestNew"},
		"file not found: test_new.py":           {"(4 failing)"},
	} {
		p := newPlayedProject(t, nil, results...)
		p.board.Sprints = []board.Sprint{{ID: "a", Done: []board.Criterion{{Means: board.Run, Text: "criterion"}}}}
		p.printed["criterion"] = printed
		_, refusal := p.baseline()
		wantSays(t, refusal, want...)
	}
}

func TestUncollectedFilesAreNamed(t *testing.T) {
	p := newPlayedProject(t, map[string]string{
		"api/tests/test_x.py":               threePythonTests,
		"app/tests.py":                      "def test_index(): pass\n",
		"tests/conftest.py":                 "def test_client(): pass\n",
		"examples/test_demo.py":             "def test_demo(): pass\n",
		"p/p_test.go":                       threeGoTests,
		"p/main_test.go":                    "package p\n\nfunc TestMain(m *testing.M) {}\n",
		"p/live_test.go":                    "package p\n\nfunc TestLive(t *testing.T) {}\n",
		"store/store_test.go":               threeGoTests,
		"src/test/java/com/x/CalcTest.java": "class CalcTest {\n@Test void adds() {}\n}\n",
		"test/cors.js":                      "it('sets a header', () => {})\n",
		"web/e2e/login.spec.ts":             "test('logs in', () => {})\n",
	}, "+tests.test_x.TestX test_a", "+m/p TestA", "+com.x.CalcTest$Inner other", "+cors cors sets a header")
	baseline, refusal := p.baseline()
	wantSays(t, refusal)
	wantEqual(t, "uncollected", strings.Join(baseline.Uncollected, " "), "app/tests.py p/live_test.go store/store_test.go web/e2e/login.spec.ts")
}

func TestEachOfTwoSuitesMustWriteItsReport(t *testing.T) {
	p := newPlayedProject(t, nil, "+p A")
	p.board.TestReport = "{report.xml,optional/*.xml,web/junit.xml}"
	_, refusal := p.baseline()
	wantSays(t, refusal, "no report at web/junit.xml")
}

// newModules returns a project whose suite builds the module inside, and not the module outside.
func newModules(t *testing.T) *playedProject {
	p := newPlayedProject(t, map[string]string{
		"go.mod": "", "inside/go.mod": "", "inside/a.go": "package a", "outside/go.mod": "", "outside/a.go": "package a",
	})
	p.suite = func(read func(string) string) []string {
		if read("inside/a.go") == spoiler {
			return []string{"+m TestA", "-m/inside "}
		}
		return []string{"+m TestA"}
	}
	return p
}

func TestPathsInAnUnbuiltModuleAreRefusedAtOnce(t *testing.T) {
	for paths, want := range map[string][]string{
		"outside/**":        {"never builds the module outside", "the sprint a", "go -C outside test"},
		"inside **":         nil,
		"outside/** go.mod": nil,
	} {
		p := newModules(t)
		p.board.AcceptBaseline = true
		p.board.Sprints = []board.Sprint{{ID: "a", Paths: strings.Fields(paths)}}
		_, refusal := p.baseline()
		wantSays(t, refusal, want...)
	}
}

func TestChangeInAnUnbuiltModuleIsNotGreen(t *testing.T) {
	p := newModules(t)
	check := func(path string) []journal.Check {
		commit := p.repo.write(p.base, map[string]string{path: "package a\n\nvar N = 1\n"})
		merged, err := p.runner.CheckMerge(t.Context(), p.board, state.Sprint{}, p.base, commit, nil)
		must(t, err)
		return merged.Checks
	}
	wantCheck(t, check("outside/a.go"), "!suite", "never builds the module outside")
	wantCheck(t, check("outside/README.md"), "suite", "no regression")
	wantCheck(t, check("inside/a.go"), "suite", "no regression")
	runs := p.suiteRuns
	wantCheck(t, check("inside/b.go"), "suite", "no regression")
	wantEqual(t, "the runs for a module that is known to be built", p.suiteRuns-runs, 1)
	p.runner.Lenient = true
	wantCheck(t, check("outside/a.go"), "suite", "no regression")
}

func TestReviewTellsTheSetUpFromTheCommit(t *testing.T) {
	wantSays(t, newModules(t).review(map[string]string{"outside/a.go": "package b"}), "never builds the module outside")
	wantSays(t, newModules(t).review(map[string]string{"inside/a.go": "package b"}))
	for name, c := range map[string]struct{ before, after, want []string }{
		"the commit mends the suite":     {[]string{"-p A"}, []string{"+p A"}, nil},
		"the commit only adds to it":     {[]string{"-p A"}, []string{"-p A", "+p B", "+p C"}, []string{"no test passes"}},
		"a new test needs a server":      {[]string{"+p A"}, []string{"+p A", "-p B" + noRedis}, []string{"need a server", "redis"}},
		"an old test is made to need it": {[]string{"+p A"}, []string{"-p A" + noRedis}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPlayedProject(t, nil)
			p.suite = func(read func(string) string) []string {
				if read("new.sh") == "" {
					return c.before
				}
				return c.after
			}
			wantSays(t, p.review(map[string]string{"new.sh": "true"}), c.want...)
		})
	}
}

type playedWithholdings struct{ variables, files []string }

func (w playedWithholdings) Variables() []string                     { return w.variables }
func (w playedWithholdings) Files(context.Context) ([]string, error) { return w.files, nil }
func (playedWithholdings) HidesPath(name string) (string, bool) {
	return name, strings.HasPrefix(name, "/data/")
}

func TestWithheldThingsAreNamed(t *testing.T) {
	newProject := func(results ...string) *playedProject {
		p := newPlayedProject(t, map[string]string{".npmrc": "//r/:_authToken=${NPM_TOKEN}\n"}, results...)
		p.runner.withheld = playedWithholdings{
			variables: []string{"API_KEY", "DEBUG", "NPM_TOKEN", "UNRELATED_NAME"},
			files:     []string{".env", "certs/dev key.pem", "debug.log", "node_modules/", "report.xml"},
		}
		return p
	}
	p := newProject()
	p.board.Setup = "install"
	p.printed["install"] = "npm error 401"
	_, refusal := p.baseline()
	wantSays(t, refusal, ".npmrc names NPM_TOKEN", "sandbox: {env: [NPM_TOKEN]}")

	p = newProject("+p A", "-p B|DEBUG KeyError: 'API_KEY'\nopen certs/dev key.pem, node_modules/x, report.xml, /data/model.bin: no such file")
	baseline, _ := p.baseline()
	advice := strings.Join(baseline.Withheld, "\n")
	wantSays(t, advice, "{env: [API_KEY]}", `{files: [.env, "certs/dev key.pem"]}`, "{read: [/data/model.bin]}")
	wantEqual(t, "the sentences", len(baseline.Withheld), 4)

	baseline, _ = newProject("+p A").baseline()
	wantSays(t, strings.Join(baseline.Withheld, ""))

	checks := []journal.Check{fail(journal.GateSuite, "API_KEY is not set")}
	must(t, p.runner.newTester(p.board, p.base).adviseOnFailedCommands(t.Context(), checks))
	wantEqual(t, "what the worker is told", checks[0].Detail, "API_KEY is not set")
	wantEqual(t, "the user is told of the variable alone", strings.Count(checks[0].Private, "sandbox:"), 1)
}
