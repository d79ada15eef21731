package audit

import (
	"errors"
	"testing"

	"bob/internal/base/llm"
	"bob/internal/config/board"
	"bob/internal/evidence/verify/verifytest"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

const claim = "The README explains doubling."

// newClaimFixture returns a sprint with a claim, whose critic gives its verdict with a script.
func newClaimFixture(t *testing.T, verdict verifytest.Script) *fixture {
	f := newFixture(t, board.Criterion{Means: board.Claim, Text: claim})
	f.Add(llm.Critic, "reviewer", "birch", judges(verdict))
	f.workspace.commits["base"] = files{"old.txt": "Doubling came first.\n"}
	f.submit(files{
		"README.md":  "# Alpha\n\nCall twice to\n  double a number.\n",
		"board.yaml": "claim: " + claim + "\n",
		"notes.txt":  "Not named in the claim.\n",
		"old.txt":    "Doubling came first.\n",
	})
	return f
}

func TestClaimIsVerifiedByARealQuote(t *testing.T) {
	f := newClaimFixture(t, verifytest.Verdict("supported", "Call twice to double a number."))
	evidence := f.audit().Criteria[0]
	f.wantStage(state.Merge)
	wantEqual(t, "the index", evidence.Index, 1)
	wantContains(t, evidence.Reason, "README.md:3: ")
	wantContains(t, f.Prompts("reviewer"), "README.md:\n```\n# Alpha", "you can read them: notes.txt")
	for commit, want := range map[string]bool{"commit1": true, "base": false} {
		found, err := QuoteInCommit(t.Context(), f.workspace, commit, evidence)
		must(t, err)
		wantEqual(t, "the quote is in "+commit, found, want)
	}
}

func TestQuoteMayComeFromAnUnchangedFileThatTheCriticNames(t *testing.T) {
	verdict := args{"verdict": "supported", "quote": "Doubling came first.", "file": "./old.txt", "reason": "It says so."}
	f := newClaimFixture(t, verifytest.Call("verdict", verdict))
	wantEqual(t, "the file", f.audit().Criteria[0].File, "old.txt")
}

func TestUnsupportedClaimGoesBackToTheWorker(t *testing.T) {
	for _, outcome := range []string{"contradicted", "insufficient"} {
		f := newClaimFixture(t, verifytest.Verdict(outcome, ""))
		wantEqual(t, "the evidence", f.audit().Criteria[0], journal.Evidence{Index: 1, State: journal.False, Reason: outcome + ": So it reads."})
		f.wantStage(state.StartRound)
	}
}

func TestClaimIsNotVerifiedWithoutARealQuote(t *testing.T) {
	for name, verdict := range map[string]verifytest.Script{
		"no quote":          verifytest.Verdict("supported", ""),
		"an invented quote": verifytest.Verdict("supported", "Doubling is explained here."),
		"the board":         verifytest.Call("verdict", args{"verdict": "supported", "quote": claim, "file": "board.yaml", "reason": "Yes."}),
		"prose":             verifytest.Prose,
	} {
		t.Run(name, func(t *testing.T) { newClaimFixture(t, verdict).wantNoCritic() })
	}
}

func TestFailureToReadTheQuoteIsAnError(t *testing.T) {
	f := newClaimFixture(t, verifytest.Verdict("supported", "Call twice to double a number."))
	_, err := f.newAudit().Run(t.Context())
	must(t, err)

	// On a replay, the prompt reads the two files that changed. The next read is the one that confirms the recorded verdict.
	f.workspace.readsLeft = 2
	f.workspace.readErr = errors.New("git was interrupted")
	if _, err := f.newAudit().Run(t.Context()); !errors.Is(err, f.workspace.readErr) {
		t.Errorf("got the error %v", err)
	}
}
