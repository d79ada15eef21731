package audit

import (
	"testing"

	"bob/internal/base/llm"
	"bob/internal/evidence/verify/verifytest"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// newDispute returns a sprint whose worker has declined a finding that the critic then raised again.
func newDispute(t *testing.T, repro string) *fixture {
	f := newFixture(t)
	f.Add(llm.Critic, "reviewer", "birch", findsClamp(repro))
	f.submit(clamped)
	f.audit()
	f.submit(nil, declined)
	f.audit()
	return f
}

// wantRuling settles the dispute, and checks the verdict and who gave it.
func (f *fixture) wantRuling(verdict journal.Verdict, by string) {
	f.t.Helper()
	f.wantStage(state.Settle)
	settled, err := f.newAudit().Settle(f.t.Context())
	must(f.t, err)
	f.apply(settled)
	if got := f.sprint().Verdicts.Findings[0].Ruling; got.Verdict != verdict || got.By != by {
		f.t.Fatalf("the ruling is %q, want %s by %q", got, verdict, by)
	}
}

// wantUserMustDecide checks that the finding blocks the sprint, and that only the user can settle it.
func (f *fixture) wantUserMustDecide() {
	f.t.Helper()
	f.wantStage(state.StartRound)
	wantEqual(f.t, "the finding is deadlocked", f.sprint().Verdicts.Findings[0].Deadlocked(), true)
}

var overrulesByTheTask = verifytest.Verdict("contradicted", "Add alpha, with a test.")

func TestReproSettlesADispute(t *testing.T) {
	t.Run("upheld, and fixed", func(t *testing.T) {
		f := newDispute(t, "false")
		f.Add(llm.Manager, "boss", "cedar", overrulesByTheTask)
		f.wantRuling(journal.Upheld, journal.ByRepro)
		f.submit(correct, fixed)
		f.audit()
		f.wantStage(state.Merge)
		wantEqual(t, "the manager's calls", f.Calls("boss"), 0)
	})
	t.Run("upheld, and declined again", func(t *testing.T) {
		f := newDispute(t, "false")
		f.wantRuling(journal.Upheld, journal.ByRepro)
		f.submit(nil, declined)
		f.wantRuling(journal.Undecided, "")
		f.wantUserMustDecide()
	})
	t.Run("upheld, but beyond the task", func(t *testing.T) {
		f := newDispute(t, "false")
		f.Add(llm.Manager, "boss", "cedar", overrulesByTheTask)
		f.wantRuling(journal.Upheld, journal.ByRepro)
		f.submit(nil, journal.Response{ID: "F1", Action: journal.Declined, Reason: "The task is silent."})
		f.wantRuling(journal.Overruled, "boss")
		wantContains(t, f.Prompts("boss"), "Its repro fails", "The task is silent.")
	})
	t.Run("overruled", func(t *testing.T) {
		f := newDispute(t, "true")
		f.wantRuling(journal.Overruled, journal.ByRepro)
		f.wantStage(state.Merge)
		finding := f.sprint().Verdicts.Findings[0]
		wantEqual(t, "the status", finding.Status(), state.Declined)
		wantContains(t, finding.Ruling.String(), "overruled by its repro")
	})
	t.Run("not if it only prints", func(t *testing.T) {
		f := newDispute(t, "echo 0")
		f.wantRuling(journal.Undecided, "")
		f.wantUserMustDecide()
	})
}

func TestModelSettlesADispute(t *testing.T) {
	t.Run("overruled by the manager", func(t *testing.T) {
		f := newDispute(t, "")
		f.Add(llm.Manager, "boss", "cedar", overrulesByTheTask)
		f.wantRuling(journal.Overruled, "boss")
		f.wantStage(state.Merge)
		wantContains(t, f.Prompts("boss"), "twice -1 is 0.", "Negatives never occur.", "-lt 0")
	})
	t.Run("a manager of the author's family gives way to a third family", func(t *testing.T) {
		f := newDispute(t, "")
		f.Add(llm.Manager, "boss", "ash", overrulesByTheTask)
		f.Add(llm.Critic, "third", "cedar", verifytest.Verdict("supported", ""))
		f.wantRuling(journal.Upheld, "third")
		wantEqual(t, "the manager's calls", f.Calls("boss"), 0)
		f.submit(nil, declined)
		f.wantUserMustDecide()
		wantContains(t, f.sprint().Verdicts.Findings[0].Ruling.String(), "upheld by third")
	})
	for name, manager := range map[string]verifytest.Script{
		"is gone":       verifytest.Fail(llm.Permanent, "bad key"),
		"cannot decide": verifytest.Verdict("insufficient", ""),
	} {
		t.Run("so does a manager that "+name, func(t *testing.T) {
			f := newDispute(t, "")
			f.Add(llm.Manager, "boss", "elm", manager)
			f.Add(llm.Critic, "third", "cedar", verifytest.Verdict("contradicted", "[ $1 -lt 0 ] && echo 0"))
			f.wantRuling(journal.Overruled, "third")
		})
	}
	t.Run("an invented quote overrules nothing", func(t *testing.T) {
		f := newDispute(t, "")
		f.Add(llm.Critic, "third", "cedar", verifytest.Verdict("contradicted", "Negatives are out of scope."))
		f.wantRuling(journal.Undecided, "")
		f.wantUserMustDecide()
	})
}

func TestOnlyTheUsersAnswerCanBeQuoted(t *testing.T) {
	const answer = "Negatives are out of scope."
	for actor, want := range map[journal.Actor]journal.Ruling{
		journal.Person: {Verdict: journal.Overruled, By: "boss"},
		journal.Agent:  {Verdict: journal.Undecided},
	} {
		f := newDispute(t, "")
		f.Add(llm.Manager, "boss", "cedar", verifytest.Verdict("contradicted", answer))
		f.apply(journal.AnswerGiven{Text: answer, By: actor})
		f.audit()
		f.wantRuling(want.Verdict, want.By)
	}
}
