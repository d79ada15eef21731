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

// Verifier has the critics check claims against sources.
type Verifier struct {
	Models   *route.Router
	Log      journal.Log
	Families int  // that must agree
	Optional bool // as in llm.Request
}

// Claim is something said, with its source.
type Claim struct {
	ID, Text string
	Source   document.Document
	Authors  []string // families
}

// Result is the check of one claim.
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

// unchecked is the result of a claim that no model has judged.
func unchecked(ctx context.Context, c Claim, cause error) Result {
	why := cause.Error()
	if spent, ok := errors.AsType[*budget.CapError](cause); ok {
		why = spent.Text
	} else if ctx.Err() != nil {
		why = "it was stopped"
	}
	return Result{ID: c.ID, Claim: c.Text, Critics: []journal.ModelRef{}, Parts: []PartVerdict{}, Judgement: Judgement{Outcome: NotChecked, Reason: text.Line(why, 600), Quotes: []Quote{}}}
}

// Check judges a claim. task must be its own within the log, and given it again, Check
// pays for no reply twice. An error is of the kind that other claims would meet too.
func (v Verifier) Check(ctx context.Context, task string, c Claim) (Result, error) {
	r := Result{ID: c.ID, Claim: c.Text, Critics: []journal.ModelRef{}, Judgement: Judgement{Outcome: Supported, Quotes: []Quote{}}}
	for _, statement := range statements(c.Text) {
		h := hearing{Verifier: v, task: task, claim: c, statement: statement, barred: c.Authors}
		for range max(v.Families, 1) {
			j, by, err := h.search(ctx)
			if err != nil {
				if r.Outcome != Supported { // it has failed whatever the rest would say
					return r, Interruption(err)
				}
				if len(h.barred) > len(c.Authors) {
					err = fmt.Errorf("another family must agree, so the first that judged counts as an author, and %w", err)
				}
				return unchecked(ctx, c, err), Interruption(err)
			}
			r.add(statement, j, by)
			if j.Outcome != Supported {
				break
			}
			for _, who := range by {
				h.barred = append(slices.Clip(h.barred), who.Family)
			}
		}
	}
	return r, nil
}

func (r *Result) add(statement string, j Judgement, by []journal.ModelRef) {
	r.Parts = append(r.Parts, PartVerdict{statement, by[len(by)-1].Model, j})
	if outcome := worst(r.Outcome, j.Outcome); outcome != r.Outcome || len(r.Parts) == 1 {
		r.Judgement = Judgement{outcome, j.Reason, []Quote{}, j.Vetoed}
	}
	for _, q := range j.Quotes {
		if j.Outcome == r.Outcome && !slices.Contains(r.Quotes, q) {
			r.Quotes = append(r.Quotes, q)
		}
	}
	for _, who := range by {
		if !slices.Contains(r.Critics, who) {
			r.Critics = append(r.Critics, who)
		}
	}
}

// Interruption drops an error that concerns one claim alone: unreadable replies, or no critic outside its authors.
func Interruption(err error) error {
	if none, ok := errors.AsType[*route.NoModelError](err); ok && (none.AllStuck() || none.NoIndependentFamily()) {
		return nil
	}
	return err
}

// hearing is one family's check of one statement.
type hearing struct {
	Verifier
	task, statement string
	claim           Claim
	barred          []string
}

const (
	largestWindow  = 24_000 // bytes; a model overlooks more in a longer one
	smallestWindow = 1000
	promptBytes    = 3000 // all but the window and the claim
	nearest        = 3    // windows that are read even after one supports the claim
)

// search reads a source's windows, the likeliest first, until they settle the statement. So only
// after all of a source is it insufficient, and a contradiction near the support outweighs it.
func (h hearing) search(ctx context.Context) (found Judgement, by []journal.ModelRef, err error) {
	text := h.claim.Source.Text
	size := max(min(h.Models.PromptBytes(llm.Critic, h.barred)-promptBytes-2*len(h.claim.Text), largestWindow), smallestWindow)
	queue := Ranked(text, Windows(text, size), h.statement)
	for i := 0; i < len(queue) && (found.Outcome != Supported || i < nearest); i++ {
		w := queue[i]
		j, who, err := h.read(ctx, w)
		if _, tooLong := errors.AsType[*route.TooLongError](err); tooLong { // for a fallback
			var smaller []Window
			for _, part := range Windows(text[w.From:w.To], (w.To-w.From)/2) {
				smaller = append(smaller, Window{w.From + part.From, w.From + part.To})
			}
			queue = slices.Replace(queue, i, i+1, smaller...)
			i = i - 1
			continue
		} else if err != nil {
			return found, by, err
		}
		by = append(by, who...)
		switch {
		// Against support elsewhere, and among many windows, only a contradiction that is shown counts.
		case j.Outcome == Contradicted && (len(j.Quotes) > 0 || len(queue) == 1):
			return j, by, nil
		case j.Outcome == Supported && found.Outcome != Supported, found.Outcome == "":
			found = j
		}
	}
	return found, by, nil
}

func (h hearing) read(ctx context.Context, w Window) (Judgement, []journal.ModelRef, error) {
	source := h.claim.Source
	content := source.Text[w.From:w.To]
	prompt := prompts.Render("claim.md", struct {
		Text, Part, Claim string
		Excerpt           bool
	}{text.EscapeControls(content), text.EscapeControls(h.statement), text.EscapeControls(strings.TrimSpace(h.claim.Text)), len(content) < len(source.Text)})
	find := func(_ context.Context, quote, _ string) (Quote, bool, error) {
		q, ok := FindQuote(source, w.From, w.To, quote)
		return q, ok, nil
	}
	id := sha256.Sum256(fmt.Appendf(nil, "%q %q", h.barred, prompt))
	outcome, err := agent.Agent{Models: h.Models, Log: h.Log, ExcludeFamilies: h.barred, Optional: h.Optional, Tools: []agent.Tool{Tool(find, Supported, 1, false)},
		Caller:   llm.Caller{Run: h.Log.Run, Sprint: h.Log.Sprint, Role: llm.Critic, Task: h.task, Thread: fmt.Sprintf("%s/%x", h.task, id[:6])},
		MaxTurns: 10, CanSplit: len(content) > 2*smallestWindow,
	}.Run(ctx, agent.Note{Key: "system", System: true, Text: prompts.Render("system.md", nil)}, agent.Note{Key: "task", Keep: true, Text: prompt})
	if err != nil {
		return Judgement{}, nil, err
	}
	var verdict Verdict
	if err := json.Unmarshal([]byte(outcome.Call.Args), &verdict); err != nil {
		return Judgement{}, nil, err
	}
	j, err := Confirm(ctx, h.statement, verdict, find)
	// The window too, or a model could quote its way around a number.
	return j.held(h.statement, content), append(slices.DeleteFunc(outcome.By, func(w journal.ModelRef) bool { return w == outcome.Last }), outcome.Last), err
}
