package dashboard

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"bob/internal/base/llm"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	rt "bob/internal/report/reporttest"
	"bob/internal/report/status"
	"bob/internal/workspace/git"
)

func TestConcernsAreSharedAndOrdered(t *testing.T) {
	run := rt.Start(rt.Sprint("a"), rt.Sprint("b"), rt.Sprint("c"), rt.Sprint("d"), rt.Sprint("e"), rt.Sprint("f"), rt.Sprint("g"))
	run.Green("a", journal.Finding{ID: "F1", Severity: journal.Minor, Problem: "typo"})
	run.Audit("b", journal.Finding{ID: "F1", Severity: journal.Major, Problem: "declined"},
		journal.Finding{ID: "F2", Severity: journal.Major, Problem: "open"})
	run.Add("b",
		journal.GatesRan{Commit: "work", Criteria: []journal.Evidence{{State: journal.Unverifiable}}},
		journal.DisputesSettled{Rulings: []journal.Ruling{{ID: "F1", Verdict: journal.Overruled}}},
		journal.SprintHalted{Why: journal.Stalemate, Text: "Who is right?"})
	run.Add("c", journal.SprintHalted{Why: journal.BudgetSpent, Text: "--run-usd"})
	run.Add("d", journal.SprintHalted{Why: journal.BudgetSpent, Text: "--run-usd again", Next: journal.USD(20)})
	run.Add("e", journal.SprintHalted{Why: journal.NoModel, Text: "no worker"})
	run.Add("f", journal.SprintHalted{Why: journal.NoModel, Text: "no critic"})
	run.Add("g", journal.SprintHalted{Why: journal.NoModel, Text: "no worker"})

	var got string
	concerns := Concerns(status.Of(run.State(), false))
	for _, c := range concerns {
		got += fmt.Sprintln(c.Kind, c.Sprints, c.Text, c.Blocks())
	}
	rt.Equal(t, "concerns", got, `interrupted [] its process was killed true
question [b] Who is right? true
budget [c d] --run-usd true
no_model [e g] no worker true
no_model [f] no critic true
unfixed [b] declined false
unverifiable [b] test b false
unfixed [a] typo false
`)
	rt.Equal(t, "findings that an answer may overrule", fmt.Sprint(len(concerns[1].Findings), concerns[1].Findings[0].ID), "1F2")
	rt.Equal(t, "the raise for both sprints", concerns[2].Raise.Amount(), "30")
}

func TestTimelineCountsOnlyWorkingTime(t *testing.T) {
	run := rt.Start(rt.Sprint("a"))
	after := func(d time.Duration, sprint string, event journal.Event) {
		run.Wait(d)
		run.Add(sprint, event)
	}
	after(0, "a", journal.RoundStarted{Round: 1})
	after(10*time.Second, "a", journal.SprintHalted{Why: journal.Asked})
	after(time.Hour, "", journal.Warned{})
	after(0, "", journal.ProcessEnded{})
	after(time.Hour, "a", journal.AnswerGiven{})
	after(time.Hour, "", journal.ProcessStarted{})
	after(5*time.Second, "a", journal.WorkSubmitted{Commit: "work"})
	// The process is killed here, and so records no end.
	after(time.Hour, "", journal.RunResumed{})
	after(0, "", journal.ProcessStarted{})
	after(2*time.Second, "a", journal.GatesRan{Commit: "work", Checks: []journal.Check{{Passed: true}}})

	b := newTimelineBuilder()
	folded := state.Fold("r", nil)
	for _, entry := range run.Entries {
		folded.Apply(entry)
		b.add(entry, folded)
	}
	rt.Equal(t, "seconds", b.Seconds, 17)
	rt.Equal(t, "spans", fmt.Sprint(b.Spans),
		"[{ gates 0 0 0} {a work 1 0 10} {a waiting 1 10 10} {a work 1 10 15} {a gates 1 15 17} {a audit 1 17 17}]")
}

func TestPagesOfARunAndItsSprints(t *testing.T) {
	run := rt.Start(rt.Sprint("a"), rt.Sprint("b", "a"))
	run.Call("b", llm.Worker, rt.Worker, 0.5)
	reply := llm.Message{From: llm.Assistant, Text: "Hello."}
	run.Add("b",
		journal.RoundStarted{Round: 2, Base: "base"},
		journal.MessageAdded{InThread: journal.InThread{Thread: "b/worker"}, Message: reply, By: rt.Worker},
		journal.WorkSubmitted{Commit: "work"},
		journal.GatesRan{Commit: "work", Checks: []journal.Check{{Gate: journal.GateSuite, Detail: "first\nsecond", Private: "third"}}},
		journal.SprintHalted{Why: journal.Asked, Text: "Up?"})
	for range maxLogLines {
		run.Add("a", journal.Warned{Text: "noise"})
	}
	log := run.Log(t)
	page, err := LoadRun(t.Context(), log, true)
	rt.Equal(t, "error", err, nil)
	rt.Equal(t, "needs", fmt.Sprint(page.Needs), "map[a:[] b:[a]]")
	rt.Equal(t, "log lines", len(page.Log), maxLogLines)
	rt.Equal(t, "last call", page.Health[0].ModelRef, rt.Worker)

	page.RepoDir = t.TempDir()
	b, found := page.Sprint(t.Context(), "b")
	if !found || len(b.Log) != 4 {
		t.Fatalf("found is %v, with the log %v", found, b.Log)
	}
	rt.Equal(t, "cost", b.Receipts.Metered.String(), "$0.50")
	rt.Equal(t, "concern", b.Concerns[0].Text, "Up?")
	rt.Equal(t, "the gates' line", b.Log[2],
		Line{At: b.Log[2].At, Sprint: "b", Round: 2, Tone: "bad", Text: "refused by the gates", Detail: "suite: first\nsecond\nthird\n"})
	rt.Equal(t, "the diff is missing", strings.HasPrefix(b.Diff.Missing, "The change cannot be read from /repo"), true)

	review, _ := page.Sprint(t.Context(), state.FinalReview)
	rt.Equal(t, "the review's receipts", review.Receipts, page.Receipts.Review)
	_, found = page.Sprint(t.Context(), "absent")
	rt.Equal(t, "an unknown sprint is found", found, false)

	transcript, err := LoadTranscript(t.Context(), log, "b/worker")
	rt.Equal(t, "error", err, nil)
	rt.Equal(t, "transcript", fmt.Sprint(transcript.Messages), "[{assistant author Hello. []}]")
}

func parsePatch(t *testing.T, patch string) git.Patch {
	t.Helper()
	files, _, err := gitdiff.Parse(strings.NewReader(patch))
	if err != nil || len(files) != 1 {
		t.Fatalf("got %d files and the error %v", len(files), err)
	}
	return git.Patch{File: files[0]}
}

func TestDiffLinesAreNumberedAndLimited(t *testing.T) {
	patch := parsePatch(t, "diff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -7,2 +7,2 @@\n same\n-old\n+new\r\n")
	whole := newFile(patch, 4)
	rt.Equal(t, "lines", fmt.Sprint(whole.Lines), "[{@ 0 @@ -7,2 +7,2 @@} {  7 same} {- 0 old} {+ 8 new}]")
	rt.Equal(t, "truncated at exactly the limit", whole.Truncated, false)
	cut := newFile(patch, 2)
	rt.Equal(t, "lines, truncated, added, removed", fmt.Sprint(len(cut.Lines), cut.Truncated, cut.Added, cut.Removed), "2 true 1 1")
}

func TestFileNotes(t *testing.T) {
	for header, want := range map[string]string{
		"a/x b/x\nnew file mode 100644\n":                                        "new",
		"a/x b/x\nnew file mode 120000\n":                                        "new mode 120000",
		"a/x b/x\nnew file mode 100644\nBinary files /dev/null and b/x differ\n": "new binary",
		"a/x b/x\ndeleted file mode 100644\n":                                    "deleted",
		"a/x b/x\nold mode 100755\nnew mode 100644\n":                            "mode 100644",
		"a/x b/y\nrename from x\nrename to y\n":                                  "was x",
	} {
		rt.Equal(t, header, fileNote(parsePatch(t, "diff --git "+header)), want)
	}
}
