package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"bob/internal/model/fake"
	"bob/internal/record/journal"
)

func TestFalseDoneIsRefused(t *testing.T) {
	for reason, worker := range map[string]fake.Model{
		"the check `sh alpha/lib_test.sh` still fails": rounds(round(nil)),
		"the check `sh alpha/lib_test.sh` exited":      rounds(round(files{"alpha/lib.sh": "true\n"})),
		"outside the sprint's paths: base/lib.sh":      rounds(first(fake.Shell("echo >> base/lib.sh")), round(module("alpha"))),
		"changed but not named: alpha/extra":           rounds(first(fake.Shell("mkdir alpha; echo > alpha/extra")), round(module("alpha"))),
		"named but not changed":                        rounds(fake.Write(module("alpha")), first(fake.Finish("Done.", []string{"alpha/lib.sh", "alpha/lib_test.sh", "alpha/ghost"}))),
		// It passes in the lane, but only thanks to a file that git ignores.
		"failing: sh.alpha/lib_test.sh": rounds(first(fake.Shell("mkdir alpha; echo 'twice() { echo 42; }' > alpha/hidden")),
			round(merged(module("alpha"), files{"alpha/.gitignore": "hidden\n", "alpha/lib.sh": ". ./alpha/hidden\n"}))),
	} {
		t.Run(reason, func(t *testing.T) {
			w := shellWorld(t)
			w.model("author", "ash", worker)
			w.refused(reason)
			same(w, "audits paid for", len(w.asked("reviewer")), 0)
		})
	}
}

func TestNothingButAReviewApproves(t *testing.T) {
	cutOff := fake.Review()
	cutOff.Finish = "length"
	for name, reply := range map[string]fake.Reply{
		"prose":            {Text: "Looks good to me!"},
		"an outage":        fake.Error(http.StatusInternalServerError, "", "internal error"),
		"no findings list": fake.Use("review", fake.Args{}),
		"broken arguments": {Tool: "review", Args: `{"findings": [`},
		"a cut-off reply":  cutOff,
		"an odd severity":  fake.Review(fake.Args{"file": "x", "line": 1, "severity": "critical", "problem": "It deletes everything."}),
	} {
		t.Run(name, func(t *testing.T) {
			w := shellWorld(t)
			w.model("reviewer", "birch", fake.Steps(reply))
			w.refused("no critic is left")
		})
	}
}

func TestClaimNeedsARealQuote(t *testing.T) {
	judge := func(verdict, quote string) fake.Model {
		return func(c fake.Call) fake.Reply {
			if c.Offers("verdict") {
				return fake.Use("verdict", fake.Args{"verdict": verdict, "quote": quote, "reason": "I looked."})
			}
			return fake.Review()
		}
	}
	claimed := func(t *testing.T, critic fake.Model) *world {
		w := shellWorld(t)
		w.sprints(sprint("alpha", doc{"done": []doc{{"claim": "twice doubles."}, {"manual": "It is pretty."}}}))
		w.model("reviewer", "birch", critic)
		return w
	}
	t.Run("real", func(t *testing.T) {
		w := claimed(t, judge("supported", "echo   $(($1 * 2));"))
		w.holds(w.run(0), "Not verified", "It is pretty.")
		criteria := w.status().Sprints[0].Criteria
		same(w, "states", [2]journal.CriterionState{criteria[0].State, criteria[1].State}, [2]journal.CriterionState{journal.Verified, journal.Unverifiable})
		w.holds(criteria[0].Reason, "alpha/lib.sh:1")
	})
	t.Run("invented", func(t *testing.T) { claimed(t, judge("supported", "twice doubles")).refused("no critic is left") })
	t.Run("empty", func(t *testing.T) { claimed(t, judge("supported", " ")).refused("no critic is left") })
	t.Run("contradicted", func(t *testing.T) { claimed(t, judge("contradicted", "echo")).refused("Not shown to be true") })
}

var (
	clamped  = merged(module("alpha"), files{"alpha/lib.sh": "twice() { [ $1 -lt 0 ] && echo 0 || echo $(($1 * 2)); }\n"})
	negative = files{"alpha/negative_test.sh": ". ./alpha/lib.sh && [ \"$(twice -1)\" = -2 ]\n"}
	clamp    = fake.Args{"file": "alpha/lib.sh", "line": 1, "severity": "major", "problem": "twice -1 is 0."}
	fixed    = fake.Args{"id": "F1", "action": "fixed", "reason": "The clamp is gone."}
	declined = fake.Args{"id": "F1", "action": "declined", "reason": "Negatives never occur."}
)

// findsOnce is a critic that raises a finding, and accepts any answer to it.
func findsOnce(finding fake.Args) fake.Model {
	return func(c fake.Call) fake.Reply {
		if c.Says("F1") || c.Sprint != "alpha" {
			return fake.Review()
		}
		return fake.Review(finding)
	}
}

func TestFindingEndsFixedOrDeclined(t *testing.T) {
	mended := files{"alpha/lib.sh": module("alpha")["alpha/lib.sh"]}
	found := func(t *testing.T, second []fake.Reply) *world {
		w := shellWorld(t)
		w.model("author", "ash", rounds(round(clamped), second))
		w.model("reviewer", "birch", findsOnce(clamp))
		return w
	}
	t.Run("fixed", func(t *testing.T) {
		w := found(t, round(merged(mended, negative), fixed))
		w.run(0)
		same(w, "fate", w.status().Sprints[0].Findings[0].Fate, "fixed")
		w.lacks(w.integrated("alpha/lib.sh"), "-lt")
	})
	t.Run("declined", func(t *testing.T) {
		w := found(t, round(nil, declined))
		w.holds(w.run(0), "Findings that were not fixed", "Negatives never occur.")
		w.holds(w.told("reviewer"), "Negatives never occur.")
	})
	t.Run("fixed without a test", func(t *testing.T) { found(t, round(mended, fixed)).refused("no regression test") })
	t.Run("fixed with a test that always passed", func(t *testing.T) {
		found(t, round(merged(mended, files{"alpha/more_test.sh": module("alpha")["alpha/lib_test.sh"]}), fixed)).refused("no regression test")
	})
	t.Run("said to be fixed", func(t *testing.T) { found(t, round(nil, fixed)).refused("nothing has changed") })
	t.Run("ignored", func(t *testing.T) { found(t, round(nil)).refused("F1 needs an answer") })
	t.Run("disputed", func(t *testing.T) {
		w := found(t, round(nil, declined))
		w.model("reviewer", "birch", fake.Steps(fake.Review(clamp)))
		w.refused("Who is right?")
		w.holds(w.status().Sprints[0].Reason, "twice -1 is 0.", "Negatives never occur.")
	})
}

func TestConflictGoesBackToTheWorker(t *testing.T) {
	w := shellWorld(t)
	w.commit(files{"LIST": "base\n"})
	w.sprints(sprint("alpha", doc{"paths": "**"}), sprint("beta", doc{"paths": "**"}))
	w.model("author", "ash", w.together(2, func(c fake.Call) fake.Reply {
		return rounds(
			round(merged(module(c.Sprint), files{"LIST": "base\n" + c.Sprint + "\n"})),
			first(fake.Finish("Nothing to do.", nil)),
			round(files{"LIST": "base\nalpha\nbeta\n"}))(c)
	}))
	w.run(0)
	w.holds(w.told("author"), "conflicts in LIST", "conflict markers are left in LIST")
	same(w, "the list", w.integrated("LIST"), "base\nalpha\nbeta")
}

// together holds each sprint's first reply back until n have begun, from the same tip.
func (w *world) together(n int, m fake.Model) fake.Model {
	return func(c fake.Call) fake.Reply {
		w.until("the sprints began", func() bool {
			begun := map[string]bool{}
			for _, c := range w.server.Calls() {
				begun[c.Sprint] = true
			}
			return len(begun) >= n
		})
		return m(c)
	}
}

func TestLanesThatBreakOnlyTogether(t *testing.T) {
	w := shellWorld(t)
	w.commit(files{"base/few_test.sh": "[ $(ls */port 2>/dev/null | wc -l) -le 1 ]\n"})
	w.sprints(sprint("alpha"), sprint("beta"))
	w.model("author", "ash", w.together(2, func(c fake.Call) fake.Reply {
		port := c.Sprint + "/port"
		return rounds(round(merged(module(c.Sprint), files{port: "80"})), first(fake.Shell("rm "+port), fake.Finish("Gave it up.", []string{port})))(c)
	}))
	w.run(0)
	w.holds(w.told("author"), "fails together with it", "few_test.sh")
	for commit := range strings.Lines(w.git("rev-list", w.status().Branch)) {
		if n := strings.Count(w.git("ls-tree", "-r", "--name-only", strings.TrimSpace(commit)), "port"); n > 1 {
			t.Errorf("the broken merge %s reached the branch", commit)
		}
	}
}

func TestLiveCheckGuardsTheBranch(t *testing.T) {
	w := shellWorld(t)
	w.board["e2e"] = "test ! -e alpha/lib.sh\ntrue"
	w.refused("the live check")
}

func TestStuckModelGivesWay(t *testing.T) {
	for cause, stuck := range map[string]fake.Reply{
		"repeating":             fake.Shell("true"),
		"without a usable tool": {Text: "I will now write the file."},
	} {
		t.Run(cause, func(t *testing.T) {
			w := shellWorld(t)
			w.model("author", "ash", fake.Steps(stuck))
			w.model("spare", "cedar", func(c fake.Call) fake.Reply {
				if c.Says("made it") {
					return fake.Finish("Done.", []string{"alpha/lib.sh", "alpha/lib_test.sh"})
				}
				return fake.Shell("cp -r base alpha && sed -i.bak s/base/alpha/ alpha/lib_test.sh && rm alpha/*.bak && echo made it")
			})
			w.set("roles", "worker", []string{"author", "spare"})
			w.run(0)
			w.holds(w.bill().Fallbacks[0].Cause, cause)
			if n := len(w.asked("author")); n > 6 {
				t.Errorf("it was paid %d times", n)
			}
		})
	}
}

func TestLongHistoryIsTrimmedToFit(t *testing.T) {
	w := shellWorld(t)
	const turns, context = 40, 8000
	turn := 0
	w.model("author", "ash", func(c fake.Call) fake.Reply {
		if c.Size > context*4 {
			return fake.Error(http.StatusBadRequest, "context_length_exceeded", "too long")
		}
		turn++
		if turn <= turns {
			return fake.Shell(fmt.Sprintf("seq %d 1000000", turn))
		}
		return round(module("alpha"))[turn-turns-1]
	}, doc{"context": context, "max_output": 1000})
	w.run(0)
	calls := w.asked("author")
	w.holds(calls[len(calls)-1].Text(), "Add alpha, with a test.", "Earlier turns were removed")
}

func TestToolErrorsSayWhatToDo(t *testing.T) {
	w := shellWorld(t)
	cutOff := fake.Use("write", fake.Args{"path": "alpha/half", "content": "half"})
	cutOff.Finish = "length"
	w.model("author", "ash", rounds(first(
		fake.Use("read", fake.Args{"path": "base/lob.sh"}),
		fake.Use("read", fake.Args{"path": "lib.sh"}),
		fake.Use("read", fake.Args{"path": w.path("fleet.yaml")}),
		fake.Use("bash", fake.Args{"command": "ls"}),
		fake.Use("write", fake.Args{"path": "base/lib.sh", "content": ""}),
		fake.Use("write", fake.Args{"file": "alpha/x"}),
		cutOff,
		fake.Shell("ln -s '"+w.path("fleet.yaml")+"' link; git log --oneline; git status --short"),
		fake.Use("read", fake.Args{"path": "link"}),
		fake.Shell("rm link; exit 7"),
	), round(module("alpha"))))
	w.run(0)
	w.holds(w.told("author"), "The folder base/ holds: lib.sh", "Did you mean base/lib.sh?", "is outside the repository", "The tools are: shell", "You may not change base/lib.sh",
		`"path" is missing`, "was cut off", "Add files", "?? link", "[exit 7]")
	w.lacks(w.told("author"), "key_env")
	same(w, "the cut-off file", w.integrated("alpha/half"), "absent")
}

func TestSetupLeavesNothingInTheCommit(t *testing.T) {
	w := shellWorld(t)
	w.board["setup"] = "mkdir -p deps && cat */wanted > deps/installed 2>/dev/null; true"
	w.model("author", "ash", rounds(
		fake.Write(files{"alpha/wanted": "left-pad"}), first(fake.Use("setup", fake.Args{}), fake.Shell("echo got $(cat deps/installed)")),
		fake.Write(module("alpha")), first(fake.Finish("Done.", []string{"./alpha/wanted", "alpha/lib.sh", "alpha/lib_test.sh"}))))
	w.run(0)
	w.holds(w.told("author"), "got left-pad")
	same(w, "what setup made", w.integrated("deps/installed"), "absent")
}
