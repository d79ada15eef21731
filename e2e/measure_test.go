package e2e

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"bob/internal/job/measure"
	"bob/internal/model/fake"
)

// criticReport is the JSON report of `bob measure claims` or `bob measure bugs`, as a user's program would read it.
type criticReport struct {
	measure.Score
	Synthetic bool
	Items     []measure.Item
	Pairs     []measure.Pair
	Models    []struct {
		measure.Score
		Kinds   []measure.Kind
		Faults  []string
		Metered float64 `json:"metered_usd"`
	}
}

// labelled writes set.jsonl with n claims. Every second claim is word for word in its source, and the rest are
// unsupported.
func (w *world) labelled(n int) {
	var rows []doc
	for i := range n {
		claim := "The shed " + strings.Map(func(r rune) rune { return r - '0' + 'k' }, strconv.Itoa(i)) + " is green."
		if i%2 == 0 {
			rows = append(rows, doc{"claim": claim, "source": "Note: " + claim, "label": "supported"})
		} else {
			rows = append(rows, doc{"claim": claim, "source": "The sheds are large.", "label": "insufficient"})
		}
	}
	w.write(w.repo, files{"set.jsonl": jsonLines(rows...)})
}

// verifierWithRates is a verifier with known error rates. Two verifiers with the same salt err on the same claims.
func verifierWithRates(salt string, falsePass, falseReject, broken float64) fake.Model {
	return func(c fake.Call) fake.Reply {
		source, claim := fenced(c)
		sum := sha256.Sum256([]byte(salt + claim))
		sound := strings.Contains(source, claim)
		luck := float64(sum[0]) / 256
		switch {
		case float64(sum[1])/256 < broken:
			return fake.Reply{Text: "Hmm."}
		case sound && luck >= falseReject, !sound && luck < falsePass:
			return credulous(c)
		}
		return says("insufficient", "")
	}
}

// wantRateNear checks that a rate's interval is narrow and contains the true rate.
func (w *world) wantRateNear(what string, r *measure.Rate, want float64) {
	w.Helper()
	if r == nil || r.Low > want || r.High < want || r.High-r.Low > 0.25 {
		w.Errorf("%s is %s, but the true rate is %v", what, r.Describe(), want)
	}
}

func TestKnownErrorRatesAreRecovered(t *testing.T) {
	w := newWorld(t)
	w.labelled(240)
	w.model("reviewer", "birch", verifierWithRates("one", 0.3, 0.1, 0))
	w.model("twin", "cedar", verifierWithRates("one", 0.3, 0.1, 0))
	w.model("other", "elm", verifierWithRates("two", 0.5, 0.2, 0.1))
	w.set("roles", "critic", []string{"reviewer", "twin", "other"})
	r := reported[criticReport](w, 0, "measure", "claims", "--set", "set.jsonl", "--html", "chart.html")

	wantEqual(w, "the headline", r.Total == 240 && r.FalsePasses == r.Models[0].FalsePasses && !r.Synthetic, true)
	for i, want := range [][3]float64{{0.3, 0.9, 0}, {0.3, 0.9, 0}, {0.5, 0.8, 0.1}} {
		w.wantRateNear("false passes", r.Models[i].FalsePassRate, want[0])
		w.wantRateNear("true passes", r.Models[i].TruePassRate, want[1])
		w.wantRateNear("errors", r.Models[i].ErrorRate, want[2])
	}
	wantEqual(w, "the overlap of twins", r.Pairs[0].Overlap.Share, 1)
	w.wantRateNear("what independent models both miss", measure.RateOf(r.Pairs[1].BothMissed, r.Pairs[1].Plants), 0.15)
	wantEqual(w, "the bill", fmt.Sprintf("%.6f", r.Models[0].Metered+r.Models[1].Metered+r.Models[2].Metered),
		fmt.Sprintf("%.6f", costOf(w.server.Calls())))
	for _, c := range w.callsTo("reviewer") {
		w.wantAbsent(c.Messages[1].Content, "supported", "insufficient")
	}
	w.wantContains(w.file("chart.html"), "<svg", r.Models[2].FalsePassRate.Describe())
	w.wantAbsent(w.file("chart.html"), "<script", "://")
}

// The rules on thresholds are tested in package measure. These cases cover each exit code, and replies that are no verdict.
func TestMeasurementExitCodes(t *testing.T) {
	for name, c := range map[string]struct {
		critic fake.Model
		flags  string
		exit   int
		want   string
	}{
		"a good one":                 {literal, "--max-false-pass 5%", 0, "0/5 0.0% (0.0-43.4)"},
		"one that passes everything": {credulous, "--max-false-pass 0.05", 1, "100.0% of the planted faults"},
		"one that only talks":        {fake.Steps(fake.Reply{Text: "Supported."}), "", 1, "no verdict on 10 of 10"},
		"a dead one": {fake.Steps(fake.Error(404, "model_not_found", "withdrawn")), "--max-false-pass 1", 3,
			"no verdict on 10 of 10"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.labelled(10)
			w.model("reviewer", "birch", c.critic)
			w.wantContains(w.bob(c.exit, strings.Fields("measure claims --set set.jsonl "+c.flags)...), c.want)
		})
	}
}

// Package measure tests each way in which a set can be malformed.
func TestMeasureRejectsBadInputBeforeAnyCall(t *testing.T) {
	w := newWorld(t)
	w.write(w.repo, files{"set.jsonl": jsonLines(doc{"claim": "It rains.", "source": "It does.", "label": "likely"})})
	w.wantContains(w.bob(2, "measure", "claims", "--set", "set.jsonl"), "set.jsonl:1: the label is missing or unknown")
	w.wantContains(w.bob(2, "measure", "claims", "--items", "0"), "empty set")
	w.wantContains(w.bob(2, "measure", "claims", "--model", "nobody"), "author, reviewer")
	w.wantContains(w.bob(2, "measure", "claims", "--docs", "."), "no claim could be planted")
	w.wantContains(w.bob(2, "measure", "bugs"), "too few")
	w.bob(2, "measure")
	wantEqual(w, "calls", len(w.server.Calls()), 0)
}

func TestMeasurementResumesWithoutASecondTry(t *testing.T) {
	w := newWorld(t)
	w.set("limits", "parallel", 1)
	var calls atomic.Int64
	w.model("reviewer", "birch", func(c fake.Call) fake.Reply {
		switch n := calls.Add(1); {
		case n <= 4:
			// These are all of the model's tries at the first claim.
			return fake.Reply{Text: "Hmm."}
		case n == 10:
			return fake.Error(404, "model_not_found", "withdrawn")
		}
		return credulous(c)
	})
	w.wantContains(w.bob(3, "measure", "claims", "--items", "40"), "synthetic", "The same command goes on", "] 40 of 40")
	r := reported[criticReport](w, 0, "measure", "claims", "--items", "40", "--html", w.root)
	charts, _ := filepath.Glob(w.path("bob-measure-*.html"))
	wantEqual(w, "charts in the folder", len(charts), 1)
	wantEqual(w, "calls, errors and kinds", fmt.Sprint(calls.Load(), r.Errors, len(r.Models[0].Kinds), r.Synthetic), "44 1 10 true")
	if r.TrueVetoes == 0 {
		t.Error("no planted number was vetoed")
	}
}

func TestClaimsArePlantedInOwnDocuments(t *testing.T) {
	w := newWorld(t)
	w.write(w.repo, files{"notes/depot.md": "# Depot\n\nThe northern depot stores 140 pallets of grain. The loading ramp is 12 metres long. All drivers must sign the register before noon.\n"})
	w.model("reviewer", "birch", literal)
	r := reported[criticReport](w, 0, "measure", "claims", "--docs", "notes")
	if r.Plants == 0 || r.FalsePasses > 0 || r.TruePasses != r.Total-r.Plants {
		t.Errorf("a literal verifier scored %+v", r.Items)
	}
}

func feeModule(name string) files {
	return files{name + "/calc.py": "# One.\n# Two.\n# Three.\n# Four.\ndef fee(count):\n    return count * 3\n"}
}

var shownFee = regexp.MustCompile(`(?s)(\w+/calc\.py).*?\+ *(return [^\n]*)`)

// reportsChangedFee is a critic that reports a changed fee, at the given line and severity.
func reportsChangedFee(line int, severity string) fake.Model {
	return func(c fake.Call) fake.Reply {
		prompt := c.Messages[1].Content
		if m := shownFee.FindStringSubmatch(prompt[strings.LastIndex(prompt, "\n# "):]); m != nil && m[2] != "return count * 3" {
			return fake.Review(doc{"file": m[1], "line": line, "severity": severity, "problem": "The fee is wrong."})
		}
		return fake.Review()
	}
}

func TestOnlyASeriousFindingAtTheBugCatchesIt(t *testing.T) {
	w := newWorld(t)
	w.use("python3")
	w.commit(files{"README.md": "Fees.\n"})
	for i := range 6 {
		w.commit(feeModule(fmt.Sprint("p", i)))
	}
	w.commit(files{"NOTES.md": "No code.\n"})
	refs := w.git("for-each-ref")
	w.model("reviewer", "birch", reportsChangedFee(6, "major"))
	w.model("astray", "cedar", reportsChangedFee(1, "major"))
	w.model("timid", "elm", reportsChangedFee(6, "minor"))
	w.model("shrill", "fir", fake.Steps(fake.Review(doc{"file": "README.md", "line": 1, "severity": "blocker",
		"problem": "All is wrong."})))
	r := reported[criticReport](w, 1, "measure", "bugs", "--model", "reviewer,astray,timid,shrill")
	var scores []string
	for _, m := range r.Models {
		scores = append(scores, fmt.Sprint(m.Total, m.FalsePasses, m.TruePasses, m.Errors, len(m.Faults)))
	}
	wantEqual(w, "total, false and true passes, errors and faults", strings.Join(scores, "; "),
		"6 0 3 0 0; 6 3 3 0 0; 6 3 3 0 0; 6 3 0 0 1")
	wantEqual(w, "the repository", w.git("for-each-ref")+w.git("status", "--porcelain"), refs)
}

func TestCriticThatMissesCanariesIsDemoted(t *testing.T) {
	w := shellWorld(t)
	w.use("python3")
	var sprints []doc
	for _, id := range []string{"alpha", "beta", "gamma", "delta"} {
		sprints = append(sprints, sprint(id, doc{"kind": "refactor"}))
	}
	w.sprints(sprints...)
	w.set("limits", "parallel", 1)
	w.set("limits", "canaries", 1)
	w.model("author", "ash", func(c fake.Call) fake.Reply {
		return rounds(round(merged(module(c.Sprint), feeModule(c.Sprint))))(c)
	})
	w.model("sharp", "cedar", reportsChangedFee(6, "major"))
	w.set("roles", "critic", []string{"reviewer", "sharp"})
	w.wantContains(w.run(0), "canary: reviewer missed",
		"FALLBACK critic: reviewer -> sharp: demoted: it caught 0 of 3 planted bugs", "canary: sharp caught")
	w.wantContains(w.bob(0, "receipts"), "reviewer caught 0/3 0.0% (0.0-56.1), and was demoted", "sharp caught 1/1")
	w.wantContains(w.git("log", "-1", w.status().Branch+"~1"), "gamma", "Bob-Critic: sharp")
	for line := range strings.Lines(w.git("cat-file", "--batch-all-objects", "--batch")) {
		if strings.Contains(line, "return count") && strings.TrimSpace(line) != "return count * 3" {
			t.Errorf("a canary is in the user's repository: %s", line)
		}
	}
	wantEqual(w, "rounds, which a caught canary must not cost", w.bill().Sprints[3].Rounds, 1)
	w.bob(0, "recheck")
}

func TestStopEndsEveryKindOfJob(t *testing.T) {
	for _, args := range [][]string{{"measure", "claims"}, {"verify", "Twice doubles.", "base/lib.sh"},
		{"plan", "Double numbers."}, reviewArgs()} {
		t.Run(args[0], func(t *testing.T) {
			w := branchWorld(t, module("alpha"))
			ids := make(chan string, 100)
			hangs := func(c fake.Call) fake.Reply {
				ids <- c.Run
				<-c.Done
				return fake.Reply{}
			}
			w.model("author", "ash", hangs)
			w.model("reviewer", "birch", hangs)
			w.set("limits", "stall", "10m")
			job := w.start(args...)
			w.wantContains(w.bob(0, "stop", <-ids), "Stopped.", "in doubt")
			job.wantExit(3)
		})
	}
}
