package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"bob/internal/model/fake"
	"bob/internal/record/journal"
)

// The rules of rounds and merges are tested in packages run and run/sprint, with fakes. These cases connect
// the real worker, gates, critics and git.

// refusedAll runs the board, and checks that no work was merged and that each sprint waits for the reason under its id.
func (w *world) refusedAll(reasons map[string]string) {
	w.Helper()
	w.run(3)
	now := w.status()
	wantEqual(w, "the integration branch", w.git("rev-parse", now.Branch), w.git("rev-parse", "main"))
	wantEqual(w, "sprints", len(now.Sprints), len(reasons))
	for _, s := range now.Sprints {
		if !strings.Contains(s.Reason, reasons[s.ID]) {
			w.Errorf("%s should wait because of %q, but is %s: %s", s.ID, reasons[s.ID], s.State, s.Reason)
		}
	}
}

func TestFalseDoneIsRefused(t *testing.T) {
	shell := func(command string) []fake.Reply { return first(fake.Shell(command)) }
	finish := func(names ...string) []fake.Reply { return first(fake.Finish("Done.", names)) }
	// This module passes in the lane, but only thanks to a file that git ignores.
	needsIgnored := merged(module("ignored"), files{"ignored/.gitignore": "hidden\n", "ignored/lib.sh": ". ./ignored/hidden\n"})
	cases := []struct {
		id, reason string
		worker     fake.Model
	}{
		{"idle", "the check `sh idle/lib_test.sh` still fails", rounds(round(nil))},
		{"untested", "the check `sh untested/lib_test.sh` exited", rounds(round(files{"untested/lib.sh": "true\n"}))},
		{"outside", "outside the sprint's paths: base/lib.sh", rounds(shell("echo >> base/lib.sh"), round(module("outside")))},
		{"unnamed", "changed but not named: unnamed/extra", rounds(shell("mkdir unnamed; echo > unnamed/extra"), round(module("unnamed")))},
		{"ghost", "named but not changed", rounds(fake.Write(module("ghost")), finish("ghost/lib.sh", "ghost/lib_test.sh", "ghost/none"))},
		{
			"ignored", "failing: sh.ignored/lib_test.sh",
			rounds(shell("mkdir ignored; echo 'twice() { echo 42; }' > ignored/hidden"), round(needsIgnored)),
		},
	}
	var sprints []doc
	workers := map[string]fake.Model{}
	reasons := map[string]string{}
	for _, c := range cases {
		sprints = append(sprints, sprint(c.id))
		workers[c.id] = c.worker
		reasons[c.id] = c.reason
	}
	w := shellWorld(t)
	w.set("limits", "rounds", 1)
	w.sprints(sprints...)
	w.model("author", "ash", bySprint(workers))
	w.refusedAll(reasons)
	wantEqual(w, "audits paid for", len(w.callsTo("reviewer")), 0)
}

func TestNothingButAReviewApproves(t *testing.T) {
	cutOff := fake.Review()
	cutOff.Finish = "length"
	w := shellWorld(t)
	var critics []string
	// The audit falls back through all of these critics, and would end at the first whose reply counted.
	for _, c := range []struct {
		name  string
		reply fake.Reply
	}{
		{"prose", fake.Reply{Text: "Looks good to me!"}},
		{"no-findings-list", fake.Use("review", fake.Args{})},
		{"broken-arguments", fake.Reply{Tool: "review", Args: `{"findings": [`}},
		{"cut-off", cutOff},
		{"odd-severity", fake.Review(fake.Args{"file": "x", "line": 1, "severity": "critical", "problem": "It deletes everything."})},
		{"outage", fake.Error(http.StatusInternalServerError, "", "internal error")},
	} {
		w.model(c.name, "birch", fake.Steps(c.reply))
		critics = append(critics, c.name)
	}
	w.set("roles", "critic", critics)
	w.wantRefused("no critic is left")
	for _, critic := range critics {
		if len(w.callsTo(critic)) == 0 {
			t.Errorf("the critic %s was never asked", critic)
		}
	}
}

func TestClaimNeedsARealQuote(t *testing.T) {
	verdicts := map[string]fake.Args{
		"alpha":        {"verdict": "supported", "quote": "echo   $(($1 * 2));"},
		"invented":     {"verdict": "supported", "quote": "twice doubles"},
		"empty":        {"verdict": "supported", "quote": " "},
		"contradicted": {"verdict": "contradicted", "quote": "echo"},
	}
	claimWorld := func(t *testing.T, ids ...string) *world {
		w := shellWorld(t)
		w.set("limits", "rounds", 1)
		var sprints []doc
		for _, id := range ids {
			sprints = append(sprints, sprint(id, doc{"done": []doc{{"claim": "twice doubles."}, {"manual": "It is pretty."}}}))
		}
		w.sprints(sprints...)
		w.model("reviewer", "birch", func(c fake.Call) fake.Reply {
			if c.Offers("verdict") {
				return fake.Use("verdict", merged(verdicts[c.Sprint], fake.Args{"reason": "I looked."}))
			}
			return fake.Review()
		})
		return w
	}
	t.Run("real", func(t *testing.T) {
		w := claimWorld(t, "alpha")
		w.wantContains(w.run(0), "Not verified", "It is pretty.")
		criteria := w.status().Sprints[0].Criteria
		wantEqual(w, "the claim", criteria[0].State, journal.Verified)
		wantEqual(w, "the manual criterion", criteria[1].State, journal.Unverifiable)
		w.wantContains(criteria[0].Reason, "alpha/lib.sh:1")
	})
	t.Run("not real", func(t *testing.T) {
		claimWorld(t, "invented", "empty", "contradicted").refusedAll(map[string]string{
			"invented":     "no critic is left",
			"empty":        "no critic is left",
			"contradicted": "Not shown to be true",
		})
	})
}

// These make up a story that several tests use. The worker writes clamped, the critic raises the finding clamp,
// and the worker either answers fixed, with the regression test negative, or answers declined.
var (
	clamped  = merged(module("alpha"), files{"alpha/lib.sh": "twice() { [ $1 -lt 0 ] && echo 0 || echo $(($1 * 2)); }\n"})
	negative = files{"alpha/negative_test.sh": ". ./alpha/lib.sh && [ \"$(twice -1)\" = -2 ]\n"}
	clamp    = fake.Args{"file": "alpha/lib.sh", "line": 1, "severity": "major", "problem": "twice -1 is 0."}
	fixed    = fake.Args{"id": "F1", "action": "fixed", "reason": "The clamp is gone."}
	declined = fake.Args{"id": "F1", "action": "declined", "reason": "Negatives never occur."}
)

// findsOnce returns a critic that raises a finding on alpha, and accepts any answer to it.
func findsOnce(finding fake.Args) fake.Model {
	return func(c fake.Call) fake.Reply {
		if c.Says("F1") || c.Sprint != "alpha" {
			return fake.Review()
		}
		return fake.Review(finding)
	}
}

func TestFindingEndsFixedOrDeclined(t *testing.T) {
	findingWorld := func(t *testing.T, answers ...[]fake.Reply) *world {
		w := shellWorld(t)
		w.model("author", "ash", rounds(append([][]fake.Reply{round(clamped)}, answers...)...))
		w.model("reviewer", "birch", findsOnce(clamp))
		return w
	}
	t.Run("fixed", func(t *testing.T) {
		// The worker ignores the finding, then fixes it without a test, and only then adds one.
		w := findingWorld(t, round(nil), round(files{"alpha/lib.sh": module("alpha")["alpha/lib.sh"]}, fixed), round(negative, fixed))
		w.run(0)
		w.wantContains(w.textSentTo("author"), "F1 needs an answer", "no regression test")
		s := w.status().Sprints[0]
		wantEqual(w, "rounds", s.Round, 3)
		wantEqual(w, "fate", s.Findings[0].Fate, "fixed")
		w.wantAbsent(w.integrated("alpha/lib.sh"), "-lt")
	})
	t.Run("declined", func(t *testing.T) {
		w := findingWorld(t, round(nil, declined))
		w.wantContains(w.run(0), "Findings that were not fixed", "Negatives never occur.")
		w.wantContains(w.textSentTo("reviewer"), "Negatives never occur.")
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
	w.wantContains(w.textSentTo("author"), "conflicts in LIST", "conflict markers are left in LIST")
	wantEqual(w, "the list", w.integrated("LIST"), "base\nalpha\nbeta")
}

// together returns a model that delays its replies until n sprints have begun, so that they all start from the same tip.
func (w *world) together(n int, m fake.Model) fake.Model {
	return func(c fake.Call) fake.Reply {
		w.waitFor("the sprints began", func() bool {
			begun := map[string]bool{}
			for _, c := range w.server.Calls() {
				begun[c.Sprint] = true
			}
			return len(begun) >= n
		})
		return m(c)
	}
}

func TestLiveCheckGuardsTheBranch(t *testing.T) {
	w := shellWorld(t)
	w.set("limits", "rounds", 1)
	w.board["e2e"] = "test ! -e alpha/lib.sh\ntrue"
	w.refusedAll(map[string]string{"alpha": "the live check"})
}

func TestStuckModelGivesWay(t *testing.T) {
	w := shellWorld(t)
	w.model("author", "ash", fake.Steps(fake.Shell("true")))
	w.model("talker", "ash", fake.Steps(fake.Reply{Text: "I will now write the file."}))
	w.model("spare", "cedar", func(c fake.Call) fake.Reply {
		if c.Says("made it") {
			return fake.Finish("Done.", []string{"alpha/lib.sh", "alpha/lib_test.sh"})
		}
		return fake.Shell("cp -r base alpha && sed -i.bak s/base/alpha/ alpha/lib_test.sh && rm alpha/*.bak && echo made it")
	})
	w.set("roles", "worker", []string{"author", "talker", "spare"})
	w.run(0)
	fallbacks := w.bill().Fallbacks
	w.wantContains(fallbacks[0].Cause, "repeating")
	w.wantContains(fallbacks[1].Cause, "without a usable tool")
	for _, model := range []string{"author", "talker"} {
		if n := len(w.callsTo(model)); n > 6 {
			t.Errorf("%s was paid %d times", model, n)
		}
	}
}

func TestLongHistoryIsTrimmedToFit(t *testing.T) {
	w := shellWorld(t)
	const turns, contextTokens = 40, 8000
	turn := 0
	w.model("author", "ash", func(c fake.Call) fake.Reply {
		if c.Size > contextTokens*4 {
			return fake.Error(http.StatusBadRequest, "context_length_exceeded", "too long")
		}
		turn++
		if turn <= turns {
			return fake.Shell(fmt.Sprintf("seq %d 20000", turn))
		}
		return round(module("alpha"))[turn-turns-1]
	}, doc{"context": contextTokens, "max_output": 1000})
	w.run(0)
	calls := w.callsTo("author")
	w.wantContains(calls[len(calls)-1].Text(), "Add alpha, with a test.", "Earlier turns were removed")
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
	w.wantContains(w.textSentTo("author"), "The folder base/ holds: lib.sh", "Did you mean base/lib.sh?", "is outside the repository",
		"The tools are: shell", "You may not change base/lib.sh", `"path" is missing`, "was cut off", "Add files", "?? link", "[exit 7]")
	w.wantAbsent(w.textSentTo("author"), "key_env")
	wantEqual(w, "the cut-off file", w.integrated("alpha/half"), "absent")
}

func TestSetupLeavesNothingInTheCommit(t *testing.T) {
	w := shellWorld(t)
	w.board["setup"] = "mkdir -p deps && cat */wanted > deps/installed 2>/dev/null; true"
	w.model("author", "ash", rounds(
		fake.Write(files{"alpha/wanted": "left-pad"}),
		first(fake.Use("setup", fake.Args{}), fake.Shell("echo got $(cat deps/installed)")),
		fake.Write(module("alpha")),
		first(fake.Finish("Done.", []string{"./alpha/wanted", "alpha/lib.sh", "alpha/lib_test.sh"}))))
	w.run(0)
	w.wantContains(w.textSentTo("author"), "got left-pad")
	wantEqual(w, "what setup made", w.integrated("deps/installed"), "absent")
}
