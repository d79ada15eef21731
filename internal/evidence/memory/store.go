// Package memory indexes and searches the user's folders, called corpora, and bob's own notes and lessons. It
// only ever reads a corpus, and all that it writes is in BOB_HOME.
//
// Start reading at [Store.Refresh], which brings the index up to date, and [Store.Search], which ranks
// passages by their words and, with an [Embedder], by their meaning.
package memory

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"

	"bob/internal/record/db"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Store is the memory under one BOB_HOME. Goroutines and processes may share it.
type Store struct {
	home string
	db   *sql.DB
	// writeMu serialises this process's writes. With SQLite's own lock alone, goroutines would sleep and
	// poll.
	writeMu sync.Mutex
}

func databasePath(home string) string { return filepath.Join(home, "memory.db") }

// Exists reports whether home has a store.
func Exists(home string) bool {
	_, err := os.Stat(databasePath(home))
	return err == nil
}

// Open opens the store in home, and creates it if there is none. It fails if home overlaps a corpus.
func Open(ctx context.Context, home string) (*Store, error) {
	home, err := filepath.Abs(home)
	if err == nil {
		err = CheckOverlap(ctx, home)
	}
	if err == nil {
		err = os.MkdirAll(filepath.Join(home, "memory.locks"), 0o700)
	}
	if err != nil {
		return nil, err
	}
	conn, err := db.OpenSQLite(ctx, databasePath(home), migrations, "secure_delete(1)")
	if err != nil {
		return nil, fmt.Errorf("open the memory %s: %w", databasePath(home), err)
	}
	folders, err := corpusFolders(ctx, conn)
	if err == nil {
		err = checkDisjoint(home, folders...)
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return &Store{home: home, db: conn}, nil
}

// Close closes the store.
func (s *Store) Close() error { return s.db.Close() }

// inTransaction runs change in a transaction.
func (s *Store) inTransaction(ctx context.Context, change func(*sql.Tx) error) error {
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := change(tx); err != nil {
		return err
	}
	return tx.Commit()
}

func (s *Store) exec(ctx context.Context, statement string, args ...any) error {
	return s.inTransaction(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, statement, args...)
		return err
	})
}

// fileLock returns a file lock for work that spans many transactions. The lock is released when its process ends.
func (s *Store) fileLock(name string) *flock.Flock {
	return flock.New(filepath.Join(s.home, "memory.locks", name))
}

// querier is either the database or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// forEachRow scans every row of a query into the same variables, and calls visit after each row.
func forEachRow(ctx context.Context, r querier, into []any, visit func(), query string, args ...any) error {
	rows, err := r.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		visit()
	}
	return rows.Err()
}
