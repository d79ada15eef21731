package cli

import (
	"testing"

	"bob/internal/record/journal"
	"bob/internal/run/gate"
)

func TestRemovedTestNamesTheFlagThatAllowsIt(t *testing.T) {
	if got := allowingFlag(journal.GateSuite, "now missing: TestA\n"+gate.OldTestsRule); got != "--changes-tests" {
		t.Errorf("for a removed test, the flag is %q", got)
	}
	if got := allowingFlag(journal.GateSuite, "failing: TestA"); got != "" {
		t.Errorf("for a failing test, the flag is %q", got)
	}
}
