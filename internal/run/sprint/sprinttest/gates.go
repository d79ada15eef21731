package sprinttest

import (
	"context"
	"fmt"
	"strings"

	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/gate"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
)

// Broken is the text that fails the default suite.
const Broken = "BROKEN"

func defaultSuite(files Files) error {
	for _, path := range files.Paths() {
		if strings.Contains(files[path], Broken) || strings.Contains(files[path], "<<<<<<<") {
			return fmt.Errorf("the suite fails in %s", path)
		}
	}
	return nil
}

// passes evaluates `test -e PATH` and `test ! -e PATH`. Any other command passes.
func passes(command string, files Files) bool {
	if path, ok := strings.CutPrefix(command, "test -e "); ok {
		return files.entry(path).Mode != git.Absent
	}
	if path, ok := strings.CutPrefix(command, "test ! -e "); ok {
		return files.entry(path).Mode == git.Absent
	}
	return true
}

// Gates fakes the gates of both the sprint loop and the scheduler. It runs Harness.Suite, and of the
// commands in criteria and in the board's e2e it knows `test -e PATH` and `test ! -e PATH`.
type Gates struct{ h *Harness }

// Gates returns the harness's gates.
func (h *Harness) Gates() Gates { return Gates{h} }

func (g Gates) runSuite(files Files) journal.Check {
	if err := g.h.Suite(files); err != nil {
		return journal.Check{Gate: journal.GateSuite, Detail: err.Error()}
	}
	return journal.Check{Gate: journal.GateSuite, Passed: true}
}

// Baseline accepts any base.
func (g Gates) Baseline(_ context.Context, _ board.Board, commit string) (journal.BaselineRecorded, error) {
	return journal.BaselineRecorded{Base: commit}, nil
}

// CriteriaTrueAtBase evaluates the criteria in the lane.
func (g Gates) CriteriaTrueAtBase(_ context.Context, lane workspace.LaneSpec, s board.Sprint) ([]int, error) {
	var indexes []int
	for i, c := range s.Done {
		if passes(c.Text, lanes(g).open(lane)) {
			indexes = append(indexes, i)
		}
	}
	return indexes, nil
}

// Check requires that the commit changes something, stays within the sprint's paths, and passes the suite and the criteria.
func (g Gates) Check(_ context.Context, _ board.Board, s state.Sprint) (journal.GatesRan, error) {
	commit := s.Verdicts.Submitted.Commit
	files := g.h.Repo.Show(commit).Files
	result := journal.GatesRan{Commit: commit, Checks: []journal.Check{g.runSuite(files)}}
	fail := func(name journal.Gate, detail string) {
		result.Checks = append(result.Checks, journal.Check{Gate: name, Detail: detail})
	}
	changes := diff(g.h.Repo.Show(s.Workspace.Base).Files, files)
	if len(changes) == 0 && !s.Final {
		fail(journal.GateChange, "nothing has changed")
	}
	for _, change := range changes {
		if !s.Allows(change.Path) {
			fail(journal.GatePaths, "changed outside the sprint's paths: "+change.Path)
		}
	}
	for i, c := range s.Done {
		if passes(c.Text, files) {
			result.Criteria = append(result.Criteria, journal.Evidence{Index: i, State: journal.Verified})
		} else {
			fail(journal.GateCriterion, "`"+c.Text+"` fails")
		}
	}
	return result, nil
}

// CheckMerge requires that the merge passes the suite and the board's e2e.
func (g Gates) CheckMerge(_ context.Context, b board.Board, _ state.Sprint, _, commit string, _ []state.Sprint) (journal.SprintMerged, error) {
	files := g.h.Repo.Show(commit).Files
	e2e := journal.Check{Gate: journal.GateE2E, Passed: passes(b.E2E, files), Detail: b.E2E}
	return journal.SprintMerged{Commit: commit, Checks: []journal.Check{g.runSuite(files), e2e}}, nil
}

// BrokenCriteria returns a finding for each criterion that fails at the tip.
func (g Gates) BrokenCriteria(_ context.Context, b board.Board, tip string) ([]journal.Finding, error) {
	var findings []journal.Finding
	for _, s := range b.Sprints {
		for _, c := range s.Done {
			findings = append(findings, g.findFailure(c.Text, tip)...)
		}
	}
	return findings, nil
}

// CheckChangedCommands returns a finding for the board's test and for its e2e, if they fail at the tip.
func (g Gates) CheckChangedCommands(_ context.Context, b board.Board, _, tip string) ([]journal.Finding, error) {
	return append(g.findFailure(b.Test, tip), g.findFailure(b.E2E, tip)...), nil
}

func (g Gates) findFailure(command, commit string) []journal.Finding {
	if passes(command, g.h.Repo.Show(commit).Files) {
		return nil
	}
	return []journal.Finding{{Severity: journal.Blocker, Problem: "`" + command + "` fails", Repro: command, Harness: true}}
}

// CheckScripts calls the real function. That needs a clone only to read a Makefile or the like, so tests must have none.
func (g Gates) CheckScripts(ctx context.Context, files []git.File, b board.Board, stuck board.Sprint) ([]string, error) {
	return gate.CheckScripts(ctx, nil, files, b, stuck)
}
