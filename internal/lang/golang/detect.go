package golang

import (
	"go/version"
	"path"
	"regexp"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/lang/spec"
)

func detect(p spec.Project) (spec.Commands, bool) {
	if !p.Has("go.mod", "go.work") {
		return spec.Commands{}, false
	}
	test := "test -json " + testFlags(p)
	c := spec.Commands{
		Name:         "Go",
		Setup:        []string{"go mod download"},
		Test:         "go " + test + "./...",
		Tools:        tools(p),
		ExamplePaths: `"duration/**"`,
		ExampleCheck: "go test ./duration",
	}
	// The pattern ./... stops at the edge of a module.
	others, needServers := nestedModules(p)
	goCommand := "go"
	if p.Has("go.work") {
		work := p.Read("go.work")
		members := workspaceMembers(work)
		c.Test = "go " + test + workspacePattern(work, members)
		if p.Has("go.mod") {
			others = append([]string{"."}, others...)
		}
		isMember := func(dir string) bool { return slices.Contains(members, dir) }
		others = slices.DeleteFunc(others, isMember)
		needServers = slices.DeleteFunc(needServers, isMember)
		goCommand = "GOWORK=off go"
	}
	if len(others) > 0 {
		var words []string
		for _, dir := range others {
			if strings.HasPrefix(dir, "-") {
				dir = "./" + dir
			}
			words = append(words, text.ShellQuote(dir))
		}
		loop := "for m in " + strings.Join(words, " ") + `; do (cd "$m" && ` + goCommand
		// A module that cannot be downloaded is for test to report.
		c.Setup = append(c.Setup, loop+" mod download) || true; done")
		c.Test = "failed=0; " + c.Test + " || failed=1; " + loop + " " + test + "./...) || failed=1; done; exit $failed"
	}
	if len(needServers) > 0 {
		c.Note = "These Go modules are left out because their tests use a server that is not built in: " + strings.Join(needServers, ", ") + "."
	}
	return c, true
}

// outsideTag matches a build tag of tests that need more than the machine.
var outsideTag = regexp.MustCompile(`(?i)integ|e2e|accept|live|network|docker|slow`)

// testFlags returns the flags of CI's go test without which tests may not build, or may share a database. Each ends in a space.
func testFlags(p spec.Project) (flags string) {
	i := slices.IndexFunc(p.Steps, func(s spec.Step) bool { return s.InCI && s.Dir == "." && s.Starts("go test") })
	if i < 0 {
		return ""
	}
	if tags := strings.Join(p.Steps[i].Values("-tags", "--tags"), ","); tags != "" && !outsideTag.MatchString(tags) {
		flags += "-tags " + text.ShellQuote(tags) + " "
	}
	if slices.Contains(p.Steps[i].Values("-p"), "1") {
		flags += "-p 1 "
	}
	return flags
}

var (
	// ignoredFolder matches a path that the go command ignores, or that has the fixtures of tests.
	ignoredFolder = regexp.MustCompile(`(?:^|/)(?:_|fixtures?/)`)
	exampleFolder = regexp.MustCompile(`(?:^|/)(?:tools|hack|docs?|examples?|samples?|bench(?:marks?)?)(?:/|$)`)
	serverClient  = regexp.MustCompile(`(?m)^\s*(?:import )?(?:\w+ )?"\S*(?:go-sql-driver/mysql|driver/mysql|go-mssqldb|mongo-driver|` +
		`go\.etcd\.io/etcd/client|hashicorp/consul/api|cloud\.google\.com/go/(?:firestore|datastore|spanner)|gocql)\S*"$|` +
		`Getenv\("\w*(?:COCKROACH|MYSQL|MSSQL|MONGO)\w*"\)`)
	worksWithoutServer = regexp.MustCompile(`\.Skip|(?i:mock|testcontainers|dockertest)|//go:build`)
)

// nestedModules returns the folders of the modules below the top. Those whose tests all use a server that bob cannot start
// are returned apart, because without it such tests often crash, or wait until they time out.
func nestedModules(p spec.Project) (dirs, needServers []string) {
	files := p.Files()
	sources := map[string][]string{}
	for _, name := range files {
		if path.Base(name) == "go.mod" {
			sources[path.Dir(name)] = nil
		}
	}
	for _, name := range files {
		for dir := path.Dir(name); dir != "." && path.Ext(name) == ".go"; dir = path.Dir(dir) {
			if _, isModule := sources[dir]; isModule {
				sources[dir] = append(sources[dir], name)
				break
			}
		}
	}
	for dir, names := range sources {
		tests := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasSuffix(name, "_test.go") })
		runsAlone := func(name string) bool {
			content := p.Read(name)
			return worksWithoutServer.MatchString(content) || !serverClient.MatchString(content)
		}
		switch {
		case len(names) == 0 || ignoredFolder.MatchString(dir+"/") || len(tests) == 0 && exampleFolder.MatchString(dir):
		case len(tests) > 0 && !slices.ContainsFunc(tests, runsAlone):
			needServers = append(needServers, dir)
		default:
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	slices.Sort(needServers)
	return dirs, needServers
}

var (
	useDirective = regexp.MustCompile(`(?m)^\s*use\s*(?:\(([^)]*)\)|(\S+))`)
	lineComment  = regexp.MustCompile(`//.*`)
	goDirective  = regexp.MustCompile(`(?m)^go (\S+)`)
)

func workspaceMembers(work string) (dirs []string) {
	for _, match := range useDirective.FindAllStringSubmatch(lineComment.ReplaceAllString(work, ""), -1) {
		for dir := range strings.FieldsSeq(match[1] + match[2]) {
			dirs = append(dirs, path.Clean(strings.Trim(dir, `"`)))
		}
	}
	return dirs
}

// workspacePattern returns the packages of a workspace. The pattern "work" needs Go 1.25.
func workspacePattern(work string, members []string) string {
	if match := goDirective.FindStringSubmatch(work); len(members) == 0 || match != nil && version.Compare("go"+match[1], "go1.25") >= 0 {
		return "work"
	}
	var patterns []string
	for _, dir := range members {
		patterns = append(patterns, text.ShellQuote("./"+path.Join(dir, "...")))
	}
	return strings.Join(patterns, " ")
}

var (
	modulePath   = regexp.MustCompile(`^[\w-]+\.[\w.-]+/`)
	majorVersion = regexp.MustCompile(`/v\d+$`)
	toolVersion  = regexp.MustCompile(`^v?\d[\w.]*$`)
)

// unwrap reads "go run" of another module's program, "go tool" and "go fmt" as the program that they start.
func unwrap(s spec.Step) (spec.Step, bool) {
	switch {
	case s.Starts("go fmt"):
		s.Args = []string{"gofmt", "-w", "."}
	case len(s.Args) > 2 && (s.Starts("go tool") || s.Starts("go run") && modulePath.MatchString(s.Args[2])):
		program, pinned, _ := strings.Cut(s.Args[2], "@")
		s.Version = toolVersion.FindString(pinned)
		s.Args = append([]string{path.Base(majorVersion.ReplaceAllString(program, ""))}, s.Args[3:]...)
	default:
		return s, false
	}
	return s, true
}

func tools(p spec.Project) []spec.Tool {
	formatter := &spec.Formatter{Write: "-w", Check: "-l", ModeFlags: []string{"-w", "-l", "-d"}, ListsFiles: true}
	return []spec.Tool{
		{Name: "vet", Command: "go vet", Hooks: []string{"go-vet", "go-vet-mod", "go-vet-repo-mod"}, HookArgs: "./..."},
		{Name: "gofmt", Command: "gofmt", Hooks: []string{"go-fmt", "go-fmt-repo", "gofmt"}, HookArgs: ".", Formatter: formatter},
		{
			Name: "goimports", Command: "goimports", Hooks: []string{"go-imports", "go-imports-repo"}, HookArgs: ".", Formatter: formatter,
			Install: installer(p, "golang.org/x/tools/cmd/goimports"),
		},
		{
			Name: "gofumpt", Command: "gofumpt", Hooks: []string{"go-fumpt", "gofumpt"}, HookArgs: ".", Formatter: formatter,
			Install: installer(p, "mvdan.cc/gofumpt"),
		},
		{
			Name: "staticcheck", Command: "staticcheck", Hooks: []string{"dominikh/staticcheck-action", "go-staticcheck-mod"}, HookArgs: "./...",
			Install: installer(p, "honnef.co/go/tools/cmd/staticcheck"),
		},
		{Name: "revive", Command: "revive", Hooks: []string{"go-revive"}, HookArgs: "./...", Install: installer(p, "github.com/mgechev/revive")},
		{Name: "errcheck", Command: "errcheck", HookArgs: "./...", Install: installer(p, "github.com/kisielk/errcheck")},
		{
			Name: "golangci-lint", Command: "golangci-lint run", HookArgs: "./...", FixFlags: []string{"--fix"}, Install: golangciInstaller(p),
			Hooks: []string{"golangci/golangci-lint-action", "golangci-lint", "golangci-lint-full"},
		},
		{
			Name: "golangci-fmt", Command: "golangci-lint fmt", Hooks: []string{"golangci-lint-fmt"}, Install: golangciInstaller(p),
			Formatter: &spec.Formatter{Check: "--diff", ModeFlags: []string{"--diff", "-d"}},
		},
	}
}

// installer returns a [spec.Tool.Install] for a program. The user's own copy serves if the project pins no version.
func installer(p spec.Project, program string) func(spec.Step) string {
	return func(s spec.Step) string {
		if regexp.MustCompile(`(?m)^(?:tool |\t)` + regexp.QuoteMeta(program) + `$`).MatchString(p.Read("go.mod")) {
			return "go install " + program
		}
		pinned := s.Version
		for _, other := range p.Steps {
			if len(other.Args) == 3 && other.Starts("go install") && pinned == "" {
				pinned = toolVersion.FindString(strings.TrimPrefix(other.Args[2], program+"@"))
			}
		}
		if pinned != "" {
			return "go install " + program + "@" + text.ShellQuote(pinned)
		}
		return "command -v " + path.Base(program) + " >/dev/null || go install " + program + "@latest"
	}
}

var secondConfigVersion = regexp.MustCompile(`(?m)^\s*"?version"?\s*[:=]\s*["']?2`)

// golangciInstaller chooses between the two major versions, each of which refuses the other's settings.
func golangciInstaller(p spec.Project) func(spec.Step) string {
	return func(s spec.Step) string {
		config := p.Read(".golangci.yml") + p.Read(".golangci.yaml") + p.Read(".golangci.toml") + p.Read(".golangci.json")
		if s.Version != "" {
			s.Version = "v" + strings.TrimPrefix(s.Version, "v")
		}
		if strings.HasPrefix(s.Version, "v1.") || s.Version == "" && config != "" && !secondConfigVersion.MatchString(config) {
			if s.Version == "" {
				s.Version = "v1"
			}
			return installer(p, "github.com/golangci/golangci-lint/cmd/golangci-lint")(s)
		}
		return installer(p, "github.com/golangci/golangci-lint/v2/cmd/golangci-lint")(s)
	}
}
