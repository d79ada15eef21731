package audit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"bob/internal/base/llm"
	"bob/internal/config/board"
	"bob/internal/config/project"
	"bob/internal/evidence/verify/verifytest"
	"bob/internal/model/route"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/roletest"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
)

type (
	files = map[string]string
	args  = verifytest.Args
)

var (
	must         = roletest.Must
	wantContains = verifytest.WantContains
	wantNone     = verifytest.WantNone
)

// memoryWorkspace is a commitWorkspace without git or a sandbox.
type memoryWorkspace struct {
	commits map[string]files
	// If readErr is set, Read returns it once readsLeft more reads have succeeded.
	readErr   error
	readsLeft int
	// repros lists the repros that were run.
	repros []string
}

func (w *memoryWorkspace) Tree(_ context.Context, commit string) (string, error) {
	return fmt.Sprint(w.commits[commit]), nil
}

// Files uses each file's content as its id.
func (w *memoryWorkspace) Files(_ context.Context, commit string) ([]git.File, error) {
	var all []git.File
	for _, path := range slices.Sorted(maps.Keys(w.commits[commit])) {
		all = append(all, git.File{Path: path, Mode: git.Plain, ID: w.commits[commit][path]})
	}
	return all, nil
}

func (w *memoryWorkspace) Read(_ context.Context, f git.File) (string, error) {
	if w.readErr != nil {
		if w.readsLeft == 0 {
			return "", w.readErr
		}
		w.readsLeft--
	}
	return f.ID, nil
}

// Changes finds the files that were added or changed, and not those that were removed.
func (w *memoryWorkspace) Changes(ctx context.Context, from, to string) ([]git.Change, error) {
	all, err := w.Files(ctx, to)
	var changes []git.Change
	for _, f := range all {
		if old, existed := w.commits[from][f.Path]; !existed || old != f.ID {
			changes = append(changes, git.Change{File: f})
		}
	}
	return changes, err
}

func (w *memoryWorkspace) Diff(ctx context.Context, from, to string) ([]git.Patch, error) {
	changes, err := w.Changes(ctx, from, to)
	var patches []git.Patch
	for _, c := range changes {
		patches = append(patches, patchOf(c.Path, w.commits[from][c.Path], c.ID))
	}
	return patches, err
}

// patchOf returns a patch with one hunk, which replaces all lines from the first that differs.
func patchOf(path, before, after string) git.Patch {
	removed := slices.Collect(strings.Lines(before))
	added := slices.Collect(strings.Lines(after))
	common := 0
	for common < min(len(removed), len(added)) && removed[common] == added[common] {
		common++
	}
	hunk := &gitdiff.TextFragment{NewPosition: int64(common + 1)}
	for _, line := range removed[common:] {
		hunk.Lines = append(hunk.Lines, gitdiff.Line{Op: gitdiff.OpDelete, Line: line})
	}
	for _, line := range added[common:] {
		hunk.Lines = append(hunk.Lines, gitdiff.Line{Op: gitdiff.OpAdd, Line: line})
	}
	return git.Patch{File: &gitdiff.File{NewName: path, IsNew: before == "", TextFragments: []*gitdiff.TextFragment{hunk}}}
}

func (w *memoryWorkspace) Checkout(context.Context, string) (*workspace.Checkout, error) {
	return nil, errors.New("this workspace has no checkouts")
}

// RunRepro understands the scripts "true" and "echo TEXT". Any other fails.
func (w *memoryWorkspace) RunRepro(_ context.Context, _ string, _ project.Project, repro string) (journal.Repro, string, error) {
	w.repros = append(w.repros, repro)
	if output, ok := strings.CutPrefix(repro, "echo "); ok {
		return journal.ReproPasses, output, nil
	}
	if repro == "true" {
		return journal.ReproPasses, "", nil
	}
	return journal.ReproFails, "it went wrong", nil
}

// fixture takes the sprint "alpha" through rounds, with the real fold and router. Its worker is of the family "ash".
type fixture struct {
	*verifytest.Fleet
	t         *testing.T
	run       *state.Run
	workspace *memoryWorkspace
	families  int
}

// newFixture returns a run whose sprint has one run criterion, followed by the given criteria.
func newFixture(t *testing.T, criteria ...board.Criterion) *fixture {
	f := &fixture{
		Fleet:     verifytest.NewFleet(t),
		t:         t,
		run:       state.Fold("run", nil),
		workspace: &memoryWorkspace{commits: map[string]files{"base": {}}},
	}
	done := append([]board.Criterion{{Means: board.Run, Text: "sh alpha/lib_test.sh"}}, criteria...)
	alpha := board.Sprint{ID: "alpha", Goal: "Add alpha, with a test.", Paths: []string{"alpha"}, Done: done}
	f.apply(journal.RunStarted{Board: board.Board{Sprints: []board.Sprint{alpha}}})
	f.addAuthor("ash")
	return f
}

func (f *fixture) apply(events ...journal.Event) {
	for _, e := range events {
		f.run.Apply(journal.Entry{Seq: f.run.Seq + 1, Sprint: "alpha", Event: e})
	}
}

func (f *fixture) addAuthor(family string) {
	f.apply(journal.CallStarted{Call: "call", Role: llm.Worker, ModelRef: journal.ModelRef{Family: family}}, journal.CallEnded{Call: "call"})
}

func (f *fixture) sprint() state.Sprint {
	s, _ := f.run.Sprint("alpha")
	return s
}

// submit plays a round in which the worker writes some files and responds to findings, and the gates pass.
func (f *fixture) submit(written files, responses ...journal.Response) {
	s := f.sprint()
	round := s.Rounds.Current + 1
	commit := fmt.Sprint("commit", round)
	all := files{}
	maps.Copy(all, f.workspace.commits[s.Workspace.Tree])
	maps.Copy(all, written)
	f.workspace.commits[commit] = all
	f.apply(journal.RoundStarted{Round: round, Base: "base"},
		journal.WorkSubmitted{Commit: commit, Tree: commit, Report: journal.WorkReport{Findings: responses}},
		journal.GatesRan{Commit: commit, Checks: []journal.Check{{Passed: true}}, Criteria: []journal.Evidence{{State: journal.Verified}}})
}

func (f *fixture) newAudit() Audit {
	return Audit{
		Models:        f.Router(),
		Families:      f.families,
		Log:           f.Log.For("alpha"),
		Board:         f.run.Board,
		BoardFile:     "board.yaml",
		Sprint:        f.sprint(),
		fakeWorkspace: f.workspace,
	}
}

// audit audits the submitted commit, and folds the result in.
func (f *fixture) audit() journal.CommitAudited {
	f.t.Helper()
	audited, err := f.newAudit().Run(f.t.Context())
	must(f.t, err)
	f.apply(audited)
	return audited
}

// wantNoCritic checks that the audit fails for lack of a critic, and that its result could not pass for an approval.
func (f *fixture) wantNoCritic() {
	f.t.Helper()
	audited, err := f.newAudit().Run(f.t.Context())
	if _, ok := errors.AsType[*route.NoModelError](err); !ok || len(audited.Critics) > 0 {
		f.t.Fatalf("got %+v and the error %v, want that no critic is left", audited, err)
	}
}

func (f *fixture) wantStage(want state.Stage) {
	f.t.Helper()
	if s := f.sprint(); s.Stage() != want {
		f.t.Fatalf("the stage is %s, want %s; the findings are %+v", s.Stage(), want, s.Verdicts.Findings)
	}
}

func wantEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func modelNames(models []journal.ModelRef) string {
	var names []string
	for _, m := range models {
		names = append(names, m.Model)
	}
	return strings.Join(names, " ")
}

// reports returns a critic that always reports the same findings.
func reports(findings ...args) verifytest.Script {
	return verifytest.Call("review", args{"findings": append([]args{}, findings...)})
}

var approves = reports()

// judges returns a critic that approves every change, and answers a request for a verdict with a script.
func judges(verdict verifytest.Script) verifytest.Script {
	return func(req llm.Request) (llm.Reply, error) {
		if req.Tools[0].Name == "verdict" {
			return verdict(req)
		}
		return approves(req)
	}
}

// clampFinding returns the finding that fits the files clamped.
func clampFinding(repro string) args {
	return args{"file": "alpha/lib.sh", "line": 1, "severity": "major", "problem": "twice -1 is 0.", "repro": repro}
}

// findsClamp returns a critic that reports the clamp whenever it is shown that code.
func findsClamp(repro string) verifytest.Script {
	return func(req llm.Request) (llm.Reply, error) {
		if strings.Contains(roletest.Text(req), "+twice() { [ $1 -lt 0 ]") {
			return reports(clampFinding(repro))(req)
		}
		return approves(req)
	}
}

var (
	correct  = files{"alpha/lib.sh": "twice() { echo $(($1 * 2)); }\n"}
	clamped  = files{"alpha/lib.sh": "twice() { [ $1 -lt 0 ] && echo 0 || echo $(($1 * 2)); }\n"}
	fixed    = journal.Response{ID: "F1", Action: journal.Fixed, Reason: "The clamp is gone."}
	declined = journal.Response{ID: "F1", Action: journal.Declined, Reason: "Negatives never occur."}
)

// table returns a text of numbered rows.
func table(name string, rows int) string {
	var b strings.Builder
	for i := range rows {
		fmt.Fprintf(&b, "row %s.%d of the table\n", name, i)
	}
	return b.String()
}
