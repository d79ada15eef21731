package gate

import (
	"context"
	"fmt"

	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// CheckChangedCommands returns a finding for each of the board's own commands that the finished
// branch fails. It is for a board whose commands were changed after work had merged.
func (k *Runner) CheckChangedCommands(ctx context.Context, b board.Board, base, tip string) ([]journal.Finding, error) {
	var whole state.Sprint
	for _, s := range b.Sprints {
		whole.ChangesTests = append(whole.ChangesTests, s.ChangesTests...)
	}
	t, err := k.trial(ctx, b, whole, base, tip)
	if err != nil {
		return nil, err
	}
	t.thorough = true
	err = t.hold(ctx, stage{t.noRegression, t.endToEnd})
	var findings []journal.Finding
	for _, c := range journal.Failures(t.Checks) {
		command := b.Test
		if c.Gate == journal.GateE2E {
			command = b.E2E
		}
		findings = append(findings, lapse(command, c.Detail, fmt.Sprintf("The board's commands were changed, and the finished branch fails `%s`.", text.Line(command, 200))))
	}
	return findings, err
}

// lapse is a finding that only a person can excuse.
func lapse(command, output, problem string) journal.Finding {
	return journal.Finding{File: ".", Severity: journal.Major, Harness: true, Repro: command, Reproduced: journal.ReproFails, Problem: problem, Output: output}
}

// BrokenCriteria returns a finding for each run criterion that no longer holds on the finished branch.
func (k *Runner) BrokenCriteria(ctx context.Context, b board.Board, tip string) ([]journal.Finding, error) {
	t, err := k.trial(ctx, b, state.Sprint{}, tip, tip)
	if err != nil {
		return nil, err
	}
	defer t.close()
	if t.after, err = t.suite(ctx, failed, nil); err != nil {
		return nil, err
	}
	t.before = t.after
	var findings []journal.Finding
	tried := map[board.Criterion]bool{}
	for _, s := range b.Sprints {
		for _, c := range s.Done {
			if c.Means != board.Run || tried[c] {
				continue
			}
			tried[c] = true
			fault, err := t.criterion(ctx, c.Text)
			if err != nil {
				return nil, err
			}
			if fault != "" {
				findings = append(findings, lapse(c.Text, fault, fmt.Sprintf("A later sprint has undone a criterion of %s: `%s` no longer holds.", s.ID, text.Line(c.Text, 200))))
			}
		}
	}
	return findings, nil
}
