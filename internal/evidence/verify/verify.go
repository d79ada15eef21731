package verify

import (
	"context"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bob/internal/agent"
	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/evidence/document"
	"bob/internal/model/budget"
	"bob/internal/model/route"
	"bob/internal/record/journal"
)

//go:embed *.md
var files embed.FS

var prompts = agent.LoadPrompts(files)

// Verifier asks the critics to check claims against sources.
type Verifier struct {
	Models *route.Router
	Log    journal.Log
	// Families is how many model families must support a claim. Zero means one.
	Families int
	// Optional is passed on as [llm.Request.Optional].
	Optional bool
}

// Claim is a statement to check, with the source that should support it.
type Claim struct {
	ID, Text string
	Source   document.Document
	// Authors lists the model families that wrote the claim, and so may not judge it.
	Authors []string
}

// Result is the judgement of one claim, with the models that gave it.
type Result struct {
	ID    string `json:"id"`
	Claim string `json:"claim"`
	Judgement
	Critics []journal.ModelRef `json:"critics"`
	Parts   []PartVerdict      `json:"parts"`
}

// PartVerdict is one family's judgement of one statement of the claim.
type PartVerdict struct {
	Claim string `json:"claim"`
	Model string `json:"model"`
	Judgement
}

// notCheckedResult returns the result for a claim that no model could judge.
func notCheckedResult(ctx context.Context, c Claim, cause error) Result {
	why := cause.Error()
	if spent, ok := errors.AsType[*budget.CapError](cause); ok {
		why = spent.Text
	} else if ctx.Err() != nil {
		why = "it was stopped"
	}
	return Result{
		ID:        c.ID,
		Claim:     c.Text,
		Judgement: Judgement{Outcome: NotChecked, Reason: text.Line(why, 600), Quotes: []Quote{}},
		Critics:   []journal.ModelRef{},
		Parts:     []PartVerdict{},
	}
}

// Check judges each statement of a claim. The name task must be unique within the log; a second call with the
// same name replays the recorded replies and pays for none twice. Check returns an error only if other claims
// would meet it too, such as an outage.
func (v Verifier) Check(ctx context.Context, task string, c Claim) (Result, error) {
	r := Result{ID: c.ID, Claim: c.Text, Critics: []journal.ModelRef{}, Judgement: Judgement{Outcome: Supported, Quotes: []Quote{}}}
	for _, statement := range splitStatements(c.Text) {
		sc := statementCheck{Verifier: v, task: task, claim: c, statement: statement, excluded: c.Authors}
		for range max(v.Families, 1) {
			j, critics, err := sc.judge(ctx)
			if err != nil {
				// The claim has already failed, whatever the remaining statements would give.
				if r.Outcome != Supported {
					return r, Interruption(err)
				}
				if len(sc.excluded) > len(c.Authors) {
					err = fmt.Errorf("another family must agree, so the first that judged counts as an author, and %w", err)
				}
				return notCheckedResult(ctx, c, err), Interruption(err)
			}
			r.add(statement, j, critics)
			if j.Outcome != Supported {
				break
			}
			for _, model := range critics {
				sc.excluded = append(slices.Clip(sc.excluded), model.Family)
			}
		}
	}
	return r, nil
}

// add merges the judgement of one statement into the result, which keeps the worst outcome and the quotes for
// it.
func (r *Result) add(statement string, j Judgement, critics []journal.ModelRef) {
	r.Parts = append(r.Parts, PartVerdict{statement, critics[len(critics)-1].Model, j})
	outcome := worst(r.Outcome, j.Outcome)
	if outcome != r.Outcome || len(r.Parts) == 1 {
		r.Judgement = Judgement{Outcome: outcome, Reason: j.Reason, Quotes: []Quote{}, Vetoed: j.Vetoed}
	}
	for _, q := range j.Quotes {
		if j.Outcome == r.Outcome && !slices.Contains(r.Quotes, q) {
			r.Quotes = append(r.Quotes, q)
		}
	}
	for _, model := range critics {
		if !slices.Contains(r.Critics, model) {
			r.Critics = append(r.Critics, model)
		}
	}
}

// Interruption returns err if it should stop a whole batch. It returns nil for an error that concerns only
// one claim: unreadable replies, or no critic outside the claim's authors.
func Interruption(err error) error {
	if none, ok := errors.AsType[*route.NoModelError](err); ok && (none.AllStuck() || none.NoIndependentFamily()) {
		return nil
	}
	return err
}

// statementCheck is one family's check of one statement.
type statementCheck struct {
	Verifier
	task, statement string
	claim           Claim
	// excluded lists the families that may not judge: the authors, and those that have already agreed.
	excluded []string
}

const (
	// maxWindowBytes is limited because a model overlooks more in a longer text.
	maxWindowBytes = 24_000
	minWindowBytes = 1000
	// promptOverheadBytes is the size of a prompt without the window and the claim.
	promptOverheadBytes = 3000
	// minWindowsRead is how many windows are read even if an earlier one supports the claim.
	minWindowsRead = 3
)

// judge has a critic read the source's windows, the most relevant first, until they settle the statement. So
// a statement is insufficient only after the whole source was read, and a contradiction in one of the most
// relevant windows outweighs support in another.
func (sc statementCheck) judge(ctx context.Context) (found Judgement, critics []journal.ModelRef, err error) {
	text := sc.claim.Source.Text
	available := sc.Models.PromptBytes(llm.Critic, sc.excluded) - promptOverheadBytes - 2*len(sc.claim.Text)
	size := max(min(available, maxWindowBytes), minWindowBytes)
	queue := RankWindows(text, SplitWindows(text, size), sc.statement)
	for i := 0; i < len(queue) && (found.Outcome != Supported || i < minWindowsRead); i++ {
		w := queue[i]
		j, answered, err := sc.judgeWindow(ctx, w)
		if _, tooLong := errors.AsType[*route.TooLongError](err); tooLong {
			// A fallback model has a smaller context, so the window is split and tried again.
			var smaller []Window
			for _, part := range SplitWindows(text[w.From:w.To], (w.To-w.From)/2) {
				smaller = append(smaller, Window{w.From + part.From, w.From + part.To})
			}
			queue = slices.Replace(queue, i, i+1, smaller...)
			i--
			continue
		}
		if err != nil {
			return found, critics, err
		}
		critics = append(critics, answered...)
		switch {
		// Among several windows, a contradiction counts only if its quote was found.
		case j.Outcome == Contradicted && (len(j.Quotes) > 0 || len(queue) == 1):
			return j, critics, nil
		case j.Outcome == Supported && found.Outcome != Supported, found.Outcome == "":
			found = j
		}
	}
	return found, critics, nil
}

// judgeWindow asks a critic about one window. It returns the models that answered, ending with the one that gave the
// verdict.
func (sc statementCheck) judgeWindow(ctx context.Context, w Window) (Judgement, []journal.ModelRef, error) {
	source := sc.claim.Source
	content := source.Text[w.From:w.To]
	prompt := prompts.Render("claim.md", struct {
		Text, Part, Claim string
		Excerpt           bool
	}{
		Text:    text.EscapeControls(content),
		Part:    text.EscapeControls(sc.statement),
		Claim:   text.EscapeControls(strings.TrimSpace(sc.claim.Text)),
		Excerpt: len(content) < len(source.Text),
	})
	find := func(_ context.Context, quote, _ string) (Quote, bool, error) {
		q, ok := FindQuote(source, w.From, w.To, quote)
		return q, ok, nil
	}
	id := sha256.Sum256(fmt.Appendf(nil, "%q %q", sc.excluded, prompt))
	thread := fmt.Sprintf("%s/%x", sc.task, id[:6])
	critic := agent.Agent{
		Models:          sc.Models,
		Log:             sc.Log,
		ExcludeFamilies: sc.excluded,
		Optional:        sc.Optional,
		Tools:           []agent.Tool{Tool(find, Supported, 1, false)},
		Caller:          llm.Caller{Run: sc.Log.Run, Sprint: sc.Log.Sprint, Role: llm.Critic, Task: sc.task, Thread: thread},
		MaxTurns:        10,
		CanSplit:        len(content) > 2*minWindowBytes,
	}
	outcome, err := critic.Run(ctx,
		agent.Note{Key: "system", System: true, Text: prompts.Render("system.md", nil)},
		agent.Note{Key: "task", Keep: true, Text: prompt})
	if err != nil {
		return Judgement{}, nil, err
	}
	var verdict Verdict
	if err := json.Unmarshal([]byte(outcome.Call.Args), &verdict); err != nil {
		return Judgement{}, nil, err
	}
	j, err := Confirm(ctx, sc.statement, verdict, find)
	// The numbers of the whole window are checked too, or a model could pick a quote that avoids a conflicting number.
	j = j.checkNumbers(sc.statement, content)
	earlier := slices.DeleteFunc(outcome.By, func(m journal.ModelRef) bool { return m == outcome.Last })
	return j, append(earlier, outcome.Last), err
}
