package gate

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"bob/internal/base/proc"
	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/lang/testreport"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/workspace"
)

// CriteriaTrueAtBase returns the run criteria that hold in a checkout before any work is done.
func CriteriaTrueAtBase(ctx context.Context, c *workspace.Checkout, s board.Sprint) (held []int, err error) {
	for i, criterion := range s.Done {
		if criterion.Means != board.Run {
			continue
		}
		result, err := check(ctx, c, criterion.Text)
		if err != nil {
			return nil, err
		}
		if faultOf(criterion.Text, result) == "" {
			held = append(held, i)
		}
	}
	return held, nil
}

// faultOf says why a check's result verifies nothing, or returns "".
func faultOf(script string, result proc.Result) string {
	switch {
	case !result.OK():
		return failure("the check", script, result)
	case testreport.RanNoTests(result.Output):
		return fmt.Sprintf("the check `%s` ran no test, so it shows nothing\nAdd tests that it runs.\n%s",
			text.Line(script, 200), text.Clip(result.Output, outputBytes))
	}
	return ""
}

// ownCriteria settles all criteria but claims and screens, which are the audit's.
func (t *trial) ownCriteria(ctx context.Context) error {
	for i, c := range t.sprint.Done {
		evidence := journal.Evidence{Index: i, State: journal.Unverifiable, Reason: "only a person can check this"}
		switch c.Means {
		case board.Claim, board.Screen:
			continue
		case board.Manual:
		case board.Run:
			fault, err := t.criterion(ctx, c.Text)
			if err != nil {
				return err
			}
			switch held := slices.Contains(t.sprint.Workspace.CriteriaTrueAtBase, i); {
			case fault == "":
				evidence.State = journal.Verified
				evidence.Reason = "exited 0"
				evidence.AtBase = held
				if held {
					evidence.Reason += ", as it did before the work"
				}
				t.pass(journal.GateCriterion, "`%s` %s", text.Line(c.Text, 200), evidence.Reason)
			case t.sprint.Final && !held:
				evidence.Reason = "it failed before the repairs too, and is one of the review's findings"
			default:
				evidence.State = journal.False
				evidence.Reason = text.Line(fault, 300)
				t.fail(journal.GateCriterion, "%s", fault)
			}
		}
		t.Criteria = append(t.Criteria, evidence)
	}
	return nil
}

func (t *trial) othersCriteria(ctx context.Context, others []state.Sprint) error {
	for _, other := range others {
		for _, c := range other.Done {
			if c.Means != board.Run {
				continue
			}
			fault, err := t.criterion(ctx, c.Text)
			if err != nil {
				return err
			}
			if fault != "" {
				t.fail(journal.GateCriterion, "this change breaks the sprint %s: %s", other.ID, fault)
			}
		}
	}
	return nil
}

// criterion runs a command, and says why it verifies nothing if it does not.
func (t *trial) criterion(ctx context.Context, script string) (fault string, err error) {
	result, err := t.live(ctx, script)
	return faultOf(script, result), err
}

var failureLine = regexp.MustCompile(`FAIL|not ok|[●✕×✖]`)

// steadily runs a check, and again if an old test that has just passed in the suite fails in it.
func (t *trial) steadily(ctx context.Context, script string) (result proc.Result, err error) {
	var flaky []string
	err = repeat(mostReruns, t.after.Took, func() (bool, error) {
		result, err = t.run(ctx, script)
		if result.OK() || t.failed(journal.GateSuite) {
			return true, err
		}
		was := outcomes(t.before.Tests)
		failures := strings.Join(slices.DeleteFunc(strings.Split(result.Output, "\n"), func(line string) bool { return !failureLine.MatchString(line) }), "\n")
		flaky = ids(those(t.after.Tests, func(test testreport.Test) bool {
			return test.Outcome == testreport.Passed && was[test.ID()] != "" && mentions(failures, test.Func())
		}))
		return len(flaky) == 0, err
	})
	if result.OK() {
		t.Flaky = append(t.Flaky, slices.DeleteFunc(flaky, func(id string) bool { return slices.Contains(t.Flaky, id) })...)
	}
	return result, err
}

func (t *trial) endToEnd(ctx context.Context) error {
	if t.board.E2E == "" {
		return nil
	}
	result, err := t.live(ctx, t.board.E2E)
	if result.OK() {
		t.pass(journal.GateE2E, "`%s` exited 0", text.Line(t.board.E2E, 200))
	} else {
		t.fail(journal.GateE2E, "%s", failure("the live check", t.board.E2E, result))
	}
	return err
}
