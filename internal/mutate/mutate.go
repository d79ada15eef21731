// Package mutate plants small faults in changed lines, to learn whether tests notice.
package mutate

// File is a source file and its changed lines, from 1.
type File struct {
	Path, Content string
	Lines         []int
}

// Mutant is a file with one line changed.
type Mutant struct {
	Path     string
	Line     int
	Was, Now string // that line, trimmed
	Content  string // the whole file
}

// Supports reports whether Plant knows a file's language.
func Supports(path string) bool { return false }

// Plant returns at most n distinct mutants of the given lines, the same for the same seed.
func Plant(files []File, seed uint64, n int) []Mutant { return nil }
