package gate

import (
	"context"
	"fmt"

	"bob/internal/board"
	"bob/internal/journal"
	"bob/internal/plain"
	"bob/internal/state"
	"bob/internal/testreport"
)

// ownCriteria settles all criteria but the claims, which are the audit's.
func (t *trial) ownCriteria(ctx context.Context) error {
	for i, c := range t.sprint.Done {
		switch c.Means {
		case board.Manual:
			t.criteria = append(t.criteria, journal.Evidence{Index: i, State: journal.Unverifiable, Reason: "only a person can check this"})
		case board.Run:
			fault, err := t.criterion(ctx, c.Text)
			if err != nil {
				return err
			}
			evidence := journal.Evidence{Index: i, State: journal.Verified, Reason: "exited 0"}
			if fault == "" {
				t.pass(journal.GateCriterion, "`%s` exited 0", plain.Line(c.Text, 200))
			} else {
				evidence.State, evidence.Reason = journal.False, plain.Line(fault, 300)
				t.fail(journal.GateCriterion, "%s", fault)
			}
			t.criteria = append(t.criteria, evidence)
		case board.Claim:
		}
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
func (s *site) criterion(ctx context.Context, script string) (fault string, err error) {
	result, err := s.run(ctx, script)
	switch {
	case err != nil:
		return "", err
	case !result.OK():
		return failure("the check", script, result), nil
	case testreport.RanNoTests(result.Output):
		return fmt.Sprintf("the check `%s` ran no test, so it shows nothing\nAdd tests that it runs.\n%s",
			plain.Line(script, 200), plain.Clip(result.Output, outputBytes)), nil
	}
	return "", nil
}

func (t *trial) endToEnd(ctx context.Context) error {
	if t.board.E2E == "" {
		return nil
	}
	result, err := t.run(ctx, t.board.E2E)
	if err != nil {
		return err
	}
	if result.OK() {
		t.pass(journal.GateE2E, "`%s` exited 0", plain.Line(t.board.E2E, 200))
	} else {
		t.fail(journal.GateE2E, "%s", failure("the live check", t.board.E2E, result))
	}
	return nil
}
