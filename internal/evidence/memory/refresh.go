package memory

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// These limit the size of one transaction, so that other writers get their turn and a crash loses little.
const (
	maxBatchFiles    = 500
	maxBatchPassages = 1000
)

// Refresh updates the index with the edits, renames and deletions in some corpora. It then embeds their new
// passages, and those of the notes and lessons. A missing folder or a failing embedder is only a warning.
func (s *Store) Refresh(ctx context.Context, corpora []Corpus, e Embedder) (warnings []string, err error) {
	var present []Corpus
	changed := false
	for _, c := range corpora {
		dir, err := c.open()
		if err != nil {
			warnings = append(warnings, err.Error())
			continue
		}
		u := indexUpdate{store: s, corpus: c}
		err = checkDisjoint(s.home, c.Path)
		if err == nil {
			err = s.withCorpusLock(ctx, c, func(id int64) error { return u.run(ctx, id, &walker{root: c.Path, dir: dir}) })
		}
		err = errors.Join(err, dir.Close())
		if err != nil {
			return warnings, fmt.Errorf("corpus %s: %w", c.Name, err)
		}
		warnings = append(warnings, u.warnings...)
		present = append(present, c)
		changed = changed || u.wrote
	}
	// Vectors are dropped only after all corpora, because a file may have moved from one to another.
	if changed {
		if err := s.exec(ctx, dropUnusedVectors); err != nil {
			return warnings, err
		}
	}
	more, err := s.embedNew(ctx, present, e)
	return append(warnings, more...), err
}

// Reindex reads every file again. If the embedder works and differs from the one that made the index, all
// vectors are replaced.
func (s *Store) Reindex(ctx context.Context, e Embedder) (warnings []string, err error) {
	all, err := s.Corpora(ctx)
	if err == nil {
		err = s.exec(ctx, `UPDATE files SET stamp = ''`)
	}
	if err == nil {
		warnings, err = s.adoptEmbedder(ctx, e)
	}
	if err != nil {
		return nil, err
	}
	more, err := s.Refresh(ctx, all, e)
	return append(warnings, more...), err
}

// indexUpdate writes the changes in one corpus to the index. A file and its passages change in one transaction.
type indexUpdate struct {
	store   *Store
	corpus  Corpus
	id      int64
	pending []fileChange
	// passages counts the passages in pending.
	passages int
	wrote    bool
	warnings []string
}

type fileChange struct {
	name string
	// file is nil if the file was deleted.
	file     *fileRecord
	passages []passage
}

func (u *indexUpdate) run(ctx context.Context, id int64, w *walker) error {
	u.id = id
	w.unvisited = map[string]fileRecord{}
	var name string
	var f fileRecord
	err := forEachRow(ctx, u.store.db, []any{&name, &f.stamp, &f.skipped, &f.rules}, func() { w.unvisited[name] = f },
		`SELECT path, stamp, skipped, rules FROM files WHERE corpus = ?`, id)
	if err != nil {
		return err
	}
	w.onChange = func(name string, f fileRecord, passages []passage) error {
		return u.add(ctx, fileChange{name, &f, passages})
	}
	if err := w.walkCorpus(ctx); errors.Is(err, errTooManyFiles) {
		u.warnings = append(u.warnings, fmt.Sprintf("corpus %s is searched only in part: %v", u.corpus.Name, err))
	} else if err != nil {
		return err
	}
	// The files that the walk did not visit have been deleted.
	for _, name := range slices.Sorted(maps.Keys(w.unvisited)) {
		if err := u.add(ctx, fileChange{name: name}); err != nil {
			return err
		}
	}
	return u.flush(ctx)
}

func (u *indexUpdate) add(ctx context.Context, c fileChange) error {
	u.pending = append(u.pending, c)
	u.passages += len(c.passages)
	if len(u.pending) < maxBatchFiles && u.passages < maxBatchPassages {
		return nil
	}
	return u.flush(ctx)
}

func (u *indexUpdate) flush(ctx context.Context) error {
	pending := u.pending
	if len(pending) == 0 {
		return nil
	}
	u.pending = nil
	u.passages = 0
	u.wrote = true
	return u.store.inTransaction(ctx, func(tx *sql.Tx) error {
		for _, c := range pending {
			if err := u.apply(ctx, tx, c); err != nil {
				return err
			}
		}
		return nil
	})
}

func (u *indexUpdate) apply(ctx context.Context, tx *sql.Tx, c fileChange) error {
	var id int64
	var skipped string
	err := tx.QueryRowContext(ctx, `DELETE FROM files WHERE corpus = ? AND path = ? RETURNING skipped`, u.id, c.name).Scan(&skipped)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	if c.file == nil {
		return nil
	}
	// Warn of a file that cannot be read, or that drops out of the index without the user ignoring it.
	why := c.file.skipped
	wasSearched := err == nil && skipped == ""
	droppedOut := wasSearched && why != "" && why != skipIgnored
	if droppedOut || strings.HasPrefix(why, skipUnreadable) {
		u.warnings = append(u.warnings, fmt.Sprintf("%s is not searched: %s", path.Join(u.corpus.Path, c.name), why))
	}
	result, err := tx.ExecContext(ctx, `INSERT INTO files (corpus, path, stamp, skipped, rules) VALUES (?, ?, ?, ?, ?)`,
		u.id, c.name, c.file.stamp, c.file.skipped, c.file.rules)
	if err == nil {
		id, err = result.LastInsertId()
	}
	if err != nil {
		return err
	}
	return insertPassages(ctx, tx, id, nil, c.passages)
}
