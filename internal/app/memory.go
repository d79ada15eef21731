package app

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"bob/internal/base/llm"
	"bob/internal/config/board"
	"bob/internal/config/fleet"
	"bob/internal/evidence/memory"
	"bob/internal/record/journal"
)

// OpenFenced is [Open] for work on the memory, and for research. Before it creates anything, it
// refuses a home that overlaps a corpus, or a folder that is about to be added.
func OpenFenced(ctx context.Context, p Place, adding ...string) (*App, error) {
	if err := memory.CheckOverlap(ctx, p.Home, adding...); err != nil {
		return nil, err
	}
	return Open(ctx, p)
}

// Embedded is what a command's calls to the embedder cost.
type Embedded struct {
	Job     string          `json:"job,omitempty"` // for `bob receipts`; empty if there were none
	Metered journal.Dollars `json:"metered_usd"`
	InDoubt journal.Dollars `json:"in_doubt_usd"`
}

// Indexed is some corpora as the index now has them.
type Indexed struct {
	Corpora  []memory.Contents `json:"corpora"`
	Warnings []string          `json:"warnings"`
	Embedded
}

// MemoryAdd registers a folder, and indexes it.
func (a *App) MemoryAdd(ctx context.Context, folder string, spending Spending) (out Indexed, err error) {
	s, err := a.memory(ctx)
	if err != nil {
		return out, err
	}
	c, err := s.Add(ctx, folder)
	if err != nil {
		return out, err
	}
	out.Embedded, out.Warnings, err = a.embedding(ctx, spending, func(ctx context.Context, e memory.Embedder) ([]string, error) {
		return s.Refresh(ctx, []memory.Corpus{c}, e)
	})
	if err == nil {
		out.Corpora, err = contents(ctx, s, c)
	}
	return out, err
}

// MemoryReindex builds the index again, with the embedder that the fleet now has.
func (a *App) MemoryReindex(ctx context.Context, spending Spending) (out Indexed, err error) {
	s, err := a.memory(ctx)
	if err != nil {
		return out, err
	}
	out.Embedded, out.Warnings, err = a.embedding(ctx, spending, func(ctx context.Context, e memory.Embedder) ([]string, error) { return s.Reindex(ctx, e) })
	if err == nil {
		out.Corpora, err = contents(ctx, s)
	}
	return out, err
}

// contents describes some corpora, or with none all of them.
func contents(ctx context.Context, s *memory.Store, corpora ...memory.Corpus) (all []memory.Contents, err error) {
	if corpora == nil {
		corpora, err = s.Corpora(ctx)
	}
	all = make([]memory.Contents, len(corpora))
	for i := 0; i < len(corpora) && err == nil; i++ {
		all[i], err = s.Contents(ctx, corpora[i])
	}
	return all, err
}

// SearchOptions say what to look for.
type SearchOptions struct {
	Query   string
	Corpora []string // names or folders; none is all of them, with the notes and lessons
	Limit   int
	Spending
}

// Searched is the answer to a search.
type Searched struct {
	memory.Found
	Embedded
}

// MemorySearch brings the index up to date, and searches it.
func (a *App) MemorySearch(ctx context.Context, o SearchOptions) (out Searched, err error) {
	if strings.TrimSpace(o.Query) == "" {
		return out, Misuse("the query is empty; give some words to look for")
	}
	s, err := a.memory(ctx)
	if err != nil {
		return out, err
	}
	everywhere := len(o.Corpora) == 0
	q := memory.Query{Text: o.Query, Notes: everywhere, AllLessons: everywhere, Limit: o.Limit}
	if everywhere {
		q.Corpora, err = s.Corpora(ctx)
	} else {
		q.Corpora, q.Notes, err = corporaOrNotes(ctx, s, o.Corpora)
	}
	if err != nil {
		return out, err
	}
	var found memory.Found
	bill, warnings, err := a.embedding(ctx, o.Spending, func(ctx context.Context, e memory.Embedder) (warnings []string, err error) {
		warnings, err = s.Refresh(ctx, q.Corpora, e)
		if err == nil {
			found, err = s.Search(ctx, q, e)
		}
		return append(warnings, found.Warnings...), err
	})
	found.Warnings = warnings
	return Searched{found, bill}, err
}

// corporaOrNotes finds corpora by name. As on a board, [board.Remembered] is the notes, unless a corpus has that name.
func corporaOrNotes(ctx context.Context, s *memory.Store, names []string) (corpora []memory.Corpus, notes bool, err error) {
	if _, err := s.FindCorpora(ctx, []string{board.NotesCorpus}); IsMisuse(err) && slices.Contains(names, board.NotesCorpus) {
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == board.NotesCorpus })
		notes = true
	}
	corpora, err = s.FindCorpora(ctx, names)
	return corpora, notes, err
}

// embedding does some work with the fleet's embedders, as a job with its own
// receipts. Words need no fleet, so what is wrong with it is only a warning.
func (a *App) embedding(ctx context.Context, s Spending, work func(context.Context, memory.Embedder) ([]string, error)) (Embedded, []string, error) {
	f, unusable := a.embedders()
	if f == nil {
		warnings, err := work(ctx, nil)
		return Embedded{}, memory.Distinct(unusable, warnings), err
	}
	show := s.Events
	s.Events = func(e journal.Entry) {
		if _, ok := e.Event.(journal.Warned); ok { // a call that fails is got round, or ends in a warning of the memory's own
			show(e)
		}
	}
	ctx, j, err := a.takeJob(ctx, f, s, journal.MemoryJob, newID())
	if err != nil {
		return Embedded{}, nil, err
	}
	defer j.close()
	defer os.Remove(a.lock(j.log.Run).Path()) // nothing goes on with this job, and each search would leave one
	for name, m := range f.Models {
		if m.Provider.KeyMissing() {
			j.models.Embedders[name] = unkeyed(m.Provider.KeyEnv)
		}
	}
	e := embedderOf(f, j.models, llm.Caller{Run: j.log.Run})
	e[0].Done = s.Done
	warnings, err := work(ctx, e)
	err = errors.Join(err, j.log.Append(ctx, e.Fallbacks()...))
	bill, _, endErr := j.end(context.WithoutCancel(ctx), err)
	return Embedded{j.log.Run, bill.Metered, bill.InDoubt}, memory.Distinct(warnings), errors.Join(err, endErr)
}

// embedders is the fleet with no other models, so that no other key is needed. It is nil if it has none.
func (a *App) embedders() (_ *fleet.Fleet, warnings []string) {
	path, err := a.FleetPath()
	if err != nil {
		return nil, nil
	}
	f, err := fleet.LoadWithoutKeys(path, os.Getenv)
	switch {
	case errors.Is(err, fs.ErrNotExist) && a.Fleet == "":
		return nil, nil
	case err != nil:
		return nil, []string{"no embedder is used, as the fleet file does not load: " + err.Error()}
	case len(f.Roles[llm.Embedder]) == 0:
		return nil, nil
	}
	a.conceal(f)
	f.Models = map[string]*fleet.Model{}
	for _, m := range f.Roles[llm.Embedder] {
		f.Models[m.Name] = m
	}
	return f, nil
}

// unkeyed stands for a model whose key is not in the variable that it names.
type unkeyed string

func (u unkeyed) Embed(context.Context, llm.EmbedRequest) (llm.Embeddings, error) {
	return llm.Embeddings{}, errors.New(string(u) + " is not set; export its key under that name")
}

// Collection is bob's own part of the memory, the oldest first.
type Collection struct {
	Notes   []memory.Entry `json:"notes"`
	Lessons []memory.Entry `json:"lessons"`
}

// MemoryExport is the notes, and the lessons with their evidence.
func (a *App) MemoryExport(ctx context.Context) (Collection, error) {
	c := Collection{Notes: []memory.Entry{}, Lessons: []memory.Entry{}}
	s, err := a.memory(ctx)
	if err != nil {
		return c, err
	}
	all, err := s.Entries(ctx)
	for _, e := range all {
		if e.Lesson == nil {
			c.Notes = append(c.Notes, e)
		} else {
			c.Lessons = append(c.Lessons, e)
		}
	}
	return c, err
}

// Remembered is all that is in the memory.
type Remembered struct {
	Corpora []memory.Contents `json:"corpora"`
	Collection
}

// MemoryList describes the memory as it was last refreshed.
func (a *App) MemoryList(ctx context.Context) (r Remembered, err error) {
	s, err := a.memory(ctx)
	if err == nil {
		r.Corpora, err = contents(ctx, s)
	}
	if err == nil {
		r.Collection, err = a.MemoryExport(ctx)
	}
	return r, err
}

// Remember keeps a note. The next search embeds it.
func (a *App) Remember(ctx context.Context, text string) (memory.Entry, error) {
	s, err := a.memory(ctx)
	if err != nil {
		return memory.Entry{}, err
	}
	return s.Remember(ctx, text, nil)
}

// Forgotten is an entry or a corpus that has left the memory.
type Forgotten struct {
	Entry  *memory.Entry  `json:"entry,omitempty"`
	Corpus *memory.Corpus `json:"corpus,omitempty"`
}

// Forget drops an entry by its id, or a corpus by its name or folder. No file of a corpus is touched.
func (a *App) Forget(ctx context.Context, what string) (f Forgotten, err error) {
	s, err := a.memory(ctx)
	if err != nil {
		return f, err
	}
	f.Entry, err = s.Forget(ctx, strings.TrimPrefix(what, memory.EntryPrefix))
	if err != nil || f.Entry != nil {
		return f, err
	}
	named, err := s.FindCorpora(ctx, []string{what})
	if IsMisuse(err) {
		return f, misuse("%q is no note, lesson or corpus; `bob memory list` shows their ids and names", what)
	} else if err != nil {
		return f, err
	}
	return Forgotten{Corpus: &named[0]}, s.Remove(ctx, named[0])
}
