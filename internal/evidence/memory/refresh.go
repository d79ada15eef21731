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

// One transaction takes about this much, so that other writers get their turn and a crash loses little.
const batchFiles, batchPassages = 500, 1000

// Refresh makes the index follow the edits, renames and deletions in some
// corpora, and has what is new there, and in the notes and lessons, embedded.
// A folder that is away and an embedder that fails are only warnings.
func (s *Store) Refresh(ctx context.Context, corpora []Corpus, e Embedder) (warnings []string, err error) {
	var present []Corpus
	changed := false
	for _, c := range corpora {
		dir, err := c.open()
		if err != nil {
			warnings = append(warnings, err.Error())
			continue
		}
		u := update{store: s, corpus: c}
		err = apart(s.home, c.Path)
		if err == nil {
			err = s.holding(ctx, c, func(id int64) error { return u.run(ctx, id, &walker{root: c.Path, dir: dir}) })
		}
		if err = errors.Join(err, dir.Close()); err != nil {
			return warnings, fmt.Errorf("corpus %s: %w", c.Name, err)
		}
		warnings = append(warnings, u.warnings...)
		present = append(present, c)
		changed = changed || u.wrote
	}
	if changed { // only now, as a file may have moved from one corpus to another
		if err := s.exec(ctx, dropUnusedVectors); err != nil {
			return warnings, err
		}
	}
	more, err := s.embedNew(ctx, present, e)
	return append(warnings, more...), err
}

// Reindex reads every file again. If the embedder works and is not that of the index, its vectors replace all that there are.
func (s *Store) Reindex(ctx context.Context, e Embedder) (warnings []string, err error) {
	all, err := s.Corpora(ctx)
	if err == nil {
		err = s.exec(ctx, `UPDATE files SET stamp = ''`)
	}
	if err == nil {
		warnings, err = s.adopt(ctx, e)
	}
	if err != nil {
		return nil, err
	}
	more, err := s.Refresh(ctx, all, e)
	return append(warnings, more...), err
}

// update writes the changes in one corpus. A file and its passages change in one transaction.
type update struct {
	store    *Store
	corpus   Corpus
	id       int64
	pending  []change
	passages int // in pending
	wrote    bool
	warnings []string
}

type change struct {
	name     string
	file     *file // nil if it is gone
	passages []passage
}

func (u *update) run(ctx context.Context, id int64, w *walker) error {
	u.id = id
	w.known = map[string]file{}
	var name string
	var f file
	err := each(ctx, u.store.db, []any{&name, &f.stamp, &f.skipped, &f.rules}, func() { w.known[name] = f },
		`SELECT path, stamp, skipped, rules FROM files WHERE corpus = ?`, id)
	if err != nil {
		return err
	}
	w.found = func(name string, f file, passages []passage) error { return u.add(ctx, change{name, &f, passages}) }
	if err := w.all(ctx); errors.Is(err, errTooMany) {
		u.warnings = append(u.warnings, fmt.Sprintf("corpus %s is searched only in part: %v", u.corpus.Name, err))
	} else if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(w.known)) {
		if err := u.add(ctx, change{name: name}); err != nil {
			return err
		}
	}
	return u.flush(ctx)
}

func (u *update) add(ctx context.Context, c change) error {
	u.pending = append(u.pending, c)
	u.passages = u.passages + len(c.passages)
	if len(u.pending) < batchFiles && u.passages < batchPassages {
		return nil
	}
	return u.flush(ctx)
}

func (u *update) flush(ctx context.Context) error {
	pending := u.pending
	if len(pending) == 0 {
		return nil
	}
	u.pending = nil
	u.passages = 0
	u.wrote = true
	return u.store.write(ctx, func(tx *sql.Tx) error {
		for _, c := range pending {
			if err := u.apply(ctx, tx, c); err != nil {
				return err
			}
		}
		return nil
	})
}

func (u *update) apply(ctx context.Context, tx *sql.Tx, c change) error {
	var id int64
	var skipped string
	err := tx.QueryRowContext(ctx, `DELETE FROM files WHERE corpus = ? AND path = ? RETURNING skipped`, u.id, c.name).Scan(&skipped)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	} else if c.file == nil {
		return nil
	}
	if why, wasSearched := c.file.skipped, err == nil && skipped == ""; wasSearched && why != "" && why != ignored || strings.HasPrefix(why, cannotRead) {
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
