package gate

import (
	"context"
	"fmt"
	"slices"

	"bob/internal/base/text"
	"bob/internal/lang/testreport"
	"bob/internal/record/journal"
)

// checkSuite runs the suite on the base and on the commit, and compares the two results test by test.
// If there is no regression, it goes on to checkNewFlakes.
func checkSuite(ctx context.Context, c change, t *tester) (suites, result, error) {
	base := t.at(c.base)
	defer base.close()
	before, err := base.storedSuite(ctx, failedTests, nil)
	if err != nil {
		return suites{}, result{}, err
	}

	// A stored failure is stale if the user has answered since, because they may have fixed the machine.
	stale := func(stored suiteRun) bool {
		answeredSince := stored.seq < c.sprint.Steering.LastAnswerAt
		return answeredSince && stored.Thread != before.Thread && compareSuites(c, before, stored).fault != ""
	}
	after, err := t.storedSuite(ctx, brokenSince(before), stale)
	if err != nil {
		return suites{}, result{}, err
	}
	hasCode, err := t.hasCode(ctx)
	if err != nil {
		return suites{}, result{}, err
	}

	compared := compareSuites(c, before, after)
	s := suites{before: before, after: after, retired: compared.retired}
	if compared.fault == "" {
		m, unbuilt, err := t.unbuiltChange(ctx, c, after)
		if err != nil {
			return suites{}, result{}, err
		}
		if unbuilt {
			compared.fault = fmt.Sprintf("the suite never builds the module %s, so nothing guards the change there\n%s%s",
				text.Line(m.dir(), 200), m.advice(c.board), c.askAdvice("Only the user can change `test`: for that, call ask."))
		}
	}
	switch {
	case compared.fault == "":
		res, err := checkNewFlakes(ctx, c, t, s)
		res.checks = slices.Insert(res.checks, 0, pass(journal.GateSuite, "%s", compared.summary))
		return s, res, err
	case !hasCode && !before.ok() && len(before.Tests) == 0:
		return s, resultOf(notApplicable(journal.GateSuite, "there is no code yet, and the suite fails as it did at the base")), nil
	}
	s.regressed = true
	return s, resultOf(fail(journal.GateSuite, "%s", compared.fault)), nil
}

// brokenSince returns a function that picks the failures which are worth a rerun: those of tests that passed before.
// It picks none if a new test fails too, because the work then goes back anyway.
func brokenSince(before suiteRun) func(testreport.Report) []testreport.Test {
	return func(tests testreport.Report) []testreport.Test {
		delta := testreport.Compare(before.Tests, tests)
		if len(delta.Failing) > 0 {
			return nil
		}
		return delta.Broken
	}
}

// comparison is the result of compareSuites.
type comparison struct {
	// fault describes the regression. If there is none, it is empty and summary is set.
	fault   string
	summary string
	// retired is as in suites.
	retired []string
}

// compareSuites decides whether the suite's result on a commit is a regression from its result on the base.
func compareSuites(c change, before, after suiteRun) comparison {
	delta := testreport.Compare(before.Tests, after.Tests)
	// A test that failed at the base may go on failing, but removing or skipping it counts as losing it.
	now := after.outcomes()
	silenced := filter(before.failures(), func(test testreport.Test) bool {
		gone := now[test.ID()] == "" || now[test.ID()] == testreport.Skipped
		return gone && !isSuiteFailure(test) && !test.IsSubCase()
	})
	var compared comparison
	var lost []testreport.Test
	renamed := renamedTests(c.changed, delta.Lost, delta.Added)
	for _, test := range slices.Concat(delta.Lost, silenced) {
		if c.allowed.coversTest(test) || renamed[test.ID()] {
			compared.retired = append(compared.retired, test.ID())
		} else {
			lost = append(lost, test)
		}
	}

	commandFailure := after.describeFailure(c.board.Test)
	failing := slices.Concat(delta.Broken, delta.Failing)
	switch {
	case after.TimedOut:
		compared.fault = commandFailure + testOutputs(failing)
	case len(failing) > 0:
		compared.fault = fmt.Sprintf("failing: %s%s", text.List(testIDs(failing), 10), testOutputs(failing))
	case after.Fault != "":
		compared.fault = fmt.Sprintf("the suite's report cannot be read: %s\n%s", after.Fault, commandFailure)
	case !after.ok() && !exitIsExplained(before, after, delta):
		compared.fault = commandFailure
	case len(lost) > 0:
		compared.fault = fmt.Sprintf("ran before, and now missing or skipped: %s\n%s", text.List(testIDs(lost), 20), c.oldTestsRule())
	case !after.PerTest:
		compared.summary = "the suite exited 0; it gives no per-test results"
	default:
		compared.summary = fmt.Sprintf("%d passed, %d of them new; no regression", after.Tests.Count(testreport.Passed), len(delta.Added))
		if len(delta.Known) > 0 {
			compared.summary += fmt.Sprintf("; %d failed as at the base", len(delta.Known))
		}
	}
	return compared
}

// exitIsExplained reports whether the suite's failing exit code comes from tests that already failed at the base,
// or from there being no tests. Any other code, such as that of a killed process, may hide a new failure.
func exitIsExplained(before, after suiteRun, delta testreport.Delta) bool {
	if len(delta.Known) > 0 {
		// Mocha exits with the number of tests that failed.
		countsFailures := before.Exit == len(before.failures()) && after.Exit == len(after.failures())
		return after.Exit == before.Exit || after.Exit == 1 || countsFailures
	}
	return after.PerTest && len(after.Tests) == 0 && testreport.IsNoTestsExit(after.Exit)
}
