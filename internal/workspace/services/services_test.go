package services

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bob/internal/base/usage"
	"bob/internal/config/project"
	"bob/internal/workspace/sandbox"
)

func TestSetupGetsNoAddressThatCouldBeTheUsersServer(t *testing.T) {
	env := map[string]string{
		"DATABASE_URL": "postgresql+asyncpg://app:p@localhost/app?x=1", "PGHOST": "127.0.0.1", "POSTGRES_SERVER": "localhost",
		"BROKER": "redis://[::1]/2", "ADDRESS": "localhost:5432", "JDBC": "jdbc:postgresql://localhost/app",
		"MIRROR": "http://localhost:4873/", "REMOTE": "postgres://localhost.example.com/app", "DOMAIN": "localhost",
	}
	want := maps.Clone(env)
	maps.Copy(want, map[string]string{
		"DATABASE_URL": "postgresql+asyncpg://app:p@" + noHost + "/app?x=1", "PGHOST": noHost, "POSTGRES_SERVER": noHost,
		"BROKER": "redis://" + noHost + "/2", "ADDRESS": noHost + ":5432", "JDBC": "jdbc:postgresql://" + noHost + "/app",
	})
	if got := withoutServices(env, []string{"DATABASE_URL", "PGHOST"}, []int{5432}); !maps.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

// openWith returns a sandbox on whose PATH are only empty programs of these names.
func openWith(t *testing.T, programs ...string) *sandbox.Sandbox {
	bin := t.TempDir()
	for _, name := range programs {
		if err := os.WriteFile(filepath.Join(bin, name), nil, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("PATH", bin)
	box, err := sandbox.Open(t.Context(), sandbox.Options{Off: true})
	if err != nil {
		t.Fatal(err)
	}
	return box
}

func TestServiceThatCannotRunIsRefusedWithTheWayOut(t *testing.T) {
	installed := postgresFolders
	postgresFolders = nil
	t.Cleanup(func() { postgresFolders = installed })
	db := project.Service{Name: "db", Kind: project.Postgres}
	cache := project.Service{Name: "cache", Kind: project.Redis}
	bare := openWith(t, "initdb")
	full := openWith(t, "initdb", "postgres", "valkey-server")
	for want, c := range map[string]struct {
		box      *sandbox.Sandbox
		env      map[string]string
		services []project.Service
	}{
		"apt install postgresql":   {bare, nil, []project.Service{db}},
		"apt install redis-server": {bare, nil, []project.Service{cache}},
		"set PGPORT":               {full, map[string]string{"PGPORT": "high"}, []project.Service{db}},
		"both listen on port 6379": {full, nil, []project.Service{cache, {Name: "queue", Kind: project.Redis}}},
		"line break":               {full, map[string]string{"POSTGRES_DB": "a\nDROP"}, []project.Service{db}},
		"update bob":               {full, nil, []project.Service{{Name: "db", Kind: "mysql"}}},
	} {
		if err := Check(c.box, project.Project{Env: c.env, Services: c.services}); !usage.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if err := Check(full, project.Project{Services: []project.Service{db, cache}}); err != nil {
		t.Error(err)
	}
}

func TestPostgresMakesTheProjectsOwnAddressWork(t *testing.T) {
	box := openWith(t, "initdb", "postgres")
	for given, want := range map[string]string{
		"postgres://app:s%40lt@localhost:5433/app_test?x=1": "postgresql://app:s%40lt@127.0.0.1:5433/app_test",
		"postgres://app@db.example.com:5433/live":           "postgresql://postgres@127.0.0.1:5432/postgres",
	} {
		server, err := findPostgres(box, map[string]string{"DATABASE_URL": given})
		if err != nil || server.env()["DATABASE_URL"] != want {
			t.Errorf("%s: got %+v, %v", given, server, err)
		}
	}
}
