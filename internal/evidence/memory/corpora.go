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
	"bob/internal/base/usage"
	"bob/internal/workspace/corpus"
)

// Corpus is a folder of the user's that has been added to the memory.
type Corpus struct {
	Name string `json:"name"`
	Path string `json:"path"` // absolute, with links resolved
}

// Add registers a folder as a corpus. The corpus gets the folder's name, with a number if that is taken. Add
// reads no file; [Store.Refresh] does.
func (s *Store) Add(ctx context.Context, folder string) (Corpus, error) {
	c := Corpus{Path: resolvePath(folder)}
	if err := checkDisjoint(s.home, c.Path); err != nil {
		return c, err
	}
	dir, err := corpus.OpenFolder(c.Path)
	if err != nil || folder == "" {
		return c, usage.Errorf("%q is not a folder that bob can read: %v", folder, withoutPath(cmp.Or(err, fs.ErrNotExist)))
	}
	defer dir.Close()
	err = s.inTransaction(ctx, func(tx *sql.Tx) error {
		all, err := listCorpora(ctx, tx)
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

// checkpoint copies the write-ahead log into the database file, which is all that [CheckOverlap] reads.
func (s *Store) checkpoint(ctx context.Context) error {
	_, err := s.db.ExecContext(ctx, `PRAGMA wal_checkpoint(FULL)`)
	return err
}

// Remove drops a corpus from the index, and leaves its folder untouched.
func (s *Store) Remove(ctx context.Context, c Corpus) error {
	return s.withCorpusLock(ctx, c, func(id int64) error { return s.erase(ctx, `DELETE FROM corpora WHERE id = ?`, id) })
}

// erase runs a deletion and removes all traces of the deleted text, including the old pages in the
// write-ahead log.
func (s *Store) erase(ctx context.Context, deletion string, args ...any) error {
	// Deleted words stay in the full-text index until it is optimised. Its secure-delete option would make
	// that unnecessary, but would make each edit and reindex many times slower.
	statements := deletion + `; ` + dropUnusedVectors + `; INSERT INTO words (words) VALUES ('optimize')`
	if err := s.exec(ctx, statements, args...); err != nil {
		return err
	}
	// SQLite waits for readers and writers, but not for another process's checkpoint, so this retries.
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		var busy bool
		if err := s.db.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, new(int), new(int)); err != nil || !busy {
			return err
		}
	}
	return fmt.Errorf("it is forgotten, but its text stays in %s until the other bob processes that use the memory have ended",
		databasePath(s.home))
}

// withCorpusLock calls work with the corpus's id while it has the lock on that corpus. It does nothing if the corpus
// has been removed.
func (s *Store) withCorpusLock(ctx context.Context, c Corpus, work func(id int64) error) error {
	lock := s.fileLock(fmt.Sprintf("%x", hash(c.Path)))
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return err
	}
	var id int64
	err := s.db.QueryRowContext(ctx, `SELECT id FROM corpora WHERE path = ?`, c.Path).Scan(&id)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return nil
	case err != nil:
		return err
	}
	return work(id)
}

// Corpora returns all corpora, sorted by name.
func (s *Store) Corpora(ctx context.Context) ([]Corpus, error) { return listCorpora(ctx, s.db) }

func listCorpora(ctx context.Context, r querier) (all []Corpus, err error) {
	var c Corpus
	err = forEachRow(ctx, r, []any{&c.Name, &c.Path}, func() { all = append(all, c) }, `SELECT name, path FROM corpora ORDER BY name`)
	return all, err
}

// FindCorpora looks up corpora by name or, failing that, by folder. An unknown one is a usage error.
func (s *Store) FindCorpora(ctx context.Context, names []string) (named []Corpus, err error) {
	all, err := s.Corpora(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		i := slices.IndexFunc(all, func(c Corpus) bool { return c.Name == name })
		if i < 0 && name != "" {
			i = slices.IndexFunc(all, func(c Corpus) bool { return resolvePath(c.Path) == resolvePath(name) })
		}
		if i < 0 {
			var known []string
			for _, c := range all {
				known = append(known, c.Name)
			}
			return nil, usage.Errorf("there is no corpus %q; `bob memory add FOLDER` adds one, and there are: %s",
				name, cmp.Or(text.List(known, 20), "none"))
		}
		if !slices.Contains(named, all[i]) {
			named = append(named, all[i])
		}
	}
	return named, nil
}

// CorpusContaining returns the innermost corpus that contains a path. The path need not exist.
func (s *Store) CorpusContaining(ctx context.Context, path string) (innermost Corpus, ok bool, err error) {
	all, err := s.Corpora(ctx)
	path = resolvePath(path)
	for _, c := range all {
		// The paths are also compared as text, because a missing folder may come back.
		if len(c.Path) > len(innermost.Path) && (corpus.Contains(c.Path, path) || strings.HasPrefix(path+"/", c.Path+"/")) {
			innermost = c
			ok = true
		}
	}
	return innermost, ok, err
}

// open opens the corpus's folder for reading, and is the only way to its files. Its error is worded as a
// warning for the user.
func (c Corpus) open() (corpus.Folder, error) {
	dir, err := corpus.OpenFolder(c.Path)
	if err != nil {
		err = fmt.Errorf("corpus %s is left out, as its folder %s cannot be read (%w); bring it back, or run `bob memory forget %s`",
			c.Name, c.Path, withoutPath(err), text.ShellQuote(c.Name))
	}
	return dir, err
}

// withoutPath returns an error without the path that it is about.
func withoutPath(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}

// Contents describes what the index holds of a corpus.
type Contents struct {
	Corpus
	// Missing is set if the folder cannot be read.
	Missing  bool `json:"missing"`
	Files    int  `json:"files"`
	Passages int  `json:"passages"`
	// Embedded counts the passages that have a vector.
	Embedded int    `json:"embedded"`
	Skipped  []Skip `json:"skipped"`
}

// Skip is a file or folder that is not in the index.
type Skip struct {
	Path string `json:"path"` // relative to the corpus
	Why  string `json:"why"`
}

// Contents describes a corpus as it was last refreshed.
func (s *Store) Contents(ctx context.Context, c Corpus) (Contents, error) {
	out := Contents{Corpus: c, Missing: c.checkReadable() != nil, Skipped: []Skip{}}
	var skip Skip
	err := forEachRow(ctx, s.db, []any{&skip.Path, &skip.Why}, func() { out.Skipped = append(out.Skipped, skip) },
		`SELECT f.path, skipped FROM files f JOIN corpora c ON c.id = f.corpus WHERE c.path = ? AND skipped != '' ORDER BY f.path`, c.Path)
	if err != nil {
		return out, err
	}
	err = s.db.QueryRowContext(ctx, `SELECT count(DISTINCT p.file), count(*), count(v.hash) FROM passages p
		JOIN files f ON f.id = p.file JOIN corpora c ON c.id = f.corpus LEFT JOIN vectors v ON v.hash = p.hash WHERE c.path = ?`,
		c.Path).Scan(&out.Files, &out.Passages, &out.Embedded)
	return out, err
}

// checkReadable returns an error if the corpus's folder cannot be read.
func (c Corpus) checkReadable() error {
	dir, err := c.open()
	if err != nil {
		return err
	}
	return dir.Close()
}
