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
	largestWindow = 16_000 // bytes
	promptBytes   = 4000   // all of a prompt but the question, and a window or the notes
	mostNotes     = 8      // from one window
)

// note is something that a source says. Its quote is there; nobody has checked that it shows the finding.
type note struct{ Finding, Quote string }

type reading struct {
	source  *source
	window  verify.Window
	notes   []note
	readers []string
}

// read has notes taken on each source. Of a long one, it reads the part that is likeliest for each query.
func (r *Researcher) read(ctx context.Context, queries []string) error {
	var all []*reading
	for _, s := range r.sources {
		most := 2 // of a source that a search led to
		if slices.Contains(r.Given, s.asked) {
			most = mostQueries
		}
		for i := 0; i < most && s.partlyRead(); i++ {
			ranked := verify.Ranked(s.Text, s.windows, queries[i%len(queries)])
			w := ranked[slices.IndexFunc(ranked, func(w verify.Window) bool { return !slices.Contains(s.seen, w) })]
			s.seen, all = append(s.seen, w), append(all, &reading{source: s, window: w})
		}
	}
	err := r.each(ctx, "reading "+text.Count(len(all), "text"), len(all), r.Done, func(i int) error { return r.study(ctx, all[i]) })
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

func (r *Researcher) study(ctx context.Context, job *reading) error {
	type taken struct{ Notes []note }
	s := job.source
	w := job.window
	tool := agent.NewTool("notes", "Give your notes; none if the source has nothing to the point.",
		`{"type": "object", "properties": {"notes": {"type": "array", "items": {"type": "object", "properties": {
		"finding": {"type": "string"}, "quote": {"type": "string"}}, "required": ["finding", "quote"]}}}, "required": ["notes"]}`, accept[taken])
	prompt := prompts.Render("read.md", struct {
		Question, Title, Text string
		Questions             []string
		N, Most, Part, Parts  int
	}{r.Question, s.Title, text.EscapeControls(s.Text[w.From:w.To]), r.questions, s.n, mostNotes, 1 + slices.Index(s.windows, w), len(s.windows)})
	t, by, err := ask[taken](ctx, r, llm.Worker, nil, prompt, tool)
	job.readers = by
	for _, n := range t.Notes {
		if q, there := verify.FindQuote(s.document(), w.From, w.To, n.Quote); there && len(job.notes) < mostNotes {
			job.notes = append(job.notes, note{wording(n.Finding), text.Line(q.Text, 800)})
		}
	}
	return err
}

// dossier is what a model is shown of the research so far.
type dossier struct {
	Question           string
	Questions, Queries []string
	Sources            []noted
	Omitted            int // notes that there was no room for
}

type noted struct {
	N     int
	Title string
	Notes []note
}

// dossier takes each source's first note, then each one's next, while they fit in some bytes.
func (r *Researcher) dossier(room int, quotes bool) dossier {
	d := dossier{Question: r.Question, Questions: r.questions, Queries: r.queries}
	for _, s := range r.sources {
		d.Sources = append(d.Sources, noted{N: s.n, Title: s.Title})
		d.Omitted = d.Omitted + len(s.notes)
	}
	room = min(room, 120_000) - promptBytes - len(r.Question)
	for rank, more := 0, true; more; rank++ {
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
			if size <= room {
				d.Sources[i].Notes, d.Omitted, room = append(d.Sources[i].Notes, n), d.Omitted-1, room-size
			}
		}
	}
	d.Sources = slices.DeleteFunc(d.Sources, func(s noted) bool { return s.Notes == nil })
	return d
}
