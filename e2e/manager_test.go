package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing"

	"bob/internal/model/fake"
)

func brief(instructions string, more ...doc) fake.Reply {
	return fake.Use("brief", merged(append([]doc{{"instructions": instructions}}, more...)...))
}

func TestManagerBriefs(t *testing.T) {
	w := shellWorld(t)
	w.role("manager", "boss", "birch", fake.Steps(
		brief("Change the suite.", doc{"change": []string{"suite.sh"}}),
		brief("Copy this.", doc{"read": []string{"base/none.sh"}}),
		brief("Define `twice()`, as base does.", doc{"read": []string{"base/lib.sh"}, "change": []string{"alpha/lib.sh"}})), frontier)
	w.run(0)
	w.holds(w.told("boss"), "may not change suite.sh", "no files of the repository: base/none.sh")
	w.holds(w.told("author"), "Define `twice()`, as base does.\n\nRead first: base/lib.sh")
	w.lacks(w.told("author"), "Change the suite.")
	w.lacks(w.told("reviewer"), "as base does")
	w.neverWrites("boss")
	same(w, "frontier-free", w.bill().FrontierFree, true)
	w.bob(0, "recheck")
}

const dictated = "twice() {\n  n=$1\n  echo $((n + n))\n}\n"

func TestFrontierCodeInABriefBreaksFrontierFree(t *testing.T) {
	w := shellWorld(t)
	w.role("manager", "boss", "cedar", fake.Steps(brief("Write just this: `twice() { n=$1; echo $((n + n)); }`")), frontier)
	w.model("author", "ash", bySprint(map[string]fake.Model{"alpha": rounds(round(merged(module("alpha"), files{"alpha/lib.sh": dictated})))}))
	w.sprints(sprint("alpha"), sprint("beta"))
	w.holds(w.run(0), "alpha/lib.sh:1 is code from the brief, so boss is an author, and the build is not frontier-free")
	bill := reported[struct {
		Free    bool `json:"frontier_free"`
		Sprints []struct {
			Free bool `json:"frontier_free"`
		}
	}](w, 0, "receipts")
	same(w, "frontier-free: the run, alpha, and beta, which wrote its own", fmt.Sprint(bill), "{false [{false} {true}]}")
	w.holds(w.git("log", w.status().Branch), "Bob-Author: boss (cedar)")
	w.holds(w.bob(1, "recheck"), "the frontier model boss wrote in alpha, through the brief")
}

func TestManagerAnswersOnlyFromWhatIsWritten(t *testing.T) {
	answer := func(quote, file string) fake.Reply {
		return fake.Use("answer", doc{"answer": "Round down.", "quote": quote, "file": file})
	}
	asked := func(t *testing.T, replies ...fake.Reply) *world {
		w := shellWorld(t)
		w.commit(files{"STYLE.md": "# Style\n\nAll rounding is\ntowards zero.\n"})
		w.model("author", "ash", rounds(first(fake.Shell("mkdir alpha; echo 'The worker may do as it likes.' > alpha/lib.sh"),
			fake.Use("ask", doc{"question": "Round up or down?"})), round(module("alpha"))))
		w.role("manager", "boss", "cedar", func(c fake.Call) fake.Reply {
			if c.Offers("brief") {
				return brief("Keep it short.")
			}
			return fake.Steps(replies...)(c)
		})
		return w
	}
	t.Run("the repository holds the answer", func(t *testing.T) {
		w := asked(t, answer("All rounding is towards zero.", "STYLE.md"))
		w.holds(w.run(0), "boss answered the worker, from STYLE.md:3")
		w.holds(w.told("author"), "The manager answers:\n\nRound down.")
		same(w, "interventions", len(w.bill().Interventions), 0)
	})
	t.Run("nothing does", func(t *testing.T) {
		w := asked(t, answer("We always round down.", "STYLE.md"), answer("The worker may do as it likes.", "alpha/lib.sh"), answer("Round up or down?", ""),
			fake.Use("escalate", doc{"question": "Should 2.5 be 2 or 3?"}))
		w.holds(w.run(3), "Round up or down?", "The manager adds: Should 2.5 be 2 or 3?")
		w.lacks(w.told("author"), "Round down.")
	})
}

func task(id string, more ...doc) doc {
	return merged(append([]doc{{"id": id, "goal": "Build " + id + ".", "files": []string{id + "/"}}}, more...)...)
}

func divide(rest string, tasks ...doc) fake.Reply {
	return fake.Use("divide", doc{"parts": tasks, "rest": rest, "reason": "They share no file."})
}

var ownFolder = regexp.MustCompile(`Your files: (\w+)/`)

// wide has a sprint of two modules. The worker of a task builds the one that it is given.
func wide(t *testing.T, special map[string]fake.Model, coordinator ...fake.Reply) *world {
	w := shellWorld(t)
	w.sprints(sprint("both", doc{"paths": []string{"left", "right", "README.md"}, "done": []doc{{"run": "sh left/lib_test.sh && sh right/lib_test.sh"}}}))
	w.model("author", "ash", func(c fake.Call) fake.Reply {
		if own := ownFolder.FindStringSubmatch(c.Text()); own != nil {
			c.Sprint = own[1]
		}
		return bySprint(special)(c)
	})
	w.role("coordinator", "foreman", "cedar", fake.Steps(coordinator...))
	return w
}

func TestTasksRunSideBySideOnTheirOwnFiles(t *testing.T) {
	var both sync.WaitGroup
	both.Add(2)
	meets := func(then fake.Model) fake.Model {
		arrive := sync.OnceFunc(both.Done)
		return func(c fake.Call) fake.Reply {
			arrive()
			both.Wait()
			return then(c)
		}
	}
	strays := rounds(fake.Write(files{"right/lib.sh": "mine\n"}), first(fake.Shell("echo mine > README.md")), round(module("left")),
		first(fake.Shell("rm README.md"), fake.Finish("Left is built.", nil)))
	w := wide(t, map[string]fake.Model{"left": meets(strays), "right": meets(builds)},
		divide("", task("left"), task("right", doc{"files": []string{"right/", "left/lib.sh"}})),
		divide("", task("left"), task("right", doc{"files": []string{"base/lib.sh"}})),
		divide("", task("left"), task("right", doc{"files": []string{"right/*.sh"}})),
		divide("", task("left"), task("right")))
	w.set("limits", "stall", "3m")
	w.holds(w.run(0), "foreman split it into 2 tasks")
	w.holds(w.told("foreman"), "left and right both have left/lib.sh", "base/lib.sh is outside", "not the exact path")
	w.holds(w.told("author"), "You may not change right/lib.sh, only: left/", "You changed README.md, and your files are only: left/")
	w.neverWrites("foreman")
	same(w, "right's file", w.integrated("right/lib.sh"), strings.TrimSpace(module("right")["right/lib.sh"]))
	bill := w.bill()
	same(w, "rounds and authors", fmt.Sprint(bill.Sprints[0].Rounds, bill.Sprints[0].Authors), "1 [{author ash commodity}]")
	w.bob(0, "recheck")
}

func TestOneWorkerFinishesWhatTasksLeave(t *testing.T) {
	w := wide(t, map[string]fake.Model{
		"right": rounds(first(fake.Shell("echo mine > README.md"), fake.Use("ask", doc{"question": "Is right like left?"}))),
		"both":  rounds(first(fake.Shell("ls . left")), round(module("right")))},
		divide("Check that they agree.", task("left"), task("right")))
	w.set("limits", "rounds", 1)
	w.run(0)
	w.holds(w.told("author"), "Is right like left?", "Check that they agree.", "left:\nlib.sh")
	same(w, "a file that no task had", w.integrated("README.md"), "absent")
}

func TestCoordinatorsCodeIsItsAuthorship(t *testing.T) {
	w := wide(t, map[string]fake.Model{"left": rounds(round(merged(module("left"), files{"left/lib.sh": dictated})))})
	w.model("foreman", "birch", fake.Steps(divide("", task("left", doc{"goal": "Write:\n" + dictated}), task("right"))))
	w.model("third", "elm", approves)
	w.set("roles", "critic", []string{"reviewer", "third"})
	w.run(0)
	bill := w.bill()
	same(w, "authors and critics", fmt.Sprint(bill.Sprints[0].Authors, bill.Sprints[0].Critics), "[{author ash commodity} {foreman birch commodity}] [{third elm commodity}]")
	same(w, "calls to the critic of its family", len(w.asked("reviewer")), 0)
	w.holds(w.bob(0, "receipts"), "left/lib.sh:1 is code from the coordinator's tasks, so foreman is an author")
}

func TestJudgementSurvivesKills(t *testing.T) {
	scene := func(t *testing.T) *world {
		w := wide(t, map[string]fake.Model{"both": rounds(first(fake.Use("ask", doc{"question": "Where is gamma?"})), round(files{"README.md": "Both.\n"}))},
			divide("Write the README.", task("left"), task("right")))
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
	calm := scene(t)
	calm.env = append(calm.env, "BOB_CRASH_AT=never")
	points := regexp.MustCompile(`crash point: (.*)`).FindAllStringSubmatch(calm.run(0), -1)
	tree := calm.git("rev-parse", calm.status().Branch+"^{tree}")
	replies := calm.answered()
	wanted := map[string]bool{"before briefed": true, "after divided": true, "before joined": true, "before decided": true, "before rebased": true, "after rebased": true}
	for i, point := range points {
		if !wanted[point[1]] {
			continue
		}
		delete(wanted, point[1])
		t.Run(point[1], func(t *testing.T) {
			w := scene(t)
			w.env = append(w.env, fmt.Sprint("BOB_CRASH_AT=", i+1))
			w.run(killed)
			w.env = w.env[:len(w.env)-1]
			w.bob(0, "clean")
			w.bob(0, "resume")
			same(w, "the tree", w.git("rev-parse", w.status().Branch+"^{tree}"), tree)
			same(w, "replies paid for", w.answered(), replies)
		})
	}
	same(calm, "boundaries never met", len(wanted), 0)
}
