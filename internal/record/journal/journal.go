// Package journal is bob's one source of truth: an append-only list of typed
// events. Whatever bob shows or resumes is read from here, and an action whose
// event cannot be written does not happen.
package journal

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"bob/internal/record/db"
)

//go:embed migrations/*.sql postgres/*.sql
var migrations embed.FS

// Journal is the record of all runs under one BOB_HOME, or in one Postgres
// database. Several processes may have it open.
type Journal struct {
	db      *sql.DB
	shared  bool
	away    atomic.Bool // the user has been told that the database is
	writing sync.Mutex  // SQLite's own lock would make our goroutines sleep and poll
	secrets *strings.Replacer
}

// Open opens the journal in a file or at a Postgres URL, and creates or migrates it.
func Open(ctx context.Context, where string) (j *Journal, err error) {
	j = &Journal{shared: db.IsPostgresURL(where), secrets: strings.NewReplacer()}
	if j.shared {
		j.db, err = db.OpenPostgres(ctx, where, migrations)
		where = "in Postgres" // the URL may hold a password
	} else {
		j.db, err = db.OpenSQLite(ctx, where, migrations)
	}
	if err != nil {
		return nil, fmt.Errorf("open the journal %s: %w", where, err)
	}
	return j, nil
}

// Shared reports whether other machines may have the journal open.
func (j *Journal) Shared() bool { return j.shared }

// Close closes the journal.
func (j *Journal) Close() error { return j.db.Close() }

// shortestSecret keeps placeholder keys, such as "ollama", from mangling text.
const shortestSecret = 12

// Redact keeps the keys out of all later events. Prompts are built from
// events, so it keeps them out of prompts too. Call it before any write.
func (j *Journal) Redact(keys ...string) {
	var pairs []string
	for _, key := range keys {
		if len(key) >= shortestSecret {
			pairs = append(pairs, key, "[key]")
		}
	}
	j.secrets = strings.NewReplacer(pairs...)
}

// Log is the journal as one run, or one of its sprints, writes and reads it.
type Log struct {
	journal *Journal
	Run     string
	Sprint  string
	Node    string // that writes it, if not the process that holds the run
	token   string // of its lease, if it has one
}

// Log returns the log of a run.
func (j *Journal) Log(run string) Log { return Log{journal: j, Run: run} }

// For returns the log of one sprint of the same run.
func (l Log) For(sprint string) Log {
	l.Sprint = sprint
	return l
}
