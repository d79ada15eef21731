package codemap

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"bob/internal/base/text"
)

const (
	maxReads    = 150
	maxFileSize = 256 << 10 // of a larger file, only this much is read
	maxMain     = 5
	maxListed   = 40
	maxWidth    = 140 // of one declaration
)

// declaration is something that a file declares at its top level, or a method.
type declaration struct {
	name, signature string
	kind            kind
	private         bool
}

type kind int

const (
	typeOrFunc kind = iota
	method
	value
)

// rank is lowest for what says most about a file.
func (d declaration) rank() int {
	if d.private {
		return int(d.kind) + 2
	}
	return int(d.kind)
}

func (d declaration) publicSignature() string {
	if d.private || d.kind == value {
		return d.name
	}
	return d.signature
}

var testName = regexp.MustCompile(`^(Test|Benchmark|Fuzz|Example|test_)`)

// source reads a bounded number of files.
type source struct {
	fsys  fs.FS
	reads int
}

// describe fills f.summary on first use, and says whether there is one.
func (s *source) describe(f *file) bool {
	parse := languageOf(f.path)
	if !f.read && (!f.minor || f.helper) && parse != nil && s.reads < maxReads {
		f.read = true
		s.reads++
		found := parse(s.read(f.path))
		if f.helper {
			found = slices.DeleteFunc(found, func(d declaration) bool { return testName.MatchString(d.name) })
		}
		if len(found) > 0 {
			name := func(d declaration) string { return d.name }
			f.summary = map[detail]string{
				mainNames:        summarise(found, maxMain, ", ", name),
				allNames:         summarise(found, maxListed, ", ", name),
				publicSignatures: summarise(found, maxListed, "; ", declaration.publicSignature),
				signatures:       summarise(found, maxListed, "; ", func(d declaration) string { return d.signature }),
			}
		}
	}
	return f.summary != nil
}

// read is empty for all but a regular file: a link may lead out of the
// repository, and opening a pipe would block.
func (s *source) read(name string) string {
	if info, err := fs.Lstat(s.fsys, name); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	for dir := path.Dir(name); dir != path.Dir(dir); dir = path.Dir(dir) {
		if info, err := fs.Lstat(s.fsys, dir); err != nil || !info.IsDir() {
			return ""
		}
	}
	f, err := s.fsys.Open(name)
	if err != nil {
		return ""
	}
	defer f.Close()
	data, _ := io.ReadAll(io.LimitReader(f, maxFileSize)) // a part still makes a map
	return strings.TrimPrefix(string(data), "\uFEFF")
}

// summarise lists the most telling declarations, in that order.
func summarise(found []declaration, limit int, separator string, form func(declaration) string) string {
	found = slices.SortedStableFunc(slices.Values(found), func(a, b declaration) int { return cmp.Compare(a.rank(), b.rank()) })
	var parts []string
	seen := map[string]bool{}
	for i, d := range found {
		if len(parts) == limit {
			return fmt.Sprintf("%s +%d", strings.Join(parts, separator), len(found)-i)
		}
		content := form(d)
		content = text.Line(content[:min(len(content), 8*maxWidth)], 8*maxWidth)
		content = text.Line(tidy.Replace(content), maxWidth)
		if seen[content] { // an overload
			continue
		}
		seen[content] = true
		owner, _, _ := strings.Cut(d.name, ".")
		if d.kind == method && i > 0 && strings.HasPrefix(found[i-1].name, owner+".") { // "Cart.Add, .Remove"
			content = strings.Replace(content, d.name, strings.TrimPrefix(d.name, owner), 1)
		}
		parts = append(parts, content)
	}
	return strings.Join(parts, separator)
}

// tidy closes up a parameter list that was spread over several lines.
var tidy = strings.NewReplacer("( ", "(", ", )", ")", " )", ")")
