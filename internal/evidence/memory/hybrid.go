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
	// With the probe, each call embeds 16 texts.
	maxBatchTexts     = 15
	dropUnusedVectors = `DELETE FROM vectors WHERE NOT EXISTS (SELECT 1 FROM passages WHERE hash = vectors.hash)`
	wordsOnlyWarning  = "the search is by words alone"
)

// indexFingerprint returns the fingerprint of the embedder that made the index's vectors.
func indexFingerprint(ctx context.Context, r querier) (f fingerprint, err error) {
	err = forEachRow(ctx, r, []any{&f.model, &f.probe}, func() {}, `SELECT model, probe FROM fingerprint`)
	return f, err
}

// embedNew embeds each passage that has no vector. It does nothing if another process or goroutine is already
// embedding.
func (s *Store) embedNew(ctx context.Context, corpora []Corpus, e Embedder) (warnings []string, err error) {
	if len(e) == 0 {
		return nil, nil
	}
	lock := s.fileLock("vectors")
	defer lock.Close()
	if locked, err := lock.TryLock(); !locked {
		return nil, err
	}
	index, err := indexFingerprint(ctx, s.db)
	if err != nil {
		return nil, err
	}
	var p pendingPassage
	var pending []pendingPassage
	err = forEachRow(ctx, s.db, []any{&p.passage, &p.path}, func() { pending = append(pending, p) },
		`SELECT min(p.id),
			coalesce((SELECT c.path || '/' || f.path FROM files f JOIN corpora c ON c.id = f.corpus WHERE f.id = p.file), :prefix || p.entry)
		FROM passages p WHERE NOT EXISTS (SELECT 1 FROM vectors WHERE hash = p.hash) AND `+inScope+` GROUP BY p.hash ORDER BY 1`,
		Query{Corpora: corpora, Notes: true, AllLessons: true}.scopeArgs(sql.Named("prefix", EntryPrefix))...)
	if err != nil {
		return nil, err
	}
	pass := embedPass{store: s, embedder: e, index: index, failed: map[string]bool{}}
	batches := slices.Collect(slices.Chunk(pending, maxBatchTexts))
	for i, batch := range batches {
		// Each failure costs a round of retries, so the rest of a file that has failed once waits for the
		// next refresh.
		batch = slices.DeleteFunc(batch, func(p pendingPassage) bool { return pass.failed[p.path] })
		if proceed, err := pass.embedBatch(ctx, batch); !proceed {
			return pass.warnings, err
		}
		if e[0].Done != nil && len(batches) > 10 {
			e[0].Done(i+1, len(batches))
		}
	}
	return pass.warnings, nil
}

// pendingPassage is a passage that has no vector.
type pendingPassage struct {
	passage int64
	// path has the form of [Result.Path].
	path string
}

// embedPass is one pass over the passages that have no vector.
type embedPass struct {
	store    *Store
	embedder Embedder
	index    fingerprint
	// failed holds the paths on which the embedder has failed.
	failed   map[string]bool
	warnings []string
}

// embedBatch embeds a batch, and reports whether the pass should continue. If the embedder fails on the batch but
// works otherwise, each passage is tried alone.
func (pass *embedPass) embedBatch(ctx context.Context, batch []pendingPassage) (proceed bool, err error) {
	var ids []int64
	for _, p := range batch {
		ids = append(ids, p.passage)
	}
	var text string
	var texts []string
	list, _ := json.Marshal(ids)
	// The longest text goes first, so that a server that rejects it as too long has wasted the least work.
	err = forEachRow(ctx, pass.store.db, []any{&text}, func() { texts = append(texts, text) },
		`SELECT text FROM passages WHERE id IN (SELECT value FROM json_each(?)) ORDER BY octet_length(text) DESC`, string(list))
	// The passages may have been deleted in the meantime.
	if err != nil || len(texts) == 0 {
		return err == nil, err
	}
	got, warnings, err := pass.embedder.embed(ctx, pass.index, texts)
	switch {
	case got != nil:
		pass.warnings = Distinct(pass.warnings, warnings)
		if pass.index.model == "" {
			pass.index = got.fingerprint
		}
		err = pass.store.storeVectors(ctx, pass.index, texts, got.vectors)
		return err == nil, err
	case err != nil || !slices.ContainsFunc(pass.embedder, (*Model).isUp):
		pass.warnings = Distinct(pass.warnings, warnings)
		return false, err
	case len(batch) > 1:
		for i := range batch {
			if proceed, err := pass.embedBatch(ctx, batch[i:i+1]); !proceed {
				return false, err
			}
		}
	case !pass.failed[batch[0].path]:
		pass.failed[batch[0].path] = true
		warning := fmt.Sprintf("some of %s can be found only by its words, as %s", batch[0].path, strings.Join(warnings, "; "))
		pass.warnings = append(pass.warnings, warning)
	}
	return true, nil
}

func (s *Store) storeVectors(ctx context.Context, by fingerprint, texts []string, vectors []vector) error {
	return s.inTransaction(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `INSERT OR IGNORE INTO fingerprint VALUES (1, ?, ?)`, by.model, by.probe)
		for i := 0; i < len(texts) && err == nil; i++ {
			_, err = tx.ExecContext(ctx, `INSERT OR IGNORE INTO vectors VALUES (?, ?)`, hash(texts[i]), vectors[i].encode())
		}
		return err
	})
}

// adoptEmbedder makes the first embedder the index's own, if it works, and drops any vectors that another one made.
func (s *Store) adoptEmbedder(ctx context.Context, e Embedder) (warnings []string, err error) {
	if len(e) == 0 {
		return nil, nil
	}
	e[0].mu.Lock()
	// Forget an earlier failure, which may have been only a mismatch with the old vectors.
	e[0].failure = nil
	e[0].mu.Unlock()
	got, warnings, err := e.embed(ctx, fingerprint{}, []string{healthCheckText})
	if got == nil {
		return warnings, err
	}
	lock := s.fileLock("vectors")
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, err
	}
	return nil, s.inTransaction(ctx, func(tx *sql.Tx) error {
		index, err := indexFingerprint(ctx, tx)
		if err != nil || index.model != "" && index.checkCompatible(got.fingerprint.model, got.probe) == nil {
			return err
		}
		_, dropErr := tx.ExecContext(ctx, `DELETE FROM vectors`)
		_, err = tx.ExecContext(ctx, `REPLACE INTO fingerprint VALUES (1, ?, ?)`, got.fingerprint.model, got.fingerprint.probe)
		return errors.Join(dropErr, err)
	})
}

// embedQuery embeds a query, or returns nil if the search must use words alone. The result carries the
// index's fingerprint.
func (s *Store) embedQuery(ctx context.Context, text string, e Embedder) (_ *embedding, warnings []string, err error) {
	var filled bool
	if err := s.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM passages)`).Scan(&filled); err != nil || !filled || len(e) == 0 {
		return nil, nil, err
	}
	index, err := indexFingerprint(ctx, s.db)
	if err != nil {
		return nil, nil, err
	}
	got, warnings, err := e.embed(ctx, index, []string{text})
	if got == nil {
		return nil, append(warnings, wordsOnlyWarning), err
	}
	got.fingerprint = index
	return got, warnings, nil
}

// rankHybrid ranks all passages in scope by their similarity to the query, and fuses that ranking with the one by
// words.
func (f *Found) rankHybrid(ctx context.Context, r querier, q Query, words []hit, query *embedding) ([]hit, error) {
	index, err := indexFingerprint(ctx, r)
	if err != nil || !bytes.Equal(index.probe, query.fingerprint.probe) {
		f.Warnings = append(f.Warnings, "the index has just changed its embedder", wordsOnlyWarning)
		return words, err
	}
	var id int64
	var stored sql.RawBytes
	var similar []hit
	withoutVector := map[int64]bool{}
	err = forEachRow(ctx, r, []any{&id, &stored}, func() {
		if len(stored) == 4*len(query.vectors[0]) {
			similar = append(similar, hit{id, query.vectors[0].cosine(stored)})
		} else {
			withoutVector[id] = true
		}
	}, `SELECT p.id, v.vector FROM passages p LEFT JOIN vectors v ON v.hash = p.hash WHERE `+inScope, q.scopeArgs()...)
	if len(withoutVector) > 0 {
		f.Warnings = append(f.Warnings, fmt.Sprintf("only words can find the %s without a vector yet", text.Count(len(withoutVector), "passage")))
	}
	if len(similar) == 0 {
		return words, err
	}
	f.Mode = Hybrid
	return fuse(words, sortByScore(similar)[:min(len(similar), q.candidateLimit())], withoutVector, q.candidateLimit()), err
}

// fuse merges two rankings with equal weight, after scaling the scores of each from 0 to 1. Unlike ranks,
// scores preserve the lead of an exact match. For a passage without a vector, the score of its words counts
// twice.
func fuse(words, similar []hit, withoutVector map[int64]bool, limit int) []hit {
	scores := map[int64]float64{}
	// A passage that matches no word scores 0. If the list was cut short, its last score is the floor
	// instead.
	floor := 0.0
	if len(words) == limit {
		floor = words[limit-1].score
	}
	for _, h := range words {
		scores[h.passage] = scaleScore(h.score, floor, words[0].score)
		if withoutVector[h.passage] {
			scores[h.passage] *= 2
		}
	}
	for _, h := range similar {
		scores[h.passage] += scaleScore(h.score, similar[len(similar)-1].score, similar[0].score)
	}
	var all []hit
	for passage, score := range scores {
		all = append(all, hit{passage, score})
	}
	return sortByScore(all)
}

func scaleScore(score, floor, top float64) float64 {
	if top == floor {
		return 1
	}
	return (score - floor) / (top - floor)
}

func sortByScore(hits []hit) []hit {
	slices.SortFunc(hits, func(a, b hit) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.passage, b.passage)) })
	return hits
}

// Distinct joins lists of warnings, without duplicates.
func Distinct(lists ...[]string) []string {
	all := []string{}
	for _, warning := range slices.Concat(lists...) {
		if !slices.Contains(all, warning) {
			all = append(all, warning)
		}
	}
	return all
}
