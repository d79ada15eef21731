package gate

import (
	"context"

	"bob/internal/record/journal"
	"bob/internal/workspace/scan"
)

// checkHazards refuses secrets, large files, hidden source code, and links that leave the repository.
func checkHazards(ctx context.Context, sub submission) (result, error) {
	problems, err := scan.Commit(ctx, sub.repo, sub.base, sub.commit, sub.sprint.Exempt)
	if err != nil {
		return result{}, err
	}
	if len(problems) == 0 {
		return resultOf(pass(journal.GateHazard, "no secret, large binary or link out of the repository")), nil
	}
	var res result
	advice := sub.askAdvice("If the task needs it as it is, call ask: only the board's `exempt` allows that.")
	for _, p := range problems[:min(len(problems), maxListed)] {
		check := fail(journal.GateHazard, "%s\n%s%s", p, p.Fix, advice)
		check.File = p.File
		check.Line = p.Line
		res.add(check)
	}
	return res, nil
}
