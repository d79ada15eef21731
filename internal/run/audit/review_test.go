package audit

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"bob/internal/base/llm"
	"bob/internal/evidence/verify/verifytest"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/roletest"
)

func TestAuthorsFamilyNeverReviews(t *testing.T) {
	f := newFixture(t)
	f.Add(llm.Critic, "sibling", "ash", approves)
	f.submit(correct)
	f.wantNoCritic()

	f.Add(llm.Critic, "gone", "birch", verifytest.Fail(llm.Permanent, "bad key"))
	f.wantNoCritic()

	f.Add(llm.Critic, "spare", "cedar", approves)
	wantEqual(t, "the critics", modelNames(f.audit().Critics), "spare")
	wantEqual(t, "the sibling's calls", f.Calls("sibling"), 0)
	f.wantStage(state.Merge)
}

func TestEachRequiredFamilyAudits(t *testing.T) {
	twoFamilies := func(t *testing.T, second verifytest.Script) *fixture {
		f := newFixture(t)
		f.families = 2
		f.Add(llm.Critic, "reviewer", "birch", approves)
		f.Add(llm.Critic, "cousin", "birch", approves)
		f.Add(llm.Critic, "second", "cedar", second)
		f.submit(clamped)
		return f
	}
	t.Run("both approve", func(t *testing.T) {
		f := twoFamilies(t, approves)
		wantEqual(t, "the critics", modelNames(f.audit().Critics), "reviewer second")
		wantEqual(t, "the cousin's calls", f.Calls("cousin"), 0)
		f.wantStage(state.Merge)
	})
	t.Run("one objects", func(t *testing.T) {
		f := twoFamilies(t, findsClamp(""))
		wantEqual(t, "the problem", f.audit().Findings[0].Problem, "twice -1 is 0.")
		f.wantStage(state.StartRound)
	})
	t.Run("one is gone", func(t *testing.T) { twoFamilies(t, verifytest.Fail(llm.Permanent, "bad key")).wantNoCritic() })
}

func TestDemotedCriticAnswersLast(t *testing.T) {
	f := newFixture(t)
	f.Add(llm.Critic, "careless", "birch", approves)
	f.Add(llm.Critic, "careful", "cedar", approves)
	f.submit(correct)
	a := f.newAudit()
	a.Demoted = []string{"careless"}
	audited, err := a.Run(t.Context())
	must(t, err)
	wantEqual(t, "the critics", modelNames(audited.Critics), "careful")
}

func TestUnreadableReplyIsNoApproval(t *testing.T) {
	twoReviews := func(req llm.Request) (llm.Reply, error) {
		reply, err := reports(clampFinding(""))(req)
		reply.Message.Calls = append(reply.Message.Calls, llm.ToolCall{ID: "second", Name: "review", Args: `{"findings": []}`})
		return reply, err
	}
	brokenJSON := func(req llm.Request) (llm.Reply, error) {
		reply, err := approves(req)
		reply.Message.Calls[0].Args = `{"findings": [`
		return reply, err
	}
	for name, critic := range map[string]verifytest.Script{
		"prose":                     verifytest.Prose,
		"broken JSON":               brokenJSON,
		"no list of findings":       verifytest.Call("review", args{}),
		"an unknown tool":           verifytest.Call("approve", args{}),
		"an unknown severity":       reports(args{"file": "a", "line": 1, "severity": "fatal", "problem": "It crashes."}),
		"a finding with no problem": reports(args{"file": "a", "line": 1, "severity": "major", "problem": " "}),
		"two reviews in one reply":  twoReviews,
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.Add(llm.Critic, "reviewer", "birch", critic)
			f.submit(correct)
			f.wantNoCritic()
		})
	}
}

func TestEmptyChangeStillNeedsACritic(t *testing.T) {
	f := newFixture(t)
	f.submit(nil)
	f.wantNoCritic()
}

func TestSameFilesGetTheSameVerdictForFree(t *testing.T) {
	f := newFixture(t)
	f.Add(llm.Critic, "reviewer", "birch", findsClamp(""))
	for range 2 {
		f.submit(clamped)
		audited, err := f.newAudit().Run(t.Context())
		must(t, err)
		wantEqual(t, "the number of findings", len(audited.Findings), 1)
	}
	wantEqual(t, "the critic's calls", f.Calls("reviewer"), 1)
}

func TestEveryChangedLineIsSeen(t *testing.T) {
	for name, tooMuch := range map[string]*llm.Failure{
		"overflow": {Class: llm.Overflow, Message: "too long"},
		"stall":    {Class: llm.Transient, Message: "stalled", Stalled: true},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			var mu sync.Mutex
			seen := ""
			refusals := 0
			f.Add(llm.Critic, "reviewer", "birch", func(req llm.Request) (llm.Reply, error) {
				mu.Lock()
				defer mu.Unlock()
				if req.Size() > 22_000 {
					refusals++
					return llm.Reply{}, tooMuch
				}
				seen += roletest.Text(req)
				return approves(req)
			})
			f.submit(files{"alpha/a.txt": table("a", 500), "alpha/b.txt": table("b", 300), "alpha/go.sum": "a pinned hash\n"})
			f.audit()
			f.wantStage(state.Merge)
			if refusals == 0 {
				t.Error("the whole change fitted, so nothing was split")
			}
			for row := range strings.Lines(table("a", 500) + table("b", 300)) {
				if !strings.Contains(seen, row) {
					t.Fatalf("no critic saw %q", row)
				}
			}
			wantContains(t, seen, "a lock file, not shown", "other critics have the rest")
			wantNone(t, seen, "a pinned hash")
		})
	}
}

func TestUnreviewedSliceIsNoApproval(t *testing.T) {
	f := newFixture(t)
	critic := f.Add(llm.Critic, "reviewer", "birch", func(req llm.Request) (llm.Reply, error) {
		if strings.Contains(roletest.Text(req), "row a.899 ") {
			return verifytest.Prose(req)
		}
		return approves(req)
	})
	critic.Context = 12_000
	f.submit(files{"alpha/a.txt": table("a", 900)})
	f.wantNoCritic()
}

func TestLaterAuditReadsOnlyWhatChanged(t *testing.T) {
	for name, c := range map[string]struct {
		rows    int
		between func(*fixture)
		whole   bool
	}{
		"of a large change":                 {500, func(*fixture) {}, false},
		"but all of a small one":            {20, func(*fixture) {}, true},
		"and all once a critic has written": {500, func(f *fixture) { f.addAuthor("birch") }, true},
		"and all after an answer":           {500, func(f *fixture) { f.apply(journal.AnswerGiven{Text: "Go on."}) }, true},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			var last string
			critic := func(req llm.Request) (llm.Reply, error) {
				last = roletest.Text(req)
				return findsClamp("")(req)
			}
			f.Add(llm.Critic, "reviewer", "birch", critic)
			f.Add(llm.Critic, "spare", "cedar", critic)
			f.submit(files{"alpha/lib.sh": clamped["alpha/lib.sh"], "alpha/a.txt": table("a", c.rows)})
			f.audit()
			c.between(f)
			f.submit(correct, fixed)
			f.audit()
			f.wantStage(state.Merge)
			wantContains(t, last, "F1 (major)", "The author says fixed: The clamp is gone.")
			wantEqual(t, "the table is shown again", strings.Contains(last, "row a."), c.whole)
			wantEqual(t, "the prompt says that it is partial", strings.Contains(last, "what has changed since"), !c.whole)
		})
	}
}

func TestDeclinedFindingIsShownWithItsCode(t *testing.T) {
	f := newFixture(t)
	f.Add(llm.Critic, "reviewer", "birch", findsClamp(""))
	f.submit(files{"alpha/lib.sh": clamped["alpha/lib.sh"], "alpha/a.txt": table("a", 500)})
	f.audit()
	f.submit(nil, declined)
	f.audit()
	wantContains(t, f.Prompts("reviewer"), "as it stands, for a finding\n  1  twice()", "The author says declined: Negatives never occur.")
	wantEqual(t, "the status", f.sprint().Verdicts.Findings[0].Status(), state.Declined)
}

func TestFindingsAreNormalized(t *testing.T) {
	f := newFixture(t)
	f.Add(llm.Critic, "reviewer", "birch", reports(args{"file": "./alpha//lib.sh", "line": -3, "severity": " Minor", "problem": " Odd. "}))
	f.submit(correct)
	want := journal.Finding{ID: "F1", File: "alpha/lib.sh", Severity: journal.Minor, Problem: "Odd."}
	wantEqual(t, "the finding", f.audit().Findings[0], want)
	f.wantStage(state.Merge)
}

func TestAssignIDs(t *testing.T) {
	earlier := []state.Finding{
		{Finding: journal.Finding{ID: "F1", File: "a", Problem: "one"}},
		{Finding: journal.Finding{ID: "F2", File: "a", Problem: "two"}},
	}
	found := func(problem string, severity journal.Severity, repeats string) newFinding {
		return newFinding{Finding: journal.Finding{File: "a", Problem: problem, Severity: severity}, repeats: repeats}
	}
	const major, minor = journal.Major, journal.Minor
	for name, c := range map[string]struct {
		found []newFinding
		want  string
	}{
		"new findings get the next numbers": {[]newFinding{found("x", major, ""), found("y", minor, "")}, "F3 major, F4 minor"},
		"a named repeat keeps its id":       {[]newFinding{found("reworded", major, "F2")}, "F2 major"},
		"so does one in the same words":     {[]newFinding{found("one", major, "")}, "F1 major"},
		"an unknown id is ignored":          {[]newFinding{found("x", major, "F9")}, "F3 major"},
		"an id is given only once":          {[]newFinding{found("x", major, "F1"), found("y", major, "F1")}, "F1 major, F3 major"},
		"a duplicate can make it serious":   {[]newFinding{found("x", minor, ""), found("x", major, "")}, "F3 major"},
		"a duplicate cannot make it minor":  {[]newFinding{found("x", major, ""), found("x", minor, "")}, "F3 major"},
	} {
		var got []string
		for _, f := range assignIDs(earlier, c.found) {
			got = append(got, fmt.Sprint(f.ID, " ", f.Severity))
		}
		wantEqual(t, name, strings.Join(got, ", "), c.want)
	}
}

func TestOnlyTheFirstSeriousReprosRun(t *testing.T) {
	findings := []args{{"file": "a", "line": 1, "severity": "minor", "problem": "Small.", "repro": "minor"}}
	for i := range maxRepros + 1 {
		findings = append(findings, args{"file": "a", "line": 1, "severity": "major", "problem": fmt.Sprint("Fault ", i), "repro": "false"})
	}
	f := newFixture(t)
	f.Add(llm.Critic, "reviewer", "birch", reports(findings...))
	f.submit(correct)
	got := f.audit().Findings
	wantEqual(t, "the repros that ran", strings.Join(f.workspace.repros, ""), strings.Repeat("false", maxRepros))
	wantEqual(t, "the result", got[1].Reproduced, journal.ReproFails)
	wantEqual(t, "the output", got[1].Output, "it went wrong")
	wantEqual(t, "the result beyond the limit", got[maxRepros+1].Reproduced, "")
}

func TestReviewOnceShowsWhetherABugIsCaught(t *testing.T) {
	f := newFixture(t)
	f.families = 2
	f.Add(llm.Critic, "reviewer", "birch", findsClamp("false"))
	f.submit(correct)
	f.workspace.commits["planted"] = clamped
	findings, critics, err := f.newAudit().ReviewOnce(t.Context(), "planted")
	must(t, err)
	wantEqual(t, "the critics", modelNames(critics), "reviewer")
	wantEqual(t, "the repros that ran", len(f.workspace.repros), 0)
	for bug, want := range map[journal.Mutant]bool{
		{File: "alpha/lib.sh", Line: 1 + maxLineDistance}: true,
		{File: "alpha/lib.sh", Line: 2 + maxLineDistance}: false,
		{File: "alpha/other.sh", Line: 1}:                 false,
	} {
		wantEqual(t, bug.String(), Bug{Mutant: bug}.CaughtBy(findings), want)
	}
}
