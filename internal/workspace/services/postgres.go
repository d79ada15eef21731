package services

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"bob/internal/base/text"
	"bob/internal/workspace/sandbox"
)

// postgresFolders match the folders in which packages keep the server's programs off the PATH.
var postgresFolders = []string{
	"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/usr/libexec/postgresql*", "/usr/lib/postgresql*/bin", "/usr/local/pgsql/bin",
	"/opt/homebrew/opt/postgresql*/bin", "/usr/local/opt/postgresql*/bin", "/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
}

// postgres is a Postgres server with one superuser, whose password is not checked unless auth says so.
type postgres struct {
	bin                      string
	user, password, database string
	// auth is the method by which a connection is authenticated.
	auth    string
	tcpPort int
}

// findPostgres finds the installation, and takes the settings from the variables of Postgres's Docker image.
// Where those are not set, it makes true what the client's variables or DATABASE_URL say.
func findPostgres(box *sandbox.Sandbox, env map[string]string) (builtIn, error) {
	given := localURL(env["DATABASE_URL"], "postgres")
	givenPassword, _ := given.User.Password()
	pg := postgres{
		bin:      findPostgresBin(box),
		user:     cmp.Or(env["POSTGRES_USER"], env["PGUSER"], given.User.Username(), "postgres"),
		password: cmp.Or(env["POSTGRES_PASSWORD"], env["PGPASSWORD"], givenPassword),
		auth:     cmp.Or(env["POSTGRES_HOST_AUTH_METHOD"], "trust"),
	}
	pg.database = cmp.Or(env["POSTGRES_DB"], env["PGDATABASE"], strings.TrimPrefix(given.Path, "/"), pg.user)
	if pg.bin == "" {
		return nil, errors.New("needs the Postgres server, and bob finds no initdb and postgres here. Install it, for example with " +
			"`sudo apt install postgresql` or `brew install postgresql`, or add its bin folder to PATH. It need not be running")
	}
	if strings.ContainsFunc(pg.user+pg.password+pg.database+pg.auth, unicode.IsControl) {
		return nil, errors.New("cannot have a user, password or database with a line break or another control character; correct `env`")
	}
	var err error
	pg.tcpPort, err = parsePort("PGPORT", cmp.Or(env["PGPORT"], given.Port(), "5432"))
	return pg, err
}

var number = regexp.MustCompile(`\d+`)

// findPostgresBin returns the folder of the server's programs, or "". It prefers PATH, and then the newest version.
func findPostgresBin(box *sandbox.Sandbox) string {
	var folders []string
	for _, pattern := range postgresFolders {
		found, _ := filepath.Glob(pattern) // The patterns are well formed.
		folders = append(folders, found...)
	}
	version := func(folder string) int {
		n, _ := strconv.Atoi(number.FindString(folder))
		return n
	}
	slices.SortStableFunc(folders, func(a, b string) int { return version(b) - version(a) })
	// A client's package may have initdb without the server, and a link on PATH may have no neighbours.
	for _, name := range []string{"initdb", "postgres"} {
		if path := box.LookPath(name); path != "" {
			target, _ := filepath.EvalSymlinks(path)
			folders = slices.Insert(folders, 0, filepath.Dir(path), filepath.Dir(target))
		}
	}
	for _, folder := range folders {
		if box.CanRun(filepath.Join(folder, "initdb")) && box.CanRun(filepath.Join(folder, "postgres")) {
			return folder
		}
	}
	return ""
}

func (pg postgres) program() string { return filepath.Join(pg.bin, "postgres") }
func (pg postgres) port() int       { return pg.tcpPort }

func (pg postgres) env() map[string]string {
	address := url.URL{Scheme: "postgresql", User: url.User(pg.user), Host: hostAndPort(pg.tcpPort), Path: "/" + pg.database}
	env := map[string]string{
		"PGHOST": loopback, "PGPORT": strconv.Itoa(pg.tcpPort), "PGUSER": pg.user, "PGDATABASE": pg.database,
		// Some drivers insist on TLS by default, and others refuse this setting in a URL.
		"PGSSLMODE": "disable",
	}
	if pg.password != "" {
		address.User = url.UserPassword(pg.user, pg.password)
		env["PGPASSWORD"] = pg.password
	}
	env["DATABASE_URL"] = address.String()
	return env
}

// postgresSettings give up durability for speed, and keep all of the server's files in its data folder.
var postgresSettings = []string{
	"listen_addresses=127.0.0.1,::1", "unix_socket_directories=", "dynamic_shared_memory_type=mmap",
	"fsync=off", "synchronous_commit=off", "full_page_writes=off",
}

// otherUserLine sets the shell variables by which Postgres, which refuses to run as root, runs as nobody.
// A command is root only without a sandbox. The capability lets the server reach its data under BOB_HOME.
const otherUserLine = `other_user=65534 as_other_user=; [ "$(id -u)" != 0 ] || as_other_user="setpriv --reuid=$other_user ` +
	`--regid=$other_user --clear-groups --inh-caps=+dac_override --ambient-caps=+dac_override"`

func (pg postgres) prepare(ctx context.Context, box *sandbox.Sandbox, name, templates string) (string, []string, error) {
	template, err := pg.template(ctx, box, name, templates)
	words := []string{"postgres_service", name, pg.program(), template, "-p", strconv.Itoa(pg.tcpPort)}
	for _, setting := range postgresSettings {
		words = append(words, "-c", setting)
	}
	return otherUserLine + "\n" + shellLine(words...), []string{template}, err
}

// template returns a data folder that boxes copy, which is many times faster than initdb. It creates the folder if
// necessary, in a box that has none of the project's files or variables.
func (pg postgres) template(ctx context.Context, box *sandbox.Sandbox, name, templates string) (string, error) {
	program, err := os.Stat(pg.program())
	if err != nil {
		return "", err
	}
	script := pg.initScript()
	// The program's time is part of the name, because an upgraded server may not read the old data.
	hash := sha256.Sum256(fmt.Appendf(nil, "%s %d", script, program.ModTime().UnixNano()))
	template := filepath.Join(templates, fmt.Sprintf("postgres-%x", hash[:6]))
	if _, err := os.Stat(template); err == nil {
		return template, nil
	}

	draft := template + ".new"
	b := sandbox.Box{Dir: filepath.Join(draft, "files"), Private: filepath.Join(draft, "private")}
	if err := errors.Join(sandbox.Remove(draft), os.MkdirAll(b.Dir, 0o700)); err != nil {
		return "", err
	}
	defer func() { _ = sandbox.Remove(draft) }() // What is left goes with the pool.
	result, err := box.Run(ctx, b, sandbox.Command{Script: script, Timeout: 5 * time.Minute, MaxOutput: 3000})
	if err != nil {
		return "", err
	}
	if !result.OK() {
		return "", &sandbox.ServiceError{Reason: fmt.Sprintf("the service %s did not come up: the Postgres in %s could not create a database.\n%s",
			text.Line(name, 64), pg.bin, strings.TrimSpace(result.Output))}
	}
	return template, os.Rename(filepath.Join(b.Dir, "data"), template)
}

// initScript returns the script that creates the folder data. Like the Docker image, it uses UTC and, if the machine has it,
// the locale en_US, which decides how text is sorted.
func (pg postgres) initScript() string {
	identifier := func(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
	var statements []string
	if pg.user != "postgres" {
		statements = append(statements, "CREATE ROLE "+identifier(pg.user)+" SUPERUSER LOGIN CREATEDB CREATEROLE REPLICATION BYPASSRLS")
	}
	if pg.password != "" {
		statements = append(statements, "ALTER ROLE "+identifier(pg.user)+" PASSWORD '"+strings.ReplaceAll(pg.password, "'", "''")+"'")
	}
	if !slices.Contains([]string{"postgres", "template0", "template1"}, pg.database) {
		statements = append(statements, "CREATE DATABASE "+identifier(pg.database)+" OWNER "+identifier(pg.user))
	}
	initdb := shellLine(filepath.Join(pg.bin, "initdb"), "--username=postgres", "--encoding=UTF8", "--auth-local=trust",
		"--auth-host="+pg.auth, "--no-sync", "--wal-segsize=1")
	return strings.Join([]string{
		"set -e",
		"export LC_ALL=C TZ=UTC",
		otherUserLine,
		`mkdir -m 700 data; [ -z "$as_other_user" ] || chown "$other_user" data`,
		`create() { $as_other_user ` + initdb + ` -D "$PWD/data" --locale="$1" >/dev/null; }`,
		"create en_US.UTF-8 2>/dev/null || create C.UTF-8 2>/dev/null || create C",
		shellLine(append([]string{"printf", `%s\n`}, statements...)...) + " | $as_other_user " + shellLine(pg.program(), "--single") +
			` -D "$PWD/data" -c exit_on_error=true -c fsync=off -c dynamic_shared_memory_type=mmap postgres >/dev/null`,
	}, "\n")
}
