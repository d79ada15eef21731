// Package db opens and migrates the databases: SQLite files under BOB_HOME, which several processes share,
// and the Postgres database that several machines share. Start with [OpenSQLite] and [OpenPostgres].
package db

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // registers the driver "sqlite"
)

// ErrNewer says that a database has migrations that this binary lacks.
var ErrNewer = errors.New("it was written by a newer bob; upgrade to read it")

// OpenSQLite opens the file at path, and creates or migrates it with the folder "migrations" of migrations.
// The pragmas are set on each connection, after bob's usual ones.
func OpenSQLite(ctx context.Context, path string, migrations fs.FS, pragmas ...string) (*sql.DB, error) {
	dsn := url.URL{Scheme: "file", Path: path, RawQuery: "_txlock=immediate&_pragma=busy_timeout(30000)" +
		"&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)"}
	for _, pragma := range pragmas {
		dsn.RawQuery += "&_pragma=" + pragma
	}
	db, err := sql.Open("sqlite", dsn.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxIdleConns(8)
	if err := migrateSQLite(ctx, db, path, migrations); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func migrateSQLite(ctx context.Context, db *sql.DB, path string, migrations fs.FS) error {
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()

	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files)
	if err != nil {
		return err
	}
	return migrateUp(ctx, provider)
}

// migrateUp brings a database up to date. It returns ErrNewer if the database is ahead of this binary.
func migrateUp(ctx context.Context, provider *goose.Provider) error {
	if _, err := provider.Up(ctx); err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	if err == nil && stored > known {
		return ErrNewer
	}
	return err
}
