package detect

import (
	"cmp"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"bob/internal/config/project"
	"bob/internal/lang"
)

const loopback = "127.0.0.1"

// server describes a built-in service, and the signs that a project needs it.
type server struct {
	kind project.ServiceKind
	// port is its default port, and portVariable moves it to another.
	port, portVariable string
	// settings are the variables that configure both its container and the service.
	settings []string
	// defaultURL reaches the service if the project names no user or database.
	defaultURL string
	// image matches its container images, scheme its URLs, and client the names of its client libraries.
	image, scheme, client *regexp.Regexp
	// urlVariable matches the name of a variable from which tests take its URL.
	urlVariable *regexp.Regexp
}

var servers = []*server{{
	kind: project.Postgres, port: "5432", portVariable: "PGPORT",
	settings:    []string{"POSTGRES_USER", "POSTGRES_PASSWORD", "POSTGRES_DB"},
	defaultURL:  "postgres://postgres@" + loopback + ":5432/postgres?sslmode=disable",
	image:       regexp.MustCompile(`(?i)postgres(?:ql)?(?:$|[^t\w])|postgis|pgvector|timescale`),
	scheme:      regexp.MustCompile(`^(?:jdbc:)?(?:postgres(?:ql)?|postgis)(?:\+\w+)?://`),
	client:      regexp.MustCompile(`psycopg|asyncpg|jackc/pgx|lib/pq|["']pg["']|postgres`),
	urlVariable: regexp.MustCompile(`["'](\w*(?:POSTGRES|PG_)\w*(?:URL|URI|DSN))["']|env\.(\w*(?:POSTGRES|PG_)\w*(?:URL|URI|DSN))\b`),
}, {
	kind: project.Redis, port: "6379", portVariable: "REDIS_PORT",
	defaultURL:  "redis://" + loopback + ":6379",
	image:       regexp.MustCompile(`(?i)(?:redis|valkey)(?:$|[:@ ]|-(?:server|stack|github))`),
	scheme:      regexp.MustCompile(`^redis://`),
	client:      regexp.MustCompile(`(?i)redis|redigo|jedis`),
	urlVariable: regexp.MustCompile(`["'](\w*REDIS\w*(?:URL|URI|DSN|ADDR))["']|env\.(\w*REDIS\w*(?:URL|URI|DSN|ADDR))\b`),
}}

// container is a server that CI or Docker Compose starts.
type container struct {
	// names are its host names.
	names []string
	image string
	// ports are as Docker writes them, such as "5433:5432".
	ports []string
	env   map[string]string
}

// server returns the built-in service that stands in for the container, or nil.
func (c container) server() *server {
	image := c.image
	if strings.Contains(image, "$") {
		image += " " + strings.Join(c.names, " ")
	}
	for _, s := range servers {
		if s.image.MatchString(image) && !strings.Contains(image, "exporter") {
			return s
		}
	}
	return nil
}

// actionContainer describes the server that a GitHub action installs, from the usual names of such actions' inputs.
func actionContainer(uses string, with node) container {
	c := container{image: strings.ToLower(serviceAction.FindString(uses)), env: map[string]string{}}
	for _, key := range with.keys() {
		value := with.get(key).text()
		for ending, name := range map[string]string{
			"user": "POSTGRES_USER", "username": "POSTGRES_USER", "password": "POSTGRES_PASSWORD", "db": "POSTGRES_DB", "database": "POSTGRES_DB",
		} {
			if strings.HasSuffix(key, ending) {
				c.env[name] = value
			}
		}
		if strings.HasSuffix(key, "port") && c.server() != nil {
			c.ports = append(c.ports, value+":"+c.server().port)
		}
	}
	c.env = literal(c.env)
	return c
}

var (
	startsCompose = regexp.MustCompile(`^docker[ -]compose\b.* (?:up|run|start)\b(.*)`)
	startsServer  = regexp.MustCompile(`^(?:sudo )?(?:systemctl start|service|apt(?:-get)? .*install|docker run) |^redis-server`)
	composeFiles  = []string{"compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml"}
)

// startedBy returns the servers that a task's commands start.
func (d *detector) startedBy(t task) (containers []container) {
	for _, s := range t.steps {
		command := strings.Join(s.Args, " ")
		if match := startsCompose.FindStringSubmatch(command); match != nil {
			all := d.composeContainers(s.Dir, s.Values("-f", "--file"))
			named := slices.DeleteFunc(slices.Clone(all), func(c container) bool { return !slices.Contains(strings.Fields(match[1]), c.names[0]) })
			if len(named) == 0 {
				named = slices.DeleteFunc(all, func(c container) bool { return c.server() == nil })
			}
			containers = append(containers, named...)
		} else if startsServer.MatchString(command) {
			for _, word := range s.Args {
				c := container{image: word, ports: s.Values("-p", "--publish"), env: map[string]string{}}
				for _, setting := range s.Values("-e", "--env") {
					name, value, _ := strings.Cut(setting, "=")
					c.env[name] = value
				}
				if c.server() != nil && !strings.Contains(word, "=") && !strings.Contains(word, "client") && !strings.HasSuffix(word, "-dev") {
					containers = append(containers, c)
					break
				}
			}
		}
	}
	return containers
}

// notSecret matches the names of the only variables that are read from a .env file, which may be the user's own.
var notSecret = regexp.MustCompile(`_(?:USER|USERNAME|DB|DATABASE|NAME|PORT)$`)

// composeContainers returns the services of Compose files that come from an image. With no names, it reads the default files.
func (d *detector) composeContainers(dir string, names []string) (containers []container) {
	if len(names) == 0 {
		for _, name := range composeFiles {
			names = append(names, name, strings.Replace(name, ".", ".override.", 1))
		}
	}
	variables := d.envFile(path.Join(dir, ".env"))
	maps.DeleteFunc(variables, func(name, _ string) bool { return !notSecret.MatchString(name) })
	maps.Copy(variables, d.envFile(path.Join(dir, ".env.example")))
	for _, name := range names {
		services := d.readYAML(path.Join(dir, name)).get("services")
		for _, id := range services.keys() {
			service := services.get(id)
			i := slices.IndexFunc(containers, func(c container) bool { return c.names[0] == id })
			if i < 0 && (service.get("build").exists() || !service.get("image").exists()) {
				continue
			}
			if i < 0 {
				i = len(containers)
				c := container{names: []string{id}, image: interpolate(service.get("image").text(), variables), env: map[string]string{}}
				if service.get("env_file").exists() {
					maps.Copy(c.env, variables)
				}
				containers = append(containers, c)
			}
			c := &containers[i]
			for _, port := range service.get("ports").list() {
				c.ports = append(c.ports, interpolate(cmp.Or(port.text(), port.get("published").text()+":"+port.get("target").text()), variables))
			}
			for variable, value := range service.get("environment").variables() {
				c.env[variable] = interpolate(value, variables)
			}
			c.env = literal(c.env)
		}
	}
	return containers
}

// addComposeServices takes the servers of the default Compose files for which a manifest has a client.
func (d *detector) addComposeServices() {
	for _, dir := range d.folders {
		for _, c := range d.composeContainers(dir, nil) {
			if c.server() != nil && d.hasClient(c.server()) {
				d.addContainers([]container{c}, "")
			}
		}
	}
}

// hasClient reports whether a manifest names a client library of a server.
func (d *detector) hasClient(s *server) bool {
	return slices.ContainsFunc(d.files, func(name string) bool {
		return lang.IsManifest(name) && !lang.IsLock(name) && !sideFolder.MatchString(path.Dir(name)) && s.client.MatchString(d.top.Read(name))
	})
}

func (d *detector) hasService(kind project.ServiceKind) bool {
	return slices.ContainsFunc(d.result.Services, func(s project.Service) bool { return s.Kind == kind })
}

func (d *detector) addService(service project.Service) {
	if !d.hasService(service.Kind) {
		d.result.Services = append(d.result.Services, service)
	}
}

func (d *detector) setDefault(name, value string) {
	if _, isSet := d.result.Env[name]; !isSet && value != "" && value != unknownText {
		d.result.Env[name] = value
	}
}

var publishedPort = regexp.MustCompile(`(\d+):(\d+)(?:/tcp)?$`)

// addContainers adds the services that stand in for containers, and points the variables at them.
func (d *detector) addContainers(containers []container, source string) {
	for _, c := range containers {
		s := c.server()
		if s == nil {
			d.leaveOut(c, source)
			continue
		}
		if !d.hasService(s.kind) {
			d.addService(project.Service{Name: string(s.kind), Kind: s.kind})
			for _, name := range s.settings {
				d.setDefault(name, c.env[name])
			}
			for _, mapping := range c.ports {
				if match := publishedPort.FindStringSubmatch(mapping); match != nil && match[2] == s.port && match[1] != s.port {
					d.setDefault(s.portVariable, match[1])
				}
			}
		}
		d.hosts = append(d.hosts, c.names...)
		for name, value := range d.result.Env {
			d.result.Env[name] = d.localised(name, value, s, c.names)
		}
	}
}

// localised returns a variable's value with a container's host name replaced by the service's address.
func (d *detector) localised(name, value string, s *server, hosts []string) string {
	for _, host := range hosts {
		address := regexp.MustCompile(`(^|@|//|host=)` + regexp.QuoteMeta(host) + `(:\d+)?($|[/? ])`)
		match := address.FindStringSubmatch(value)
		switch {
		case host == "" || match == nil:
		case match[2] != "" || match[1] == "@" || match[1] == "//":
			// A user may have the host's name, as in postgres://postgres@postgres, but is followed by @ or a password.
			return address.ReplaceAllString(value, "${1}"+loopback+":"+cmp.Or(d.result.Env[s.portVariable], s.port)+"${3}")
		case match[1] == "host=" || strings.Contains(name, "HOST") || strings.HasSuffix(name, "SERVER"):
			return address.ReplaceAllString(value, "${1}"+loopback+"${3}")
		}
	}
	return value
}

// leaveOut notes a container that bob cannot start, and drops the variables that would send tests to it.
func (d *detector) leaveOut(c container, source string) {
	repository, _, _ := strings.Cut(path.Base(c.image), ":")
	if repository == "" || repository == "docker" {
		return
	}
	d.skip(notBuiltIn, c.image+" in "+source)
	maps.DeleteFunc(d.result.Env, func(name, value string) bool { return strings.Contains(strings.ToLower(name+"="+value), repository) })
}

var (
	importLine = regexp.MustCompile(`(?m)^\s*(?:import|from|use) .*|\brequire\(.*|^\t(?:\w+ )?"[\w./-]+"$`)
	// worksWithoutServer matches a test that fakes its server, starts one, or is not run unless one is there.
	worksWithoutServer = regexp.MustCompile(`(?i)miniredis|fakeredis|mock|testcontainers|dockertest|embedded|\bskip|//go:build`)
	localURL           = regexp.MustCompile(`\w[\w+]*://(?:[\w:.-]*@)?(?:localhost|127\.0\.0\.1)\b[\w:/?=&.-]*`)
)

// maxScannedTests bounds the search of test files for servers.
const maxScannedTests = 500

// addServicesOfTests adds a server if a test imports its client, and has its local address or reads that from a variable.
func (d *detector) addServicesOfTests() {
	scanned := 0
	suites := d.suites()
	candidates := slices.DeleteFunc(slices.Clone(servers), func(s *server) bool { return d.hasService(s.kind) || !d.hasClient(s) })
	if len(candidates) == 0 {
		return
	}
	for _, name := range d.files {
		isRun := slices.ContainsFunc(suites, func(p *part) bool { return p.language == lang.Of(name) && contains(p.dir, name) })
		if !isRun || !lang.IsTest(name) || notOwnTests.MatchString(name) || scanned > maxScannedTests {
			continue
		}
		scanned++
		content := d.top.Read(name)
		imports := strings.Join(importLine.FindAllString(content, -1), "\n")
		for _, s := range candidates {
			if s.client.MatchString(imports) && !worksWithoutServer.MatchString(content) {
				d.addServiceOfTest(s, name, content)
			}
		}
	}
}

func (d *detector) addServiceOfTest(s *server, name, content string) {
	needed := strings.Contains(content, "localhost:"+s.port) || strings.Contains(content, loopback+":"+s.port)
	for _, address := range localURL.FindAllString(content, -1) {
		if s.scheme.MatchString(address) {
			needed = true
			d.adoptURL(s, address)
		}
	}
	for _, match := range s.urlVariable.FindAllStringSubmatch(content, -1) {
		needed = true
		variable := match[1] + match[2]
		switch {
		case strings.HasSuffix(variable, "ADDR") || strings.Contains(content, `Dial("tcp"`):
			d.setDefault(variable, loopback+":"+s.port)
		case variable != "REDIS_URL":
			d.setDefault(variable, s.defaultURL)
		}
	}
	if needed && !d.hasService(s.kind) {
		d.addService(project.Service{Name: string(s.kind), Kind: s.kind})
		d.note("The service %s is there because %s connects to it.", s.kind, name)
	}
}

// adoptURL gives a service the user, the database and the port of a URL, where nothing else has set them.
func (d *detector) adoptURL(s *server, address string) {
	u, err := url.Parse(strings.TrimPrefix(address, "jdbc:"))
	if err != nil {
		return
	}
	if u.Port() != s.port {
		d.setDefault(s.portVariable, u.Port())
	}
	password, _ := u.User.Password()
	for i, value := range []string{u.User.Username(), password, strings.TrimPrefix(u.Path, "/")}[:len(s.settings)] {
		d.setDefault(s.settings[i], value)
	}
}

// addExampleURLs takes the URLs of the services from the example of a .env file, and makes each service match its URL.
func (d *detector) addExampleURLs() {
	for _, s := range servers {
		if !d.hasService(s.kind) {
			continue
		}
		for _, dir := range d.folders {
			for _, file := range []string{".env.example", ".env.sample", ".env.template"} {
				for name, value := range d.envFile(path.Join(dir, file)) {
					if value = d.localised(name, value, s, d.hosts); s.scheme.MatchString(value) && localURL.MatchString(value) {
						d.setDefault(name, value)
					}
				}
			}
		}
		for _, name := range slices.Sorted(maps.Keys(d.result.Env)) {
			if value := d.result.Env[name]; s.scheme.MatchString(value) && localURL.MatchString(value) && value != s.defaultURL {
				d.adoptURL(s, value)
			} else if s.kind == project.Postgres && localKeywords.MatchString(value) {
				for _, match := range connectionKeyword.FindAllStringSubmatch(value, -1) {
					d.setDefault(keywordSettings[match[1]], match[2])
				}
			}
		}
	}
}

// These read Postgres's other form of address, as in "host=localhost user=app dbname=shop".
var (
	localKeywords     = regexp.MustCompile(`\bhost=(?:localhost|127\.0\.0\.1)\b`)
	connectionKeyword = regexp.MustCompile(`\b(user|password|dbname)=([\w.-]+)`)
	keywordSettings   = map[string]string{"user": "POSTGRES_USER", "password": "POSTGRES_PASSWORD", "dbname": "POSTGRES_DB"}
)
