// Package project reads and checks bob.yaml, which says how a project is built and tested.
// A board may have the same fields. Start reading at [Project] and [Parse].
package project

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// FileName is the name of the project file, which lies at the top of the repository.
const FileName = "bob.yaml"

// Project says how a project is built and tested. It is stored in the journal as part of a board.
type Project struct {
	// Setup installs the dependencies. It is the only command with the network.
	Setup string `json:"setup,omitempty"`
	// Test runs the whole suite.
	Test string `json:"test"`
	// TestReport is a path or glob of the JUnit XML files that Test writes.
	TestReport string `json:"test_report,omitempty"`
	// Format rewrites source files in the project's style.
	Format string `json:"format,omitempty"`
	// Checks are the project's linters and type checks, in the order in which they are written.
	Checks []Check `json:"checks,omitempty"`
	// Env has the variables that every command gets. The values are literal.
	Env map[string]string `json:"env,omitempty"`
	// Services are the servers that the tests need, in the order in which they start.
	Services []Service `json:"services,omitempty"`
	// AcceptBaseline lets a run start although the suite's result on the base suggests a faulty environment.
	AcceptBaseline bool `json:"accept_baseline,omitempty"`

	// off has the fields that a file switches off, as in `format: ""`. It only matters to [Project.Over].
	off struct{ setup, format, acceptBaseline bool }
}

// Check is a command that must exit with 0 if it did so at the base.
type Check struct {
	Name string `json:"name"`
	Run  string `json:"run"`
}

// ServiceKind names a server that bob can start by itself.
type ServiceKind string

// These are the built-in services.
const (
	Postgres ServiceKind = "postgres"
	Redis    ServiceKind = "redis"
)

// Service is a server on the sandbox's own loopback. It has either a Kind, or Start and Ready.
type Service struct {
	Name string      `json:"name"`
	Kind ServiceKind `json:"kind,omitempty"`
	// Start runs the server, and Ready exits with 0 once the server can be used.
	Start string `json:"start,omitempty"`
	Ready string `json:"ready,omitempty"`
}

// Over returns p, with each field that it leaves out taken from defaults.
// The report belongs to the command that writes it, so a project with its own Test takes no TestReport.
func (p Project) Over(defaults Project) Project {
	if p.Test == "" {
		p.Test = defaults.Test
		p.TestReport = cmp.Or(p.TestReport, defaults.TestReport)
	}
	if p.Setup == "" && !p.off.setup {
		p.Setup = defaults.Setup
		p.off.setup = defaults.off.setup
	}
	if p.Format == "" && !p.off.format {
		p.Format = defaults.Format
		p.off.format = defaults.off.format
	}
	if !p.AcceptBaseline && !p.off.acceptBaseline {
		p.AcceptBaseline = defaults.AcceptBaseline
	}
	if p.Checks == nil {
		p.Checks = slices.Clone(defaults.Checks)
	}
	if p.Env == nil {
		p.Env = maps.Clone(defaults.Env)
	}
	if p.Services == nil {
		p.Services = slices.Clone(defaults.Services)
	}
	return p
}

// Alone returns p with every field that it leaves out switched off, so that [Project.Over] adds nothing to it.
func (p Project) Alone() Project {
	p.off.setup = p.Setup == ""
	p.off.format = p.Format == ""
	p.off.acceptBaseline = !p.AcceptBaseline
	return p.Over(Project{Checks: []Check{}, Env: map[string]string{}, Services: []Service{}})
}

// Fingerprint returns a text that is the same for two projects exactly if all their settings are.
func (p Project) Fingerprint() string {
	encoded, _ := json.Marshal(p) // Text and lists of text always encode.
	return string(encoded)
}

// EnvironmentFingerprint is like [Project.Fingerprint] for Env and Services alone. It is empty if there are neither.
func (p Project) EnvironmentFingerprint() string {
	if len(p.Env)+len(p.Services) == 0 {
		return ""
	}
	return Project{Env: p.Env, Services: p.Services}.Fingerprint()
}

// In returns p for a project in the folder dir, with commands and paths that work from the top of the repository.
func (p Project) In(dir string) Project {
	if dir == "" {
		return p
	}
	p.Setup = CommandIn(dir, p.Setup)
	p.Test = CommandIn(dir, p.Test)
	p.Format = CommandIn(dir, p.Format)
	if p.TestReport != "" {
		p.TestReport = dir + "/" + p.TestReport
	}
	p.Checks = slices.Clone(p.Checks)
	for i, c := range p.Checks {
		p.Checks[i].Run = CommandIn(dir, c.Run)
	}
	p.Services = slices.Clone(p.Services)
	for i, s := range p.Services {
		p.Services[i].Start = CommandIn(dir, s.Start)
		p.Services[i].Ready = CommandIn(dir, s.Ready)
	}
	return p
}

// StopAtFailure returns a script as bob runs it. One of several lines stops at the first line that fails, because
// otherwise only its last line would decide the result.
func StopAtFailure(script string) string {
	if strings.Contains(strings.TrimSpace(script), "\n") {
		return "set -e\n" + script
	}
	return script
}

var leadingCd = regexp.MustCompile(`^cd ((?:[^\s'"]|'[^']*'|"'")+) \|\| exit; `)

// TestDir returns the folder to which [Project.In] has moved the test, or "" if it starts at the top.
func (p Project) TestDir() string {
	match := leadingCd.FindStringSubmatch(p.Test)
	if match == nil {
		return ""
	}
	return strings.NewReplacer(`"'"`, "'", "'", "").Replace(match[1])
}

// CommandIn returns a script that runs in the folder dir. An empty script stays empty.
func CommandIn(dir, script string) string {
	if dir == "" || script == "" {
		return script
	}
	// The cd shares the script's first line. A line of its own would make every script one of several lines,
	// which runs under set -e.
	return "cd " + shellescape.Quote(dir) + " || exit; " + script
}
