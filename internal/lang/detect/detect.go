// Package detect works out how a project is built and tested, from the project's own files. Start reading at [Project].
//
// The languages say how each of their projects is installed and tested, and which linters they know. This package finds
// those projects in the repository, and reads what no language owns: CI workflows, Makefiles, hooks, scripts and containers.
package detect

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"strings"

	"bob/internal/config/project"
	"bob/internal/lang/spec"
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

// detector is the state of one detection.
type detector struct {
	top    spec.Project
	reader *reader
	// files are the repository's own files, and folders are those that may be the top of a project.
	files, folders []string
	parts          []*part
	formats        []string
	// hosts are the names of the containers that services stand in for.
	hosts []string
	// rules has the project's own lint commands that a check runs.
	rules   map[string]bool
	skipped []skipped
	result  Result
}

// Project detects the project whose top folder is files. It runs no command.
func Project(files fs.FS) Result {
	top := spec.NewProject(files)
	d := &detector{top: top, reader: newReader(top), files: top.Files(), rules: map[string]bool{}}
	d.result = Result{ExamplePaths: `"src/**", "tests/**"`, ExampleCheck: "make test-durations"}
	d.result.Env = map[string]string{}
	d.folders = projectFolders(d.files)

	jobs := append(d.githubJobs(), d.gitlabJobs()...)
	var tasks []task
	for _, j := range jobs {
		tasks = append(tasks, j.tasks...)
	}
	for _, dir := range d.folders {
		tasks = append(tasks, d.localTasks(dir)...)
	}
	tasks = append(tasks, d.hookTasks()...)
	for _, t := range tasks {
		for _, s := range t.steps {
			if s.obstacle == "" && s.Args[0] != hookCommand && !strings.Contains(strings.Join(s.Args, ""), fileList) {
				d.top.Steps = append(d.top.Steps, s.Step)
			}
		}
	}

	d.findParts()
	d.addEnvironment(jobs, tasks)
	d.addOwnCommands()
	d.addChecks(tasks)
	d.joinSuites()
	d.finish()
	return d.result
}

// addOwnCommands adds what the languages found by themselves.
func (d *detector) addOwnCommands() {
	for _, p := range d.parts {
		for _, c := range p.Checks {
			d.addCheck(p, c.Name, inFolder(p.dir, c.Run))
		}
		if p.Format != "" {
			d.formats = append(d.formats, inFolder(p.dir, p.Format))
		}
		for name, value := range p.Env {
			if _, isSet := d.result.Env[name]; !isSet {
				d.result.Env[name] = value
			}
		}
		for line := range strings.Lines(p.Note) {
			if p.dir != "." {
				line = "In " + p.dir + ": " + line
			}
			d.note("%s", strings.TrimSpace(line))
		}
	}
}

func (d *detector) finish() {
	var setups []string
	for _, p := range d.parts {
		if len(p.Setup) > 0 && (p.Test != "" || p.Format != "" || p.hasChecks || len(p.Checks) > 0) {
			setups = append(setups, inFolder(p.dir, strings.Join(p.Setup, "\n")))
		}
	}
	d.result.Setup = inTurn(setups)
	d.result.Format = regardless(d.formats)
	if suites := d.suites(); len(suites) > 0 {
		first := suites[0]
		d.result.ExampleCheck = inFolder(first.dir, first.ExampleCheck)
		d.result.ExamplePaths = first.ExamplePaths
		if first.dir != "." {
			d.result.ExamplePaths = fmt.Sprintf("%q", path.Join(first.dir, "**"))
		}
	}
	d.noteSkipped()
	maps.DeleteFunc(d.result.Env, func(_, value string) bool { return strings.ContainsAny(value, unknownText+fileList) })
	if len(d.result.Env) == 0 {
		d.result.Env = nil
	}
}
