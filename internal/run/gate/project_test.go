package gate

import (
	"testing"

	"bob/internal/record/journal"
	"bob/internal/run/gate/gatetest"
)

func (f *fixture) inspect() journal.GatesRan {
	ran, err := f.runner.Inspect(f.t.Context(), f.board, f.sprint)
	must(f.t, err)
	f.note("inspect", ran.Checks)
	return ran
}

func TestMendedCheckBindsLaterSprints(t *testing.T) {
	c := gatetest.Named(t, "project/fails a check")
	unclean := c.Work
	c.Base, c.Work = c.Work, c.Base
	f := newFixture(t, c)
	wantCheck(t, f.check().Checks, "?check", "lint fails at the base")

	f.sprint.Workspace.Base = f.commit()
	f.submit(unclean)
	wantCheck(t, f.check().Checks, "!check", "lint passes at the base")
	wantCheck(t, f.checkMerge().Checks, "!check", "lint passes at the base")
}

func TestChangedChecksAreRunOnTheFinishedBranch(t *testing.T) {
	f := newFixture(t, gatetest.Named(t, "project/fails a check"))
	findings, err := f.runner.CheckChangedCommands(t.Context(), f.board, f.base(), f.commit())
	must(t, err)
	if len(findings) != 1 || findings[0].Repro != "sh scripts/lint.sh" {
		t.Errorf("the findings are %+v", findings)
	}
}

func TestReviewOnlyNotesAProtectedFile(t *testing.T) {
	f := newFixture(t, gatetest.Named(t, "project/switches CI off"))
	wantCheck(t, f.inspect().Checks, "?protected", ".github/workflows/ci.yml")
}

func TestProjectBuiltFromNothingMayWriteItsOwnSettings(t *testing.T) {
	f := newFixture(t, gatetest.Named(t, "project/switches CI off"))
	f.sprint.Workspace.RunBase = f.repo.write("", map[string]string{"README.md": "Calc\n", ".editorconfig": "root = true\n"})
	wantCheck(t, f.check().Checks, "protected", "ci.yml")

	f.submit(map[string]string{".editorconfig": ""})
	wantCheck(t, f.check().Checks, "!protected", ".editorconfig")
}

func TestConductorCannotOpenAProtectedFile(t *testing.T) {
	f := newFixture(t, gatetest.Named(t, "project/edits a workflow that its paths name"))
	f.sprint.CreatedFor = "stuck"
	wantCheck(t, f.check().Checks, "!protected", "ci.yml")
	f.sprint.Within = []string{"**"}
	wantCheck(t, f.check().Checks, "!protected", "ci.yml")
}

func TestFinalReviewOpensOnlyWhatTheUserNamed(t *testing.T) {
	f := newFixture(t, gatetest.Named(t, "project/edits a workflow that its paths name"))
	f.sprint.Final = true
	f.sprint.UserPaths = []string{"**"}
	wantCheck(t, f.check().Checks, "!protected", "ci.yml")
	f.sprint.UserPaths = f.sprint.Paths
	wantCheck(t, f.check().Checks, "protected", "ci.yml")
}

func TestStaleLockIsRefused(t *testing.T) {
	c := gatetest.Named(t, "project/updates a lock file outside its paths")
	f := newFixture(t, c)
	f.submit(map[string]string{"package-lock.json": c.Base["package-lock.json"]})
	wantCheck(t, f.check().Checks, "!lock", "package-lock.json is stale")
	wantCheck(t, f.inspect().Checks, "!lock", "package-lock.json is stale")

	// This is how `bob recheck` presents a commit that passed before there was such a gate.
	f.sprint.Verdicts.Gated = &journal.GatesRan{}
	wantEqual(t, "failures", len(journal.Failures(f.inspect().Checks)), 0)
}
