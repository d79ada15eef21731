// Package journal is bob's one source of truth: an append-only list of typed events.
// Everything that bob shows or resumes is read from here, and an action whose event
// cannot be written does not happen.
//
// Start with [Event] and [Log]. The events_*.go files are the reference of the stored
// format: they declare every event, grouped by subject. write.go and read.go hold the
// SQL, and lease.go decides which machine may write. Package state turns the events of
// a run into its current state.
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
	db *sql.DB
	// shared is set if the database is Postgres, which other machines may use too.
	shared bool
	// outageReported is set once the user was warned that the database is unreachable.
	outageReported atomic.Bool
	// writeMu lets one goroutine write at a time. SQLite's own lock would make the others sleep and poll.
	writeMu sync.Mutex
	// secrets removes keys from events before they are stored.
	secrets *strings.Replacer
}

// Open opens the journal in a file or at a Postgres URL, and creates or migrates it.
func Open(ctx context.Context, where string) (j *Journal, err error) {
	j = &Journal{shared: db.IsPostgresURL(where), secrets: strings.NewReplacer()}
	if j.shared {
		j.db, err = db.OpenPostgres(ctx, where, migrations)
		// The URL may contain a password, so the error below must not repeat it.
		where = "in Postgres"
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

// minSecretBytes is the length of the shortest key that is redacted. Redacting a placeholder key, such as
// "ollama", would mangle ordinary text.
const minSecretBytes = 12

// Redact keeps the keys out of all later events. Prompts are built from
// events, so it keeps them out of prompts too. Call it before any write.
func (j *Journal) Redact(keys ...string) {
	var pairs []string
	for _, key := range keys {
		if len(key) >= minSecretBytes {
			pairs = append(pairs, key, "[key]")
		}
	}
	j.secrets = strings.NewReplacer(pairs...)
}

// Log is the part of the journal that belongs to one run or job. It is a small value, and safe to copy.
type Log struct {
	journal *Journal
	// Run is the id of the run or job.
	Run string
	// Sprint is the sprint under which events are written. It is empty for those of the run as a whole.
	Sprint string
	// Node is the node that writes through this log. It is empty for the process that owns the run.
	Node string
	// token identifies the log's lease. It is empty if the log has none.
	token string
}

// Log returns the log of a run.
func (j *Journal) Log(run string) Log { return Log{journal: j, Run: run} }

// For returns the log of one sprint of the same run.
func (l Log) For(sprint string) Log {
	l.Sprint = sprint
	return l
}
