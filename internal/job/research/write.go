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

// citedText is a sentence as a model writes it, with the number of its source.
type citedText struct {
	Text   string `json:"text"`
	Source int    `json:"source"`
}

const citedTextSchema = `"text": {"type": "string"}, "source": {"type": "integer"}`

// draft is a report whose sentences are still being judged.
type draft struct {
	summary  []*Sentence
	sections []section
	open     []string
	// disagreements holds the two sides of each disagreement between sources.
	disagreements [][2][]*Sentence
	// all holds every sentence once. The other fields point into it.
	all []*Sentence
	// compared is set once the search for disagreements is complete.
	compared bool
}

type section struct {
	heading   string
	sentences []*Sentence
}

// citationMarks matches the citations that a model writes itself. They are removed, because they would look like
// verified ones.
var citationMarks = regexp.MustCompile(`(?i)\s+\[(\^|sources? )?\d+([,–-]\s*\d+)*\]|\s+\(sources? \d+(,\s*\d+)*\)`)

func cleanSentence(content string) string {
	return text.Line(citationMarks.ReplaceAllString(content, ""), 1500)
}

// add adds what a model wrote to the draft, and returns those sentences. A sentence that is repeated is
// added only once.
func (d *draft) add(authors []string, written ...citedText) (added []*Sentence) {
	for _, c := range written {
		c.Text = cleanSentence(c.Text)
		i := slices.IndexFunc(d.all, func(s *Sentence) bool { return s.citedText == c })
		switch {
		case c.Text == "":
			continue
		case i < 0:
			i = len(d.all)
			d.all = append(d.all, newSentence(c, authors))
		}
		if !slices.Contains(added, d.all[i]) {
			added = append(added, d.all[i])
		}
	}
	return added
}

func newSentence(c citedText, authors []string) *Sentence {
	return &Sentence{
		citedText: c,
		Authors:   authors,
		Critics:   []journal.ModelRef{},
		Judgement: verify.Judgement{Outcome: verify.NotChecked, Reason: "the research was interrupted", Quotes: []verify.Quote{}},
	}
}

const maxSentences = 60

// reportArgs is the argument of the writer's report tool.
type reportArgs struct {
	Summary  []citedText
	Sections []struct {
		Question  string
		Sentences []citedText
	}
	Open []string
}

func (w reportArgs) validate() (string, error) {
	n := len(w.Summary)
	for _, s := range w.Sections {
		n += len(s.Sentences)
	}
	if n > maxSentences {
		return "", agent.ToolErrorf("That is %d sentences, and the most is %d. Call report again, with those that matter most.",
			n, maxSentences)
	}
	return "Recorded.", nil
}

// write has a worker draft the report from the notes. If no model can, the notes themselves become the draft.
func (r *Researcher) write(ctx context.Context) (d draft, err error) {
	notes := r.summarizeNotes(r.PromptBytes, true)
	if notes.Omitted > 0 {
		r.warn("the writer had no room for %s", text.Count(notes.Omitted, "note"))
	}
	if len(notes.Sources) == 0 {
		return d, nil
	}
	if err := r.Log.Append(ctx, journal.ResearchProgressed{Text: "writing from " + text.Count(len(notes.Sources), "source")}); err != nil {
		return d, err
	}
	const sentences = `{"type": "array", "items": {"type": "object", "properties": {` + citedTextSchema + `}, "required": ["text", "source"]}}`
	tool := agent.NewTool("report", "Give the report.", `{"type": "object", "properties": {"summary": `+sentences+`,
		"sections": {"type": "array", "items": {"type": "object", "properties": {"question": {"type": "string"}, "sentences": `+sentences+`},
		"required": ["question", "sentences"]}}, "open": {"type": "array", "items": {"type": "string"}}}, "required": ["summary", "sections"]}`,
		func(_ context.Context, w reportArgs) (string, error) { return w.validate() })
	w, authors, err := ask[reportArgs](ctx, r, llm.Worker, nil, prompts.Render("write.md", notes), tool)
	if authors == nil && err == nil {
		r.warn("no model could write the report, so it lists the notes on each source")
		d.sections = []section{{sentences: d.add(nil, notes.asSentences(maxSentences)...)}}
	}
	d.summary = d.add(authors, w.Summary...)
	d.open = cleanLines(w.Open, nil, maxQuestions)
	for _, s := range w.Sections {
		d.sections = append(d.sections, section{text.Line(s.Question, 200), d.add(authors, s.Sentences...)})
	}
	return d, err
}

// asSentences returns up to limit of the notes' findings, as sentences.
func (d noteSummary) asSentences(limit int) (all []citedText) {
	for _, s := range d.Sources {
		for _, n := range s.Notes {
			all = append(all, citedText{n.Finding, s.N})
		}
	}
	return all[:min(len(all), limit)]
}
