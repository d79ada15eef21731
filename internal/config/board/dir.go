package board

import (
	"path"
	"regexp"
	"strings"

	"bob/internal/config/project"
	"bob/internal/config/yamlfile"
)

var invalidInDir = regexp.MustCompile(`[*?\[\]{}\\[:cntrl:]]|^-|(^|/)\.git(/|$)`)

// readDir returns the project's folder, which need not exist yet, or "" for the top.
func readDir(v *yamlfile.Value) string {
	dir := v.Text()
	if yamlfile.IsOutside(dir) || invalidInDir.MatchString(path.Clean(dir)) {
		v.Failf("has %s; name one folder from the top of the repository, such as services/api, with no .., glob or leading -",
			yamlfile.Quote(dir))
	}
	dir = path.Clean(dir)
	if dir == "." {
		return ""
	}
	return dir
}

// applyDir sets the project's folder, and rewrites the commands and paths that are relative to it so that they
// are relative to the top of the repository. ChangesTests is left alone, since a test's name cannot be told
// from a path.
func (b *Board) applyDir(dir string) {
	b.Dir = dir
	if dir == "" {
		return
	}
	command := func(script *string) { *script = project.CommandIn(dir, *script) }
	globs := func(all []string) {
		for i := range all {
			all[i] = dir + "/" + all[i]
		}
	}
	b.Project = b.In(dir)
	command(&b.E2E)
	for _, s := range b.Sprints {
		globs(s.Paths)
		globs(s.Exempt)
		for i, c := range s.Done {
			if c.Means == Run {
				command(&s.Done[i].Text)
			}
			command(&s.Done[i].App.Start)
		}
		for i := range s.HeldOut {
			command(&s.HeldOut[i].Run)
		}
	}
}

// Contains reports whether a file of the repository is in the project's folder.
func (b Board) Contains(file string) bool { return b.Dir == "" || strings.HasPrefix(file, b.Dir+"/") }

// ProjectPath returns the path of a file of the repository relative to the project's folder.
func (b Board) ProjectPath(file string) string { return strings.TrimPrefix(file, b.Dir+"/") }
