// Package memory searches the user's live folders, which it only ever reads, and
// bob's own notes and lessons. All that it writes is in BOB_HOME.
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
	home    string
	db      *sql.DB
	writing sync.Mutex // SQLite's own lock would make our goroutines sleep and poll
}

// Misuse is a request that cannot be right. Nothing was done.
type Misuse string

func (m Misuse) Error() string { return string(m) }

func misuse(format string, args ...any) error { return Misuse(fmt.Sprintf(format, args...)) }

func database(home string) string { return filepath.Join(home, "memory.db") }

// Exists reports whether there is a store in home. Without one, there is nothing to find.
func Exists(home string) bool {
	_, err := os.Stat(database(home))
	return err == nil
}

// Open opens the store in home, and first creates it if need be.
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
	db, err := db.OpenSQLite(ctx, database(home), migrations, "secure_delete(1)")
	if err != nil {
		return nil, fmt.Errorf("open the memory %s: %w", database(home), err)
	}
	folders, err := registered(ctx, db)
	if err == nil {
		err = apart(home, folders...)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &Store{home: home, db: db}, nil
}

// Close closes the store.
func (s *Store) Close() error { return s.db.Close() }

// write does all of a change, or none.
func (s *Store) write(ctx context.Context, change func(*sql.Tx) error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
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
	return s.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, statement, args...)
		return err
	})
}

// lock is for work that spans many transactions. It ends with its process.
func (s *Store) lock(name string) *flock.Flock {
	return flock.New(filepath.Join(s.home, "memory.locks", name))
}

// reader is the database, or one transaction's view of it.
type reader interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// each scans every row of a query into the same places, and calls visit after each.
func each(ctx context.Context, r reader, into []any, visit func(), query string, args ...any) error {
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
