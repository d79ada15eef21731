package audit

import (
	"errors"
	"maps"
	"strings"
	"testing"

	"bob/internal/base/llm"
	"bob/internal/config/board"
	"bob/internal/evidence/verify/verifytest"
	"bob/internal/model/route"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// merge adds a sprint to a branch, in which a family has written some files. It returns the sprint, which the test may change.
func (f *fixture) merge(b *Branch, id, family string, written files) *state.Sprint {
	commits := f.workspace.commits
	commits[id+"^"] = commits[b.Tip]
	commits[id] = maps.Clone(commits[b.Tip])
	maps.Copy(commits[id], written)
	b.Tip = id
	b.Sprints = append(b.Sprints, state.Sprint{
		Sprint:   board.Sprint{ID: id, Goal: "Add " + id + "."},
		Usage:    state.Usage{Authors: []journal.ModelRef{{Family: family}}},
		Verdicts: state.Verdicts{Gated: &journal.GatesRan{}, Merged: &journal.SprintMerged{Commit: id}},
	})
	return &b.Sprints[len(b.Sprints)-1]
}

func emptyBranch() Branch { return Branch{Base: "base", Tip: "base"} }

func (f *fixture) finalReview(b Branch) journal.BranchReviewed {
	f.t.Helper()
	reviewed, err := f.newAudit().Final(f.t.Context(), b)
	must(f.t, err)
	return reviewed
}

func TestEachFileGoesToAFamilyThatDidNotWriteIt(t *testing.T) {
	f := newFixture(t)
	f.families = 2
	f.Add(llm.Critic, "birch critic", "birch", findsClamp("false"))
	f.Add(llm.Critic, "ash critic", "ash", approves)
	f.Add(llm.Critic, "cedar critic", "cedar", approves)
	b := emptyBranch()
	f.merge(&b, "alpha", "ash", files{"alpha/lib.sh": clamped["alpha/lib.sh"], "both.txt": "one\n"})
	f.merge(&b, "beta", "birch", files{"beta/lib.sh": "thrice() { :; }\n", "both.txt": "one\ntwo\n"})
	reviewed := f.finalReview(b)

	for critic, file := range map[string]string{"birch critic": "alpha/lib.sh", "ash critic": "beta/lib.sh", "cedar critic": "both.txt"} {
		wantContains(t, f.Prompts(critic), "=== "+file, "other critics have the rest")
		wantEqual(t, "the files shown to the "+critic, strings.Count(f.Prompts(critic), "=== "), 1)
	}
	wantEqual(t, "the authors of what is faulty", strings.Join(reviewed.Authors, " "), "ash")
	wantEqual(t, "the result of the repro", reviewed.Findings[0].Reproduced, journal.ReproFails)
}

func TestFinalReviewNeedsAnIndependentCritic(t *testing.T) {
	for name, tip := range map[string]string{"a change": "alpha", "sprints that undid each other": "base"} {
		f := newFixture(t)
		f.Add(llm.Critic, "sibling", "ash", approves)
		f.Add(llm.Critic, "gone", "birch", verifytest.Fail(llm.Permanent, "bad key"))
		b := emptyBranch()
		f.merge(&b, "alpha", "ash", correct)
		b.Tip = tip
		reviewed, err := f.newAudit().Final(t.Context(), b)
		if _, ok := errors.AsType[*route.NoModelError](err); !ok || len(reviewed.Critics) > 0 {
			t.Errorf("%s: got %+v and the error %v", name, reviewed, err)
		}
	}
}

func TestBrokenCriterionIsAFindingEvenIfTheCriticApproves(t *testing.T) {
	f := newFixture(t)
	f.Add(llm.Critic, "reviewer", "birch", approves)
	b := emptyBranch()
	f.merge(&b, "alpha", "ash", correct)
	broken := journal.Finding{Severity: journal.Blocker, Problem: "Undone.", Repro: "true", Reproduced: journal.ReproFails, Harness: true}
	b.BrokenCriteria = []journal.Finding{broken}
	broken.ID = "F1"
	wantEqual(t, "the finding", f.finalReview(b).Findings[0], broken)
}

func TestFinalReviewIsGivenLeads(t *testing.T) {
	f := newFixture(t)
	f.Add(llm.Critic, "reviewer", "birch", approves)
	b := emptyBranch()
	alpha := f.merge(&b, "alpha", "ash", files{"run.go": "package a\n", "run_test.go": "var _ = exec.Command\n"})
	alpha.Done = []board.Criterion{{Means: board.Manual, Text: "It is pretty."}}
	alpha.Verdicts.Gated = &journal.GatesRan{
		Criteria:  []journal.Evidence{{State: journal.Unverifiable}},
		Survivors: []journal.Mutant{{File: "run.go", Line: 1, Was: "a", Now: "b"}},
	}
	alpha.Verdicts.Findings = []state.Finding{
		{Finding: journal.Finding{ID: "F1", Severity: journal.Major}, Closed: true, Response: declined},
		{Finding: journal.Finding{ID: "F2", Severity: journal.Minor}, Closed: true, Response: declined},
		{Finding: journal.Finding{ID: "F3", Severity: journal.Major}, Closed: true, Response: fixed},
	}
	f.merge(&b, "beta", "ash", files{"run.go": "package a\nvar _ = exec.Command\n"})
	f.finalReview(b)
	wantContains(t, f.Prompts("reviewer"),
		"- alpha: Add alpha.\n- beta: Add beta.",
		"A critic let the author decline F1 of alpha.",
		"F2 of alpha is settled, so do not report it",
		"Nothing has checked this condition of alpha: It is pretty.",
		"The sprint's tests did not notice this planted fault: run.go:1",
		"run.go was changed by more than one task",
		"run.go runs commands, or touches files, network or secrets, at line 2")
	wantNone(t, f.Prompts("reviewer"), "F3", "run_test.go runs commands")
}

func TestSensitiveCode(t *testing.T) {
	for line, want := range map[string]bool{
		"os.WriteFile(name, data, 0o600)":   true,
		"subprocess.run(args)":              true,
		"const home = process.env.HOME":     true,
		"let text = fs::read_to_string(p)?": true,
		"API_KEY = load()":                  true,
		"refs.append(reopen(x))":            false,
		"return a + b":                      false,
	} {
		wantEqual(t, line, sensitiveCode.MatchString(line), want)
	}
}
