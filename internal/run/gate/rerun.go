package gate

import (
	"context"
	"slices"
	"time"

	"bob/internal/lang/testreport"
	"bob/internal/record/journal"
)

const (
	// maxSuspects is the most failures that are rerun. More than that are not down to chance.
	maxSuspects = 50
	// maxReruns limits the reruns of a failed test or script.
	maxReruns = 6
	// maxConfirmingRuns limits the runs that confirm a suspicion: those on a new checkout, and those at the base.
	maxConfirmingRuns = 20
)

// repeat calls try until it is done or fails, at most maxTries times.
// After the second try it also stops once it has spent twice the time that the suite takes, or ten seconds if that is more.
func (t *tester) repeat(maxTries int, suiteTook time.Duration, try func() (done bool, err error)) error {
	elapsed := t.stopwatch()
	limit := max(2*suiteTook, 10*time.Second)
	for i := 0; i < maxTries && (i < 2 || elapsed() < limit); i++ {
		done, err := try()
		if done || err != nil {
			return err
		}
	}
	return nil
}

// countFailures reruns the tests in v.only, and returns how often each did not pass, in the same order.
// It stops early once enough is true of every count. The earlier run like sets the time limits.
func (t *tester) countFailures(
	ctx context.Context, like suiteRun, v variant, maxTries int, enough func(journal.Flake) bool,
) ([]journal.Flake, error) {
	v.uncached = true
	v.timeout = like.variantTimeout()
	counts := make([]journal.Flake, len(v.only))
	err := t.repeat(maxTries, like.Took, func() (bool, error) {
		run, err := t.runVariant(ctx, v)
		outcomes := run.outcomes()
		for i, test := range v.only {
			counts[i].ID = test.ID()
			counts[i].Reruns++
			if outcomes[test.ID()] != testreport.Passed {
				counts[i].Failures++
			}
		}
		return every(counts, enough), err
	})
	return counts, err
}

func passedOnce(f journal.Flake) bool { return f.Failures < f.Reruns }
func failedOnce(f journal.Flake) bool { return f.Failures > 0 }

func listsFlake(flakes []journal.Flake, id string) bool {
	return slices.ContainsFunc(flakes, func(f journal.Flake) bool { return f.ID == id })
}

// excuseFlaky reruns the suspects, which failed in the first run, and returns a result in which the flaky ones count as passed.
// To pass when run alone is not enough, because a test may fail only after another test, or only on its first run.
// It must also pass in a run of the whole suite on a new checkout.
func (t *tester) excuseFlaky(ctx context.Context, first suiteRun, suspects []testreport.Test) (suiteRun, error) {
	if len(suspects) == 0 || len(suspects) > maxSuspects || hasSuiteFailure(suspects) {
		return first, nil
	}
	// Every rerun is made, because checkNewFlakes needs each test's rate of failure.
	never := func(journal.Flake) bool { return false }
	counts, err := t.countFailures(ctx, first, variant{only: suspects}, maxReruns, never)
	candidates := filter(counts, passedOnce)
	if err != nil || len(candidates) == 0 {
		return first, err
	}

	// passed has the ids of the tests that passed in any run of the whole suite.
	passed := map[string]bool{}
	notePasses := func(run suiteRun) {
		for id, outcome := range run.outcomes() {
			if outcome == testreport.Passed {
				passed[id] = true
			}
		}
	}
	confirmed := func(f journal.Flake) bool { return passed[f.ID] }
	notePasses(first)
	last := first
	err = t.repeat(maxConfirmingRuns, first.Took, func() (bool, error) {
		fresh := t.at(t.commit)
		defer fresh.close()
		run, err := fresh.runSuite(ctx, variant{uncached: true})
		if !run.TimedOut && len(run.Tests) >= len(last.Tests) {
			last = run
		}
		notePasses(run)
		return every(candidates, confirmed), err
	})
	last.Flaky = filter(candidates, confirmed)
	return excuseFailures(last, passed), err
}

// excuseFailures turns the failures of tests that passed in another run into passes, and lists those tests as flaky.
func excuseFailures(run suiteRun, passed map[string]bool) suiteRun {
	excused := false
	for i, test := range run.Tests {
		if test.Outcome != testreport.Failed || !passed[test.ID()] {
			continue
		}
		excused = true
		run.Tests[i].Outcome = testreport.Passed
		run.Tests[i].Output = ""
		if !listsFlake(run.Flaky, test.ID()) {
			run.Flaky = append(run.Flaky, journal.Flake{ID: test.ID()})
		}
	}
	if excused && len(run.failures()) == 0 {
		run.Exit = 0
	}
	return run
}
