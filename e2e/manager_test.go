package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing"

	"bob/internal/model/fake"
)

// The rules of briefs, answers and divided sprints are tested in package run/sprint. These cases check what reaches
// the real worker and critic, the reports, and the lanes of tasks.

// brief returns the manager's reply that gives a brief.
func brief(instructions string, more ...doc) fake.Reply {
	return fake.Use("brief", merged(append([]doc{{"instructions": instructions}}, more...)...))
}

func TestManagerBriefsAndAnswersTheWorker(t *testing.T) {
	w := shellWorld(t)
	w.commit(files{"STYLE.md": "# Style\n\nAll rounding is\ntowards zero.\n"})
	w.model("author", "ash", asks)
	w.role("manager", "boss", "birch", func(c fake.Call) fake.Reply {
		if c.Offers("brief") {
			return brief("Define `twice()`, as base does.", doc{"read": []string{"base/lib.sh"}})
		}
		return fake.Use("answer", doc{"answer": "Round down.", "quote": "All rounding is towards zero.", "file": "STYLE.md"})
	}, frontier)
	w.wantContains(w.run(0), "boss answered the worker, from STYLE.md:3")
	w.wantContains(w.textSentTo("author"), "Define `twice()`, as base does.\n\nRead first: base/lib.sh", "The manager answers:\n\nRound down.")
	w.wantAbsent(w.textSentTo("reviewer"), "as base does")
	w.neverWrites("boss")
	bill := w.bill()
	wantEqual(w, "frontier-free", bill.FrontierFree, true)
	wantEqual(w, "interventions", len(bill.Interventions), 0)
	w.bob(0, "recheck")
}

// dictated is code that is long enough to count as copied from advice.
const dictated = "twice() {\n  n=$1\n  echo $((n + n))\n}\n"

func TestFrontierCodeInABriefBreaksFrontierFree(t *testing.T) {
	w := shellWorld(t)
	w.role("manager", "boss", "cedar", fake.Steps(brief("Write just this: `twice() { n=$1; echo $((n + n)); }`")), frontier)
	w.model("author", "ash", bySprint(map[string]fake.Model{"alpha": rounds(round(merged(module("alpha"), files{"alpha/lib.sh": dictated})))}))
	w.sprints(sprint("alpha"), sprint("beta"))
	w.wantContains(w.run(0), "alpha/lib.sh:1 is code from the brief, so boss is an author, and the build is not frontier-free")
	bill := reported[struct {
		Free    bool `json:"frontier_free"`
		Sprints []struct {
			Free bool `json:"frontier_free"`
		}
	}](w, 0, "receipts")
	wantEqual(w, "frontier-free: the run, alpha, and beta, which wrote its own", fmt.Sprint(bill), "{false [{false} {true}]}")
	w.wantContains(w.git("log", w.status().Branch), "Bob-Author: boss (cedar)")
	w.wantContains(w.bob(1, "recheck"), "the frontier model boss wrote in alpha, through the brief")
}

// task returns a task of a divided sprint, which has the folder of its own name.
func task(id string, more ...doc) doc {
	return merged(append([]doc{{"id": id, "goal": "Build " + id + ".", "files": []string{id + "/"}}}, more...)...)
}

// divide returns the coordinator's reply that divides a sprint.
func divide(rest string, tasks ...doc) fake.Reply {
	return fake.Use("divide", doc{"parts": tasks, "rest": rest, "reason": "They share no file."})
}

var taskFolder = regexp.MustCompile(`Your files: (\w+)/`)

// dividedWorld returns a world with one sprint, "both", of the modules left and right. The worker of a task builds
// the module that it is given, unless workers has a model under the task's name.
func dividedWorld(t *testing.T, workers map[string]fake.Model, coordinator ...fake.Reply) *world {
	w := shellWorld(t)
	w.sprints(sprint("both", doc{
		"paths": []string{"left", "right", "README.md"},
		"done":  []doc{{"run": "sh left/lib_test.sh && sh right/lib_test.sh"}},
	}))
	w.model("author", "ash", func(c fake.Call) fake.Reply {
		if match := taskFolder.FindStringSubmatch(c.Text()); match != nil {
			c.Sprint = match[1]
		}
		return bySprint(workers)(c)
	})
	w.role("coordinator", "foreman", "cedar", fake.Steps(coordinator...))
	return w
}

func TestTasksRunSideBySideOnTheirOwnFiles(t *testing.T) {
	var both sync.WaitGroup
	both.Add(2)
	onceBothBegan := func(m fake.Model) fake.Model {
		arrive := sync.OnceFunc(both.Done)
		return func(c fake.Call) fake.Reply {
			arrive()
			both.Wait()
			return m(c)
		}
	}
	strays := rounds(fake.Write(files{"right/lib.sh": "mine\n"}), first(fake.Shell("echo mine > README.md")), round(module("left")),
		first(fake.Shell("rm README.md"), fake.Finish("Left is built.", nil)))
	// The task right copies code from its goal, which makes the coordinator an author.
	copies := rounds(round(merged(module("right"), files{"right/lib.sh": dictated})))
	w := dividedWorld(t, map[string]fake.Model{"left": onceBothBegan(strays), "right": onceBothBegan(copies)},
		divide("", task("left"), task("right", doc{"files": []string{"right/", "left/lib.sh"}})),
		divide("", task("left"), task("right", doc{"files": []string{"base/lib.sh"}})),
		divide("", task("left"), task("right", doc{"files": []string{"right/*.sh"}})),
		divide("", task("left"), task("right", doc{"goal": "Write:\n" + dictated})))
	w.model("kin", "cedar", approves)
	w.set("roles", "critic", []string{"kin", "reviewer"})
	w.set("limits", "stall", "3m")
	w.wantContains(w.run(0), "foreman split it into 2 tasks")
	w.wantContains(w.textSentTo("foreman"), "left and right both have left/lib.sh", "base/lib.sh is outside", "not the exact path")
	w.wantContains(w.textSentTo("author"), "You may not change right/lib.sh, only: left/", "You changed README.md, and your files are only: left/")
	w.neverWrites("foreman")
	wantEqual(w, "right's file", w.integrated("right/lib.sh"), strings.TrimSpace(dictated))

	s := w.bill().Sprints[0]
	wantEqual(w, "rounds", s.Rounds, 1)
	wantEqual(w, "authors", fmt.Sprint(s.Authors), "[{author ash commodity} {foreman cedar commodity}]")
	wantEqual(w, "critics", fmt.Sprint(s.Critics), "[{reviewer birch commodity}]")
	wantEqual(w, "calls to the critic of the coordinator's family", len(w.callsTo("kin")), 0)
	w.wantContains(w.bob(0, "receipts"), "right/lib.sh:1 is code from the coordinator's tasks, so foreman is an author")
	w.bob(0, "recheck")
}

func TestOneWorkerFinishesWhatTasksLeave(t *testing.T) {
	w := dividedWorld(t, map[string]fake.Model{
		"right": fake.Steps(fake.Shell("echo mine > README.md"), fake.Use("ask", doc{"question": "Is right like left?"})),
		"both":  rounds(first(fake.Shell("ls . left")), round(module("right"))),
	}, divide("Check that they agree.", task("left"), task("right")))
	w.set("limits", "rounds", 1)
	w.run(0)
	w.wantContains(w.textSentTo("author"), "Is right like left?", "Check that they agree.", "left:\nlib.sh")
	wantEqual(w, "a file that no task had", w.integrated("README.md"), "absent")
	wantEqual(w, "authors", fmt.Sprint(w.bill().Sprints[0].Authors), "[{author ash commodity}]")
}

func TestTasksOfAChangedSprintAreJoinedAsTheyAre(t *testing.T) {
	withdrawn := first(fake.Error(404, "model_not_found", "withdrawn"))
	w := dividedWorld(t, map[string]fake.Model{
		"both":  rounds(round(module("left"))),
		"left":  rounds(fake.Write(module("left"))[:1], withdrawn),
		"right": rounds(fake.Write(module("right"))[:1], withdrawn),
	}, divide("", task("left"), task("right")))
	w.run(3)
	w.sprints(sprint("both", doc{"paths": []string{"left"}, "done": []doc{{"run": "sh left/lib_test.sh"}}}))
	w.bob(0, "resume", "--board", w.path("board.yaml"))
	wantEqual(w, "the task that was taken out", w.integrated("right/lib.sh"), "absent")
}

// allRolesWorld returns a world whose one sprint is briefed, divided, joined, and then rebased onto a prerequisite.
func allRolesWorld(t *testing.T) *world {
	afterTheJoin := rounds(first(fake.Use("ask", doc{"question": "Where is gamma?"})), round(files{"README.md": "Both.\n"}))
	w := dividedWorld(t, map[string]fake.Model{"both": afterTheJoin}, divide("Write the README.", task("left"), task("right")))
	w.set("limits", "parallel", 1)
	w.set("roles", "manager", []string{"maestro"})
	w.role("conductor", "maestro", "cedar", func(c fake.Call) fake.Reply {
		switch {
		case c.Offers("brief"):
			return brief("Keep it short.")
		case c.Offers("escalate"):
			return fake.Use("escalate", doc{"question": "Shall gamma be built?"})
		}
		return move("prerequisite", doc{"sprints": []doc{sprint("gamma", doc{"paths": []string{"gamma/lib.sh", "gamma/lib_test.sh"}})}})
	})
	return w
}

func TestOptionalRolesSurviveKills(t *testing.T) {
	reference := allRolesWorld(t)
	reference.env = append(reference.env, "BOB_CRASH_AT=never")
	points := regexp.MustCompile(`crash point: (.*)`).FindAllStringSubmatch(reference.run(0), -1)
	tree := reference.git("rev-parse", reference.status().Branch+"^{tree}")
	replies := reference.answered()
	wanted := map[string]bool{
		"before briefed": true, "after divided": true, "before joined": true,
		"before decided": true, "before rebased": true, "after rebased": true,
	}
	for i, point := range points {
		if !wanted[point[1]] {
			continue
		}
		delete(wanted, point[1])
		t.Run(point[1], func(t *testing.T) {
			w := allRolesWorld(t)
			w.env = append(w.env, fmt.Sprint("BOB_CRASH_AT=", i+1))
			w.run(killed)
			w.env = w.env[:len(w.env)-1]
			w.bob(0, "clean")
			w.bob(0, "resume")
			wantEqual(w, "the tree", w.git("rev-parse", w.status().Branch+"^{tree}"), tree)
			wantEqual(w, "replies paid for", w.answered(), replies)
		})
	}
	wantEqual(reference, "crash points that were never reached", len(wanted), 0)
}
