package db

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"io/fs"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

// IsPostgresURL reports whether a text names a Postgres database.
func IsPostgresURL(text string) bool {
	return strings.HasPrefix(text, "postgres://") || strings.HasPrefix(text, "postgresql://")
}

// MaxPostgresConnections is the most that one pool holds.
const MaxPostgresConnections = 4

// PostgresConfig reads a URL.
func PostgresConfig(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	config.MaxConns = MaxPostgresConnections
	c := config.ConnConfig
	c.ConnectTimeout = cmp.Or(c.ConnectTimeout, 10*time.Second)
	// Or a process that is paused in a transaction would keep its locks from all the others.
	c.RuntimeParams["idle_in_transaction_session_timeout"] = "10s"
	c.RuntimeParams["synchronous_commit"] = "on"
	// The defaults would take minutes to notice a server that vanished without a word.
	dialer := net.Dialer{Timeout: c.ConnectTimeout, KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 5 * time.Second, Interval: 5 * time.Second, Count: 3}}
	c.DialFunc = dialer.DialContext
	return config, nil
}

// OpenPostgres connects, and creates or migrates the tables with the folder "postgres".
func OpenPostgres(ctx context.Context, url string, migrations fs.FS) (*sql.DB, error) {
	config, err := PostgresConfig(url)
	if err != nil {
		return nil, err
	}
	db := stdlib.OpenDB(*config.ConnConfig)
	db.SetMaxOpenConns(MaxPostgresConnections)
	db.SetMaxIdleConns(MaxPostgresConnections)
	if err := migratePostgres(ctx, db, config, migrations); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func migratePostgres(ctx context.Context, conn *sql.DB, config *pgxpool.Config, migrations fs.FS) error {
	files, err := fs.Sub(migrations, "postgres")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectPostgres, conn, files)
	if err != nil {
		return err
	}
	up := func() error { return migrateUp(ctx, provider) }
	if pending, err := provider.HasPending(ctx); pending || err != nil {
		return WithMigrationLock(ctx, config, up)
	}
	return up()
}

// WithMigrationLock calls migrate while no other process changes the database's tables.
func WithMigrationLock(ctx context.Context, config *pgxpool.Config, migrate func() error) error {
	// It is tried each second. To wait in a statement would deadlock with the making of an index.
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 60))
	if err != nil {
		return err
	}
	db := stdlib.OpenDB(*config.ConnConfig)
	defer db.Close() // which frees the lock
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := locker.SessionLock(ctx, conn); err != nil {
		return err
	}
	return migrate()
}

// IsUnreachable reports whether an error says only that the server cannot be reached for now.
func IsUnreachable(err error) bool {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		// A lost connection, a shutdown or start, too many clients, or the timeout above.
		return strings.HasPrefix(refusal.Code, "08") || strings.HasPrefix(refusal.Code, "57P") || refusal.Code == "53300" || refusal.Code == "25P03"
	}
	_, network := errors.AsType[*net.OpError](err)
	_, connect := errors.AsType[*pgconn.ConnectError](err)
	return network || connect || pgconn.SafeToRetry(err) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) ||
		errors.Is(err, pgconn.ErrConnClosed) || errors.Is(err, sql.ErrConnDone) || errors.Is(err, driver.ErrBadConn)
}
