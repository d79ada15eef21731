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

// judge is the only way in which a sentence comes to be verified. No two of them may be the same.
func (r *Researcher) judge(ctx context.Context, all []*Sentence) error {
	v := verify.Verifier{Models: r.Models, Log: r.Log, Families: r.Families}
	err := r.each(ctx, "checking "+text.Count(len(all), "sentence"), len(all), r.Done, func(i int) error {
		s := all[i]
		if s.Source < 1 || s.Source > len(r.sources) {
			s.Outcome, s.Reason = verify.Insufficient, "it cites no source that was read"
			return nil
		}
		source := r.sources[s.Source-1]
		if source.unused != "" {
			s.Outcome, s.Reason = verify.Insufficient, "its source was set aside: "+source.unused
			return nil
		}
		s.Authors = union(s.Authors, source.readers) // whose notes it may repeat
		result, err := v.Check(ctx, "check/"+digest(fmt.Sprint(s.cited))[:12], verify.Claim{Text: s.Text, Source: source.document(), Authors: s.Authors})
		s.Judgement = result.Judgement
		s.Critics = result.Critics
		return err
	})
	for _, s := range all {
		// Where the fleet has no critic for these authors, to resume would not help.
		if s.Outcome == verify.NotChecked && r.Models.CanJudge(s.Authors) {
			r.unjudged = append(r.unjudged, s.Reason)
		}
	}
	return err
}

// repair gives each sentence that failed one more wording, which is judged like any other.
func (r *Researcher) repair(ctx context.Context, d *draft) error {
	failed := slices.DeleteFunc(slices.Clone(d.all), func(s *Sentence) bool { return s.Verified() || s.Outcome == verify.NotChecked })
	if len(failed) == 0 {
		return nil
	}
	type repairs struct {
		Repairs []struct {
			ID int
			cited
		}
	}
	tool := agent.NewTool("repair", "Give the sentences that you could repair.", `{"type": "object", "properties": {"repairs": {"type": "array",
		"items": {"type": "object", "properties": {"id": {"type": "integer"}, `+citedSchema+`}, "required": ["id", "text", "source"]}}}, "required": ["repairs"]}`, accept[repairs])
	list := prompts.Render("failed.md", failed)
	given, by, err := ask[repairs](ctx, r, llm.Worker, nil, prompts.Render("repair.md", r.dossier(r.PromptBytes-len(list), true))+"\n\n"+list, tool)
	if err != nil {
		return err
	}
	var tries, of []*Sentence
	for _, repair := range given.Repairs {
		repair.Text = wording(repair.Text)
		taken := slices.ContainsFunc(slices.Concat(d.all, tries), func(s *Sentence) bool { return s.cited == repair.cited })
		if i := repair.ID - 1; i >= 0 && i < len(failed) && repair.Text != "" && !taken && !slices.Contains(of, failed[i]) {
			tries = append(tries, unjudged(repair.cited, union(failed[i].Authors, by)))
			of = append(of, failed[i])
		}
	}
	err = r.judge(ctx, tries)
	for i, try := range tries {
		if try.Verified() {
			try.Was = &Earlier{of[i].cited, of[i].Reason}
			*of[i] = *try
		}
	}
	return err
}

const mostDisputes, mostOnASide = 8, 6

// compare has a critic look for sources that disagree, also in the notes that the writer left out.
func (r *Researcher) compare(ctx context.Context, d *draft) error {
	var items []cited
	var barred []string
	for _, s := range d.all {
		if s.Verified() {
			items = append(items, s.cited)
			barred = union(barred, s.Authors)
		}
	}
	verified := len(items)
	notes := r.dossier(r.Models.PromptBytes(llm.Critic, barred)-len(fmt.Sprint(items)), false)
	for _, c := range notes.cited(400) {
		if !slices.Contains(items, c) {
			items = append(items, c)
		}
	}
	if verified == 0 || !slices.ContainsFunc(items, func(c cited) bool { return c.Source != items[0].Source }) {
		d.compared = notes.Omitted == 0 || verified == 0
		return nil
	}
	type disputes struct{ Disagreements []struct{ One, Other []int } }
	const ids = `{"type": "array", "items": {"type": "integer"}}`
	tool := agent.NewTool("disagreements", "Give the disagreements; none if there are none.", `{"type": "object", "properties": {"disagreements": {"type": "array",
		"items": {"type": "object", "properties": {"one": `+ids+`, "other": `+ids+`}, "required": ["one", "other"]}}}, "required": ["disagreements"]}`, accept[disputes])
	found, by, err := ask[disputes](ctx, r, llm.Critic, barred, prompts.Render("compare.md", struct {
		Question string
		Items    []cited
		Verified int
	}{r.Question, items, verified}), tool)
	if none, ok := errors.AsType[*route.NoModelError](err); ok && none.NoIndependentFamily() {
		return nil
	} else if by == nil {
		return err
	}

	known := len(d.all)
	side := func(ids []int) (some []*Sentence) {
		for _, id := range ids[:min(len(ids), mostOnASide)] {
			if id >= 1 && id <= len(items) {
				some = append(some, d.sentences(nil, items[id-1])...)
			}
		}
		return some
	}
	for _, f := range found.Disagreements[:min(len(found.Disagreements), mostDisputes)] {
		d.disputes = append(d.disputes, [2][]*Sentence{side(f.One), side(f.Other)})
	}
	err = r.judge(ctx, d.all[known:])
	d.compared = err == nil
	return err
}
