package audit

import (
	"testing"

	"bob/internal/base/llm"
	"bob/internal/evidence/verify/verifytest"
	"bob/internal/record/journal"
	"bob/internal/run/roletest"
)

func TestCriticAndReprosEachGetTheirOwnCheckout(t *testing.T) {
	const needsSetup = "test -e installed && ! test -e scratch && touch scratch && echo ready && exit 1"
	finding := func(problem string) args {
		return args{"file": "lib.sh", "line": 1, "severity": "major", "problem": problem, "repro": needsSetup}
	}
	f := newFixture(t)
	f.Add(llm.Critic, "reviewer", "birch", roletest.Turns(
		verifytest.Call("read", args{"path": "lib.sh"}),
		verifytest.Call("shell", args{"command": "touch scratch; ls -m"}),
		reports(finding("One."), finding("Two."))))
	f.submit(nil)
	pool, commit := roletest.NewPool(t, files{"lib.sh": "twice() { :; }\n"})
	a := f.newAudit()
	a.fakeWorkspace = nil
	a.Pool = pool
	a.Board.Setup = "touch installed"
	a.Sprint.Workspace.Base = commit
	a.Sprint.Verdicts.Submitted = &journal.WorkSubmitted{Commit: commit}

	audited, err := a.Run(t.Context())
	must(t, err)
	wantContains(t, f.Prompts("reviewer"), "twice() { :; }", "installed, lib.sh, scratch")
	wantEqual(t, "the number of findings", len(audited.Findings), 2)
	for _, finding := range audited.Findings {
		wantEqual(t, "the result", finding.Reproduced, journal.ReproFails)
		wantContains(t, finding.Output, "ready")
	}
}
