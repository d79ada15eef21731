// Package detect works out how a project is built and tested, from the project's own files. Start reading at [Project].
package detect

import (
	"io/fs"
	"strings"

	"bob/internal/config/project"
	"bob/internal/lang"
)

// Result is what detection found. Its Test is empty if no test runner was recognised.
type Result struct {
	project.Project
	// Stack names the kind of project, as users know it.
	Stack string
	// Notes are sentences for the user, about what detection left out or could not be sure of.
	Notes []string
	// ExamplePaths and ExampleCheck fill in the starter board's example sprint.
	ExamplePaths, ExampleCheck string
}

// Project detects the project whose top folder is files. It runs no command.
func Project(files fs.FS) Result {
	found := lang.Detect(files)
	if len(found) == 0 {
		return Result{ExamplePaths: `"src/**", "tests/**"`, ExampleCheck: "make test-durations"}
	}
	c := found[0]
	r := Result{Stack: c.Name, ExamplePaths: c.ExamplePaths, ExampleCheck: c.ExampleCheck}
	r.Project = project.Project{
		Setup: strings.Join(c.Setup, "\n"), Test: c.Test, TestReport: c.Report, Format: c.Format, Checks: c.Checks, Env: c.Env,
	}
	if c.Note != "" {
		r.Notes = append(r.Notes, c.Note)
	}
	var others []string
	for _, other := range found[1:] {
		others = append(others, other.Name)
	}
	if len(others) > 0 {
		r.Notes = append(r.Notes, "There are also signs of "+strings.Join(others, " and ")+", which setup and test do not cover.")
	}
	return r
}
