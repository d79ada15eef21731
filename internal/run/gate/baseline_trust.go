package gate

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/lang"
	"bob/internal/lang/testreport"
	"bob/internal/record/journal"
)

const (
	// maxCauses is how many different errors a baseline records.
	maxCauses = 3
	// firstSignalExit is the lowest exit code by which a shell says that a signal killed a program.
	firstSignalExit = 129
)

// doubt is a reason not to trust the suite's result on the base. It is the zero value if there is none.
type doubt struct {
	// reason is a clause, evidence is lines that support it, and cure is sentences of advice.
	reason, evidence, cure string
}

// expectedFailures returns the ids of those failures that the work itself is meant to mend. They say nothing about the set-up.
type expectedFailures func(ctx context.Context, failures []testreport.Test) (map[string]bool, error)

// findDoubt returns why the suite's result on the base looks like that of a faulty set-up.
// It calls findExpected, which runs commands, only if the answer depends on it.
func (t *tester) findDoubt(ctx context.Context, run suiteRun, files testFiles, findExpected expectedFailures) (doubt, error) {
	failures := run.failures()
	found := doubtResults(run, files, nil)
	if found.reason == "" {
		return t.doubtCollection(ctx, run, files)
	}
	if len(failures) == 0 {
		return found, nil
	}
	expected, err := findExpected(ctx, failures)
	return doubtResults(run, files, expected), err
}

// doubtResults finds fault with a run in which no test passes, most fail, or a crash hides others. Expected failures do not count.
func doubtResults(run suiteRun, files testFiles, expected map[string]bool) doubt {
	failures := filter(run.failures(), func(test testreport.Test) bool { return !expected[test.ID()] })
	passed := run.Tests.Count(testreport.Passed)
	if len(failures) == 0 {
		if skipped := run.Tests.Count(testreport.Skipped); skipped > 0 && passed == 0 && len(run.failures()) == 0 {
			return doubt{
				reason: fmt.Sprintf("every test is skipped (%d in all)", skipped),
				cure:   "Tests often skip themselves for want of a server or a variable. Give those under `services` and `env`.",
			}
		}
		return doubt{}
	}

	// The failure of a whole suite stands for all the tests in its files.
	failed := 0
	for _, test := range failures {
		failed++
		if isSuiteFailure(test) {
			failed += max(files.unreportedIn(test.Suite, run)-1, 0)
		}
	}
	found := explainFailures(run, failures)
	switch crash := describeCrash(run, files, failures); {
	case passed == 0:
		found.reason = fmt.Sprintf("no test passes (%d failing)", failed)
	case failed > passed:
		found.reason = fmt.Sprintf("most tests fail (%d of %d)", failed, failed+passed)
	case crash != "":
		found.reason = "a crash hides other tests: " + crash
	default:
		return doubt{}
	}
	return found
}

// describeCrash says how a run ended before all of its tests had run, or returns "" if it did not.
func describeCrash(run suiteRun, files testFiles, failures []testreport.Test) string {
	if abort := testreport.Abort(run.Output); abort != "" {
		return fmt.Sprintf("the runner says %q", abort)
	}
	// Some runners exit with the number of their failures.
	if run.Exit >= firstSignalExit && run.Exit <= firstSignalExit+30 && run.Exit != len(run.failures()) {
		return fmt.Sprintf("the suite was killed, with the exit code %d", run.Exit)
	}
	for _, test := range filter(failures, testreport.Test.EndedItsPackage) {
		if hidden := files.unreportedIn(test.Suite, run); hidden > 0 {
			return fmt.Sprintf("%s ended its process, and %s did not run", text.Line(test.ID(), 200), text.Count(hidden, "test"))
		}
	}
	return ""
}

// explainFailures returns a doubt with the commonest errors of some failures and the likely cure, but no reason.
func explainFailures(run suiteRun, failures []testreport.Test) doubt {
	causes := commonestCauses(failures)
	found := doubt{evidence: "The commonest errors are:"}
	for _, cause := range causes {
		found.evidence += "\n  " + cause.String()
		found.cure = cmp.Or(found.cure, cause.Cure)
	}
	if len(causes) == 0 {
		found.evidence = fmt.Sprintf("Failing: %s\n%s", text.List(testIDs(failures), 5), text.Clip(run.Output, maxOutputBytes))
	}
	found.cure = cmp.Or(found.cure, testreport.Diagnose(run.Output).Cure,
		"If these tests pass in your own checkout, give bob what they have there: `setup`, `env` and `services` in bob.yaml.")
	return found
}

var digits = regexp.MustCompile(`\d+`)

// commonestCauses groups failures by their error, and returns the largest groups. Errors that differ only in numbers are the same.
func commonestCauses(failures []testreport.Test) []journal.FailureCause {
	var causes []journal.FailureCause
	indexOf := map[string]int{}
	for _, test := range failures {
		cause := testreport.Diagnose(test.Output)
		if cause.Error == "" {
			continue
		}
		key := cmp.Or(cause.Cure, digits.ReplaceAllString(cause.Error, "0"))
		if _, seen := indexOf[key]; !seen {
			indexOf[key] = len(causes)
			causes = append(causes, journal.FailureCause{Error: cause.Error, Example: test.ID(), Cure: cause.Cure})
		}
		causes[indexOf[key]].Count++
	}
	slices.SortStableFunc(causes, func(a, b journal.FailureCause) int { return b.Count - a.Count })
	return causes[:min(len(causes), maxCauses)]
}

// doubtCollection finds fault with a runner that collects none of the test files.
func (t *tester) doubtCollection(ctx context.Context, run suiteRun, files testFiles) (doubt, error) {
	if len(files) == 0 || len(files.uncollected()) < len(files) {
		return doubt{}, nil
	}
	language := lang.Of(files[0].name)
	if len(run.Tests) > 0 {
		if language.Syntax != nil && language.Syntax.InlineTests != nil {
			return doubt{}, nil
		}
		// A runner may name its tests in a way that bob cannot relate to files, so the files are put to the proof.
		edits, err := t.spoiledTests(ctx, files)
		if err != nil {
			return doubt{}, err
		}
		if noticed, err := t.suiteNotices(ctx, run, edits); noticed || err != nil {
			return doubt{}, err
		}
	}
	return doubt{
		reason:   "the suite runs no test from any test file: " + text.Line(text.List(files.paths(), 5), 400),
		evidence: text.Clip(run.Output, maxOutputBytes/4),
		cure:     cmp.Or(language.Diagnosis.Uncollected, "Make `test` run those files."),
	}, nil
}

// failuresOfCriteria is an [expectedFailures] for a board: it finds the failures that a run criterion must turn green.
func (t *tester) failuresOfCriteria(ctx context.Context, failures []testreport.Test) (map[string]bool, error) {
	expected := map[string]bool{}
	tried := map[string]bool{}
	for _, s := range t.board.Sprints {
		for _, criterion := range s.Done {
			if criterion.Means != board.Run || tried[criterion.Text] {
				continue
			}
			tried[criterion.Text] = true
			ran, err := t.runScript(ctx, criterion.Text)
			if err != nil {
				return nil, err
			}
			if ran.OK() {
				continue
			}
			selected := failures
			if strings.TrimSpace(criterion.Text) != strings.TrimSpace(t.board.Test) {
				selected = failuresNamedIn(ran.Output, failures)
			}
			// A criterion that hides its output may still name what it runs.
			if strings.TrimSpace(ran.Output) == "" && len(selected) == 0 {
				selected = filter(failures, func(test testreport.Test) bool {
					return test.IsMentionedIn(criterion.Text) || namesSuite(criterion.Text, test.Suite)
				})
			}
			for _, test := range selected {
				expected[test.ID()] = true
			}
		}
	}
	return expected, nil
}

// failuresNamedIn returns those of some failures that a runner's output names.
func failuresNamedIn(output string, failures []testreport.Test) []testreport.Test {
	suiteOf := map[string]string{}
	ambiguous := map[string]bool{}
	for _, test := range failures {
		if suite, seen := suiteOf[test.Func()]; seen && suite != test.Suite {
			ambiguous[test.Func()] = true
		}
		suiteOf[test.Func()] = test.Suite
	}
	// Runners join the titles of groups and of a test in different ways.
	joined := strings.Join(strings.Fields(titleJoiners.Replace(output)), " ")
	return filter(failures, func(test testreport.Test) bool {
		if isSuiteFailure(test) {
			return namesSuite(output, test.Suite) || test.Suite == "" && testreport.DidNotBuild(output)
		}
		named := test.IsMentionedIn(output) || strings.Contains(test.Name, " ") && strings.Contains(joined, strings.TrimSpace(test.Name))
		return named && (!ambiguous[test.Func()] || namesSuite(output, test.Suite))
	})
}

var titleJoiners = strings.NewReplacer("›", " ", " > ", " ")

// namesSuite reports whether a text has a suite's name, as it is or as the path of its file, and not only as the start of a longer one.
func namesSuite(content, suite string) bool {
	forms := []string{regexp.QuoteMeta(suite), strings.ReplaceAll(regexp.QuoteMeta(suite), `\.`, `(?:/|\.\w+::)`)}
	return suite != "" && regexp.MustCompile(`(?:^|\W)(?:`+strings.Join(forms, "|")+`)(?:$|[^\w/])`).MatchString(content)
}

func oneLineCommand(script string) string { return "`" + text.Line(script, 200) + "`" }
