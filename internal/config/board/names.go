package board

import (
	"path"
	"slices"
	"strings"
)

// SprintNames reports whether a sprint's paths name a file, as opposed to covering it with a wide pattern such as ** or *.json.
// A pattern names a file by the start of the file's name, as tsconfig*.json does, or by a hidden folder, as .github/** does.
func (b Board) SprintNames(s Sprint, file string) bool {
	names := func(pattern string) bool {
		return covers(pattern, file) && isNarrow(b.ProjectPath(path.Clean(pattern)), file)
	}
	return s.Allows(file) && slices.ContainsFunc(s.Paths, names) && (s.Within == nil || slices.ContainsFunc(s.Within, names))
}

// minNamePrefix is how much of a name a pattern must spell out before its first wildcard.
const minNamePrefix = 3

func isNarrow(pattern, file string) bool {
	// In braces, each alternative counts as a part of its own.
	parts := strings.FieldsFunc(pattern, func(r rune) bool { return strings.ContainsRune("/{,}", r) })
	folders := strings.Split(path.Dir(file), "/")
	return slices.ContainsFunc(parts, func(part string) bool {
		prefix, _, isGlob := strings.Cut(part, "*")
		if len(prefix) < minNamePrefix {
			return false
		}
		if slices.Contains(folders, part) {
			return strings.HasPrefix(part, ".")
		}
		return strings.HasPrefix(path.Base(file), prefix) && (isGlob || strings.Contains(pattern, "{") || part == path.Base(file))
	})
}
