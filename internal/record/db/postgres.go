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

// IsPostgresURL reports whether text is the URL of a Postgres database.
func IsPostgresURL(text string) bool {
	return strings.HasPrefix(text, "postgres://") || strings.HasPrefix(text, "postgresql://")
}

// MaxPostgresConnections is the size of each connection pool.
const MaxPostgresConnections = 4

// PostgresConfig parses a URL, and adds the settings that bob needs for every connection.
func PostgresConfig(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	config.MaxConns = MaxPostgresConnections
	c := config.ConnConfig
	c.ConnectTimeout = cmp.Or(c.ConnectTimeout, 10*time.Second)
	// Without this timeout, a process that is paused inside a transaction would keep its locks and block all
	// the others.
	c.RuntimeParams["idle_in_transaction_session_timeout"] = "10s"
	c.RuntimeParams["synchronous_commit"] = "on"
	// With the default keep-alive, it would take minutes to notice a server that has vanished without closing
	// its connections.
	keepAlive := net.KeepAliveConfig{Enable: true, Idle: 5 * time.Second, Interval: 5 * time.Second, Count: 3}
	dialer := net.Dialer{Timeout: c.ConnectTimeout, KeepAliveConfig: keepAlive}
	c.DialFunc = dialer.DialContext
	return config, nil
}

// OpenPostgres connects to a database, and creates or migrates its tables with the folder "postgres" of
// migrations.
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
	// The lock is skipped only if the schema is known to be current. up then just checks that it is not
	// newer.
	if pending, err := provider.HasPending(ctx); pending || err != nil {
		return WithMigrationLock(ctx, config, up)
	}
	return up()
}

// WithMigrationLock calls migrate while no other process changes the database's tables.
func WithMigrationLock(ctx context.Context, config *pgxpool.Config, migrate func() error) error {
	// The lock is polled once a second, for a minute. Waiting for it inside a statement would deadlock with
	// the creation of an index.
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 60))
	if err != nil {
		return err
	}
	db := stdlib.OpenDB(*config.ConnConfig)
	// Closing the connection releases the lock.
	defer db.Close()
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
	if serverErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		code := serverErr.Code
		return strings.HasPrefix(code, "08") || // connection exception
			strings.HasPrefix(code, "57P") || // shutting down or starting up
			code == "53300" || // too_many_connections
			code == "25P03" // idle_in_transaction_session_timeout
	}
	_, networkFailed := errors.AsType[*net.OpError](err)
	_, connectFailed := errors.AsType[*pgconn.ConnectError](err)
	connectionLost := errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) ||
		errors.Is(err, pgconn.ErrConnClosed) || errors.Is(err, sql.ErrConnDone) || errors.Is(err, driver.ErrBadConn)
	return networkFailed || connectFailed || connectionLost || pgconn.SafeToRetry(err)
}
