package gate

import (
	"context"
	"slices"

	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/workspace"
)

// CriteriaTrueAtBase returns the indexes of the sprint's run criteria that pass in a checkout before any work is done.
func CriteriaTrueAtBase(ctx context.Context, c *workspace.Checkout, s board.Sprint) ([]int, error) {
	return passingCriteria(ctx, c, s)
}

func passingCriteria(ctx context.Context, c commandRunner, s board.Sprint) ([]int, error) {
	var indexes []int
	for i, criterion := range s.Done {
		if criterion.Means != board.Run {
			continue
		}
		run, err := runScriptIn(ctx, c, criterion.Text)
		if err != nil {
			return nil, err
		}
		if scriptFault(criterion.Text, run) == "" {
			indexes = append(indexes, i)
		}
	}
	return indexes, nil
}

// checkCriteria returns evidence for the sprint's run and manual criteria. Claims and screens are left to the audit.
func checkCriteria(ctx context.Context, c change, t *tester, s suites) (result, error) {
	var res result
	for i, criterion := range c.sprint.Done {
		evidence := journal.Evidence{Index: i, State: journal.Unverifiable, Reason: "only a person can check this"}
		switch criterion.Means {
		case board.Claim, board.Screen:
			continue
		case board.Manual:
		case board.Run:
			run, err := verifyScript(ctx, c, t, s, criterion.Text)
			if err != nil {
				return res, err
			}
			res.flaky = append(res.flaky, run.flaky...)
			fault := scriptFault(criterion.Text, run.Result)
			trueAtBase := slices.Contains(c.sprint.Workspace.CriteriaTrueAtBase, i)
			switch {
			case fault == "":
				evidence.State = journal.Verified
				evidence.Reason = "exited 0"
				evidence.AtBase = trueAtBase
				if trueAtBase {
					evidence.Reason += ", as it did before the work"
				}
				res.add(pass(journal.GateCriterion, "`%s` %s", text.Line(criterion.Text, 200), evidence.Reason))
			case c.sprint.Final && !trueAtBase:
				evidence.Reason = "it failed before the repairs too, and is one of the review's findings"
			default:
				evidence.State = journal.False
				evidence.Reason = text.Line(fault, 300)
				res.add(fail(journal.GateCriterion, "%s", fault))
			}
		}
		res.criteria = append(res.criteria, evidence)
	}
	return res, nil
}

// checkMergedCriteria requires the run criteria of the sprints that merged meanwhile to pass still.
// It returns checks only for failures.
func checkMergedCriteria(ctx context.Context, c change, t *tester, s suites) (result, error) {
	var res result
	for _, other := range c.mergedSince {
		for _, criterion := range other.Done {
			if criterion.Means != board.Run {
				continue
			}
			run, err := verifyScript(ctx, c, t, s, criterion.Text)
			if err != nil {
				return res, err
			}
			res.flaky = append(res.flaky, run.flaky...)
			if fault := scriptFault(criterion.Text, run.Result); fault != "" {
				res.add(fail(journal.GateCriterion, "this change breaks the sprint %s: %s", other.ID, fault))
			}
		}
	}
	return res, nil
}
