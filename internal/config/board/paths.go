package board

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"bob/internal/config/yamlfile"
)

// Allows reports whether the sprint may change a file, whose path is relative to the top of the repository.
func (s Sprint) Allows(file string) bool {
	return Match(s.Paths, file) && (s.Within == nil || Match(s.Within, file)) && !Match(s.Except, file)
}

// Match reports whether any of the patterns covers the file. A pattern is a glob, or the name of a file or
// folder. No pattern covers a path that leaves the repository.
func Match(patterns []string, file string) bool {
	file = path.Clean(file)
	if path.IsAbs(file) || strings.HasPrefix(file+"/", "../") {
		return false
	}
	return slices.ContainsFunc(patterns, func(pattern string) bool { return covers(pattern, file) })
}

func covers(pattern, file string) bool {
	if pattern == "" {
		return false
	}
	glob := path.Clean(pattern)
	// The pattern is tried as a plain name first, since some names look like globs, such as app/[id].
	if glob == "." || strings.HasPrefix(file+"/", glob+"/") {
		return true
	}
	if strings.HasSuffix(pattern, "/") {
		glob += "/**/*"
	}
	matched, err := doublestar.Match(glob, file)
	return matched && err == nil
}

// readFolder returns the absolute path of a folder of this machine. A relative path starts at dir, and ~/ at
// the home folder.
func readFolder(v *yamlfile.Value, dir string) string {
	name := v.RequireText("name a folder, or remove the entry")
	folder := name
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		folder = filepath.Join(os.Getenv("HOME"), rest)
	} else if !filepath.IsAbs(name) {
		folder = filepath.Join(dir, name)
	}
	folder, _ = filepath.Abs(folder) // If this fails, so does Stat.
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		v.Failf("has %s, which is not a folder here; give its path from the board's folder, from ~/ or from /", yamlfile.Quote(name))
	}
	return folder
}
