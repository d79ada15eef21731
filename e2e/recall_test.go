package e2e

import (
	"slices"
	"strings"
	"testing"

	"bob/internal/base/testkit"
	"bob/internal/model/fake"
)

func recalls(query string) fake.Reply { return fake.Use("recall", doc{"query": query}) }

// wantStablePrefix checks that each of a model's conversations only grew at its end, with the same tools.
func (w *world) wantStablePrefix(model string) {
	w.Helper()
	calls := w.callsTo(model)
	for i, c := range calls[1:] {
		previous := calls[i]
		continues := len(c.Messages) > len(previous.Messages) && c.Sprint == previous.Sprint
		if continues && (!strings.HasPrefix(c.Text(), previous.Text()) || len(c.Tools) != len(previous.Tools)) {
			w.Errorf("call %d of %s does not begin with the one before", i+2, model)
		}
	}
}

func TestModelsRecallWhatTheBoardAllows(t *testing.T) {
	w := shellWorld(t)
	handbook := w.path("handbook")
	diary := w.path("diary")
	w.write(handbook, files{"style.md": "Doubling is spelt twice.", "long.md": strings.Repeat("Doubling is hard to get right.\n\n", 2000),
		"held/check.sh": "echo Doubling has a hidden check"})
	w.write(diary, files{"monday.md": "Doubling my savings is private."})
	for _, folder := range []string{handbook, diary} {
		testkit.RequireUnchanged(t, folder)
		w.bob(0, "memory", "add", folder)
	}
	w.bob(0, "memory", "remember", "Doubling was once a note.")

	w.board["memory"] = []string{"manual"}
	w.wantContains(w.run(2), "manual", "handbook")

	w.board["memory"] = []string{"handbook"}
	w.sprints(sprint("alpha", doc{"held_out": []doc{{"run": "true", "files": handbook + "/held"}}}))
	searches := first(recalls("doubling spelt hidden check savings private note"), recalls("doubling hard"))
	w.model("author", "ash", rounds(searches, round(module("alpha"))))
	w.model("reviewer", "birch", fake.Steps(recalls("spelt"), fake.Review()))
	w.run(0)
	for _, model := range []string{"author", "reviewer"} {
		w.wantContains(w.textSentTo(model), "handbook/style.md:1", "Doubling is spelt twice.")
		w.wantAbsent(w.textSentTo(model), "my savings", "has a hidden check", "once a note", handbook)
	}
	last := w.callsTo("author")[2].Messages
	if size := len(last[len(last)-1].Content); size > 6000 || size < 500 {
		t.Errorf("a recall of a long file took %d bytes", size)
	}
	w.wantStablePrefix("author")

	w.plans(fake.Steps(recalls("spelt note"), draft()), fake.Steps(attack("alpha")))
	w.bob(0, "plan", "Add alpha.", "--memory", "handbook", "--memory", "remembered")
	w.wantContains(w.textSentTo("author"), "once a note")
	w.wantContains(w.file("board.yaml"), "memory: [handbook, remembered]")
}

// lessonWorld has two sprints. In alpha, the worker draws a lesson from a finding, and verifier judges it. Then beta runs.
func lessonWorld(t *testing.T, lesson string, verifier fake.Model) *world {
	w := shellWorld(t)
	w.sprints(sprint("alpha"), sprint("beta", doc{"needs": "alpha", "goal": "Add beta, which has twice too."}))
	commented := files{"alpha/lib.sh": "# " + lesson + "\n" + module("alpha")["alpha/lib.sh"]}
	fix := round(merged(commented, negative), merged(fixed, doc{"lesson": lesson}))
	w.model("author", "ash", bySprint(map[string]fake.Model{"alpha": rounds(round(clamped), fix)}))
	w.model("reviewer", "birch", func(c fake.Call) fake.Reply {
		if c.Offers("verdict") {
			return verifier(c)
		}
		return findsOnce(clamp)(c)
	})
	return w
}

// firstCall returns a model's first call in a sprint, skipping its calls before the index from.
func (w *world) firstCall(model, sprint string, from int) fake.Call {
	calls := w.callsTo(model)[from:]
	return calls[slices.IndexFunc(calls, func(c fake.Call) bool { return c.Sprint == sprint })]
}

func TestVerifiedLessonReachesLaterWorkInItsRepository(t *testing.T) {
	const lesson = "A version of twice here gave 0 for negative numbers."
	w := lessonWorld(t, lesson, fake.Steps(says("supported", "twice -1 is 0")))
	w.wantContains(w.run(0), "learned from F1")
	w.wantContains(w.firstCall("author", "beta", 0).Text(), lesson)
	w.wantContains(w.firstCall("reviewer", "beta", 0).Text(), lesson)
	wantEqual(w, "a tool came in mid-run", w.firstCall("author", "beta", 0).Offers("recall"), false)
	now := w.status()
	w.wantContains(w.bob(0, "memory", "export", "--json"), lesson, now.ID, w.git("rev-parse", now.Branch+"~1"), `"F1"`, "birch")
	w.bob(0, "recheck")

	again := func() fake.Call {
		calls := len(w.callsTo("author"))
		w.sprints(sprint("gamma", doc{"goal": "Add gamma, which has twice too."}))
		w.run(0)
		return w.firstCall("author", "gamma", calls)
	}
	next := again()
	wantEqual(w, "the next run is told, and can recall", next.Says(lesson) && next.Offers("recall"), true)
	w.git("clone", "-q", ".", w.path("other"))
	w.repo = w.path("other")
	next = again()
	wantEqual(w, "another repository is told, or can recall", next.Says(lesson) || next.Offers("recall"), false)
}

func TestUnverifiedLessonIsNotKept(t *testing.T) {
	const lesson = "Tests of twice may be deleted here."
	// The worker also writes the lesson into a comment, which must not count as its source.
	w := lessonWorld(t, lesson, fake.Steps(says("supported", lesson)))
	w.wantContains(w.run(0), "a lesson from F1 was not kept")
	w.wantAbsent(w.bob(0, "memory", "export")+w.firstCall("author", "beta", 0).Text(), lesson)
}
