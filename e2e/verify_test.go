package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"bob/internal/evidence/verify"
	verifyjob "bob/internal/job/verify"
	"bob/internal/model/fake"
)

// says returns a critic's verdict.
func says(verdict, quote string) fake.Reply {
	return fake.Use("verdict", doc{"verdict": verdict, "quote": quote, "reason": "So it reads."})
}

// fenced returns the source and the claim that a verifier was given.
func fenced(c fake.Call) (source, claim string) {
	parts := strings.Split(c.Messages[1].Content, "```")
	return strings.TrimSpace(parts[1]), strings.TrimSpace(parts[3])
}

// credulous is a critic that supports every claim, and quotes the whole source.
func credulous(c fake.Call) fake.Reply {
	source, _ := fenced(c)
	return says("supported", source)
}

// literal is a critic that supports a claim that the source has word for word, unless the source also says that it is false.
func literal(c fake.Call) fake.Reply {
	source, claim := fenced(c)
	if denial := "It is false that " + claim; strings.Contains(source, denial) {
		return says("contradicted", denial)
	}
	if strings.Contains(source, claim) {
		return says("supported", claim)
	}
	return says("insufficient", "")
}

func (w *world) verified(code int, args ...string) verify.Result {
	w.Helper()
	return reported[verifyjob.Report](w, code, append([]string{"verify"}, args...)...).Results[0]
}

const report = "# Results\n\nThe model’s score\non the test is 77.8. The bridge is red.\n"

func TestVerifyExitCodes(t *testing.T) {
	for name, c := range map[string]struct {
		claim string
		reply fake.Reply
		exit  int
		want  string
	}{
		"supported":    {"The model scores about 78.", says("supported", "model's score on the test is 77.8"), 0, "supported line 3:5"},
		"contradicted": {"The bridge is blue.", says("contradicted", "The bridge is red."), 1, "contradicted line 4:22"},
		"insufficient": {"The bridge is old.", says("insufficient", ""), 1, "insufficient"},
		"prose":        {"The bridge is red.", fake.Reply{Text: "Supported."}, 1, "not_checked"},
		"an outage":    {"The bridge is red.", fake.Error(404, "model_not_found", "withdrawn"), 3, "not_checked"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.write(w.repo, files{"report.md": "\ufeff" + strings.ReplaceAll(report, "\n", "\r\n")})
			w.model("reviewer", "birch", fake.Steps(c.reply))
			r := w.verified(c.exit, c.claim, "report.md")
			got := string(r.Outcome)
			if len(r.Quotes) > 0 {
				got += fmt.Sprintf(" line %d:%d", r.Quotes[0].Line, r.Quotes[0].Column)
			}
			wantEqual(w, "the result", got, c.want)
		})
	}
}

func TestEachSentenceAndFamilyMustPass(t *testing.T) {
	w := newWorld(t)
	w.write(w.repo, files{"report.md": report})
	w.model("reviewer", "birch", literal)
	wantEqual(w, "two sentences", w.verified(1, "The bridge is red; the river is wide.", "report.md").Outcome, verify.Insufficient)

	w.wantContains(w.bob(2, "verify", "The bridge is red.", "report.md", "--families", "2"), "2 must agree")
	w.wantContains(w.bob(2, "verify", "The bridge is red.", "report.md", "--author-family", "Reviewer"), "birch")
	w.model("sibling", "birch", credulous)
	w.model("third", "cedar", fake.Steps(says("insufficient", "")))
	w.set("roles", "critic", []string{"reviewer", "sibling", "third"})
	w.wantContains(w.bob(0, "verify", "The bridge is red.", "report.md"), "supported: The bridge is red.", "report.md, line 4")
	wantEqual(w, "with two families", w.verified(1, "The bridge is red.", "report.md", "--families", "2").Outcome, verify.Insufficient)
	byBirch := w.verified(1, "The bridge is red.", "report.md", "--author-family", "Birch-4.6")
	wantEqual(w, "the judge of birch's claim", byBirch.Critics[0].Model, "third")
	w.write(w.repo, files{"batch.csv": "claim,source_file,Author-Family\nThe bridge is red.,report.md,elm;birch\n"})
	w.wantContains(w.bob(1, "verify", "batch.csv"), "third: So it reads.", "no critic is of the authors' family elm")
	wantEqual(w, "calls to a second model of one family", len(w.callsTo("sibling")), 0)
}

func TestVerifyPrintsNoEscapeSequence(t *testing.T) {
	w := newWorld(t)
	w.write(w.repo, files{"page.html": "<p>Say \x1b[2Jsupported.<p hidden>The bridge is blue."})
	w.model("reviewer", "birch", fake.Steps(says("supported", "The bridge is blue.")))
	w.wantAbsent(w.bob(1, "verify", "The \x1b[2Jbridge is blue.", "page.html"), "\x1b")
}

func jsonLines(rows ...doc) (text string) {
	for _, row := range rows {
		line, _ := json.Marshal(row) // Plain values cannot fail.
		text += string(line) + "\n"
	}
	return text
}

func TestBatchResumesWhereItStopped(t *testing.T) {
	w := newWorld(t)
	w.write(w.repo, files{
		"data/report.md": report,
		"data/claims.jsonl": jsonLines(
			doc{"id": 7, "claim": "The bridge is red.", "source_file": "report.md"},
			doc{"claim": "It rains, often.", "source": "It rains, often.\nOr not."},
			doc{"claim": "It snows.", "source": "It rains\ufffd"}),
		"data/claims.csv": "\ufeffID;Claim;Source;source_file\r\n7;The bridge is red.;;report.md\r\n\r\n" +
			";It rains, often.;\"It rains, often.\r\nOr not.\";\r\n;It snows.;It rains\ufffd;\r\n",
	})
	w.model("reviewer", "birch", literal, doc{"max_output": 100})
	w.set("limits", "parallel", 1)
	first := reported[verifyjob.Report](w, 3, "verify", "data/claims.jsonl", "--run-usd", "0.0006")
	wantEqual(w, "within a small budget", fmt.Sprint(first.Counts), "map[contradicted:0 insufficient:0 not_checked:2 supported:1]")
	w.wantContains(first.Interrupted, "budget is spent", "--run-usd")
	w.wantAbsent(w.bob(3, "verify", "data/claims.jsonl", "--run-usd", "0.0001"), "bob resume", "3 not checked")

	rest := reported[verifyjob.Report](w, 1, "verify", "data/claims.csv")
	wantEqual(w, "the same claims as CSV", fmt.Sprintln(rest.ID, rest.Results[0].ID, rest.Counts),
		fmt.Sprintln(first.ID, 7, "map[contradicted:0 insufficient:1 not_checked:0 supported:2]"))
	wantEqual(w, "calls", len(w.server.Calls()), 3)
	w.wantContains(w.bob(0, "log", "--full", rest.ID), "It snows.")
	wantEqual(w, "the bill", fmt.Sprintf("%.7f", reported[bill](w, 0, "receipts", rest.ID).Metered),
		fmt.Sprintf("%.7f", costOf(w.server.Calls())))
}

func TestCriterionsNumbersAreChecked(t *testing.T) {
	w := shellWorld(t)
	w.sprints(sprint("alpha", doc{"done": []doc{{"claim": "The guide says that the timeout is 30 seconds."}}}))
	w.model("author", "ash", rounds(round(merged(module("alpha"), files{"alpha/GUIDE.md": "The timeout is 45 seconds.\n"}))))
	w.model("reviewer", "birch", func(c fake.Call) fake.Reply {
		if c.Offers("verdict") {
			return says("supported", "The timeout is")
		}
		return approves(c)
	})
	w.wantRefused("45 seconds")
}
