package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"bob/internal/model/fake"
	"bob/internal/record/journal"
)

// table is a file of numbered rows.
func table(name string, rows int) files {
	var b strings.Builder
	for i := range rows {
		fmt.Fprintf(&b, "row %s.%d of the table\n", name, i)
	}
	return files{"alpha/" + name + ".txt": b.String()}
}

// reviewed is what a model was sent for a sprint, in calls that it answered.
func (w *world) reviewed(model, sprint string) (texts []string) {
	for _, c := range w.callsTo(model) {
		if c.Sprint == sprint && c.Billed.Prompt > 0 {
			texts = append(texts, c.Text())
		}
	}
	return texts
}

// A stall is a matter of the connection. Package audit has the same case for an overflow.
func TestSliceOnWhichACriticStallsIsSplit(t *testing.T) {
	w := shellWorld(t)
	w.set("limits", "stall", "2s")
	written := merged(module("alpha"), table("a", 500), table("b", 300), files{"alpha/go.sum": "a pinned hash\n"})
	w.model("author", "ash", rounds(round(written)))
	w.model("reviewer", "birch", func(c fake.Call) fake.Reply {
		if c.Size > 22_000 {
			<-c.Done
			return fake.Error(http.StatusGatewayTimeout, "", "late")
		}
		return fake.Review()
	})
	w.run(0)
	seen := strings.Join(w.reviewed("reviewer", "alpha"), "")
	for row := range strings.Lines(written["alpha/a.txt"] + written["alpha/b.txt"]) {
		if !strings.Contains(seen, row) {
			t.Fatalf("no critic saw %q", row)
		}
	}
	w.wantContains(seen, "a lock file, not shown")
	w.wantAbsent(seen, "a pinned hash")
}

func TestLaterRoundsPayForWhatChanged(t *testing.T) {
	w := shellWorld(t)
	w.model("author", "ash", rounds(round(merged(clamped, table("a", 500))), round(merged(module("alpha"), negative), fixed)))
	w.model("reviewer", "birch", findsOnce(merged(clamp, fake.Args{"repro": `. ./alpha/lib.sh; twice -1; [ "$(twice -1)" = -2 ]`})))
	w.run(0)
	audits := w.reviewed("reviewer", "alpha")
	w.wantContains(audits[0], "row a.499")
	w.wantContains(audits[1], "what has changed since", "negative_test.sh", "F1", "Its repro exits 0")
	w.wantAbsent(audits[1], "row a.")
	w.wantContains(w.textSentTo("author"), "That was run, and fails: 0")
	w.wantContains(w.bob(0, "recheck"), "gates of round 2", "fix")
}

func TestDisputeIsSettled(t *testing.T) {
	overrules := func(c fake.Call) fake.Reply {
		if !c.Offers("verdict") {
			return fake.Review()
		}
		return fake.Use("verdict", fake.Args{"verdict": "contradicted", "quote": "Add alpha, with a test.", "reason": "I tried it."})
	}
	disputed := func(t *testing.T, repro string, then ...[]fake.Reply) *world {
		w := shellWorld(t)
		w.set("limits", "rounds", 5)
		w.model("author", "ash", rounds(slices.Concat([][]fake.Reply{round(clamped), round(nil, declined)}, then)...))
		w.model("reviewer", "birch", func(c fake.Call) fake.Reply {
			if c.Sprint == "alpha" && c.Says("-lt 0") {
				return fake.Review(merged(clamp, fake.Args{"repro": repro}))
			}
			return fake.Review()
		})
		return w
	}
	ruling := func(w *world, verdict journal.Verdict, by string) {
		w.Helper()
		r := w.status().Sprints[0].Findings[0].Ruling
		wantEqual(w, "the ruling", [2]string{string(r.Verdict), r.By}, [2]string{string(verdict), by})
	}
	const failing = `. ./alpha/lib.sh; [ "$(twice -1)" = -2 ]`

	t.Run("upheld by its repro, and fixed", func(t *testing.T) {
		w := disputed(t, failing, round(merged(module("alpha"), negative), fixed))
		w.run(0)
		ruling(w, journal.Upheld, journal.ByRepro)
		w.wantContains(w.textSentTo("author"), "F1 is upheld by its repro")
	})
	t.Run("upheld by its repro, but beyond the task", func(t *testing.T) {
		w := disputed(t, failing)
		w.model("boss", "cedar", overrules)
		w.set("roles", "manager", []string{"boss"})
		w.wantContains(w.run(0), "upheld by its repro")
		ruling(w, journal.Overruled, "boss")
		w.wantContains(w.textSentTo("boss"), "Its repro fails")
		w.wantContains(w.bob(0, "receipts", "--markdown"),
			"| alpha | F1 | major | declined | twice -1 is 0. | Negatives never occur. | overruled by boss |\n")
		w.bob(0, "recheck")
	})
	t.Run("overruled by its repro", func(t *testing.T) {
		w := disputed(t, "true")
		w.wantContains(w.run(0), "Findings that were not fixed", "overruled by its repro")
	})
	t.Run("overruled by a person", func(t *testing.T) {
		w := disputed(t, "")
		w.wantRefused("Who is right? If the worker is, add `--overrule F1`")
		w.wantAbsent(w.bob(1, "recheck"), "have been changed")
		w.wantContains(w.bob(2, "answer", "alpha", "--overrule", "F9", "No."), `no open finding "F9"`)
		w.bob(0, "answer", "alpha", "--overrule", "f1", "Negatives are out of scope.")
		w.bob(0, "resume")
		ruling(w, journal.Overruled, journal.ByPerson)
		w.wantContains(w.bob(0, "recheck"), "F1 (major) may stay declined")
	})
}

func TestCommitNamesACriticOfEachRequiredFamily(t *testing.T) {
	w := shellWorld(t)
	w.model("cousin", "birch", approves)
	w.model("second", "cedar", approves)
	w.set("roles", "critic", []string{"reviewer", "cousin", "second"})
	w.set("limits", "critic_families", 2)
	w.run(0)
	w.wantContains(w.git("log", "-1", w.status().Branch), "Bob-Critic: reviewer (birch)", "Bob-Critic: second (cedar)")
	wantEqual(w, "the cousin's calls", len(w.callsTo("cousin")), 0)
}

func TestNothingToDoIsSaidOnce(t *testing.T) {
	w := shellWorld(t)
	w.sprints(sprint("base"))
	w.model("author", "ash", rounds(round(nil)))
	w.wantContains(w.run(3), "There is nothing to do")
	w.bob(3, "resume")
	w.wantContains(w.textSentTo("author"), "(it does already)")
	wantEqual(w, "calls", len(w.server.Calls()), 1)
}

func TestFinalReview(t *testing.T) {
	const repairs = "final.review"
	seam := func(t *testing.T, repair fake.Model) *world {
		w := shellWorld(t)
		w.sprints(sprint("alpha", doc{"done": []doc{{"run": "sh alpha/lib_test.sh"}, {"manual": "It is pretty."}}}), sprint("beta"))
		w.model("author", "ash", bySprint(map[string]fake.Model{"alpha": rounds(round(clamped)), repairs: repair}))
		w.model("reviewer", "birch", func(c fake.Call) fake.Reply {
			if c.Says("The finished branch") {
				return fake.Review(clamp)
			}
			return fake.Review()
		})
		return w
	}
	t.Run("its findings are repaired", func(t *testing.T) {
		w := seam(t, rounds(round(merged(files{"alpha/lib.sh": module("alpha")["alpha/lib.sh"]}, negative), fixed)))
		w.run(0)
		w.wantContains(w.reviewed("reviewer", "")[0],
			"=== alpha/lib.sh", "=== beta/lib.sh", "Nothing has checked this condition of alpha: It is pretty.")
		w.wantContains(w.reviewed("author", repairs)[0], "twice -1 is 0.", "Add alpha, with a test.", "Add beta, with a test.")
		w.wantAbsent(w.integrated("alpha/lib.sh"), "-lt")
		wantEqual(w, "fate", w.status().Review.Findings[0].Fate, "fixed")
		w.bob(0, "recheck")
	})
	t.Run("or left in plain view", func(t *testing.T) {
		w := seam(t, rounds(round(nil, declined)))
		w.wantContains(w.run(0), "Findings that were not fixed", "Negatives never occur.")
		wantEqual(w, "commits", w.git("rev-list", "--count", "main.."+w.status().Branch), "2")
		w.bob(0, "recheck")
		w.bob(0, "clean")
	})
	t.Run("an open one keeps the run from green", func(t *testing.T) {
		w := seam(t, rounds(round(nil, fixed)))
		w.wantContains(w.run(3), "twice -1 is 0.", "bob answer final.review")
		wantEqual(w, "states", w.states(), "waiting alpha=green beta=green")
		w.wantContains(w.bob(1, "recheck"), "the run is not green")
	})
	t.Run("no critic is no approval", func(t *testing.T) {
		w := shellWorld(t)
		w.model("reviewer", "birch", func(c fake.Call) fake.Reply {
			if c.Sprint == "" {
				return fake.Error(http.StatusUnauthorized, "", "bad key")
			}
			return fake.Review()
		})
		w.wantContains(w.run(3), "no critic is left")
	})
	undone := func(t *testing.T, repair fake.Model) *world {
		w := shellWorld(t)
		w.sprints(sprint("alpha", doc{"done": []doc{{"run": "test -e alpha/flag"}}}), sprint("beta", doc{"needs": "alpha", "paths": "**"}))
		w.model("author", "ash", bySprint(map[string]fake.Model{
			"alpha": rounds(round(merged(module("alpha"), files{"alpha/flag": ""}))),
			"beta": rounds(fake.Write(module("beta")),
				first(fake.Shell("rm alpha/flag"), fake.Finish("Done.", []string{"alpha/flag", "beta/lib.sh", "beta/lib_test.sh"}))),
			repairs: repair,
		}))
		return w
	}
	t.Run("only a person excuses a criterion that was undone", func(t *testing.T) {
		w := undone(t, rounds(round(nil, declined)))
		w.wantContains(w.run(3), "--overrule F1", "The worker declined it: Negatives never occur.")
		asked := len(w.callsTo("author"))
		w.bob(0, "answer", repairs, "Restore it.")
		w.bob(3, "resume")
		wantEqual(w, "the worker was asked again", len(w.callsTo("author")) > asked, true)
		w.bob(0, "answer", repairs, "--overrule", "F1", "The flag may go.")
		w.wantContains(w.bob(0, "resume"), "overruled by a person")
		w.bob(0, "recheck")
	})
	t.Run("a criterion that a later sprint undid", func(t *testing.T) {
		w := undone(t, rounds(round(files{"alpha/flag": "back"}, fixed)))
		w.wantContains(w.run(0), "A later sprint has undone a criterion of alpha")
		wantEqual(w, "the flag", w.integrated("alpha/flag"), "back")
		w.bob(0, "recheck")
	})
	t.Run("each file goes to a family that did not write it", func(t *testing.T) {
		w := shellWorld(t)
		w.sprints(sprint("alpha"), sprint("beta", doc{"needs": "alpha"}))
		withdrawn := fake.Steps(fake.Error(http.StatusNotFound, "model_not_found", "withdrawn"))
		w.model("author", "ash", bySprint(map[string]fake.Model{"beta": withdrawn}))
		w.model("spare", "birch", builds)
		w.model("second", "ash", approves)
		w.fleet["roles"] = doc{"worker": []string{"author", "spare"}, "critic": []string{"reviewer", "second"}}
		w.run(0)
		w.wantAbsent(w.textSentTo("reviewer"), "=== beta/")
		w.wantAbsent(w.textSentTo("second"), "=== alpha/")
		w.wantContains(w.reviewed("second", "")[0], "=== beta/lib.sh")
		w.bob(0, "recheck")
	})
}
