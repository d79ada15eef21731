package memory

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"bob/internal/base/text"
)

const (
	batchTexts        = 15 // with the probe, 16 to a call
	dropUnusedVectors = `DELETE FROM vectors WHERE NOT EXISTS (SELECT 1 FROM passages WHERE hash = vectors.hash)`
	wordsAlone        = "the search is by words alone"
)

func indexedBy(ctx context.Context, r reader) (f fingerprint, err error) {
	err = each(ctx, r, []any{&f.model, &f.probe}, func() {}, `SELECT model, probe FROM fingerprint`)
	return f, err
}

// embedNew gives a vector to each passage that lacks one, unless someone else is at it.
func (s *Store) embedNew(ctx context.Context, corpora []Corpus, e Embedder) (warnings []string, err error) {
	if len(e) == 0 {
		return nil, nil
	}
	lock := s.lock("vectors")
	defer lock.Close()
	if ours, err := lock.TryLock(); !ours {
		return nil, err
	}
	index, err := indexedBy(ctx, s.db)
	if err != nil {
		return nil, err
	}
	var l lack
	var lacking []lack
	err = each(ctx, s.db, []any{&l.passage, &l.path}, func() { lacking = append(lacking, l) },
		`SELECT min(p.id), coalesce((SELECT c.path || '/' || f.path FROM files f JOIN corpora c ON c.id = f.corpus WHERE f.id = p.file), :prefix || p.entry)
		FROM passages p WHERE NOT EXISTS (SELECT 1 FROM vectors WHERE hash = p.hash) AND `+inScope+` GROUP BY p.hash ORDER BY 1`,
		Query{Corpora: corpora, Notes: true, AllLessons: true}.scope(sql.Named("prefix", EntryPrefix))...)
	if err != nil {
		return nil, err
	}
	f := filling{store: s, embedder: e, index: index, failed: map[string]bool{}}
	batches := slices.Collect(slices.Chunk(lacking, batchTexts))
	for i, batch := range batches {
		// Each failure takes its retries, so the rest of a file that has had one waits for the next refresh.
		if goOn, err := f.fill(ctx, slices.DeleteFunc(batch, func(l lack) bool { return f.failed[l.path] })); !goOn {
			return f.warnings, err
		}
		if e[0].Done != nil && len(batches) > 10 {
			e[0].Done(i+1, len(batches))
		}
	}
	return f.warnings, nil
}

// lack is a passage without a vector.
type lack struct {
	passage int64
	path    string // as in a [Result]
}

// filling is one pass over the passages that lack a vector.
type filling struct {
	store    *Store
	embedder Embedder
	index    fingerprint
	failed   map[string]bool // by path
	warnings []string
}

// fill embeds a batch. If the embedder fails on that but not on all texts, each passage is tried alone.
func (f *filling) fill(ctx context.Context, batch []lack) (goOn bool, err error) {
	var ids []int64
	for _, l := range batch {
		ids = append(ids, l.passage)
	}
	var text string
	var texts []string
	list, _ := json.Marshal(ids)
	// The longest first, so that a server which finds one too long has wasted least.
	err = each(ctx, f.store.db, []any{&text}, func() { texts = append(texts, text) },
		`SELECT text FROM passages WHERE id IN (SELECT value FROM json_each(?)) ORDER BY octet_length(text) DESC`, string(list))
	if err != nil || len(texts) == 0 { // they may have gone meanwhile
		return err == nil, err
	}
	got, warnings, err := f.embedder.embed(ctx, f.index, texts)
	switch {
	case got != nil:
		f.warnings = Distinct(f.warnings, warnings)
		if f.index.model == "" {
			f.index = got.by
		}
		err = f.store.keep(ctx, f.index, texts, got.vectors)
		return err == nil, err
	case err != nil || !slices.ContainsFunc(f.embedder, (*Model).up):
		f.warnings = Distinct(f.warnings, warnings)
		return false, err
	case len(batch) > 1:
		for i := range batch {
			if goOn, err := f.fill(ctx, batch[i:i+1]); !goOn {
				return false, err
			}
		}
	case !f.failed[batch[0].path]:
		f.failed[batch[0].path] = true
		f.warnings = append(f.warnings, fmt.Sprintf("only words can find some of %s, as %s", batch[0].path, strings.Join(warnings, "; ")))
	}
	return true, nil
}

func (s *Store) keep(ctx context.Context, by fingerprint, texts []string, vectors []vector) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `INSERT OR IGNORE INTO fingerprint VALUES (1, ?, ?)`, by.model, by.probe)
		for i := 0; i < len(texts) && err == nil; i++ {
			_, err = tx.ExecContext(ctx, `INSERT OR IGNORE INTO vectors VALUES (?, ?)`, hash(texts[i]), vectors[i].encode())
		}
		return err
	})
}

// adopt makes the first embedder that of the index, if it works, and drops the vectors if they are another's.
func (s *Store) adopt(ctx context.Context, e Embedder) (warnings []string, err error) {
	if len(e) == 0 {
		return nil, nil
	}
	e[0].mu.Lock()
	e[0].failure = nil // it may have been refused for not fitting the old vectors
	e[0].mu.Unlock()
	got, warnings, err := e.embed(ctx, fingerprint{}, []string{otherText})
	if got == nil {
		return warnings, err
	}
	lock := s.lock("vectors")
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, err
	}
	return nil, s.write(ctx, func(tx *sql.Tx) error {
		index, err := indexedBy(ctx, tx)
		if err != nil || index.model != "" && index.admit(got.by.model, got.probe) == nil {
			return err
		}
		_, dropErr := tx.ExecContext(ctx, `DELETE FROM vectors`)
		_, err = tx.ExecContext(ctx, `REPLACE INTO fingerprint VALUES (1, ?, ?)`, got.by.model, got.by.probe)
		return errors.Join(dropErr, err)
	})
}

// embedQuery is nil where the words must do. Its fingerprint is the index's.
func (s *Store) embedQuery(ctx context.Context, text string, e Embedder) (_ *embedding, warnings []string, err error) {
	var filled bool
	if err := s.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM passages)`).Scan(&filled); err != nil || !filled || len(e) == 0 {
		return nil, nil, err
	}
	index, err := indexedBy(ctx, s.db)
	if err != nil {
		return nil, nil, err
	}
	got, warnings, err := e.embed(ctx, index, []string{text})
	if got == nil {
		return nil, append(warnings, wordsAlone), err
	}
	got.by = index
	return got, warnings, nil
}

// blend ranks by words and by meaning together.
func (f *Found) blend(ctx context.Context, r reader, q Query, words []hit, query *embedding) ([]hit, error) {
	index, err := indexedBy(ctx, r)
	if err != nil || !bytes.Equal(index.probe, query.by.probe) {
		f.Warnings = append(f.Warnings, "the index has just changed its embedder", wordsAlone)
		return words, err
	}
	var id int64
	var stored sql.RawBytes
	var near []hit
	bare := map[int64]bool{}
	err = each(ctx, r, []any{&id, &stored}, func() {
		if len(stored) == 4*len(query.vectors[0]) {
			near = append(near, hit{id, query.vectors[0].cosine(stored)})
		} else {
			bare[id] = true
		}
	}, `SELECT p.id, v.vector FROM passages p LEFT JOIN vectors v ON v.hash = p.hash WHERE `+inScope, q.scope()...)
	if len(bare) > 0 {
		f.Warnings = append(f.Warnings, fmt.Sprintf("only words can find the %s without a vector yet", text.Count(len(bare), "passage")))
	}
	if len(near) == 0 {
		return words, err
	}
	f.Mode = Hybrid
	return fuse(words, best(near)[:min(len(near), q.reach())], bare, q.reach()), err
}

// fuse gives two rankings an equal say, each with its scores scaled from 0 to 1.
// Unlike ranks, scores keep how far ahead an exact match is. A bare passage has
// no vector, so its words speak for both.
func fuse(words, near []hit, bare map[int64]bool, reach int) []hit {
	scores := map[int64]float64{}
	// Words score 0 for what they do not match, unless their list was cut short.
	floor := 0.0
	if len(words) == reach {
		floor = words[reach-1].score
	}
	for _, h := range words {
		scores[h.passage] = scaled(h.score, floor, words[0].score)
		if bare[h.passage] {
			scores[h.passage] *= 2
		}
	}
	for _, h := range near {
		scores[h.passage] += scaled(h.score, near[len(near)-1].score, near[0].score)
	}
	var all []hit
	for passage, score := range scores {
		all = append(all, hit{passage, score})
	}
	return best(all)
}

func scaled(score, floor, top float64) float64 {
	if top == floor {
		return 1
	}
	return (score - floor) / (top - floor)
}

func best(hits []hit) []hit {
	slices.SortFunc(hits, func(a, b hit) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.passage, b.passage)) })
	return hits
}

// Distinct joins lists of warnings, and gives each once.
func Distinct(lists ...[]string) []string {
	all := []string{}
	for _, warning := range slices.Concat(lists...) {
		if !slices.Contains(all, warning) {
			all = append(all, warning)
		}
	}
	return all
}
