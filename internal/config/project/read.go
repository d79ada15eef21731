package project

import (
	"regexp"

	"bob/internal/config/yamlfile"
)

// Fields lists the fields of the project file, which a board may have too.
var Fields = []string{"setup", "test", "test_report", "format", "checks", "env", "services", "accept_baseline"}

// These limits are far above what projects have. Every check and service runs in each round.
const (
	maxChecks   = 50
	maxServices = 20
)

// Parse reads and checks the content of a project file. The path only appears in the error, which is a [*yamlfile.Error].
func Parse(path string, content []byte) (Project, error) {
	file, err := yamlfile.Parse(path, content, "give at least the command that runs the tests, such as: test: go test -json ./...")
	if err != nil {
		return Project{}, err
	}
	file.Only(Fields...)
	p := Read(file)
	if err := file.Err(); err != nil {
		return Project{}, err
	}
	return p, nil
}

// Read returns the project's fields of a file, and records their problems in it.
// A section that is present but empty gives an empty list or map instead of nil, so that [Project.Over] keeps it.
func Read(file *yamlfile.Value) Project {
	p := Project{
		Setup:          file.Get("setup").Command().Text(),
		Test:           file.Get("test").Command().Text(),
		Format:         file.Get("format").Command().Text(),
		Checks:         readChecks(file.Get("checks")),
		Env:            readEnv(file.Get("env")),
		Services:       readServices(file.Get("services")),
		AcceptBaseline: yamlfile.Choice(file.Get("accept_baseline"), "false", "true", "false") == "true",
	}
	if report := file.Get("test_report"); report.Text() != "" {
		p.TestReport = report.Glob()
	}
	p.off.setup = file.Get("setup").Present() && p.Setup == ""
	p.off.format = file.Get("format").Present() && p.Format == ""
	p.off.acceptBaseline = file.Get("accept_baseline").Present() && !p.AcceptBaseline
	return p
}

var (
	entryName    = regexp.MustCompile(`^[A-Za-z0-9_][\w.:-]{0,63}$`)
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

// namedEntries returns the entries of a section whose names appear in messages and in the names of files.
func namedEntries(section *yamlfile.Value, limit int) []*yamlfile.Value {
	entries := section.Fields()
	if len(entries) > limit {
		section.Failf("has %d entries, and the limit is %d; combine some", len(entries), limit)
		return nil
	}
	for _, v := range entries {
		if !entryName.MatchString(v.Key()) {
			v.Failf("has a name that bob cannot use; give at most 64 ASCII letters, digits, and the signs _ . : -")
		}
	}
	return entries
}

func readChecks(section *yamlfile.Value) []Check {
	if !section.Present() {
		return nil
	}
	checks := []Check{}
	for _, v := range namedEntries(section, maxChecks) {
		checks = append(checks, Check{Name: v.Key(), Run: v.Command().RequireText("give its command, as in lint: go vet ./...")})
	}
	return checks
}

func readEnv(section *yamlfile.Value) map[string]string {
	if !section.Present() {
		return nil
	}
	env := map[string]string{}
	for _, v := range section.Fields() {
		if !variableName.MatchString(v.Key()) {
			v.Failf("is not the name of a variable; use letters, digits and _")
		}
		if !v.Present() {
			v.Missing(`write "" for an empty value, and put a value that starts with # in quotes`)
		}
		env[v.Key()] = v.Command().ExactText()
	}
	return env
}

func readServices(section *yamlfile.Value) []Service {
	if !section.Present() {
		return nil
	}
	services := []Service{}
	for _, v := range namedEntries(section, maxServices) {
		s := Service{Name: v.Key()}
		if v.IsMap() {
			v.Only("start", "ready")
			s.Start = v.Get("start").Command().RequireText("give the command that runs the server")
			s.Ready = v.Get("ready").Command().RequireText("give a command that exits with 0 once the server is up")
		} else {
			s.Kind = ServiceKind(v.Text())
			if s.Kind != Postgres && s.Kind != Redis {
				v.Failf("is not a built-in service; write postgres or redis, or give its start and ready commands")
			}
		}
		services = append(services, s)
	}
	return services
}
