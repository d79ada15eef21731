package gate

import (
	"context"

	"bob/internal/base/text"
	"bob/internal/record/journal"
)

// checkEndToEnd runs the board's e2e script, if it has one.
func checkEndToEnd(ctx context.Context, c change, t *tester, s suites) (result, error) {
	script := c.board.E2E
	if script == "" {
		return result{}, nil
	}
	run, err := verifyScript(ctx, c, t, s, script)
	if err != nil {
		return result{}, err
	}
	res := result{flaky: run.flaky}
	if run.OK() {
		res.add(pass(journal.GateE2E, "`%s` exited 0", text.Line(script, 200)))
	} else {
		res.add(fail(journal.GateE2E, "%s", describeFailure("the live check", script, run.Result)))
	}
	return res, nil
}
