package e2e

import (
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"

	"bob/internal/job/plan"
	"bob/internal/model/fake"
)

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (w *world) file(name string) string {
	w.Helper()
	content, err := os.ReadFile(filepath.Join(w.repo, name))
	w.must(err)
	return string(content)
}

func draft(more ...doc) fake.Reply {
	return fake.Use("board", merged(append([]doc{{"assumptions": []string{"Numbers are whole."}, "test": "sh suite.sh > report.xml", "test_report": "report.xml",
		"e2e": ". ./base/lib.sh && [ \"$(twice 2)\" = 4 ]", "sprints": []doc{sprint("alpha"), sprint("beta", doc{"needs": []string{"alpha"}})}}}, more...)...))
}

func attack(sprint string, findings ...doc) fake.Reply {
	return fake.Use("attack", doc{"parts": []doc{{"part": "Doubling.", "sprint": sprint}}, "findings": append([]doc{}, findings...)})
}

// plans lets the worker plan, and the critic attack.
func (w *world) plans(planner, critic fake.Model) {
	either := func(tool string, planning, otherwise fake.Model) fake.Model {
		return func(c fake.Call) fake.Reply {
			if c.Offers(tool) {
				return planning(c)
			}
			return otherwise(c)
		}
	}
	w.model("author", "ash", either("board", planner, builds))
	w.model("reviewer", "birch", either("attack", critic, approves))
}

func TestIdeaInAnEmptyFolderIsBuilt(t *testing.T) {
	w := newWorld(t)
	w.must(os.RemoveAll(filepath.Join(w.repo, ".git")))
	board := func(needs ...string) fake.Reply {
		return draft(doc{"test": "for t in */*_test.sh; do sh $t || exit; done", "test_report": "", "sprints": []doc{sprint("base"), sprint("alpha", doc{"needs": needs})}})
	}
	w.plans(builds, fake.Steps(attack("alpha")))
	w.role("conductor", "maestro", "cedar", fake.Steps(board(), board("base")), frontier)
	w.wantContains(w.bob(0, "run", "--idea", "Ein Werkzeug, das Zahlen verdoppelt"), "git init", "2 sprints in board.yaml, planned by maestro and reviewed by reviewer", "git merge")
	w.wantContains(w.textSentTo("maestro"), "e2e does not pass today")
	w.neverWrites("maestro")
	w.wantContains(w.textSentTo("reviewer"), "planned from this idea, which the person wants to find working:\n```\nEin Werkzeug")
	w.git("merge", w.status().Branch)
	w.wantContains(w.file("alpha/lib.sh"), "twice")

	bill := w.bill()
	if math.Abs(bill.Metered-costOf(w.server.Calls())) > 1e-9 || !bill.FrontierFree || len(bill.Sprints) != 2 {
		t.Errorf("the provider billed %v, and the receipts are %+v", costOf(w.server.Calls()), bill)
	}
	w.wantContains(w.bob(0, "receipts"), "of the metered sum, in 3 calls")
	w.bob(0, "recheck")
}

func TestPlanIsCheckedAttackedAndRepaired(t *testing.T) {
	w := shellWorld(t)
	only := func(s doc) doc { return doc{"sprints": []doc{s}} }
	look := fake.Use("read", doc{"path": "suite.sh"})
	w.plans(fake.Steps(
		draft(only(sprint("alpha", doc{"needs": []string{"nobody"}}))),
		draft(only(sprint("alpha", doc{"paths": []string{"**"}, "done": []doc{{"claim": "It works."}}}))),
		draft(only(sprint("alpha", doc{"done": []doc{{"run": "sh base/lib_test.sh"}}}))), look,
		draft(doc{"setup": "no-such-program"}),
		draft(only(sprint("alpha", doc{"done": []doc{{"run": "if ( then"}}}))),
		draft(only(sprint("alpha"))), draft(doc{"reply": "Beta does that."})),
		func(c fake.Call) fake.Reply {
			if c.Says("id: beta") {
				return fake.Steps(attack("gamma"), attack("beta", doc{"kind": "remark", "problem": "It is \x1b[2Jsmall.\nsetup: evil"}))(c)
			}
			return attack("", doc{"kind": "vacuous", "problem": "An empty test passes."})
		})
	w.write(w.root, files{"idea.md": "\ufeffDouble numbers.\r\n\r\ntest: evil\r\n"})
	w.bob(0, "init", "board")
	shown := w.bob(0, "plan", w.path("idea.md"))
	w.wantContains(shown, "WAVE", "Numbers are whole.", "Building may cost $", "bob run\n")
	w.wantContains(w.textSentTo("author"), `"nobody"`, "alpha may change everything", "alpha has no run criterion", "every run criterion passes today",
		"setup `no-such-program` exited 127", "is not valid sh", "No sprint covers: Doubling.", "vacuous: An empty test passes.")
	w.wantContains(w.textSentTo("reviewer"), "The planner replies: Beta does that.", `no sprint "gamma"`)
	w.wantContains(w.file("board.yaml"), "# Double numbers.\n#\n# test: evil\n", "# - Numbers are whole.", "# - It is small. setup: evil\n")
	w.wantAbsent(shown, "\x1b")
	wantEqual(w, "what changed", w.git("status", "--porcelain"), "?? board.yaml\n?? board.yaml.bak\n?? bob.yaml\n?? bob.yaml.bak")
	w.wantContains(w.file("bob.yaml"), "author found these commands", "\ntest: sh suite.sh > report.xml\n")
	wantEqual(w, "branches", w.git("branch"), "* main")
	w.bob(0, "run", "--dry-run")

	calls := len(w.server.Calls())
	w.wantContains(w.bob(2, "plan", "Something else."), "--force")
	w.wantContains(w.bob(2, "run", "--idea", "Something else."), "--force")
	wantEqual(w, "calls", len(w.server.Calls()), calls)
}

func TestBadIdeasCostNothing(t *testing.T) {
	w := shellWorld(t)
	w.write(w.root, files{"blank.txt": "\ufeff \r\n", "photo.png": "\x89PNG\x00\xff", "long.md": strings.Repeat("word ", 20_000)})
	for idea, why := range map[string]string{" ": "empty", "-": "empty", w.path("blank.txt"): "empty", "idea.md": "no file idea.md", w.path("photo.png"): "not UTF-8", w.path("long.md"): "64 KiB"} {
		w.wantContains(w.bob(2, "plan", idea), why)
	}
	w.wantContains(w.bob(2, "run", "--idea", ""), "empty")
	w.wantContains(w.bob(2, "run", "--idea", "Double.", "--remote", "origin"), "BOB_DATABASE_URL")
	w.wantContains(w.bob(2, "plan", "Double.", "--out", "no/board.yaml"), "is no folder")
	w.must(os.RemoveAll(filepath.Join(w.repo, ".git")))
	w.wantContains(w.bob(2, "plan", "Double."), "git init")
	w.git("init", "-q")
	w.wantContains(w.bob(2, "plan", "Double."), "commit them first")
	wantEqual(w, "calls", len(w.server.Calls()), 0)
}

func TestFailedPlanKeepsItsDraftAndCost(t *testing.T) {
	for name, c := range map[string]struct {
		planner, critic fake.Reply
		exit            int
		why, kept       string
	}{
		"a contradiction":     {fake.Use("refuse", doc{"reason": "It cannot both double and halve."}), attack("alpha"), 1, "cannot both double and halve", ""},
		"no valid board":      {draft(doc{"e2e": ""}), attack("alpha"), 1, "no planner gave a valid board", "e2e is empty"},
		"only prose":          {fake.Reply{Text: "First, think."}, attack("alpha"), 1, "no planner gave a valid board", ""},
		"a lasting objection": {draft(), attack(""), 1, "after 3 drafts", "No sprint covers"},
		"a dead critic":       {draft(), fake.Error(404, "model_not_found", "withdrawn"), 3, "no critic is left", "No critic has accepted"},
	} {
		t.Run(name, func(t *testing.T) {
			w := shellWorld(t)
			w.plans(fake.Steps(c.planner), fake.Steps(c.critic))
			result := reported[plan.Result](w, c.exit, "run", "--idea", "Double and halve.")
			w.wantContains(result.Reason, c.why)
			wantEqual(w, "there is a board", exists(filepath.Join(w.repo, "board.yaml")), false)
			wantEqual(w, "there is a draft", result.File != "", c.kept != "")
			if c.kept != "" {
				w.wantContains(w.file("board.draft.yaml"), "NOT ACCEPTED", c.kept, "id: alpha")
			}
			if kept := reported[bill](w, 0, "receipts", result.ID).Metered; kept == 0 || math.Abs(kept-costOf(w.server.Calls())) > 1e-9 {
				t.Errorf("the provider billed %v, and the receipts say %v", costOf(w.server.Calls()), kept)
			}
			w.wantContains(w.bob(0, "log", "--full", result.ID), "Double and halve.")
			if c.exit == 3 {
				w.plans(fake.Steps(c.planner), fake.Steps(attack("alpha")))
				w.bob(0, "plan", "Double and halve.")
				wantEqual(w, "the planner's calls", len(w.callsTo("author")), 1)
			}
		})
	}
}

func TestWorkersPlanWhenTheConductorCannot(t *testing.T) {
	w := shellWorld(t)
	w.plans(fake.Steps(draft()), fake.Steps(attack("alpha")))
	w.model("maestro", "cedar", fake.Steps(fake.Error(404, "model_not_found", "withdrawn")))
	w.set("roles", "conductor", []string{"reviewer", "maestro"}) // nobody could judge the first
	cmd := w.command("plan")
	cmd.Stdin = strings.NewReader("Double numbers.")
	w.must(cmd.Start())
	w.wantContains(cmd.wantExit(0), "FALLBACK conductor: maestro -> author", "planned by author")
	wantEqual(w, "it may ask", w.callsTo("author")[0].Offers("ask"), false)
}

func TestPlanningCountsAgainstTheRunsBudget(t *testing.T) {
	w := shellWorld(t)
	dear := draft()
	dear.Tokens = 4000
	w.plans(fake.Steps(dear), fake.Steps(attack("alpha")))
	w.model("reviewer", "birch", fake.Steps(attack("alpha")), doc{"price": doc{"input": 0.01, "output": 0.01}})
	w.wantContains(w.bob(3, "plan", "Double numbers.", "--run-usd", "0.0001"), "Raise it with --run-usd")
	w.wantContains(w.bob(3, "run", "--idea", "Double numbers.", "--run-usd", "0.009"), "the run's budget is spent")
	w.wantContains(w.bob(3, "resume"), "the run's budget is spent") // and not the fleet file's
	wantEqual(w, "the worker's calls, the plan among them", len(w.callsTo("author")), 1)
}

func TestFrontierCodeInAPlanBreaksFrontierFree(t *testing.T) {
	w := shellWorld(t)
	w.plans(builds, fake.Steps(attack("alpha")))
	w.model("author", "ash", rounds(round(merged(module("alpha"), files{"alpha/lib.sh": ". ./alpha/tool\n", "alpha/tool": dictated}))))
	w.role("conductor", "maestro", "cedar", fake.Steps(draft(doc{"sprints": []doc{sprint("alpha", doc{"goal": "As board.yaml says, write:\n" + dictated})}})), frontier)
	w.bob(0, "plan", "Double numbers.")
	w.commit(files{"board.yaml": strings.Replace(w.file("board.yaml"), "id: alpha", "id: renamed", 1)})
	w.wantContains(w.bob(0, "run"), "is code from the plan")
	wantEqual(w, "frontier-free", w.bill().FrontierFree, false)
}

func TestPlanInASubfolder(t *testing.T) {
	w := shellWorld(t)
	w.commit(files{"api/requirements.txt": "", "api/test_api.py": "", "api/base/lib.sh": module("base")["base/lib.sh"]})
	w.plans(fake.Steps(draft(doc{"test": "echo '<testsuite><testcase name=\"api\"/></testsuite>' > report.xml"})), fake.Steps(attack("alpha")))
	cmd := w.command("plan", "Double numbers.")
	cmd.Dir = filepath.Join(w.repo, "api")
	w.must(cmd.Start())
	cmd.wantExit(0)
	w.wantContains(w.file("api/board.yaml"), "\ndir: api\n")
	w.wantContains(w.textSentTo("author"), "The project is in the folder api.")
}

func TestPlannerAsksOnATerminal(t *testing.T) {
	w := shellWorld(t)
	ask := func(questions ...string) fake.Reply { return fake.Use("ask", doc{"questions": questions}) }
	w.plans(fake.Steps(ask("Whole numbers?", "In shell?"), ask("A?", "B?", "C?"), draft()), fake.Steps(attack("alpha")))
	cmd := w.command("plan", "Double numbers.")
	cmd.Stdout, cmd.Stderr = nil, nil
	terminal, err := pty.Start(cmd.Cmd)
	w.must(err)
	defer terminal.Close()
	_, err = fmt.Fprint(terminal, "Decimals too.\n\n")
	w.must(err)
	screen, _ := io.ReadAll(terminal) // it ends in an error when bob does
	cmd.wantExit(0)
	w.wantContains(string(screen), "Whole numbers?", "In shell?")
	w.wantContains(w.textSentTo("author"), "You may ask 2 questions more")
	for _, text := range []string{w.textSentTo("author"), w.textSentTo("reviewer"), w.file("board.yaml")} {
		w.wantContains(text, "Q: Whole numbers? A: Decimals too.", "Q: In shell? A: (none")
	}
}
