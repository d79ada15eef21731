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

// measured is a report, as a user's program would read it.
type measured struct {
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

// labelled writes a set of which every second claim is word for word in its source.
func (w *world) labelled(n int) {
	var rows []doc
	for i := range n {
		claim := "The shed " + strings.Map(func(r rune) rune { return r - '0' + 'k' }, strconv.Itoa(i)) + " is green."
		rows = append(rows, []doc{{"claim": claim, "source": "Note: " + claim, "label": "supported"}, {"claim": claim, "source": "The sheds are large.", "label": "insufficient"}}[i%2])
	}
	w.write(w.repo, files{"set.jsonl": jsonLines(rows...)})
}

// erring is a verifier with known rates. Two with one salt err on the same claims.
func erring(salt string, falsePass, falseReject, broken float64) fake.Model {
	return func(c fake.Call) fake.Reply {
		source, claim := fenced(c)
		sum := sha256.Sum256([]byte(salt + claim))
		switch sound, luck := strings.Contains(source, claim), float64(sum[0])/256; {
		case float64(sum[1])/256 < broken:
			return fake.Reply{Text: "Hmm."}
		case sound && luck >= falseReject, !sound && luck < falsePass:
			return credulous(c)
		}
		return says("insufficient", "")
	}
}

func (w *world) within(what string, r *measure.Rate, want float64) {
	w.Helper()
	if r == nil || r.Low > want || r.High < want || r.High-r.Low > 0.25 {
		w.Errorf("%s is %s, and truly %v", what, r.Describe(), want)
	}
}

func TestKnownErrorRatesAreRecovered(t *testing.T) {
	w := newWorld(t)
	w.labelled(240)
	w.model("reviewer", "birch", erring("one", 0.3, 0.1, 0))
	w.model("twin", "cedar", erring("one", 0.3, 0.1, 0))
	w.model("other", "elm", erring("two", 0.5, 0.2, 0.1))
	w.set("roles", "critic", []string{"reviewer", "twin", "other"})
	r := reported[measured](w, 0, "measure", "claims", "--set", "set.jsonl", "--html", "chart.html")

	same(w, "the headline", r.Total == 240 && r.FalsePasses == r.Models[0].FalsePasses && !r.Synthetic, true)
	for i, want := range [][3]float64{{0.3, 0.9, 0}, {0.3, 0.9, 0}, {0.5, 0.8, 0.1}} {
		w.within("false passes", r.Models[i].FalsePassRate, want[0])
		w.within("true passes", r.Models[i].TruePassRate, want[1])
		w.within("errors", r.Models[i].ErrorRate, want[2])
	}
	same(w, "the overlap of twins", r.Pairs[0].Overlap.Share, 1)
	w.within("what independent models both miss", measure.RateOf(r.Pairs[1].BothMissed, r.Pairs[1].Plants), 0.15)
	same(w, "the bill", fmt.Sprintf("%.6f", r.Models[0].Metered+r.Models[1].Metered+r.Models[2].Metered), fmt.Sprintf("%.6f", costOf(w.server.Calls())))
	for _, c := range w.asked("reviewer") {
		w.lacks(c.Messages[1].Content, "supported", "insufficient")
	}
	w.holds(w.file("chart.html"), "<svg", r.Models[2].FalsePassRate.Describe())
	w.lacks(w.file("chart.html"), "<script", "://")
}

func TestUselessCriticsNeverLookGood(t *testing.T) {
	for name, c := range map[string]struct {
		critic fake.Model
		flags  string
		exit   int
		want   string
	}{
		"a good one":                 {literal, "--max-false-pass 5%", 0, "0/5 0.0% (0.0-43.4)"},
		"one that passes everything": {credulous, "--max-false-pass 0.05", 1, "100.0% of the planted faults"},
		"a coin":                     {erring("coin", 0.5, 0.5, 0), "", 0, "is not shown to pass sound items more often"},
		"one that rejects it":        {fake.Steps(says("contradicted", "")), "", 1, "rejects every sound item"},
		"one that only talks":        {fake.Steps(fake.Reply{Text: "Supported."}), "", 1, "no verdict on 10 of 10"},
		"a dead one":                 {fake.Steps(fake.Error(404, "model_not_found", "withdrawn")), "--max-false-pass 1", 3, "no verdict on 10 of 10"},
		"one that is mute on plants": {func(c fake.Call) fake.Reply {
			if c.Says("sheds are large") {
				return fake.Reply{Text: "Hmm."}
			}
			return literal(c)
		}, "--max-false-pass 5%", 1, "did not judge 100.0%"},
		"a set with no plant": {literal, "--items 1 --max-false-pass 5%", 1, "no threshold can be met"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.labelled(10)
			w.model("reviewer", "birch", c.critic)
			w.holds(w.bob(c.exit, strings.Fields("measure claims --set set.jsonl "+c.flags)...), c.want)
		})
	}
}

func TestMalformedSetsNameTheirLine(t *testing.T) {
	w := newWorld(t)
	good := jsonLines(doc{"id": "a", "claim": "It rains.", "source": "It rains.", "label": "Supported"})
	for content, want := range map[string]string{
		"":                               "set.jsonl: it holds no claim",
		"[" + good + "]":                 "set.jsonl:1: this is one JSON array",
		good + "\n{\"claim\": \n":        "set.jsonl:3: this line is not one JSON object",
		good + good:                      `set.jsonl:2: the id "a" is already used on line 1`,
		good + `{"claim": 5}`:            "set.jsonl:2: claim is not text",
		good + `{"source": "It rains."}`: "set.jsonl:2: the claim is missing",
		good + `{"claim": "It rains.", "label": "true"}`:                              "set.jsonl:2: give either source",
		good + `{"claim": "It rains.", "source": "It does.", "label": "likely"}`:      "set.jsonl:2: the label is missing or unknown",
		good + `{"claim": "It rains.", "source_file": "no.txt", "label": "false"}`:    "set.jsonl:2: open no.txt",
		good + "{\"claim\": \"Caf\xe9.\", \"source\": \"Tea.\", \"label\": \"true\"}": "set.jsonl:2: this row is not UTF-8",
	} {
		w.write(w.repo, files{"set.jsonl": content})
		w.holds(w.bob(2, "measure", "claims", "--set", "set.jsonl"), want)
	}
	for content, want := range map[string]string{
		"text,source\n":                       "set.csv:1: the first row has no column named claim",
		"claim,source,label\n\nA, B,C,true\n": "set.csv:3: this row has 4 cells",
		"claim,source,label\n\"A,B,true\n":    "set.csv:2: this row is not CSV",
	} {
		w.write(w.repo, files{"set.csv": content})
		w.holds(w.bob(2, "measure", "claims", "--set", "set.csv"), want)
	}
	w.holds(w.bob(2, "measure", "claims", "--items", "0"), "empty set")
	w.holds(w.bob(2, "measure", "claims", "--model", "nobody"), "author, reviewer")
	w.holds(w.bob(2, "measure", "claims", "--docs", "."), "no claim could be planted")
	w.holds(w.bob(2, "measure", "bugs"), "too few")
	w.bob(2, "measure")
	same(w, "calls", len(w.server.Calls()), 0)
}

func TestMeasurementResumesWithoutASecondTry(t *testing.T) {
	w := newWorld(t)
	w.set("limits", "parallel", 1)
	var calls atomic.Int64
	w.model("reviewer", "birch", func(c fake.Call) fake.Reply {
		switch n := calls.Add(1); {
		case n <= 4: // all of its chances at the first claim
			return fake.Reply{Text: "Hmm."}
		case n == 10:
			return fake.Error(404, "model_not_found", "withdrawn")
		}
		return credulous(c)
	})
	w.holds(w.bob(3, "measure", "claims", "--items", "40"), "synthetic", "The same command goes on", "] 40 of 40")
	r := reported[measured](w, 0, "measure", "claims", "--items", "40", "--html", w.root)
	charts, _ := filepath.Glob(w.path("bob-measure-*.html"))
	same(w, "charts in the folder", len(charts), 1)
	same(w, "calls, errors and kinds", fmt.Sprint(calls.Load(), r.Errors, len(r.Models[0].Kinds), r.Synthetic), "44 1 10 true")
	if r.TrueVetoes == 0 {
		t.Error("no planted number was vetoed")
	}
}

func TestClaimsArePlantedInOwnDocuments(t *testing.T) {
	w := newWorld(t)
	w.write(w.repo, files{"notes/depot.md": "# Depot\n\nThe northern depot stores 140 pallets of grain. The loading ramp is 12 metres long. All drivers must sign the register before noon.\n"})
	w.model("reviewer", "birch", literal)
	r := reported[measured](w, 0, "measure", "claims", "--docs", "notes")
	if r.Plants == 0 || r.FalsePasses > 0 || r.TruePasses != r.Total-r.Plants {
		t.Errorf("a literal verifier scored %+v", r.Items)
	}
}

func calc(name string) files {
	return files{name + "/calc.py": "# One.\n# Two.\n# Three.\n# Four.\ndef fee(count):\n    return count * 3\n"}
}

var shownFee = regexp.MustCompile(`(?s)(\w+/calc\.py).*?\+ *(return [^\n]*)`)

// spots reports a changed fee at some line.
func spots(line int, severity string) fake.Model {
	return func(c fake.Call) fake.Reply {
		if m := shownFee.FindStringSubmatch(c.Messages[1].Content[strings.LastIndex(c.Messages[1].Content, "\n# "):]); m != nil && m[2] != "return count * 3" {
			return fake.Review(doc{"file": m[1], "line": line, "severity": severity, "problem": "The fee is wrong."})
		}
		return fake.Review()
	}
}

func TestBugsMustBePointedAt(t *testing.T) {
	w := newWorld(t)
	w.use("python3")
	w.commit(files{"README.md": "Fees.\n"})
	for i := range 6 {
		w.commit(calc(fmt.Sprint("p", i)))
	}
	w.commit(files{"NOTES.md": "No code.\n"})
	refs := w.git("for-each-ref")
	w.model("reviewer", "birch", spots(6, "major"))
	w.model("astray", "cedar", spots(1, "major"))
	w.model("timid", "elm", spots(6, "minor"))
	w.model("shrill", "fir", fake.Steps(fake.Review(doc{"file": "README.md", "line": 1, "severity": "blocker", "problem": "All is wrong."})))
	r := reported[measured](w, 1, "measure", "bugs", "--model", "reviewer,astray,timid,shrill")
	var scores []string
	for _, m := range r.Models {
		scores = append(scores, fmt.Sprint(m.Total, m.FalsePasses, m.TruePasses, m.Errors, len(m.Faults)))
	}
	same(w, "total, false and true passes, errors and faults", strings.Join(scores, "; "), "6 0 3 0 0; 6 3 3 0 0; 6 3 3 0 0; 6 3 0 0 1")
	same(w, "the repository", w.git("for-each-ref")+w.git("status", "--porcelain"), refs)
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
		return rounds(round(merged(module(c.Sprint), calc(c.Sprint))))(c)
	})
	w.model("sharp", "cedar", spots(6, "major"))
	w.set("roles", "critic", []string{"reviewer", "sharp"})
	w.holds(w.run(0), "canary: reviewer missed", "FALLBACK critic: reviewer -> sharp: demoted: it caught 0 of 3 planted bugs", "canary: sharp caught")
	w.holds(w.bob(0, "receipts"), "reviewer caught 0/3 0.0% (0.0-56.1), and was demoted", "sharp caught 1/1")
	w.holds(w.git("log", "-1", w.status().Branch+"~1"), "gamma", "Bob-Critic: sharp")
	for line := range strings.Lines(w.git("cat-file", "--batch-all-objects", "--batch")) {
		if strings.Contains(line, "return count") && strings.TrimSpace(line) != "return count * 3" {
			t.Errorf("a canary is in the user's repository: %s", line)
		}
	}
	same(w, "rounds, which a caught canary must not cost", w.bill().Sprints[3].Rounds, 1)
	w.bob(0, "recheck")
}

func TestStopEndsEveryKindOfJob(t *testing.T) {
	for _, args := range [][]string{{"measure", "claims"}, {"verify", "Twice doubles.", "base/lib.sh"}, {"plan", "Double numbers."}, reviewArgs()} {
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
			w.holds(w.bob(0, "stop", <-ids), "Stopped.", "in doubt")
			job.exits(3)
		})
	}
}
