package worker

import (
	"strings"
	"testing"

	"bob/internal/config/board"
	"bob/internal/config/project"
	"bob/internal/evidence/verify/verifytest"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/run/roletest"
)

// promptCase changes a plain assignment in its first round, and says what the worker must then be told.
type promptCase struct {
	change func(a *assignment, s *state.Sprint)
	// keys lists the keys of the notes that follow the assignment. They are stored, and so cannot change.
	keys string
	want []string
}

var promptCases = map[string]promptCase{
	"every part of an assignment": {
		func(a *assignment, s *state.Sprint) {
			a.Board = board.Board{Project: project.Project{Test: "make test", TestReport: "report.xml"}, E2E: "make live"}
			a.Board.Services = []project.Service{{Name: "db", Kind: project.Postgres}}
			a.Board.Env = map[string]string{"APP_ENV": "test"}
			a.Baseline.FailingChecks = []journal.FailedCheck{{Name: "lint", Output: "line too long"}}
			a.Baseline.Uncollected = []string{"app/tests.py"}
			a.Baseline.Failing = []string{"TestOld"}
			a.Baseline.Causes = []journal.FailureCause{{Error: "connection refused", Count: 1, Example: "TestOld"}}
			a.Delivered = []deliveredSprint{{ID: "core", Summary: "The core.", Files: []string{"core.go"}}}
			s.Except = []string{"alpha/api"}
			s.ChangesTests = []string{"TestTwice"}
			s.Workspace.CriteriaTrueAtBase = []int{1}
			s.Done = []board.Criterion{
				{Means: board.Run, Text: "make new"},
				{Means: board.Run, Text: "make old"},
				{Means: board.Screen, Text: "Log in.", App: board.App{URL: "http://localhost:3000", Start: "npm start"}},
				{Means: board.Manual, Text: "It is pretty."},
				{Means: board.Claim, Text: "It is documented."},
			}
		},
		"",
		[]string{
			"- This exits 0: make new\n- This exits 0 (it does already): make old",
			"at http://localhost:3000: Log in.\n  The app is started with: npm start",
			"do not start them: db (postgres)", "variables: APP_ENV", "says so: line too long", "not count: app/tests.py",
			"A person will judge: It is pretty.", "A reviewer finds this true: It is documented.",
			"The check runs: make test\n  (report.xml is never committed)", "exits 0: make live",
			"only: alpha (but not alpha/api)", "existing tests: TestTwice", "says so: TestOld\n- TestOld: connection refused", "- core: The core. Files: core.go",
		},
	},
	"the project's checks and formatter": {
		func(a *assignment, s *state.Sprint) {
			a.Board.Checks = []project.Check{{Name: "lint", Run: "make lint"}}
			a.Board.Format = "make fmt"
			s.Rounds.Current = 2
			s.Verdicts.Submitted = &journal.WorkSubmitted{Tidied: []string{"alpha/lib.go"}}
		},
		"round 2",
		[]string{"check lint exits 0, if it does now: make lint", "Leave CI files", "after finish, with: make fmt", "edit them: alpha/lib.go."},
	},
	"a refactor": {func(_ *assignment, s *state.Sprint) { s.Kind = board.Refactor }, "", []string{"This is a refactor"}},
	"documents":  {func(_ *assignment, s *state.Sprint) { s.Kind = board.Docs }, "", []string{"This is a documentation task"}},
	"tests":      {func(_ *assignment, s *state.Sprint) { s.Kind = board.Tests }, "", []string{"adds tests for code that already exists"}},
	"the final review, whose criteria are not listed": {
		func(_ *assignment, s *state.Sprint) {
			s.Final = true
			s.Done = []board.Criterion{{Means: board.Run, Text: "make old"}}
		},
		"round 1",
		[]string{"Done when:\n- Your tests pass", "Go on with the task."},
	},
	"one task, which is not shown the findings": {
		func(a *assignment, s *state.Sprint) {
			tasks := []journal.Task{{ID: "lib", Goal: "Write it.", Files: []string{"lib.go"}}, {ID: "cli", Files: []string{"cli.go"}}}
			a.Task = &tasks[0]
			s.Division.Divided = &journal.SprintDivided{Tasks: tasks}
			s.Advice.Briefed = &journal.BriefWritten{Text: "Keep it small."}
			s.Verdicts.Findings = []state.Finding{{}}
		},
		"brief, part",
		[]string{"Keep it small.", "Write it.\n\nYour files: lib.go\n\nThe others have:\n- cli: cli.go"},
	},
	"joined tasks": {
		func(_ *assignment, s *state.Sprint) {
			s.Division.Divided = &journal.SprintDivided{Rest: "Wire them up."}
			s.Division.Results = []journal.TaskResult{{Task: "lib", Summary: "Built.", Files: []string{"lib.go"}}, {Task: "cli", Question: "How?"}}
		},
		"joined",
		[]string{"- lib, in lib.go: Built.", "- cli, in no file: It stopped with this question", "Wire them up."},
	},
	"a rejected round": {
		func(_ *assignment, s *state.Sprint) {
			finding := func(id string, repro journal.Repro, output string) state.Finding {
				return state.Finding{Finding: journal.Finding{ID: id, Repro: "make " + id, Reproduced: repro, Output: output}}
			}
			upheld := finding("F1", journal.ReproFails, "got 0")
			upheld.Declined = "It never occurs."
			upheld.Ruling = journal.Ruling{ID: "F1", Verdict: journal.Upheld, By: journal.ByRepro, Reason: "it fails"}
			s.Rounds.Current = 2
			s.Done = []board.Criterion{{Means: board.Claim, Text: "It is documented."}}
			s.Verdicts.Problems = []journal.Check{{Detail: "The suite fails."}}
			s.Verdicts.Audited = &journal.CommitAudited{Criteria: []journal.Evidence{{State: journal.False, Reason: "No README."}}}
			s.Verdicts.Findings = []state.Finding{
				upheld, finding("F2", journal.ReproFails, ""), finding("F3", journal.ReproPasses, "fine"), finding("F4", journal.ReproPasses, ""),
			}
		},
		"round 2",
		[]string{
			"Your work was not accepted.", "The suite fails.", "It is documented.\nNo README.",
			"make F1\nThat was run, and fails: got 0", "make F2\nThat was run, and fails.", "and exits 0: fine", "and exits 0.",
			"did not accept your reason: It never occurs.", "F1 is upheld by its repro: it fails. Fix it now.", "call ask, with your evidence",
		},
	},
	"a new attempt": {
		func(_ *assignment, s *state.Sprint) {
			s.Rounds = state.Rounds{Current: 4, Attempt: 1, AttemptStart: 3}
			s.Verdicts.Findings = []state.Finding{{Finding: journal.Finding{ID: "F1", Problem: "It crashed."}}}
		},
		"round 4",
		[]string{"An earlier attempt was set aside", "It crashed."},
	},
	"steering and advice": {
		func(a *assignment, s *state.Sprint) {
			a.Delivered = []deliveredSprint{{ID: "core"}, {ID: "late", Summary: "Built late.", Files: []string{"late.go"}}}
			s.Workspace.AddedNeeds = []string{"late"}
			s.Steering = state.Steering{Amendments: 2, Notes: []string{"Hurry."}, Answers: []state.Exchange{{Answer: "Yes.", By: journal.Agent}}}
			s.Advice.Replies = []journal.ManagerReplied{{Text: "Use twice.", Source: "README.md", Quote: "twice"}}
			s.Advice.Guidance = []state.AdviceText{{Text: "Start small."}}
			s.Advice.DemotedWorkers = []string{"first"}
		},
		"amendment 2, need late, reply 1, guidance 1, answer 1, note 1, handover 1",
		[]string{
			"has changed it. It now reads:\n\nAdd alpha.", "(late.go): Built late.",
			"rests on README.md", "Start small.", "An AI agent", "Hurry.",
		},
	},
}

// render returns all that the worker is told in a case, and the keys of the notes after the assignment.
func (c promptCase) render() (text, keys string) {
	var a assignment
	a.Sprint.Sprint = board.Sprint{Goal: "Add alpha.", Paths: []string{"alpha"}}
	a.Sprint.Rounds.Current = 1
	c.change(&a, &a.Sprint)
	text = prompts.Render("system.md", nil) + prompts.Render("assignment.md", a)
	var allKeys []string
	for _, note := range append(roundNotes(a), adviceNotes(a.Sprint)...) {
		text += "\n" + note.Text
		allKeys = append(allKeys, note.Key)
	}
	return text, strings.Join(allKeys, ", ")
}

func TestPrompts(t *testing.T) {
	for name, c := range promptCases {
		t.Run(name, func(t *testing.T) {
			text, keys := c.render()
			verifytest.WantContains(t, text, c.want...)
			if keys != c.keys {
				t.Errorf("the keys are %q, want %q", keys, c.keys)
			}
		})
	}
}

func TestPromptsRenderInEveryBranch(t *testing.T) {
	roletest.RequireEveryBranch(t, promptFiles, &prompts, func() string {
		all := ""
		for _, c := range promptCases {
			text, _ := c.render()
			all += text
		}
		return all
	})
}
