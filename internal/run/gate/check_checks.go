package gate

import (
	"context"

	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/config/project"
	"bob/internal/record/journal"
)

// checkProjectChecks requires each of the project's checks to pass, if it passes at the base.
// The base is that of the submission, so a check that one sprint has mended binds the later ones.
//
// It runs before the suite, whose leftovers a linter would read, and whose tests could tamper with the linter.
func checkProjectChecks(ctx context.Context, c change, t *tester) (result, error) {
	base := t.at(c.base)
	defer base.close()
	var res result
	for _, check := range c.board.Checks {
		judged, err := judgeCheck(ctx, c, base, t, check)
		if err != nil {
			return res, err
		}
		judged.Name = check.Name
		res.add(judged)
	}
	return res, nil
}

func judgeCheck(ctx context.Context, c change, base, t *tester, check project.Check) (journal.Check, error) {
	before, err := base.storedCheck(ctx, check.Run, nil)
	if err != nil {
		return journal.Check{}, err
	}
	if !before.ok() {
		what := check.Name + " fails at the base, so it cannot judge this change:"
		return notApplicable(journal.GateCheck, "%s", describeFailure(what, check.Run, before.result())), nil
	}
	after, err := t.storedCheck(ctx, check.Run, c.failedBeforeAnswer)
	if err != nil {
		return journal.Check{}, err
	}
	if !after.ok() {
		what := check.Name + " passes at the base, and now fails:"
		return fail(journal.GateCheck, "%s", describeFailure(what, check.Run, after.result())), nil
	}
	fault, err := faultAsDefinedBefore(ctx, c, t, check)
	if err != nil || fault != "" {
		return fail(journal.GateCheck, "%s", fault), err
	}
	return pass(journal.GateCheck, "%s: `%s` exited 0", check.Name, text.Line(check.Run, 200)), nil
}

// commandOfCheck returns the command behind a result of checkProjectChecks.
func commandOfCheck(b board.Board, judged journal.Check) string {
	for _, check := range b.Checks {
		if check.Name == judged.Name {
			return check.Run
		}
	}
	return ""
}
