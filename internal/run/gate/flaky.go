package gate

import (
	"context"
	"slices"
	"time"

	"bob/internal/base/text"
	"bob/internal/lang/testreport"
	"bob/internal/record/journal"
	"bob/internal/workspace/git"
)

const (
	mostSuspects = 50 // more failures than this are no accident
	mostReruns   = 6
	mostAtBase   = 20
	unlikely     = 3 // where so many failures are expected, seeing none has a chance of 5%
)

// repeat calls try at least twice, and then until it is done, up to a count
// and for about twice as long as the suite took.
func repeat(most int, took time.Duration, try func() (done bool, err error)) error {
	deadline := time.Now().Add(max(2*took, 10*time.Second))
	for i := 0; i < most && (i < 2 || time.Now().Before(deadline)); i++ {
		if done, err := try(); done || err != nil {
			return err
		}
	}
	return nil
}

// sample reruns some tests on a variant, and counts how often each fails to pass.
func (s *site) sample(ctx context.Context, first journal.SuiteRan, edits []git.File, tests []testreport.Test, most int, enough func(journal.Flake) bool) ([]journal.Flake, error) {
	counts := make([]journal.Flake, len(tests))
	return counts, repeat(most, first.Took, func() (bool, error) {
		ran, err := s.variant(ctx, rerun{edits: edits, only: tests, afresh: true, timeout: patience(first)})
		now := outcomes(ran.Tests)
		for i, t := range tests {
			counts[i].ID = t.ID()
			counts[i].Reruns++
			if now[t.ID()] != testreport.Passed {
				counts[i].Failures++
			}
		}
		return !slices.ContainsFunc(counts, func(f journal.Flake) bool { return !enough(f) }), err
	})
}

func passedOnce(f journal.Flake) bool { return f.Failures < f.Reruns }

// steady reruns failed tests, and marks as flaky those that then pass. Passing
// alone is not enough: a test may fail only after another, or only on its first
// run. It must also pass in a run of the whole suite, on a new checkout.
func (s *site) steady(ctx context.Context, first journal.SuiteRan, suspects []testreport.Test) (journal.SuiteRan, error) {
	if len(suspects) == 0 || len(suspects) > mostSuspects || slices.ContainsFunc(suspects, wholeSuite) {
		return first, nil
	}
	counts, err := s.sample(ctx, first, nil, suspects, mostReruns, func(journal.Flake) bool { return false })
	hopes := slices.DeleteFunc(counts, func(f journal.Flake) bool { return !passedOnce(f) })
	if err != nil || len(hopes) == 0 {
		return first, err
	}

	last := first
	passed := map[string]bool{}
	note := func(ran journal.SuiteRan) {
		for id, outcome := range outcomes(ran.Tests) {
			passed[id] = passed[id] || outcome == testreport.Passed
		}
	}
	note(first)
	err = repeat(mostAtBase, first.Took, func() (bool, error) {
		anew := s.keeper.site(s.board, s.commit)
		defer anew.close()
		ran, err := anew.runSuite(ctx, rerun{afresh: true})
		if !ran.TimedOut && len(ran.Tests) >= len(last.Tests) {
			last = ran
		}
		note(ran)
		return !slices.ContainsFunc(hopes, func(f journal.Flake) bool { return !passed[f.ID] }), err
	})

	last.Flaky = slices.DeleteFunc(hopes, func(f journal.Flake) bool { return !passed[f.ID] })
	excused := false
	for i, t := range last.Tests {
		if t.Outcome == testreport.Failed && passed[t.ID()] {
			last.Tests[i].Outcome, last.Tests[i].Output, excused = testreport.Passed, "", true
			if !slices.ContainsFunc(last.Flaky, func(f journal.Flake) bool { return f.ID == t.ID() }) {
				last.Flaky = append(last.Flaky, journal.Flake{ID: t.ID()})
			}
		}
	}
	if excused && len(failed(last.Tests)) == 0 {
		last.Exit = 0
	}
	return last, err
}

// unreliable returns the flaky tests that are this change's doing: its own, and
// those that fail too often now for the base's clean record to be luck.
func (t *trial) unreliable(ctx context.Context) ([]string, error) {
	var blamed []string
	was := outcomes(t.before.Tests)
	rates := map[string]float64{}
	for _, f := range t.after.Flaky {
		t.Flaky = append(t.Flaky, f.ID)
		if was[f.ID] == "" {
			blamed = append(blamed, f.ID)
		} else if f.Failures > 0 && !slices.ContainsFunc(t.before.Flaky, func(g journal.Flake) bool { return g.ID == f.ID }) {
			rates[f.ID] = float64(f.Failures) / float64(f.Reruns)
		}
	}
	doubted := those(t.before.Tests, func(test testreport.Test) bool { return rates[test.ID()] > 0 })
	if len(doubted) == 0 || len(blamed) > 0 {
		return blamed, nil
	}
	base := t.keeper.site(t.board, t.base)
	defer base.close()
	counts, err := base.sample(ctx, t.before.SuiteRan, nil, doubted, mostAtBase, func(f journal.Flake) bool { return f.Failures > 0 })
	for _, f := range counts {
		if f.Failures == 0 && float64(f.Reruns)*rates[f.ID] >= unlikely {
			blamed = append(blamed, f.ID)
		}
	}
	return blamed, err
}

const steadyIt = "Find the race, or the dependence on time, order, chance or what an earlier run left, and remove it."

func (t *trial) noNewFlakes(ctx context.Context) error {
	blamed, err := t.unreliable(ctx)
	if len(blamed) > 0 {
		t.fail(journal.GateFlaky, "fails only sometimes, and did not before this change: %s\n%s", text.List(blamed, 10), steadyIt)
	} else if len(t.Flaky) > 0 {
		t.pass(journal.GateFlaky, "failed, and then passed when run again: %s", text.List(t.Flaky, 10))
	}
	return err
}

// newTestsRepeat is the control of the proofs that follow it. A test that fails
// when it is merely run again, or run alone, would seem red and seem to kill every mutant.
func (t *trial) newTestsRepeat(ctx context.Context) error {
	written := t.written()
	if t.failed(journal.GateSuite) || len(written) == 0 {
		return nil
	}
	again := func(only []testreport.Test) ([]testreport.Test, error) {
		ran, err := t.variant(ctx, rerun{only: only, afresh: true, timeout: patience(t.after.SuiteRan)})
		now := outcomes(ran.Tests)
		return those(written, func(test testreport.Test) bool { return now[test.ID()] == testreport.Failed }), err
	}
	failing, err := again(written)
	if len(failing) == 0 || err != nil {
		return err
	}
	together, err := again(nil)
	if err != nil {
		return err
	}
	alone, err := again(written)
	t.entangled = true
	was := outcomes(t.before.Tests)
	blamed := those(failing, func(test testreport.Test) bool {
		return was[test.ID()] == "" && (slices.Contains(together, test) || !slices.Contains(alone, test))
	})
	if len(blamed) > 0 {
		t.fail(journal.GateFlaky, "new, and failed when run again: %s\n%s", text.List(ids(blamed), 10), steadyIt)
	}
	return err
}
