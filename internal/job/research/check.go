package research

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"bob/internal/agent"
	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/evidence/verify"
	"bob/internal/model/route"
)

func (r *Researcher) check(ctx context.Context, d *draft) error { return r.judge(ctx, d.all) }

// judge has the critics check sentences against their sources, and is the only way in which one becomes
// verified. The sentences must be distinct, because each names its own thread.
func (r *Researcher) judge(ctx context.Context, all []*Sentence) error {
	v := verify.Verifier{Models: r.Models, Log: r.Log, Families: r.Families}
	err := r.runStage(ctx, "checking "+text.Count(len(all), "sentence"), len(all), r.Done, func(i int) error {
		s := all[i]
		if s.Source < 1 || s.Source > len(r.sources) {
			s.Outcome = verify.Insufficient
			s.Reason = "it cites no source that was read"
			return nil
		}
		source := r.sources[s.Source-1]
		if source.setAside != "" {
			s.Outcome = verify.Insufficient
			s.Reason = "its source was set aside: " + source.setAside
			return nil
		}
		// The models that took notes on the source count as authors, because the sentence may repeat a note.
		s.Authors = union(s.Authors, source.readers)
		claim := verify.Claim{Text: s.Text, Source: source.document(), Authors: s.Authors}
		result, err := v.Check(ctx, "check/"+digest(fmt.Sprint(s.citedText))[:12], claim)
		s.Judgement = result.Judgement
		s.Critics = result.Critics
		return err
	})
	for _, s := range all {
		// If the fleet has no critic for these authors, resuming would not help, so the job counts as
		// finished.
		if s.Outcome == verify.NotChecked && r.Models.CanJudge(s.Authors) {
			r.notCheckedReasons = append(r.notCheckedReasons, s.Reason)
		}
	}
	return err
}

// repair gives a worker one chance to reword each failed sentence. The new sentence replaces the old one only
// if it is verified.
func (r *Researcher) repair(ctx context.Context, d *draft) error {
	failed := slices.DeleteFunc(slices.Clone(d.all), func(s *Sentence) bool { return s.Verified() || s.Outcome == verify.NotChecked })
	if len(failed) == 0 {
		return nil
	}
	type repairs struct {
		Repairs []struct {
			ID int
			citedText
		}
	}
	tool := agent.NewTool("repair", "Give the sentences that you could repair.", `{"type": "object", "properties": {"repairs": {"type": "array",
		"items": {"type": "object", "properties": {"id": {"type": "integer"}, `+citedTextSchema+`}, "required": ["id", "text", "source"]}}}, `+
		`"required": ["repairs"]}`, accept[repairs])
	list := prompts.Render("failed.md", failed)
	prompt := prompts.Render("repair.md", r.summarizeNotes(r.PromptBytes-len(list), true)) + "\n\n" + list
	given, by, err := ask[repairs](ctx, r, llm.Worker, nil, prompt, tool)
	if err != nil {
		return err
	}
	var candidates, originals []*Sentence
	for _, repair := range given.Repairs {
		repair.Text = cleanSentence(repair.Text)
		duplicate := slices.ContainsFunc(slices.Concat(d.all, candidates), func(s *Sentence) bool { return s.citedText == repair.citedText })
		if i := repair.ID - 1; i >= 0 && i < len(failed) && repair.Text != "" && !duplicate && !slices.Contains(originals, failed[i]) {
			candidates = append(candidates, newSentence(repair.citedText, union(failed[i].Authors, by)))
			originals = append(originals, failed[i])
		}
	}
	err = r.judge(ctx, candidates)
	for i, candidate := range candidates {
		if candidate.Verified() {
			candidate.Was = &OriginalSentence{originals[i].citedText, originals[i].Reason}
			*originals[i] = *candidate
		}
	}
	return err
}

const (
	maxDisagreements    = 8
	maxSentencesPerSide = 6
)

// compare has a critic look for sources that disagree. The critic also sees the notes that the writer left
// out, and any that it picks are then checked like sentences.
func (r *Researcher) compare(ctx context.Context, d *draft) error {
	var items []citedText
	var excluded []string
	for _, s := range d.all {
		if s.Verified() {
			items = append(items, s.citedText)
			excluded = union(excluded, s.Authors)
		}
	}
	verified := len(items)
	notes := r.summarizeNotes(r.Models.PromptBytes(llm.Critic, excluded)-len(fmt.Sprint(items)), false)
	for _, c := range notes.asSentences(400) {
		if !slices.Contains(items, c) {
			items = append(items, c)
		}
	}
	if verified == 0 || !slices.ContainsFunc(items, func(c citedText) bool { return c.Source != items[0].Source }) {
		d.compared = notes.Omitted == 0 || verified == 0
		return nil
	}
	type disputes struct{ Disagreements []struct{ One, Other []int } }
	const ids = `{"type": "array", "items": {"type": "integer"}}`
	tool := agent.NewTool("disagreements", "Give the disagreements; none if there are none.",
		`{"type": "object", "properties": {"disagreements": {"type": "array",
		"items": {"type": "object", "properties": {"one": `+ids+`, "other": `+ids+`}, "required": ["one", "other"]}}}, `+
			`"required": ["disagreements"]}`, accept[disputes])
	prompt := prompts.Render("compare.md", struct {
		Question string
		Items    []citedText
		Verified int
	}{r.Question, items, verified})
	found, by, err := ask[disputes](ctx, r, llm.Critic, excluded, prompt, tool)
	if none, ok := errors.AsType[*route.NoModelError](err); ok && none.NoIndependentFamily() {
		return nil
	}
	if by == nil {
		return err
	}

	known := len(d.all)
	side := func(ids []int) (sentences []*Sentence) {
		for _, id := range ids[:min(len(ids), maxSentencesPerSide)] {
			if id >= 1 && id <= len(items) {
				sentences = append(sentences, d.add(nil, items[id-1])...)
			}
		}
		return sentences
	}
	for _, f := range found.Disagreements[:min(len(found.Disagreements), maxDisagreements)] {
		d.disagreements = append(d.disagreements, [2][]*Sentence{side(f.One), side(f.Other)})
	}
	err = r.judge(ctx, d.all[known:])
	d.compared = err == nil
	return err
}
