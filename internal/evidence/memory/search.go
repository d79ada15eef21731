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

// Query says what to search for, and where.
type Query struct {
	// Text is plain text: no character or word in it is search syntax.
	Text    string
	Corpora []Corpus
	Notes   bool
	// Lessons is the root of the repository whose lessons are searched, or "" for none.
	Lessons    string
	AllLessons bool
	// Limit is the most results to return. Zero means DefaultLimit.
	Limit int
}

// DefaultLimit is the number of results for a query that sets no limit.
const DefaultLimit = 10

// Result is a passage that a search found.
type Result struct {
	// Path is absolute for a file, and is "memory:ID" for a note or a lesson.
	Path string `json:"path"`
	// Line is the line on which Text begins. In a PDF, it counts from the top of the page.
	Line   int    `json:"line"`
	Text   string `json:"text"`
	Corpus string `json:"corpus,omitempty"`
	Page   int    `json:"page,omitempty"`
	Entry  *Entry `json:"entry,omitempty"`
}

// EntryPrefix begins the path of a note or a lesson.
const EntryPrefix = "memory:"

// Mode is how results were ranked.
type Mode string

// Words ranks by matching words alone, and Hybrid by words and embeddings together.
const (
	Words  Mode = "words"
	Hybrid Mode = "hybrid"
)

// Found is the answer to a query, with the best result first.
type Found struct {
	Results  []Result `json:"results"`
	Mode     Mode     `json:"mode"`
	Warnings []string `json:"warnings"`
}

// minCandidates is the least number of passages that each ranking contributes.
const minCandidates = 100

// Search searches the index without refreshing it. If the embedder fails, Search warns and ranks by words
// alone.
func (s *Store) Search(ctx context.Context, q Query, e Embedder) (Found, error) {
	found := Found{Results: []Result{}, Mode: Words, Warnings: []string{}}
	q.Corpora = slices.DeleteFunc(slices.Clone(q.Corpora), func(c Corpus) bool {
		err := c.checkReadable()
		if err != nil {
			found.Warnings = append(found.Warnings, err.Error())
		}
		return err != nil
	})
	q.Limit = cmp.Or(max(q.Limit, 0), DefaultLimit)
	words := queryTerms(q.Text)
	if len(words) == 0 {
		return found, nil
	}
	embedded, warnings, err := s.embedQuery(ctx, q.Text, e)
	found.Warnings = append(found.Warnings, warnings...)
	if err != nil {
		return found, err
	}

	// One transaction gives all of the following reads the same snapshot.
	tx, err := s.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return found, err
	}
	defer func() { _ = tx.Rollback() }()
	hits, err := rankByWords(ctx, tx, q, words)
	if err == nil && embedded != nil {
		hits, err = found.rankHybrid(ctx, tx, q, hits, embedded)
	}
	for _, h := range hits {
		if err != nil || len(found.Results) == q.Limit {
			break
		}
		err = found.add(ctx, tx, h.passage)
	}
	return found, err
}

// hit is a passage's id with its score. A higher score is better.
type hit struct {
	passage int64
	score   float64
}

// inScope is an SQL condition that holds for the passages p that a query may see. [Query.scopeArgs] supplies
// its parameters.
const inScope = `(p.file IS NOT NULL AND (SELECT corpus FROM files WHERE id = p.file) IN
		(SELECT id FROM corpora WHERE path IN (SELECT value FROM json_each(:corpora)))
	OR p.entry IN (SELECT id FROM entries WHERE iif(lesson IS NULL, :notes, :all OR :repo != '' AND lesson ->> 'repo' = :repo)))`

func (q Query) scopeArgs(more ...any) []any {
	paths := []string{}
	for _, c := range q.Corpora {
		paths = append(paths, c.Path)
	}
	list, _ := json.Marshal(paths)
	return append(more,
		sql.Named("corpora", string(list)),
		sql.Named("notes", q.Notes),
		sql.Named("all", q.AllLessons),
		sql.Named("repo", q.Lessons))
}

// candidateLimit returns how many hits are needed to fill a query's results, allowing for duplicates from corpora that
// overlap.
func (q Query) candidateLimit() int {
	return max(minCandidates, min(q.Limit, maxFiles)*max(1, len(q.Corpora)))
}

// rankByWords ranks the passages that have any of the words by BM25. FTS5 sorts them itself, so the scope is
// checked only until there are enough.
func rankByWords(ctx context.Context, r querier, q Query, words []string) (hits []hit, err error) {
	var h hit
	err = forEachRow(ctx, r, []any{&h.passage, &h.score}, func() { hits = append(hits, h) },
		`SELECT p.id, -rank FROM words CROSS JOIN passages p ON p.id = words.rowid
		WHERE words MATCH :match AND `+inScope+` ORDER BY rank LIMIT :reach`,
		q.scopeArgs(sql.Named("match", `"`+strings.Join(words, `" OR "`)+`"`), sql.Named("reach", q.candidateLimit()))...)
	return hits, err
}

// add appends a passage to the results, unless it was already found through another corpus.
func (f *Found) add(ctx context.Context, tx *sql.Tx, passage int64) error {
	var r Result
	var root, entry string
	err := tx.QueryRowContext(ctx,
		`SELECT p.page, p.line, p.text, ifnull(p.entry, ''), ifnull(f.path, ''), ifnull(c.name, ''), ifnull(c.path, '')
		FROM passages p LEFT JOIN files f ON f.id = p.file LEFT JOIN corpora c ON c.id = f.corpus WHERE p.id = ?`,
		passage).Scan(&r.Page, &r.Line, &r.Text, &entry, &r.Path, &r.Corpus, &root)
	if err != nil {
		return err
	}
	r.Path = path.Join(root, r.Path)
	if entry != "" {
		kept, err := readEntries(ctx, tx, entry)
		if err != nil {
			return err
		}
		r.Path = EntryPrefix + entry
		r.Entry = &kept[0]
	}
	same := func(other Result) bool { return other.Path == r.Path && other.Line == r.Line && other.Text == r.Text }
	if !slices.ContainsFunc(f.Results, same) {
		f.Results = append(f.Results, r)
	}
	return nil
}
