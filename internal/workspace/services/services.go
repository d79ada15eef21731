// Package services turns a project's services into what the sandbox needs in order to run them: a script and variables.
//
// Start reading at [Prepare]. postgres.go and redis.go have the built-in services, and manage.sh the shell functions
// that start servers and wait for them.
package services

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"bob/internal/base/text"
	"bob/internal/base/usage"
	"bob/internal/config/project"
	"bob/internal/workspace/sandbox"
)

// Prepared has the fields of a [sandbox.Box] that give it a project's variables and services.
type Prepared struct {
	Env      map[string]string
	Bins     []string
	Read     []string
	Services *sandbox.Services
}

// builtIn is a server from the machine's own installation, with the settings that the project's variables choose.
type builtIn interface {
	// program returns the path of the server's program, and port its TCP port.
	program() string
	port() int
	// env returns the variables that lead a client to the server.
	env() map[string]string
	// prepare returns the line of manage.sh that starts the server, and the folders under templates that it reads.
	prepare(ctx context.Context, box *sandbox.Sandbox, name, templates string) (line string, read []string, err error)
}

// Check returns a [usage.Error] if this machine cannot run the project's services. It starts nothing.
func Check(box *sandbox.Sandbox, p project.Project) error {
	_, err := findBuiltIns(box, p)
	return err
}

// findBuiltIns returns the project's built-in services, by name.
func findBuiltIns(box *sandbox.Sandbox, p project.Project) (map[string]builtIn, error) {
	if len(p.Services) > 0 && !box.HasLoopback() {
		return nil, usage.Error("the project has services, but this sandbox has no loopback on which they could listen; " +
			"install bubblewrap, and allow unprivileged user namespaces")
	}
	found := map[string]builtIn{}
	owners := map[int]string{}
	for _, s := range p.Services {
		if strings.ContainsAny(s.Name, "/\x00") {
			return nil, usage.Errorf("the service %q has a name that bob cannot use; rename it", s.Name)
		}
		var server builtIn
		var err error
		switch s.Kind {
		case "":
			continue
		case project.Postgres:
			server, err = findPostgres(box, p.Env)
		case project.Redis:
			server, err = findRedis(box, p.Env)
		default:
			err = fmt.Errorf("is of the kind %q, which this version of bob does not have; update bob", s.Kind)
		}
		if err != nil {
			return nil, usage.Errorf("the service %s %v", text.Line(s.Name, 64), err)
		}
		if owner, taken := owners[server.port()]; taken {
			return nil, usage.Errorf("the services %s and %s would both listen on port %d; keep one, since a server can have "+
				"several databases, or give the other its own `start` and `ready`", text.Line(owner, 64), text.Line(s.Name, 64), server.port())
		}
		owners[server.port()] = s.Name
		found[s.Name] = server
	}
	return found, nil
}

//go:embed manage.sh
var manageFunctions string

// Prepare returns what a box needs in order to run the project's services. Data from which every box starts is created
// once, in the folder templates, which only one call may use at a time.
func Prepare(ctx context.Context, box *sandbox.Sandbox, p project.Project, templates string) (Prepared, error) {
	builtIns, err := findBuiltIns(box, p)
	if err != nil {
		return Prepared{}, err
	}
	services := &sandbox.Services{Count: len(p.Services)}
	prepared := Prepared{Env: map[string]string{}, Services: services}
	for _, server := range builtIns {
		maps.Copy(prepared.Env, server.env())
	}
	addresses := slices.Collect(maps.Keys(prepared.Env))
	maps.Copy(prepared.Env, p.Env)

	// The shell function `project SCRIPT [WRAPPER]` runs one of the project's own commands with its variables.
	withEnv, err := sandbox.WithEnv(prepared.Env)
	if err != nil {
		return Prepared{}, err
	}
	lines := []string{
		fmt.Sprintf("shared_loopback=%t project_fault=%d", box.SharesLoopback(), sandbox.ExitProjectFault),
		manageFunctions,
		`project() { ${2-} ` + shellLine(withEnv...) + ` "$SHELL" -c "$1"; }`,
	}
	for _, s := range p.Services {
		server := builtIns[s.Name]
		if server == nil {
			lines = append(lines, shellLine("custom_service", s.Name, project.StopAtFailure(s.Start), project.StopAtFailure(s.Ready)))
			continue
		}
		line, read, err := server.prepare(ctx, box, s.Name, templates)
		if err != nil {
			return Prepared{}, err
		}
		lines = append(lines, line)
		prepared.Read = append(prepared.Read, read...)
		// The server's clients, such as psql, lie beside it.
		prepared.Bins = append(prepared.Bins, filepath.Dir(server.program()))
		services.Ports = append(services.Ports, server.port())
	}
	services.Script = strings.Join(lines, "\n") + "\n"
	services.EnvWithout = withoutServices(prepared.Env, addresses, services.Ports)
	return prepared, nil
}

// lateReason matches the reason that manage.sh gives for a service that has used all of its time.
var lateReason = regexp.MustCompile(`^the service .* was not ready after \d+ seconds\.`)

// TimedOut reports whether err says that a service was waited for until its time was up.
func TimedOut(err error) bool {
	failure, ok := errors.AsType[*sandbox.ServiceError](err)
	return ok && lateReason.MatchString(failure.Reason)
}

func shellLine(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = text.ShellQuote(word)
	}
	return strings.Join(quoted, " ")
}

// loopback is the address at which commands find the built-in services.
const loopback = "127.0.0.1"

// noHost is a name that never resolves, and that explains the failure in a client's message.
const noHost = "no-services-during-setup.invalid"

// loopbackAddress matches a value that is a name of the loopback, or a URL on it. The groups are what comes before the name,
// the port, and the rest.
var loopbackAddress = regexp.MustCompile(`^((?:[\w+.:-]+://(?:[^/]*@)?)?)(?:localhost|127\.0\.0\.1|\[::1\])((?::\d+)?)([/?].*|)$`)

// defaultPortURL matches the URL of a built-in service, which need not name its port.
var defaultPortURL = regexp.MustCompile(`^(jdbc:)?(postgres|redis)`)

// withoutServices returns env for a command on the host's loopback, where a service's address could be that of the user's
// own server. It replaces the host in the variables called names, and in every address of a built-in service.
func withoutServices(env map[string]string, names []string, ports []int) map[string]string {
	safe := maps.Clone(env)
	for name, value := range env {
		parts := loopbackAddress.FindStringSubmatch(value)
		if parts == nil {
			continue
		}
		port, _ := strconv.Atoi(strings.TrimPrefix(parts[2], ":"))
		if slices.Contains(names, name) || slices.Contains(ports, port) || defaultPortURL.MatchString(value) || hostVariable.MatchString(name) {
			safe[name] = parts[1] + noHost + parts[2] + parts[3]
		}
	}
	return safe
}

// hostVariable matches the usual names of a variable that has a database's host.
var hostVariable = regexp.MustCompile(`(^|_)(POSTGRES|PG|DB|DATABASE|REDIS)_(HOST|HOSTNAME|SERVER)$`)

// localURL returns the parsed value of a variable if it is a URL on the loopback whose scheme starts with the prefix.
// Otherwise it returns an empty URL.
func localURL(value, schemePrefix string) *url.URL {
	u, err := url.Parse(value)
	if err != nil || !strings.HasPrefix(u.Scheme, schemePrefix) || !loopbackAddress.MatchString(value) {
		return &url.URL{}
	}
	return u
}

// parsePort returns the port that the variable called name gives.
func parsePort(name, value string) (int, error) {
	port, err := strconv.Atoi(value)
	if err != nil || port < 1024 || port > 65535 {
		return 0, fmt.Errorf("cannot listen on port %q; set %s in `env` to a number from 1024 to 65535", value, name)
	}
	return port, nil
}

func hostAndPort(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }
