package research

import (
	"context"
	"slices"

	"bob/internal/agent"
	"bob/internal/base/llm"
	"bob/internal/base/text"
	"bob/internal/evidence/verify"
)

const (
	maxWindowBytes = 16_000
	// promptOverheadBytes is the size of a prompt without the question, and without the window or the notes.
	promptOverheadBytes = 4000
	maxNotes            = 8 // from one window
)

// note is something that a source says. Its quote was found in the source, but no critic has checked that it
// supports the finding.
type note struct{ Finding, Quote string }

// windowNotes is one window of a source, with the notes that were taken on it.
type windowNotes struct {
	source  *source
	window  verify.Window
	notes   []note
	readers []string
}

// read has workers take notes on each source. Of a long source, they read the unread window that best matches
// each query.
func (r *Researcher) read(ctx context.Context, queries []string) error {
	var all []*windowNotes
	for _, s := range r.sources {
		// A source that the user gave gets more windows in a round than one that a search found.
		maxWindows := 2
		if slices.Contains(r.Given, s.requested) {
			maxWindows = maxQueries
		}
		for i := 0; i < maxWindows && s.partlyRead(); i++ {
			ranked := verify.RankWindows(s.Text, s.windows, queries[i%len(queries)])
			w := ranked[slices.IndexFunc(ranked, func(w verify.Window) bool { return !slices.Contains(s.readWindows, w) })]
			s.readWindows = append(s.readWindows, w)
			all = append(all, &windowNotes{source: s, window: w})
		}
	}
	err := r.runStage(ctx, "reading "+text.Count(len(all), "text"), len(all), r.Done, func(i int) error { return r.takeNotes(ctx, all[i]) })
	for _, done := range all {
		s := done.source
		if done.readers == nil && err == nil {
			r.warn("no model could take notes on source %d", s.n)
		}
		s.readers = union(s.readers, done.readers)
		for _, n := range done.notes {
			if !slices.Contains(s.notes, n) {
				s.notes = append(s.notes, n)
			}
		}
	}
	return err
}

// takeNotes has a worker take notes on one window, and keeps those whose quotes are in it.
func (r *Researcher) takeNotes(ctx context.Context, part *windowNotes) error {
	type taken struct{ Notes []note }
	s := part.source
	w := part.window
	tool := agent.NewTool("notes", "Give your notes; none if the source has nothing to the point.",
		`{"type": "object", "properties": {"notes": {"type": "array", "items": {"type": "object", "properties": {
		"finding": {"type": "string"}, "quote": {"type": "string"}}, "required": ["finding", "quote"]}}}, "required": ["notes"]}`, accept[taken])
	prompt := prompts.Render("read.md", struct {
		Question, Title, Text string
		Questions             []string
		N, Most, Part, Parts  int
	}{
		Question:  r.Question,
		Questions: r.questions,
		Title:     s.Title,
		Text:      text.EscapeControls(s.Text[w.From:w.To]),
		N:         s.n,
		Most:      maxNotes,
		Part:      1 + slices.Index(s.windows, w),
		Parts:     len(s.windows),
	})
	t, by, err := ask[taken](ctx, r, llm.Worker, nil, prompt, tool)
	part.readers = by
	for _, n := range t.Notes {
		if q, found := verify.FindQuote(s.document(), w.From, w.To, n.Quote); found && len(part.notes) < maxNotes {
			part.notes = append(part.notes, note{cleanSentence(n.Finding), text.Line(q.Text, 800)})
		}
	}
	return err
}

// noteSummary is what a model is shown of the research so far.
type noteSummary struct {
	Question           string
	Questions, Queries []string
	Sources            []sourceNotes
	// Omitted counts the notes that did not fit.
	Omitted int
}

type sourceNotes struct {
	N     int
	Title string
	Notes []note
}

// summarizeNotes selects each source's first note, then each one's second, and so on, while they fit in maxBytes.
func (r *Researcher) summarizeNotes(maxBytes int, quotes bool) noteSummary {
	d := noteSummary{Question: r.Question, Questions: r.questions, Queries: r.queries}
	for _, s := range r.sources {
		d.Sources = append(d.Sources, sourceNotes{N: s.n, Title: s.Title})
		d.Omitted += len(s.notes)
	}
	maxBytes = min(maxBytes, 120_000) - promptOverheadBytes - len(r.Question)
	more := true
	for rank := 0; more; rank++ {
		more = false
		for i, s := range r.sources {
			if rank >= len(s.notes) {
				continue
			}
			n := s.notes[rank]
			more = true
			if !quotes {
				n.Quote = ""
			}
			size := len(n.Finding) + len(n.Quote) + 20
			if d.Sources[i].Notes == nil {
				size += len(s.Title) + 20
			}
			if size <= maxBytes {
				d.Sources[i].Notes = append(d.Sources[i].Notes, n)
				d.Omitted--
				maxBytes -= size
			}
		}
	}
	d.Sources = slices.DeleteFunc(d.Sources, func(s sourceNotes) bool { return s.Notes == nil })
	return d
}
