package e2e

import (
	"fmt"
	"io/fs"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"bob/internal/job/doctor"
	"bob/internal/model/fake"
)

var withdrawn = fake.Steps(fake.Error(http.StatusNotFound, "model_not_found", "it was withdrawn"))

func near(w *world, what string, got, want float64) {
	w.Helper()
	if math.Abs(got-want) > 1e-6 {
		w.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestFallbackMidConversationKeepsTheFamilyRule(t *testing.T) {
	w := shellWorld(t)
	w.model("author", "ash", func(c fake.Call) fake.Reply {
		if c.Says("Created") {
			return withdrawn(c)
		}
		return builds(c)
	})
	w.model("spare", "birch", builds, doc{"tier": "local", "price": nil})
	w.model("kin", "ash", approves)
	w.model("third", "cedar", approves)
	w.fleet["roles"] = doc{"worker": []string{"author", "spare"}, "critic": []string{"reviewer", "kin", "third"}}
	w.wantContains(w.run(0), "FALLBACK worker: author -> spare")
	wantEqual(w, "calls to the withdrawn model", len(w.callsTo("author")), 2)
	wantEqual(w, "calls to the authors' families", len(w.callsTo("reviewer"))+len(w.callsTo("kin")), 0)
	credited := w.bill().Sprints[0]
	wantEqual(w, "credit", fmt.Sprint(credited.Authors, credited.Critics), "[{author ash commodity} {spare birch local}] [{third cedar commodity}]")
}

func TestOutageIsWaitedOut(t *testing.T) {
	w := shellWorld(t)
	var calls atomic.Int32
	w.model("reviewer", "birch", func(c fake.Call) fake.Reply {
		if calls.Add(1) <= 5 {
			return fake.Error(http.StatusServiceUnavailable, "", "overloaded")
		}
		return approves(c)
	})
	w.set("limits", "outage", "1h")
	w.wantContains(w.run(0), "waiting for a model to come back")
	wantEqual(w, "rounds", w.bill().Sprints[0].Rounds, 1)
}

func TestResumeGivesAModelAnotherChance(t *testing.T) {
	w := shellWorld(t)
	w.model("reviewer", "birch", withdrawn)
	w.set("limits", "outage", "1h")
	w.wantContains(w.run(3), "no critic is left", "it was withdrawn")
	w.model("reviewer", "birch", approves)
	w.bob(0, "resume")
	wantEqual(w, "the worker's calls", len(w.callsTo("author")), 3)
}

func TestSpentBudgetPausesAndCanBeRaised(t *testing.T) {
	for _, cap := range []string{"run", "sprint", "day"} {
		t.Run(cap, func(t *testing.T) {
			w := shellWorld(t)
			var steps []fake.Reply
			for i := range 10 {
				steps = append(steps, fake.Shell(fmt.Sprint("echo ", i)))
				steps[i].Tokens = 1000
			}
			w.model("author", "ash", rounds(steps, round(module("alpha"))), doc{"max_output": 1000, "price": doc{"input": 0, "output": 100}})
			w.set("budget", cap+"_usd", 0.55)
			w.wantContains(w.run(3), "90% spent", "--"+cap+"-usd")
			near(w, "the bill", w.bill().Metered, 0.5)
			raise := "bob resume --" + cap + "-usd 1.1\n"
			w.wantContains(w.bob(0, "status"), raise)
			id := w.status().ID
			w.wantContains(w.bob(0, "status", id), "bob resume "+id+" --"+cap, "bob receipts "+id)
			w.wantContains(w.bob(2, "resume", "--detach", "--"+cap+"-usd", "0.59"), "at least $0.60")
			w.wantContains(w.bob(0, "answer", "alpha", "Spend more."), "an answer does not raise it", raise)
			w.bob(3, "resume")
			w.bob(0, "resume", "--"+cap+"-usd", "2")
			wantEqual(w, "replies", len(w.callsTo("author")), 13)
		})
	}
}

func TestDayCapHoldsAcrossRuns(t *testing.T) {
	w := shellWorld(t)
	w.model("author", "ash", func(c fake.Call) fake.Reply {
		reply := builds(c)
		reply.Tokens = 1000
		return reply
	}, doc{"max_output": 1000, "price": doc{"input": 0, "output": 100}})
	w.set("budget", "day_usd", 0.45)
	w.run(0)
	w.wantContains(w.run(3), "today's budget")
	wantEqual(w, "replies", len(w.callsTo("author")), 4)
}

func TestPlanIsCountedApartAndCappedInTokens(t *testing.T) {
	w := shellWorld(t)
	w.set("providers", "sub", doc{"kind": "openai", "base_url": w.server.URL, "plan": doc{"usd_per_month": 100, "tokens_per_week": 1_000_000}})
	w.model("author", "ash", builds, doc{"provider": "sub", "price": nil, "max_output": 100, "tokens_per_run": 5500})
	w.model("spare", "cedar", builds, doc{"tier": "local", "price": nil})
	w.set("roles", "worker", []string{"author", "spare"})
	w.wantContains(w.run(0), "token cap")

	tokens := 0
	for _, c := range w.callsTo("author") {
		tokens += c.Billed.Prompt + c.Billed.Completion
	}
	bill := w.bill()
	reviews := 0.0
	for _, c := range w.callsTo("reviewer") {
		reviews += (float64(c.Billed.Prompt)*0.3 + float64(c.Billed.Completion)*1.2) / 1e6
	}
	wantEqual(w, "the plan was used, within its cap", tokens > 0 && tokens <= 5500, true)
	near(w, "the plan's share", bill.Plan, float64(tokens)/1e6*100*12/52)
	near(w, "metered", bill.Metered, reviews)
	w.wantContains(w.bob(0, "receipts"), "not part of the metered sum")
}

func TestFrontierAuditsAreBoundedAndMarked(t *testing.T) {
	w := shellWorld(t)
	w.sprints(sprint("alpha"), sprint("beta", doc{"needs": "alpha"}))
	w.set("providers", "sub", doc{"kind": "openai", "base_url": w.server.URL, "plan": doc{"usd_per_month": 100, "tokens_per_week": 1_000_000}})
	w.model("grand", "oak", approves, doc{"provider": "sub", "tier": "frontier", "price": nil})
	w.model("reviewer", "birch", withdrawn)
	w.set("roles", "critic", []string{"grand", "reviewer"})
	w.set("limits", "frontier_audits", 1)
	w.wantContains(w.run(3), "frontier_audits is used up")
	w.bob(3, "resume")
	wantEqual(w, "states", w.states(), "waiting alpha=green beta=waiting")
	bill := w.bill()
	wantEqual(w, "frontier calls", len(w.callsTo("grand")), 1)
	wantEqual(w, "marks", fmt.Sprint(bill.FrontierFree, bill.Sprints[0].FrontierAudits, bill.Sprints[1].FrontierAudits), "false 1 0")
}

func TestKeyAppearsNowhere(t *testing.T) {
	w := shellWorld(t)
	w.commit(files{"leak.env": "KEY=" + key + "\n"})
	w.model("author", "ash", rounds(first(fake.Shell("env; cat leak.env")), round(module("alpha"))))
	w.model("reviewer", "birch", fake.Steps(fake.Error(http.StatusUnauthorized, "invalid_api_key", "Incorrect key: "+key)))
	output := w.run(3) + w.bob(1, "doctor") + w.bob(0, "log", "--full") + w.bob(0, "receipts")
	w.wantContains(w.textSentTo("author"), "KEY=[key]")
	w.wantAbsent(output+w.textSentTo("author")+w.textSentTo("reviewer"), key)
	w.must(filepath.WalkDir(w.path("state"), func(path string, d fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		if strings.Contains(path, ".db") && strings.Contains(string(data), key) {
			t.Errorf("the key is in %s", path)
		}
		return err
	}))
}

func TestDoctorExplainsEachFailure(t *testing.T) {
	w := shellWorld(t)
	pong := fake.Steps(fake.Use("ping", fake.Args{"word": "pong"}))
	w.model("author", "ash", pong)
	w.model("reviewer", "birch", pong)
	w.set("providers", "home", doc{"kind": "openai", "base_url": w.server.URL})
	w.model("spare", "birch", pong, doc{"provider": "home"})
	w.fleet["roles"] = doc{"worker": []string{"author", "spare"}, "critic": []string{"reviewer", "spare"}}
	report := reported[doctor.Report](w, 0, "doctor")
	wantEqual(w, "calls", len(w.server.Calls()), 3)
	wantEqual(w, "what would be lost", fmt.Sprint(report.Providers), "[{home []} {loop [critic]}]")
	near(w, "cost", float64(report.Metered)/1e9, costOf(w.server.Calls()))

	w.model("reviewer", "birch", fake.Steps(fake.Error(http.StatusTooManyRequests, "1113", "Insufficient balance or no resource package.")))
	w.model("spare", "birch", fake.Steps(fake.Reply{Text: "pong"}), doc{"provider": "home"})
	w.wantContains(w.bob(1, "doctor"), "ok   author", "coding", "tools: text")
	w.env = append(w.env, "TEST_KEY=")
	w.wantContains(w.bob(1, "doctor"), "TEST_KEY is not set")
}
