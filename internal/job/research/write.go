package research

import (
	"context"
	"regexp"
	"slices"

	"bob/internal/agent"
	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/evidence/verify"
	"bob/internal/record/journal"
)

// cited is a sentence as a model gives it.
type cited struct {
	Text   string `json:"text"`
	Source int    `json:"source"`
}

const citedSchema = `"text": {"type": "string"}, "source": {"type": "integer"}`

// draft is a report whose sentences are still being judged.
type draft struct {
	summary  []*Sentence
	sections []section
	open     []string
	disputes [][2][]*Sentence
	all      []*Sentence // each once
	compared bool
}

type section struct {
	heading   string
	sentences []*Sentence
}

// A model's own marks would pass for citations.
var marks = regexp.MustCompile(`(?i)\s+\[(\^|sources? )?\d+([,–-]\s*\d+)*\]|\s+\(sources? \d+(,\s*\d+)*\)`)

func wording(content string) string { return text.Line(marks.ReplaceAllString(content, ""), 1500) }

// sentences adds what a model wrote to the draft. Said twice, a sentence is still one.
func (d *draft) sentences(by []string, written ...cited) (some []*Sentence) {
	for _, c := range written {
		c.Text = wording(c.Text)
		i := slices.IndexFunc(d.all, func(s *Sentence) bool { return s.cited == c })
		switch {
		case c.Text == "":
			continue
		case i < 0:
			i = len(d.all)
			d.all = append(d.all, unjudged(c, by))
		}
		if !slices.Contains(some, d.all[i]) {
			some = append(some, d.all[i])
		}
	}
	return some
}

func unjudged(c cited, by []string) *Sentence {
	return &Sentence{cited: c, Authors: by, Critics: []journal.ModelRef{},
		Judgement: verify.Judgement{Outcome: verify.NotChecked, Reason: "the research was interrupted", Quotes: []verify.Quote{}}}
}

const mostSentences = 60

type written struct {
	Summary  []cited
	Sections []struct {
		Question  string
		Sentences []cited
	}
	Open []string
}

func (w written) valid() (string, error) {
	n := len(w.Summary)
	for _, s := range w.Sections {
		n += len(s.Sentences)
	}
	if n > mostSentences {
		return "", agent.ToolErrorf("That is %d sentences, and the most is %d. Call report again, with those that matter most.", n, mostSentences)
	}
	return "Recorded.", nil
}

func (r *Researcher) write(ctx context.Context) (d draft, err error) {
	notes := r.dossier(r.PromptBytes, true)
	if notes.Omitted > 0 {
		r.warn("the writer had no room for %s", text.Count(notes.Omitted, "note"))
	}
	if len(notes.Sources) == 0 {
		return d, nil
	}
	if err := r.Log.Append(ctx, journal.ResearchProgressed{Text: "writing from " + text.Count(len(notes.Sources), "source")}); err != nil {
		return d, err
	}
	const sentences = `{"type": "array", "items": {"type": "object", "properties": {` + citedSchema + `}, "required": ["text", "source"]}}`
	tool := agent.NewTool("report", "Give the report.", `{"type": "object", "properties": {"summary": `+sentences+`,
		"sections": {"type": "array", "items": {"type": "object", "properties": {"question": {"type": "string"}, "sentences": `+sentences+`},
		"required": ["question", "sentences"]}}, "open": {"type": "array", "items": {"type": "string"}}}, "required": ["summary", "sections"]}`,
		func(_ context.Context, w written) (string, error) { return w.valid() })
	w, by, err := ask[written](ctx, r, llm.Worker, nil, prompts.Render("write.md", notes), tool)
	if by == nil && err == nil {
		r.warn("no model could write the report, so it lists the notes on each source")
		d.sections = []section{{sentences: d.sentences(nil, notes.cited(mostSentences)...)}}
	}
	d.summary = d.sentences(by, w.Summary...)
	d.open = tidy(w.Open, nil, mostQuestions)
	for _, s := range w.Sections {
		d.sections = append(d.sections, section{text.Line(s.Question, 200), d.sentences(by, s.Sentences...)})
	}
	return d, err
}

// cited is the first few findings, as sentences.
func (d dossier) cited(most int) (all []cited) {
	for _, s := range d.Sources {
		for _, n := range s.Notes {
			all = append(all, cited{n.Finding, s.N})
		}
	}
	return all[:min(len(all), most)]
}
