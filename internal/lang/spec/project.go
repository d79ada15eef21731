package spec

import (
	"io"
	"io/fs"
	"slices"

	"bob/internal/base/text"
	"bob/internal/config/project"
)

// Commands is how one kind of project is set up and tested. They go into a starter board.
type Commands struct {
	// Name is the kind of project, as users know it.
	Name string
	// Note is advice for the user.
	Note string

	// Setup, Test and Report are the board's setup, test and test_report.
	Setup  []string
	Test   string
	Report string
	// Format, Checks and Env are as in [project.Project].
	Format string
	Checks []project.Check
	Env    map[string]string

	// ExamplePaths and ExampleCheck fill in the starter board's example sprint, which adds a parser of durations.
	ExamplePaths, ExampleCheck string
}

// JUnitFile is where detected commands write their report. It is in no folder, because a runner might not create one.
const JUnitFile = "bob-junit.xml"

const maxManifestBytes = 1 << 20

// Project is the top folder of a project.
type Project struct{ FS fs.FS }

// Has reports whether any of the named files exists.
func (p Project) Has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		info, err := fs.Stat(p.FS, name)
		return err == nil && info.Mode().IsRegular()
	})
}

// HasMatch reports whether any file matches one of the patterns, which are those of [fs.Glob].
func (p Project) HasMatch(patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		names, _ := fs.Glob(p.FS, pattern)
		return len(names) > 0
	})
}

// Read returns a file's text with LF line endings, or "" if it cannot be read. It cuts a huge file short.
func (p Project) Read(name string) string {
	if !p.Has(name) {
		return ""
	}
	file, err := p.FS.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(text.NewReader(file), maxManifestBytes))
	return text.LF(string(data))
}
