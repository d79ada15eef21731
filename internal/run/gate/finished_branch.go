package gate

import (
	"context"
	"fmt"

	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// CheckChangedCommands returns a finding for each of the board's own commands that the finished branch fails.
// It is for a board whose commands were changed after work had merged.
func (r *Runner) CheckChangedCommands(ctx context.Context, b board.Board, base, tip string) ([]journal.Finding, error) {
	var allSprints state.Sprint
	for _, s := range b.Sprints {
		allSprints.ChangesTests = append(allSprints.ChangesTests, s.ChangesTests...)
	}
	v, err := r.runGates(ctx, submission{board: b, sprint: allSprints, base: base, commit: tip, inspecting: true}, commandGates)
	var findings []journal.Finding
	for _, check := range journal.Failures(v.Checks) {
		var command string
		switch check.Gate {
		case journal.GateE2E:
			command = b.E2E
		case journal.GateCheck:
			command = commandOfCheck(b, check)
		default:
			command = b.Test
		}
		problem := fmt.Sprintf("The board's commands were changed, and the finished branch fails `%s`.", text.Line(command, 200))
		findings = append(findings, failedCommandFinding(command, check.Detail, problem))
	}
	return findings, err
}

// BrokenCriteria returns a finding for each run criterion that no longer passes on the finished branch.
func (r *Runner) BrokenCriteria(ctx context.Context, b board.Board, tip string) ([]journal.Finding, error) {
	// The tip is its own base here, so the criteria run on its files alone.
	sub, err := submission{board: b, base: tip, commit: tip}.read(ctx, r.repo)
	if err != nil {
		return nil, err
	}
	t := r.newTester(b, tip)
	defer t.close()
	suite, err := t.storedSuite(ctx, failedTests, nil)
	if err != nil {
		return nil, err
	}
	var findings []journal.Finding
	tried := map[board.Criterion]bool{}
	for _, s := range b.Sprints {
		for _, criterion := range s.Done {
			if criterion.Means != board.Run || tried[criterion] {
				continue
			}
			tried[criterion] = true
			run, err := verifyScript(ctx, change{submission: sub}, t, suites{before: suite, after: suite}, criterion.Text)
			if err != nil {
				return nil, err
			}
			if fault := scriptFault(criterion.Text, run.Result); fault != "" {
				problem := fmt.Sprintf("A later sprint has undone a criterion of %s: `%s` no longer holds.",
					s.ID, text.Line(criterion.Text, 200))
				findings = append(findings, failedCommandFinding(criterion.Text, fault, problem))
			}
		}
	}
	return findings, nil
}

// failedCommandFinding returns a finding whose repro is the command that failed. Only the user can excuse such a finding.
func failedCommandFinding(command, output, problem string) journal.Finding {
	return journal.Finding{
		File:       ".",
		Severity:   journal.Major,
		Problem:    problem,
		Repro:      command,
		Reproduced: journal.ReproFails,
		Output:     output,
		Harness:    true,
	}
}
