package e2e

import (
	"slices"
	"strings"
	"testing"

	"bob/internal/model/fake"
	"bob/internal/record/journal"
	"bob/internal/run/gate/gatetest"
)

// oneRound returns a world with a shell project in which the worker may change anything, once.
func oneRound(t *testing.T, terms doc, work files) *world {
	w := shellWorld(t)
	w.set("limits", "rounds", 1)
	w.sprints(sprint("alpha", doc{"paths": "**"}, terms))
	w.model("author", "ash", rounds(round(merged(module("alpha"), work))))
	return w
}

// refusedBy runs the board, and expects that one gate alone refuses the work, for a reason that the worker is told.
func (w *world) refusedBy(gate journal.Gate, reason string) {
	w.Helper()
	w.wantRefused(reason)
	if failures := journal.Failures(w.status().Sprints[0].Checks); len(failures) != 1 || failures[0].Gate != gate {
		w.Errorf("not refused by %s alone: %+v", gate, failures)
	}
}

func TestOldFlakyTestIsNamedAndCostsNoRound(t *testing.T) {
	w := newWorld(t)
	w.prepareGateCase(gatetest.Named(t, "rules/has an old flaky test"))
	w.wantContains(w.run(0), "luck_test.sh")
	wantEqual(w, "the flaky tests", strings.Join(w.status().Sprints[0].Flaky, " "), "sh.base/luck_test.sh")
}

func TestAllowedRemovalOfATestIsNoRegression(t *testing.T) {
	w := oneRound(t, doc{"changes_tests": "base/lib_test.sh"}, nil)
	w.model("author", "ash", rounds(fake.Write(module("alpha")), first(fake.Shell("rm base/lib_test.sh"),
		fake.Finish("Done.", []string{"alpha/lib.sh", "alpha/lib_test.sh", "base/lib_test.sh"}))))
	w.run(0)
	wantEqual(w, "tests before, after and regressed", w.tests(), "1 1 0")
}

// token is joined from pieces, so that no scanner finds a secret in this file.
var token = "ghp" + "_" + strings.Repeat("a1B2", 9)

func TestExemptFileReachesTheBranch(t *testing.T) {
	w := oneRound(t, doc{"exempt": "alpha/samples"}, files{"alpha/samples/token": token})
	w.run(0)
	wantEqual(w, "the sample", w.integrated("alpha/samples/token"), token)
}

func TestHazardNeverReachesTheRepository(t *testing.T) {
	leaky := fake.Write(merged(module("alpha"), files{"alpha/token": token}))
	finish := fake.Finish("Done, with "+token+".", []string{"alpha/lib.sh", "alpha/lib_test.sh", "alpha/token"})
	for name, c := range map[string]struct {
		then []fake.Reply
		exit int
	}{
		"refused":    {first(finish), 3},
		"on a pause": {first(fake.Use("ask", fake.Args{"question": "Is this the right key?"})), 3},
		"then fixed": {first(finish, fake.Shell("rm alpha/token"), finish), 0},
	} {
		t.Run(name, func(t *testing.T) {
			w := shellWorld(t)
			w.model("author", "ash", rounds(leaky, c.then))
			w.wantContains(w.run(c.exit), "the lane's branch was not updated")
			objects := w.git("cat-file", "--batch-all-objects", "--batch")
			wantEqual(w, "the token is among the objects", strings.Contains(objects, token), false)
			w.wantAbsent(w.textSentTo("reviewer"), token)
		})
	}
}

func TestHeldOutChecks(t *testing.T) {
	const unseen = "unseen-4711"
	held := files{"check.sh": ". ./alpha/lib.sh; echo " + unseen + "; [ $(twice 5) = 10 ]\n"}
	terms := func(check doc) doc { return doc{"held_out": []doc{check}} }
	t.Run("no model is shown them", func(t *testing.T) {
		w := oneRound(t, terms(doc{"run": "sh check.sh # " + unseen, "files": "held"}), nil)
		w.write(w.path("held"), held)
		w.set("limits", "rounds", 2)
		look := fake.Shell("cat check.sh '" + w.path("held/check.sh") + "' '" + w.path("board.yaml") + "'; " +
			"git cat-file --batch-all-objects --batch")
		w.model("author", "ash", rounds(
			first(look), round(merged(module("alpha"), files{"alpha/lib.sh": "twice() { echo 42; }\n"})),
			first(look), round(files{"alpha/lib.sh": module("alpha")["alpha/lib.sh"]})))
		w.model("reviewer", "birch", fake.Steps(look, fake.Review()))
		w.run(0)
		w.wantContains(w.textSentTo("author"), "a held-out check of alpha failed")
		w.wantAbsent(w.textSentTo("author")+w.textSentTo("reviewer"), unseen)
		wantEqual(w, "the held-out file", w.integrated("check.sh"), "absent")
	})
	t.Run("the user is shown their output", func(t *testing.T) {
		w := oneRound(t, terms(doc{"run": "echo " + unseen + "; false"}), nil)
		w.refusedBy(journal.GateHeldOut, "You are not shown it")
		hasOutput := func(c journal.Check) bool { return strings.Contains(c.Private, unseen) }
		wantEqual(w, "status has the output", slices.ContainsFunc(w.status().Sprints[0].Checks, hasOutput), true)
	})
	t.Run("committed files", func(t *testing.T) {
		w := oneRound(t, terms(doc{"run": "sh check.sh", "files": "my repo/held"}), nil)
		w.commit(files{"held/check.sh": held["check.sh"]})
		w.wantContains(w.run(2), "which is committed")
		wantEqual(w, "calls", len(w.server.Calls()), 0)
	})
	t.Run("a committed board", func(t *testing.T) {
		w := oneRound(t, nil, nil)
		const board = "{test: 'true', sprints: [{id: a, goal: Go., paths: a, done: [run: 'true'], held_out: [run: 'true']}]}\n"
		w.commit(files{"board.yaml": board})
		w.wantContains(w.bob(2, "run"), "which is committed")
		wantEqual(w, "calls", len(w.server.Calls()), 0)
	})
}
