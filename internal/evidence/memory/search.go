package memory

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"path"
	"slices"
	"strings"
)

// Query is a search, and where to look.
type Query struct {
	Text       string // only ever text: nothing in it is syntax
	Corpora    []Corpus
	Notes      bool
	Lessons    string // a repository's root; "" for none
	AllLessons bool
	Limit      int // 0 is DefaultLimit
}

// DefaultLimit is how many results a search gives unless it is told.
const DefaultLimit = 10

// Result is a passage.
type Result struct {
	Path   string `json:"path"` // absolute; for a note or a lesson, "memory:ID"
	Line   int    `json:"line"` // on which Text begins; in a PDF, of its page
	Text   string `json:"text"`
	Corpus string `json:"corpus,omitempty"`
	Page   int    `json:"page,omitempty"`
	Entry  *Entry `json:"entry,omitempty"`
}

// EntryPrefix begins the path of a note or a lesson.
const EntryPrefix = "memory:"

// Mode is how results were ranked.
type Mode string

// The modes.
const (
	Words  Mode = "words"
	Hybrid Mode = "hybrid"
)

// Found is the answer to a query.
type Found struct {
	Results  []Result `json:"results"` // the best first
	Mode     Mode     `json:"mode"`
	Warnings []string `json:"warnings"`
}

// depth is how many passages each ranking puts forward.
const depth = 100

// Search looks in the index as it stands: it does not refresh. An embedder that
// fails is a warning, and leaves the ranking to the words.
func (s *Store) Search(ctx context.Context, q Query, e Embedder) (Found, error) {
	found := Found{Results: []Result{}, Mode: Words, Warnings: []string{}}
	q.Corpora = slices.DeleteFunc(slices.Clone(q.Corpora), func(c Corpus) bool {
		err := c.away()
		if err != nil {
			found.Warnings = append(found.Warnings, err.Error())
		}
		return err != nil
	})
	q.Limit = cmp.Or(max(q.Limit, 0), DefaultLimit)
	words := sought(q.Text)
	if len(words) == 0 {
		return found, nil
	}
	meaning, warnings, err := s.embedQuery(ctx, q.Text, e)
	found.Warnings = append(found.Warnings, warnings...)
	if err != nil {
		return found, err
	}

	tx, err := s.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true}) // one view, whatever is written meanwhile
	if err != nil {
		return found, err
	}
	defer func() { _ = tx.Rollback() }()
	hits, err := byWords(ctx, tx, q, words)
	if err == nil && meaning != nil {
		hits, err = found.blend(ctx, tx, q, hits, meaning)
	}
	for _, h := range hits {
		if err != nil || len(found.Results) == q.Limit {
			break
		}
		err = found.add(ctx, tx, h.passage)
	}
	return found, err
}

// hit is a passage with its score. More is better.
type hit struct {
	passage int64
	score   float64
}

// inScope is true of the passages p that a query may see. It takes the query's scope.
const inScope = `(p.file IS NOT NULL AND (SELECT corpus FROM files WHERE id = p.file) IN
		(SELECT id FROM corpora WHERE path IN (SELECT value FROM json_each(:corpora)))
	OR p.entry IN (SELECT id FROM entries WHERE iif(lesson IS NULL, :notes, :all OR :repo != '' AND lesson ->> 'repo' = :repo)))`

func (q Query) scope(more ...any) []any {
	paths := []string{}
	for _, c := range q.Corpora {
		paths = append(paths, c.Path)
	}
	list, _ := json.Marshal(paths)
	return append(more, sql.Named("corpora", string(list)), sql.Named("notes", q.Notes), sql.Named("all", q.AllLessons), sql.Named("repo", q.Lessons))
}

// reach is how many hits are needed to fill a query's results, although corpora may overlap.
func (q Query) reach() int { return max(depth, min(q.Limit, mostFiles)*max(1, len(q.Corpora))) }

// byWords ranks by BM25 the passages that have any of the words. FTS5 sorts them
// itself, so the scope is checked only until there are enough.
func byWords(ctx context.Context, r reader, q Query, words []string) (hits []hit, err error) {
	var h hit
	err = each(ctx, r, []any{&h.passage, &h.score}, func() { hits = append(hits, h) },
		`SELECT p.id, -rank FROM words CROSS JOIN passages p ON p.id = words.rowid
		WHERE words MATCH :match AND `+inScope+` ORDER BY rank LIMIT :reach`,
		q.scope(sql.Named("match", `"`+strings.Join(words, `" OR "`)+`"`), sql.Named("reach", q.reach()))...)
	return hits, err
}

// add appends a passage, unless it is there already through another corpus.
func (f *Found) add(ctx context.Context, tx *sql.Tx, passage int64) error {
	var r Result
	var root, entry string
	err := tx.QueryRowContext(ctx, `SELECT p.page, p.line, p.text, ifnull(p.entry, ''), ifnull(f.path, ''), ifnull(c.name, ''), ifnull(c.path, '')
		FROM passages p LEFT JOIN files f ON f.id = p.file LEFT JOIN corpora c ON c.id = f.corpus WHERE p.id = ?`,
		passage).Scan(&r.Page, &r.Line, &r.Text, &entry, &r.Path, &r.Corpus, &root)
	if err != nil {
		return err
	}
	r.Path = path.Join(root, r.Path)
	if entry != "" {
		kept, err := entries(ctx, tx, entry)
		if err != nil {
			return err
		}
		r.Path = EntryPrefix + entry
		r.Entry = &kept[0]
	}
	if !slices.ContainsFunc(f.Results, func(had Result) bool { return had.Path == r.Path && had.Line == r.Line && had.Text == r.Text }) {
		f.Results = append(f.Results, r)
	}
	return nil
}
