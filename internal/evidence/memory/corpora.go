package memory

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bob/internal/base/text"
	"bob/internal/workspace/corpus"
)

// Corpus is a live folder that has been added.
type Corpus struct {
	Name string `json:"name"`
	Path string `json:"path"` // absolute, with links resolved
}

// Add registers a folder, under its own name if that is free. It reads no file: Refresh does.
func (s *Store) Add(ctx context.Context, folder string) (Corpus, error) {
	c := Corpus{Path: resolve(folder)}
	if err := apart(s.home, c.Path); err != nil {
		return c, err
	}
	dir, err := corpus.OpenFolder(c.Path)
	if err != nil || folder == "" {
		return c, misuse("%q is not a folder that bob can read: %v", folder, cause(cmp.Or(err, fs.ErrNotExist)))
	}
	defer dir.Close()
	err = s.write(ctx, func(tx *sql.Tx) error {
		all, err := corpora(ctx, tx)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(all, func(known Corpus) bool { return known.Path == c.Path }); i >= 0 {
			c = all[i]
			return nil
		}
		base := cmp.Or(text.Line(filepath.Base(c.Path), 60), "corpus")
		c.Name = base
		for n := 2; slices.ContainsFunc(all, func(known Corpus) bool { return known.Name == c.Name }); n++ {
			c.Name = fmt.Sprint(base, "-", n)
		}
		_, err = tx.ExecContext(ctx, `INSERT INTO corpora (name, path) VALUES (?, ?)`, c.Name, c.Path)
		return err
	})
	if err != nil {
		return c, err
	}
	return c, s.checkpoint(ctx)
}

// checkpoint puts a change of the corpora where [Fence] can see it.
func (s *Store) checkpoint(ctx context.Context) error {
	_, err := s.db.ExecContext(ctx, `PRAGMA wal_checkpoint(FULL)`)
	return err
}

// Remove drops a corpus from the index. Its folder stays as it is.
func (s *Store) Remove(ctx context.Context, c Corpus) error {
	return s.holding(ctx, c, func(id int64) error { return s.erase(ctx, `DELETE FROM corpora WHERE id = ?`, id) })
}

// erase deletes some rows, and empties the write-ahead log, which has their earlier pages.
func (s *Store) erase(ctx context.Context, deletion string, args ...any) error {
	// Deleted words stay in the full-text index until it is merged. Its secure-delete
	// option would spare that, but makes each edit and reindex many times slower.
	if err := s.exec(ctx, deletion+`; `+dropUnusedVectors+`; INSERT INTO words (words) VALUES ('optimize')`, args...); err != nil {
		return err
	}
	// SQLite waits for readers and writers, but not for another's checkpoint.
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		var busy bool
		if err := s.db.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, new(int), new(int)); err != nil || !busy {
			return err
		}
	}
	return fmt.Errorf("it is forgotten, but its text stays in %s until the other bobs that use the memory have ended", database(s.home))
}

// holding does some work on a corpus's index while no one else does, unless it has been removed.
func (s *Store) holding(ctx context.Context, c Corpus, work func(id int64) error) error {
	lock := s.lock(fmt.Sprintf("%x", hash(c.Path)))
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return err
	}
	var id int64
	switch err := s.db.QueryRowContext(ctx, `SELECT id FROM corpora WHERE path = ?`, c.Path).Scan(&id); {
	case errors.Is(err, sql.ErrNoRows):
		return nil
	case err != nil:
		return err
	}
	return work(id)
}

// Corpora lists the corpora, by name.
func (s *Store) Corpora(ctx context.Context) ([]Corpus, error) { return corpora(ctx, s.db) }

func corpora(ctx context.Context, r reader) (all []Corpus, err error) {
	var c Corpus
	err = each(ctx, r, []any{&c.Name, &c.Path}, func() { all = append(all, c) }, `SELECT name, path FROM corpora ORDER BY name`)
	return all, err
}

// FindCorpora finds corpora by their names, or else by their folders. An unknown one is a [Misuse].
func (s *Store) FindCorpora(ctx context.Context, names []string) (named []Corpus, err error) {
	all, err := s.Corpora(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		i := slices.IndexFunc(all, func(c Corpus) bool { return c.Name == name })
		if i < 0 && name != "" {
			i = slices.IndexFunc(all, func(c Corpus) bool { return resolve(c.Path) == resolve(name) })
		}
		if i < 0 {
			var known []string
			for _, c := range all {
				known = append(known, c.Name)
			}
			return nil, misuse("there is no corpus %q; `bob memory add FOLDER` adds one, and there are: %s", name, cmp.Or(text.List(known, 20), "none"))
		}
		if !slices.Contains(named, all[i]) {
			named = append(named, all[i])
		}
	}
	return named, nil
}

// CorpusContaining is the innermost corpus that a path, which need not exist, is or lies in.
func (s *Store) CorpusContaining(ctx context.Context, path string) (holder Corpus, ok bool, err error) {
	all, err := s.Corpora(ctx)
	path = resolve(path)
	for _, c := range all {
		// By its name as well, since a folder that is away may come back.
		if len(c.Path) > len(holder.Path) && (corpus.Contains(c.Path, path) || strings.HasPrefix(path+"/", c.Path+"/")) {
			holder = c
			ok = true
		}
	}
	return holder, ok, err
}

// open is the only way to a corpus's files. Its error is a warning for the user.
func (c Corpus) open() (corpus.Folder, error) {
	dir, err := corpus.OpenFolder(c.Path)
	if err != nil {
		err = fmt.Errorf("corpus %s is left out, as its folder %s cannot be read (%w); bring it back, or run `bob memory forget %s`",
			c.Name, c.Path, cause(err), text.ShellQuote(c.Name))
	}
	return dir, err
}

// cause is an error without the path that it is about.
func cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}

// Contents is what the index has of a corpus.
type Contents struct {
	Corpus
	Missing  bool   `json:"missing"` // its folder cannot be read
	Files    int    `json:"files"`
	Passages int    `json:"passages"`
	Embedded int    `json:"embedded"` // passages that have a vector
	Skipped  []Skip `json:"skipped"`
}

// Skip is a file or folder that is not in the index.
type Skip struct {
	Path string `json:"path"` // in the corpus
	Why  string `json:"why"`
}

// Contents describes a corpus as it was last refreshed.
func (s *Store) Contents(ctx context.Context, c Corpus) (Contents, error) {
	out := Contents{Corpus: c, Missing: c.away() != nil, Skipped: []Skip{}}
	var skip Skip
	err := each(ctx, s.db, []any{&skip.Path, &skip.Why}, func() { out.Skipped = append(out.Skipped, skip) },
		`SELECT f.path, skipped FROM files f JOIN corpora c ON c.id = f.corpus WHERE c.path = ? AND skipped != '' ORDER BY f.path`, c.Path)
	if err != nil {
		return out, err
	}
	err = s.db.QueryRowContext(ctx, `SELECT count(DISTINCT p.file), count(*), count(v.hash) FROM passages p
		JOIN files f ON f.id = p.file JOIN corpora c ON c.id = f.corpus LEFT JOIN vectors v ON v.hash = p.hash WHERE c.path = ?`,
		c.Path).Scan(&out.Files, &out.Passages, &out.Embedded)
	return out, err
}

// away says why a corpus cannot be read, if it cannot.
func (c Corpus) away() error {
	dir, err := c.open()
	if err != nil {
		return err
	}
	return dir.Close()
}
