package gate

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/gate/gatetest"
	"bob/internal/workspace/git"
)

// The tests in this file need more than a case can describe, such as findings, other sprints, or a setup that fails.

// newFeature returns a fixture in which the worker has added alpha/lib.sh and its test to a shell project.
func newFeature(t *testing.T) *fixture {
	return newFixture(t, gatetest.Named(t, "rules/adds a feature"))
}

// submit adds files to the work, and reports them truthfully.
func (f *fixture) submit(files map[string]string) {
	commit := f.repo.write(f.commit(), files)
	changes, _ := f.repo.Changes(f.t.Context(), f.base(), commit)
	f.sprint.Verdicts.Submitted = &journal.WorkSubmitted{Commit: commit, Report: journal.WorkReport{Files: git.Paths(changes)}}
}

// wantCheck fails the test unless some check is as summarize writes it, such as "!paths", and says a phrase.
func wantCheck(t *testing.T, checks []journal.Check, summary, phrase string) {
	t.Helper()
	matches := func(c journal.Check) bool {
		return summarize([]journal.Check{c}) == summary && strings.Contains(c.Detail, phrase)
	}
	if !slices.ContainsFunc(checks, matches) {
		t.Errorf("no check %s says %q: %+v", summary, phrase, checks)
	}
}

func wantEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestFirstStage(t *testing.T) {
	for name, c := range map[string]struct {
		alter         func(*fixture)
		check, phrase string
	}{
		"an unreported file": {
			func(f *fixture) { f.sprint.Verdicts.Submitted.Report.Files = []string{"alpha/lib.sh"} },
			"!account", "changed but not named: alpha/lib_test.sh",
		},
		"an invented file": {
			func(f *fixture) { f.sprint.Verdicts.Submitted.Report.Files[0] = "suite.sh" },
			"!account", "named but not changed (or ignored by git): suite.sh",
		},
		"a file outside the paths": {
			func(f *fixture) { f.sprint.Paths = []string{"alpha/lib.sh"} },
			"!paths", "outside the sprint's paths: alpha/lib_test.sh",
		},
		"a conflict marker": {
			func(f *fixture) {
				f.sprint.Workspace.Conflicts = []string{"notes"}
				f.submit(map[string]string{"notes": "<<<<<<< " + strings.Repeat("a", 40) + "\n"})
			},
			"!conflict", "left in notes",
		},
		"no change": {
			func(f *fixture) { f.sprint.Verdicts.Submitted = &journal.WorkSubmitted{Commit: f.base()} },
			"!change", "nothing was changed",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFeature(t)
			c.alter(f)
			checks := f.check().Checks
			wantCheck(t, checks, c.check, c.phrase)
			wantEqual(t, "the suite ran", strings.Contains(summarize(checks), "suite"), false)
		})
	}
}

func TestInspectGoesOnAfterAFailure(t *testing.T) {
	f := newFeature(t)
	f.sprint.Paths = []string{"other"}
	f.sprint.Verdicts.Submitted.Report.Files = nil
	ran, err := f.runner.Inspect(t.Context(), f.board, f.sprint)
	must(t, err)
	wantEqual(t, "the checks", summarize(ran.Checks), "!paths hazard suite criterion red-first ?mutants")
	wantEqual(t, "advice for a worker", strings.Contains(ran.Checks[0].Detail, "call ask"), false)
}

func TestSetupThatFails(t *testing.T) {
	f := newFeature(t)
	f.board.Setup = "! test -d alpha"
	wantCheck(t, f.check().Checks, "!setup", "setup `! test -d alpha` exited 1")
	_, err := f.runner.runBaseline(t.Context(), f.board, f.commit())
	if _, ok := errors.AsType[*BaselineError](err); !ok {
		t.Errorf("the baseline's error is %v", err)
	}
}

// If setup installs a copy of the code, the tests still pass in the checkout after the code is reverted.
func TestRedFirstSeesPastAnInstalledCopy(t *testing.T) {
	f := newFeature(t)
	f.board.Setup = "rm -f installed; ! test -f alpha/lib.sh || cp alpha/lib.sh installed"
	f.submit(map[string]string{"alpha/lib_test.sh": `. ./installed && [ "$(twice 21)" = 42 ]`})
	wantCheck(t, f.check().Checks, "red-first", "sh.alpha/lib_test.sh")
}

func TestCriteriaEvidence(t *testing.T) {
	f := newFeature(t)
	f.sprint.Done = []board.Criterion{
		{Means: board.Run, Text: "true"}, {Means: board.Run, Text: "test -d alpha"}, {Means: board.Run, Text: "false"},
		{Means: board.Claim, Text: "It is fast."}, {Means: board.Manual, Text: "It looks right."},
	}
	var got []string
	for _, e := range f.check().Criteria {
		got = append(got, fmt.Sprint(e.Index, " ", e.State, " ", e.AtBase))
	}
	wantEqual(t, "the evidence", strings.Join(got, ", "), "0 verified true, 1 verified false, 2 false false, 4 unverifiable false")
}

func TestFixes(t *testing.T) {
	const repro = `. ./alpha/lib.sh; twice | grep -qx 0`
	code := "twice() { echo $((${1:-0} * 2)); }\n"
	for name, c := range map[string]struct {
		finding       journal.Finding
		fix           map[string]string
		check, phrase string
		repro         journal.Repro
	}{
		"with a test that failed": {
			finding: journal.Finding{File: "alpha/lib.sh", Repro: repro, Reproduced: journal.ReproFails},
			fix:     map[string]string{"alpha/lib.sh": code, "alpha/none_test.sh": repro},
			check:   "fix", phrase: "before it, sh.alpha/none_test.sh failed", repro: journal.ReproPasses,
		},
		"with no test": {
			finding: journal.Finding{File: "alpha/lib.sh"},
			fix:     map[string]string{"alpha/lib.sh": code},
			check:   "!fix", phrase: "has no regression test",
		},
		"with a test that always passed": {
			finding: journal.Finding{File: "alpha/lib.sh"},
			fix:     map[string]string{"alpha/lib.sh": code, "alpha/none_test.sh": "true"},
			check:   "!fix", phrase: "has no regression test",
		},
		"with no change": {finding: journal.Finding{File: "alpha/lib.sh"}, check: "!fix", phrase: "nothing has changed"},
		"in a document": {
			finding: journal.Finding{File: "README.md"},
			fix:     map[string]string{"README.md": "Call twice."},
			check:   "?fix", phrase: "no regression test applies",
		},
		"of a command that still fails": {
			finding: failedCommandFinding("false", "", ""),
			fix:     map[string]string{"alpha/lib.sh": code},
			check:   "!fix", phrase: "but the check `false` exited 1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFeature(t)
			finding := state.Finding{Finding: c.finding, Commit: f.commit(), Response: journal.Response{Action: journal.Fixed}}
			finding.ID = "F1"
			finding.Severity = journal.Major
			f.sprint.Verdicts.Findings = []state.Finding{finding}
			f.submit(c.fix)
			ran := f.check()
			wantCheck(t, ran.Checks, c.check, c.phrase)
			wantEqual(t, "the repro", ran.Repros["F1"], c.repro)
		})
	}
}

func TestMergeAfterOtherSprints(t *testing.T) {
	for name, c := range map[string]struct {
		other board.Sprint
		want  string
	}{
		"nothing breaks": {board.Sprint{HeldOut: []board.HeldOut{{Run: "true"}}}, "paths suite criterion held-out"},
		"a criterion breaks": {
			board.Sprint{Done: []board.Criterion{{Means: board.Run, Text: "! test -d alpha"}}},
			"paths suite criterion !criterion",
		},
		"a held-out breaks": {board.Sprint{HeldOut: []board.HeldOut{{Run: "! test -d alpha"}}}, "paths suite criterion !held-out"},
	} {
		t.Run(name, func(t *testing.T) {
			merged := newFeature(t).checkMerge(state.Sprint{Sprint: c.other})
			wantEqual(t, "the checks", summarize(merged.Checks), c.want)
			wantEqual(t, "the tests that passed", merged.Suite.Passed, 2)
		})
	}
}

func TestFinishedBranch(t *testing.T) {
	f := newFeature(t)
	f.board.E2E = "exit 3"
	f.board.Sprints[0].Done = []board.Criterion{{Means: board.Run, Text: "true"}, {Means: board.Run, Text: "exit 4"}}
	commands, err := f.runner.CheckChangedCommands(t.Context(), f.board, f.base(), f.commit())
	must(t, err)
	criteria, err := f.runner.BrokenCriteria(t.Context(), f.board, f.commit())
	must(t, err)
	var repros []string
	for _, finding := range slices.Concat(commands, criteria) {
		repros = append(repros, finding.Repro)
	}
	wantEqual(t, "the repros of the findings", strings.Join(repros, ", "), "exit 3, exit 4")
}

func TestStoredFailureIsRerunOnlyAfterAnAnswer(t *testing.T) {
	f := newFeature(t)
	f.submit(map[string]string{"alpha/lib_test.sh": "false"})
	log := f.runner.log.(*memoryLog)
	f.check()
	f.check()
	wantEqual(t, "stored results before an answer", len(log.events), 2)
	f.sprint.Steering.LastAnswerAt = 3
	f.check()
	wantEqual(t, "stored results after an answer", len(log.events), 3)
}
