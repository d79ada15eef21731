// Package pg gives a test a real Postgres server of its own. Start reading at [Start].
package pg

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib" // registers the "pgx" driver

	"bob/internal/base/proc"
	"bob/internal/base/testkit"
)

// Server is a Postgres server that listens on a loopback port and asks for no password.
type Server struct {
	t        testing.TB
	bin, dir string
	port     int
	// owner is the user that the server runs as when the test runs as root, which Postgres refuses.
	owner *syscall.Credential
	crash func()
}

// Start creates a new cluster and starts it. The server stops when the test ends. Under -short, Start skips
// the test.
func Start(t testing.TB) *Server {
	t.Helper()
	testkit.Slow(t)
	// Debian does not put the programs of Postgres on PATH.
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, path)
	}
	if len(found) == 0 {
		testkit.Skip(t, "Postgres is not installed")
	}
	s := &Server{t: t, bin: filepath.Dir(found[len(found)-1]), crash: func() {}}
	var err error
	s.dir, err = os.MkdirTemp(os.Getenv("BOB_TEST_TMPDIR"), "postgres") //nolint:usetesting // the server's user cannot enter t.TempDir
	s.must(err)
	t.Cleanup(func() {
		s.crash()
		s.must(os.RemoveAll(s.dir))
	})
	if os.Geteuid() == 0 {
		nobody, err := user.Lookup("nobody")
		s.must(err)
		id, _ := strconv.Atoi(nobody.Uid)
		if err := os.Chown(s.dir, id, id); err != nil {
			testkit.Skip(t, "root cannot become another user here")
		}
		s.owner = &syscall.Credential{Uid: uint32(id), Gid: uint32(id)}
	}
	initdb := s.command("initdb", "--auth=trust", "--username=bob", "--encoding=UTF8", "--no-locale", "--no-sync")
	if result, err := proc.Run(t.Context(), initdb); err != nil || !result.OK() {
		t.Fatalf("initdb: %v: %s", err, result.Output)
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	s.port = free.Addr().(*net.TCPAddr).Port
	s.must(free.Close())
	s.Up()
	return s
}

func (s *Server) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *Server) command(program string, args ...string) proc.Cmd {
	return proc.Cmd{
		Path:    filepath.Join(s.bin, program),
		Args:    append(args, "-D", s.dir),
		Dir:     s.dir,
		Timeout: 24 * time.Hour,
		Attr:    syscall.SysProcAttr{Credential: s.owner},
	}
}

// Up starts the server, and waits until it answers.
func (s *Server) Up() {
	s.t.Helper()
	cmd := s.command("postgres", "-p", fmt.Sprint(s.port), "-h", "127.0.0.1", "-k", "", "-c", "fsync=off", "-c", "shared_buffers=32MB")
	// SIGQUIT stops the server without a checkpoint, so that the next start must recover.
	cmd.Stop = func(pid int) { _ = syscall.Kill(pid, syscall.SIGQUIT) }
	ctx, stop := context.WithCancel(context.Background())
	var result proc.Result
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		result, _ = proc.Run(ctx, cmd)
	}()
	s.crash = func() {
		stop()
		<-ended
	}
	for s.exec("SELECT") != nil {
		select {
		case <-ended:
			s.t.Fatal("Postgres did not start: " + result.Output)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// Crash stops the server without a clean shutdown.
func (s *Server) Crash() { s.crash() }

func (s *Server) url(database string) string {
	return fmt.Sprintf("postgres://bob@127.0.0.1:%d/%s?sslmode=disable", s.port, database)
}

func (s *Server) exec(statement string) error {
	db, err := sql.Open("pgx", s.url("postgres"))
	if err != nil {
		return err
	}
	defer db.Close()
	_, err = db.ExecContext(s.t.Context(), statement)
	return err
}

// Database creates an empty database and returns its URL.
func (s *Server) Database() string {
	s.t.Helper()
	name := "test_" + strings.ToLower(rand.Text())
	s.must(s.exec("CREATE DATABASE " + name))
	return s.url(name)
}

// Both runs each test once on SQLite and once on Postgres, and passes it the path or URL of a new database.
// Under -short, only the SQLite half runs.
func Both(t *testing.T, tests map[string]func(t *testing.T, location string)) {
	runAll := func(t *testing.T, newDatabase func() string) {
		for name, test := range tests {
			location := newDatabase()
			t.Run(name, func(t *testing.T) { test(t, location) })
		}
	}
	t.Run("SQLite", func(t *testing.T) {
		runAll(t, func() string { return filepath.Join(t.TempDir(), "journal.db") })
	})
	t.Run("Postgres", func(t *testing.T) { runAll(t, Start(t).Database) })
}
