package db_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/jackc/pgx/v5/pgconn"

	"bob/internal/record/db"
)

func TestSQLiteMigratesUpAndRefusesANewerFile(t *testing.T) {
	create := &fstest.MapFile{Data: []byte("-- +goose Up\nCREATE TABLE a (x INTEGER);\n")}
	extend := &fstest.MapFile{Data: []byte("-- +goose Up\nALTER TABLE a ADD y INTEGER;\n")}
	older := fstest.MapFS{"migrations/1_create.sql": create}
	newer := fstest.MapFS{"migrations/1_create.sql": create, "migrations/2_extend.sql": extend}
	path := filepath.Join(t.TempDir(), "odd name?.db")
	execute := func(migrations fstest.MapFS, statement string) error {
		conn, err := db.OpenSQLite(t.Context(), path, migrations)
		if err != nil {
			return err
		}
		_, err = conn.ExecContext(t.Context(), statement)
		return errors.Join(err, conn.Close())
	}
	if err := execute(older, "INSERT INTO a (x) VALUES (1)"); err != nil {
		t.Fatal(err)
	}
	if err := execute(newer, "UPDATE a SET y = x"); err != nil {
		t.Fatal(err)
	}
	if err := execute(older, "SELECT 1"); !errors.Is(err, db.ErrNewer) {
		t.Errorf("an older binary got %v", err)
	}
}

func TestOnlyAnOutageCountsAsUnreachable(t *testing.T) {
	for _, c := range []struct {
		err  error
		want bool
	}{
		{&pgconn.PgError{Code: "08006"}, true},
		{&pgconn.PgError{Code: "57P03"}, true},
		{&pgconn.PgError{Code: "53300"}, true},
		{&net.OpError{Op: "dial", Err: errors.New("refused")}, true},
		{fmt.Errorf("read: %w", io.ErrUnexpectedEOF), true},
		{&pgconn.PgError{Code: "28P01", Message: "wrong password"}, false},
		{&pgconn.PgError{Code: "53100", Message: "disk full"}, false},
		{errors.New("anything else"), false},
		{nil, false},
	} {
		if got := db.IsUnreachable(c.err); got != c.want {
			t.Errorf("IsUnreachable(%v) = %v", c.err, got)
		}
	}
}
