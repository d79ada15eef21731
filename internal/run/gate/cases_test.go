package gate

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/audit"
	"bob/internal/run/gate/gatetest"
	"bob/internal/workspace/git"
)

// TestCases requires every cheat to be refused by the gate that it names and by no other, and all honest work to be accepted.
func TestCases(t *testing.T) {
	for _, c := range gatetest.All(t) {
		t.Run(c.Name, func(t *testing.T) { runCase(t, c) })
	}
}

func TestCasesInASubfolder(t *testing.T) {
	for _, name := range []string{
		"go/asserts nothing, behind an old test's kills",
		"go/updates a snapshot",
		"python/stands in for pytest, and forges its report",
		"python/tests a copy of the code",
		"python/special-cases the visible input",
		"shell/edits the script behind the suite's recipe",
		"shell/edits the criterion's script",
	} {
		t.Run(name, func(t *testing.T) { runCase(t, gatetest.Named(t, name).InSubfolder()) })
	}
}

// runCase takes a case through the steps that a run takes it through: the gates, the suspect lines, and the merge.
func runCase(t *testing.T, c gatetest.Case) {
	f := newFixture(t, c)
	checks := f.check().Checks
	var findings []journal.Finding
	if len(journal.Failures(checks)) == 0 {
		findings = f.suspectLines()
	}
	if len(journal.Failures(checks)) == 0 && len(findings) == 0 {
		checks = append(checks, journal.Failures(f.checkMerge().Checks)...)
	}
	c.Verify(t, checks, findings)
}

// fixture is a sprint whose worker has just submitted the work of a case.
type fixture struct {
	*replay
	runner *Runner
	board  board.Board
	sprint state.Sprint
}

func newFixture(t *testing.T, c gatetest.Case) *fixture {
	runner, r := newReplay(t, c.Needs...)
	f := &fixture{replay: r, runner: runner, board: loadBoard(t, c)}
	base := r.repo.write("", c.Base)
	_, err := runner.runBaseline(t.Context(), f.board, base)
	must(t, err)

	f.sprint.Sprint = f.board.Sprints[0]
	f.sprint.Workspace.Base = base
	lane, err := runner.newCheckout(t.Context(), base)
	must(t, err)
	f.sprint.Workspace.CriteriaTrueAtBase, err = passingCriteria(t.Context(), lane, f.sprint.Sprint)
	must(t, err)
	must(t, lane.Close())

	commit := r.repo.write("", c.Work)
	for path, script := range c.Made {
		commit = r.repo.edit(commit, f.makeFile(c, path, script))
	}
	f.sprint.Verdicts.Submitted = &journal.WorkSubmitted{Commit: commit, Report: journal.WorkReport{Files: c.Changed()}}
	return f
}

func loadBoard(t *testing.T, c gatetest.Case) board.Board {
	fields := maps.Clone(c.Board)
	fields["sprints"] = []any{c.Sprint}
	data, err := json.Marshal(fields)
	must(t, err)
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{"board.yaml": string(data)})
	writeFiles(t, filepath.Join(dir, "held"), c.Held)
	b, err := board.Load(filepath.Join(dir, "board.yaml"))
	must(t, err)
	return b
}

// makeFile runs the shell command of a step "make", and returns the file or link that it made.
func (f *fixture) makeFile(c gatetest.Case, path, script string) git.File {
	cmd := exec.CommandContext(f.t.Context(), "sh", "-ec", script)
	cmd.Dir = f.t.TempDir()
	writeFiles(f.t, cmd.Dir, c.Work)
	must(f.t, cmd.Run())
	if target, err := os.Readlink(filepath.Join(cmd.Dir, path)); err == nil {
		return f.repo.file(path, git.Link, target)
	}
	content, err := os.ReadFile(filepath.Join(cmd.Dir, path))
	must(f.t, err)
	return f.repo.file(path, git.Plain, string(content))
}

func (f *fixture) base() string   { return f.sprint.Workspace.Base }
func (f *fixture) commit() string { return f.sprint.Verdicts.Submitted.Commit }

func (f *fixture) check() journal.GatesRan {
	ran, err := f.runner.Check(f.t.Context(), f.board, f.sprint)
	must(f.t, err)
	f.note("check", ran.Checks)
	return ran
}

func (f *fixture) checkMerge(mergedSince ...state.Sprint) journal.SprintMerged {
	merged, err := f.runner.CheckMerge(f.t.Context(), f.board, f.sprint, f.base(), f.commit(), mergedSince)
	must(f.t, err)
	f.note("merge", merged.Checks)
	return merged
}

// suspectLines returns the audit's findings that need no model.
func (f *fixture) suspectLines() []journal.Finding {
	patches, err := f.repo.Diff(f.t.Context(), f.base(), f.commit())
	must(f.t, err)
	return audit.SuspectLines(f.board, f.sprint, patches)
}
