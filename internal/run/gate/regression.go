package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"bob/internal/base/proc"
	"bob/internal/base/text"
	"bob/internal/lang/testreport"
	"bob/internal/record/journal"
)

// noRegression compares the suite with the base's, test by test.
func (t *trial) noRegression(ctx context.Context) (err error) {
	base := t.keeper.site(t.board, t.base)
	defer base.close()
	if t.before, err = base.suite(ctx, failed, nil); err != nil {
		return err
	}
	if err := t.readLeave(ctx); err != nil {
		return err
	}
	// A person who has answered since a failure may have mended the machine.
	t.after, err = t.suite(ctx, t.suspects, func(s suite) bool {
		return s.seq < t.sprint.Steering.LastAnswerAt && t.judge(s).fault != "" && s.Thread != t.before.Thread
	})
	if err != nil {
		return err
	}
	bare, err := t.bare(ctx)
	v := t.judge(t.after)
	t.retired = v.retired
	switch {
	case err != nil:
		return err
	case v.fault == "":
		t.pass(journal.GateSuite, "%s", v.summary)
		return t.noNewFlakes(ctx)
	case bare && !t.before.ok() && len(t.before.Tests) == 0:
		t.moot(journal.GateSuite, "there is no code yet, and the suite fails as it did at the base")
	default:
		t.fail(journal.GateSuite, "%s", v.fault)
	}
	return nil
}

// suspects are the failures worth a rerun. If a new test fails, the work goes back anyway.
func (t *trial) suspects(tests testreport.Report) []testreport.Test {
	if delta := testreport.Compare(t.before.Tests, tests); len(delta.Failing) == 0 {
		return delta.Broken
	}
	return nil
}

func (t *trial) testsAreLaw() string {
	return "Existing tests must stay, and the code must pass them as they were." +
		t.orAsk("If the task cannot be done without changing them, call ask: only the board's `changes_tests` allows that.")
}

type verdict struct {
	fault   string // empty if there is no regression
	summary string
	retired []string
}

// judge decides whether a run of the suite is a regression from the base's.
func (t *trial) judge(after suite) verdict {
	before := t.before
	script := t.board.Test
	delta := testreport.Compare(before.Tests, after.Tests)
	// Removing or skipping a test that failed is no way to make a check pass.
	now := outcomes(after.Tests)
	silenced := those(failed(before.Tests), func(test testreport.Test) bool {
		return !wholeSuite(test) && !test.IsSubCase() && (now[test.ID()] == "" || now[test.ID()] == testreport.Skipped)
	})
	var v verdict
	var lost []testreport.Test
	moved := renamed(t.parts, delta.Lost, delta.Added)
	for _, test := range slices.Concat(delta.Lost, silenced) {
		if t.leave.covers(test) || moved[test.ID()] {
			v.retired = append(v.retired, test.ID())
		} else {
			lost = append(lost, test)
		}
	}
	whole := failure("the suite", script, proc.Result{Exit: after.Exit, TimedOut: after.TimedOut, Output: after.Output})
	failing := slices.Concat(delta.Broken, delta.Failing)
	switch {
	case after.TimedOut:
		v.fault = whole + details(failing)
	case len(failing) > 0:
		v.fault = fmt.Sprintf("failing: %s%s", text.List(ids(failing), 10), details(failing))
	case after.Fault != "":
		v.fault = fmt.Sprintf("the suite's report cannot be read: %s\n%s", after.Fault, whole)
	case !after.ok() && !explained(before, after, delta):
		v.fault = whole
	case len(lost) > 0:
		v.fault = fmt.Sprintf("ran before, and now missing or skipped: %s\n%s", text.List(ids(lost), 20), t.testsAreLaw())
	case !after.PerTest:
		v.summary = "the suite exited 0; it gives no per-test results"
	default:
		v.summary = fmt.Sprintf("%d passed, %d of them new; no regression", after.Tests.Count(testreport.Passed), len(delta.Added))
		if len(delta.Known) > 0 {
			v.summary += fmt.Sprintf("; %d failed as at the base", len(delta.Known))
		}
	}
	return v
}

// noTestsCollected is pytest's exit code for a project that has no tests yet.
const noTestsCollected = 5

// explained reports whether a failing exit code is accounted for by what was
// already so. Any other code, such as a kill's, may hide a new failure.
func explained(before, after suite, delta testreport.Delta) bool {
	if len(delta.Known) > 0 {
		return after.Exit == before.Exit || after.Exit == 1
	}
	return after.PerTest && len(after.Tests) == 0 && after.Exit == noTestsCollected
}

func ids(tests []testreport.Test) []string {
	names := make([]string, len(tests))
	for i, t := range tests {
		names[i] = t.ID()
	}
	return names
}

func details(failing []testreport.Test) string {
	var b strings.Builder
	for _, t := range failing {
		if b.Len() > outputBytes {
			break
		}
		if t.Output != "" {
			fmt.Fprintf(&b, "\n\n%s:\n%s", t.ID(), strings.TrimSpace(t.Output))
		}
	}
	return b.String()
}
