package scaffold

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bob/internal/base/text"
)

// stack is how one kind of project is set up and tested.
type stack struct {
	Name   string // empty if no test runner was recognised
	Note   string
	Setup  []string
	Test   string
	Report string

	Paths, Check string // of the example sprint
}

// junitFile lies outside any folder, which a runner might not make.
const junitFile = "bob-junit.xml"

// project is the top folder of a project.
type project string

// stack is the first kind that the project shows signs of. Node comes last, as
// many a project in another language has a package.json for its tooling.
func (p project) stack() stack {
	var found []stack
	for _, detect := range []func() (stack, bool){p.golang, p.cargo, p.maven, p.python, p.node} {
		if s, ok := detect(); ok {
			found = append(found, s)
		}
	}
	if len(found) == 0 {
		return stack{Paths: `"src/**", "tests/**"`, Check: "make test-durations"}
	}
	s := found[0]
	var others []string
	for _, other := range found[1:] {
		others = append(others, other.Name)
	}
	if len(others) > 0 {
		s.Note = "There are also signs of " + strings.Join(others, " and ") + ", which setup and test do not cover."
	}
	return s
}

func (p project) golang() (stack, bool) {
	s := stack{Name: "Go", Setup: []string{"go mod download"}, Test: "go test -json ./...", Paths: `"duration/**"`, Check: "go test ./duration"}
	if p.has("go.work") { // ./... would stop at the edge of a module
		s.Test = "go test -json work"
	}
	return s, p.has("go.mod", "go.work")
}

func (p project) cargo() (stack, bool) {
	s := stack{Name: "Cargo", Setup: []string{"cargo fetch"}, Test: "cargo test --no-fail-fast", Paths: `"src/**", "tests/**"`, Check: "cargo test duration"}
	if strings.Contains(p.read("Cargo.toml"), "[workspace") {
		s.Test += " --workspace"
	}
	return s, p.has("Cargo.toml")
}

func (p project) maven() (stack, bool) {
	mvn := "mvn -B"
	if p.has("mvnw") {
		mvn = "sh mvnw -B"
	}
	return stack{
		Name: "Maven",
		Setup: []string{
			"# Surefire fetches its runner only when it starts, so start it, on no test. A broken build is for `test` to report.",
			mvn + " -q --fail-never test '-Dtest=*#bobRunsNoTest' -Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false",
		},
		// A failing test must not keep later modules from running theirs.
		Test:   mvn + " -o test -Dmaven.test.failure.ignore=true",
		Report: "**/target/surefire-reports/TEST-*.xml",
		Paths:  `"src/**"`,
		Check:  mvn + " -o test -Dtest=DurationTest",
	}, p.has("pom.xml")
}

// has reports whether any of the files is there.
func (p project) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		info, err := os.Stat(filepath.Join(string(p), name))
		return err == nil && info.Mode().IsRegular()
	})
}

// read returns a file's text with plain line endings, or "" if it cannot.
func (p project) read(name string) string {
	if !p.has(name) {
		return ""
	}
	file, err := os.Open(filepath.Join(string(p), name))
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(text.NewReader(file), 1<<20))
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// holds reports whether any file matches one of the patterns.
func (p project) holds(patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		names, _ := fs.Glob(os.DirFS(string(p)), pattern)
		return len(names) > 0
	})
}
