package yamlfile

import (
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

var (
	absolutePath    = regexp.MustCompile(`^(/|~/|~$|[A-Za-z]:[/\\])`)
	parentReference = regexp.MustCompile(`(^|[/{,])\.\.($|[/},])`)
	backslashPath   = regexp.MustCompile(`\\($|[^\[\]{}])`)
)

// IsOutside reports whether a path or glob is absolute, or has ".." in it.
func IsOutside(path string) bool {
	return absolutePath.MatchString(path) || parentReference.MatchString(path)
}

// Glob returns a path or glob that starts at the top of the repository.
func (v *Value) Glob() string {
	glob := v.RequireText("name a file, folder or glob, or remove the entry")
	shown := Quote(glob)
	switch {
	case absolutePath.MatchString(glob):
		v.Failf("has the absolute path %s; write it from the top of the repository", shown)
	case parentReference.MatchString(glob):
		v.Failf(`has ".." in %s; write it from the top of the repository`, shown)
	case backslashPath.MatchString(glob):
		v.Failf("has a backslash in %s; separate folders with /", shown)
	case strings.HasPrefix(glob, "!"):
		v.Failf("has %s, but a glob cannot exclude; list only what is included", shown)
	case !doublestar.ValidatePattern(glob):
		v.Failf(`has the malformed glob %s; close each [ and {, or put \ before it`, shown)
	}
	return glob
}
