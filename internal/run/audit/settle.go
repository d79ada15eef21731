package audit

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/evidence/verify"
	"bob/internal/model/route"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

// Settle rules on each finding that the worker declined and the critic raised
// again. What neither a repro nor a model settles is left to a person.
func (a Audit) Settle(ctx context.Context) (journal.DisputesSettled, error) {
	var settled journal.DisputesSettled
	for _, f := range a.Sprint.Verdicts.Findings {
		if !f.Disputed() {
			continue
		}
		r, err := a.settle(ctx, f)
		if err != nil {
			return settled, err
		}
		r.ID = f.ID
		settled.Rulings = append(settled.Rulings, r)
	}
	return settled, nil
}

func (a Audit) settle(ctx context.Context, f state.Finding) (journal.Ruling, error) {
	switch {
	case f.Appealed():
		f.Declined = f.Response.Reason
	case f.Reproduced == journal.ReproFails:
		return journal.Ruling{Verdict: journal.Upheld, By: journal.ByRepro, Reason: "it fails on this commit"}, nil
	case f.Reproduced == journal.ReproPasses && strings.TrimSpace(f.Output) == "":
		// One that prints something may be showing the fault, and not testing for it.
		return journal.Ruling{Verdict: journal.Overruled, By: journal.ByRepro, Reason: "it passes on this commit"}, nil
	}

	manager := a.hearing()
	third := a.hearing()
	manager.caller.Role = llm.Manager
	for _, c := range cmp.Or(a.Sprint.Verdicts.Prior, &state.PriorAudit{}).Critics {
		third = third.without(c.Family)
	}
	r := journal.Ruling{Verdict: journal.Undecided, Reason: "no manager or third family is there to rule"}
	for _, h := range []hearing{manager, third} {
		if h.room() == 0 {
			continue
		}
		heard, err := h.hear(ctx, f)
		if _, gone := errors.AsType[*route.NoModelError](err); gone {
			continue
		} else if err != nil || heard.Verdict != journal.Undecided {
			return heard, err
		}
		r = heard
	}
	return r, nil
}

var rulings = map[verify.Outcome]journal.Verdict{verify.Supported: journal.Upheld, verify.Contradicted: journal.Overruled, verify.Insufficient: journal.Undecided}

func (h hearing) hear(ctx context.Context, f state.Finding) (journal.Ruling, error) {
	sources, err := h.sources(ctx, f.File)
	if err != nil {
		return journal.Ruling{}, err
	}
	content, err := h.text(ctx, f.File)
	if err != nil {
		return journal.Ruling{}, err
	}
	data := struct {
		Sprint  state.Sprint
		Finding state.Finding
		Code    string
	}{h.Sprint, f, diff{}.withExcerpt(f.File, f.Line, content).String()}
	dispute := prompts.Render("settle.md", data)
	data.Sprint.Steering.Answers = h.Sprint.UserAnswers() // a quote from an agent must not overrule a finding
	sources.task = prompts.Render("task.md", data)
	v, outcome, err := h.rule(ctx, "settle_system.md", dispute, sources, verify.Contradicted)
	if err != nil {
		return journal.Ruling{}, err
	}
	r := journal.Ruling{Verdict: rulings[v.Outcome()], By: outcome.Last.Model, Judge: outcome.Last, Reason: text.Line(v.Reason, 600)}
	_, quoted, err := sources.find(ctx, v.Quote, v.File)
	if r.Verdict == journal.Overruled && !quoted {
		r.Verdict = journal.Undecided
	}
	return r, err
}
