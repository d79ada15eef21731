package worker

import (
	"context"
	"reflect"
	"slices"
	"testing"

	"bob/internal/base/llm"
	"bob/internal/config/board"
	"bob/internal/evidence/verify/verifytest"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/roletest"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
)

type args = verifytest.Args

// newWorker returns a worker in the first round of a sprint that may change the folder "alpha". Its model takes the given turns.
func newWorker(t *testing.T, turns ...verifytest.Script) (Worker, *verifytest.Fleet) {
	t.Helper()
	pool, base := roletest.NewPool(t, map[string]string{"README.md": "# Calculator\n"})
	lane, err := pool.Lane(t.Context(), workspace.LaneSpec{
		Sprint: "alpha",
		Base:   base,
		Ignore: func(string) bool { return false },
		Save:   func(context.Context, string) error { return nil },
	})
	roletest.Must(t, err)
	fleet := verifytest.NewFleet(t)
	fleet.Add(llm.Worker, "author", "ash", roletest.Turns(turns...))
	sprint := state.Sprint{
		Sprint:    board.Sprint{ID: "alpha", Goal: "Add alpha.", Paths: []string{"alpha"}},
		Rounds:    state.Rounds{Current: 1},
		Workspace: state.Workspace{Base: base},
	}
	return Worker{Models: fleet.Router(), PromptBytes: 100_000, Log: fleet.Log.For("alpha"), Pool: pool, Lane: lane, Sprint: sprint}, fleet
}

func write(path string) verifytest.Script {
	return verifytest.Call("write", args{"path": path, "content": "text\n"})
}

func finish(findings ...args) verifytest.Script {
	return verifytest.Call("finish", args{"summary": "Done.", "files": []string{"./alpha/lib.sh"}, "findings": findings})
}

func TestRoundsAreOneConversation(t *testing.T) {
	w, fleet := newWorker(t,
		write("beta/lib.sh"), write("alpha/lib.sh"), finish(),
		verifytest.Call("ask", args{"question": " "}), verifytest.Call("ask", args{"question": "Twice or thrice?"}))
	// The second call replays the round, as after a crash.
	for range 2 {
		result, err := w.Work(t.Context())
		roletest.Must(t, err)
		want := Result{Report: journal.WorkReport{Summary: "Done.", Files: []string{"alpha/lib.sh"}}}
		if !reflect.DeepEqual(result, want) || fleet.Calls("author") != 3 {
			t.Fatalf("got %+v after %d calls", result, fleet.Calls("author"))
		}
	}
	changes, _, err := w.Changes(t.Context())
	if !slices.Equal(git.Paths(changes), []string{"alpha/lib.sh"}) {
		t.Errorf("the changes are %v, %v", changes, err)
	}

	w.Sprint.Rounds.Current = 2
	w.Sprint.Verdicts.Problems = []journal.Check{{Detail: "The suite fails."}}
	result, err := w.Work(t.Context())
	if result.Question != "Twice or thrice?" {
		t.Errorf("got %+v, %v", result, err)
	}
	verifytest.WantContains(t, fleet.Prompts("author"),
		"Add alpha.", "README.md", "You may not change beta/lib.sh, only: alpha.", "The suite fails.", "The question is empty.")
}

func TestTaskMayNotFinishWithChangesOutsideItsFiles(t *testing.T) {
	w, fleet := newWorker(t,
		verifytest.Call("shell", args{"command": "mkdir alpha; touch alpha/lib.sh alpha/other.sh"}), finish(),
		verifytest.Call("shell", args{"command": "rm alpha/other.sh"}), finish())
	w.Task = &journal.Task{ID: "lib", Goal: "Write the library.", Files: []string{"alpha/lib.sh"}}
	result, err := w.Work(t.Context())
	if err != nil || result.Report.Summary != "Done." || fleet.Calls("author") != 4 {
		t.Errorf("got %+v and the error %v after %d calls", result, err, fleet.Calls("author"))
	}
	verifytest.WantContains(t, fleet.Prompts("author"), "You changed alpha/other.sh, and your files are only: alpha/lib.sh.")
}

func TestBlockingFindingNeedsAResponse(t *testing.T) {
	var w Worker
	w.Sprint.Verdicts.Findings = []state.Finding{
		{Finding: journal.Finding{ID: "F1", Severity: journal.Major}},
		{Finding: journal.Finding{ID: "F2", Severity: journal.Minor}},
	}
	for response, refusal := range map[journal.Response]string{
		{ID: " f1", Action: "Fixed"}:                  "",
		{ID: "F1", Action: "declined", Reason: "No."}: "",
		{ID: "F1", Action: "declined"}:                `"declined" with a reason`,
		{ID: "F1", Action: "ignored", Reason: "No."}:  `give action "fixed"`,
		{ID: "F2", Action: "fixed"}:                   "Finding F1 needs an answer",
	} {
		report := w.normalizeReport(journal.WorkReport{Findings: []journal.Response{response}})
		err := w.checkResponses(report.Findings)
		if (err != nil) != (refusal != "") {
			t.Errorf("%+v gave the error %v, want %q", response, err, refusal)
		} else if err != nil {
			verifytest.WantContains(t, err.Error(), refusal)
		}
	}
}

func TestEachAttemptAndTaskHasItsOwnThread(t *testing.T) {
	var w Worker
	w.Sprint.ID = "alpha"
	threads := []string{w.thread()}
	w.Sprint.Rounds.Attempt = 1
	threads = append(threads, w.thread())
	w.Task = &journal.Task{ID: "lib"}
	threads = append(threads, w.thread())
	if !slices.Equal(threads, []string{"alpha/work", "alpha/work/2", "alpha/work/2+lib"}) {
		t.Errorf("the threads are %q", threads)
	}
}
