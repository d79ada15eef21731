package codemap

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/lang"
	"bob/internal/lang/syntax"
)

const (
	maxReads = 150
	// maxFileBytes is how much of a file is read. A part of a larger one still makes a map.
	maxFileBytes = 256 << 10
	// maxMainNames and maxListed bound the declarations that are shown of one file, at the lowest and the higher levels of detail.
	maxMainNames = 5
	maxListed    = 40
	// maxWidth bounds one declaration.
	maxWidth = 140
)

// rank returns a number that is lowest for the declarations that say most about a file.
func rank(d syntax.Declaration) int {
	if d.Private {
		return int(d.Kind) + 2
	}
	return int(d.Kind)
}

func nameOf(d syntax.Declaration) string      { return d.Name }
func signatureOf(d syntax.Declaration) string { return d.Signature }

// publicSignatureOf returns the signature of a public type or function, and the name of anything else.
func publicSignatureOf(d syntax.Declaration) string {
	if d.Private || d.Kind == syntax.Value {
		return d.Name
	}
	return d.Signature
}

// source reads a bounded number of files.
type source struct {
	fsys  fs.FS
	reads int
}

// describe fills f.summary on first use, if the file is worth reading and declares anything.
func (s *source) describe(f *file) {
	if f.read || f.minor && !f.helper || !lang.HasOutline(f.path) || s.reads >= maxReads {
		return
	}
	f.read = true
	s.reads++
	found := lang.Outline(f.path, s.read(f.path))
	if f.helper {
		found = slices.DeleteFunc(found, func(d syntax.Declaration) bool { return d.Test })
	}
	if len(found) == 0 {
		return
	}
	f.summary = map[detail]string{
		mainNames:        summarise(found, maxMainNames, ", ", nameOf),
		allNames:         summarise(found, maxListed, ", ", nameOf),
		publicSignatures: summarise(found, maxListed, "; ", publicSignatureOf),
		signatures:       summarise(found, maxListed, "; ", signatureOf),
	}
}

// read returns "" for all but a regular file: a link may lead out of the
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
	data, _ := io.ReadAll(io.LimitReader(f, maxFileBytes))
	return string(data)
}

// summarise lists up to limit declarations, the most informative first.
func summarise(found []syntax.Declaration, limit int, separator string, form func(syntax.Declaration) string) string {
	found = slices.SortedStableFunc(slices.Values(found), func(a, b syntax.Declaration) int { return cmp.Compare(rank(a), rank(b)) })
	var parts []string
	seen := map[string]bool{}
	for i, d := range found {
		if len(parts) == limit {
			return fmt.Sprintf("%s +%d", strings.Join(parts, separator), len(found)-i)
		}
		content := form(d)
		content = text.Line(content[:min(len(content), 8*maxWidth)], 8*maxWidth)
		content = text.Line(joinParameters.Replace(content), maxWidth)
		// Overloads can look the same.
		if seen[content] {
			continue
		}
		seen[content] = true
		owner, _, _ := strings.Cut(d.Name, ".")
		// The type is named once for a run of its methods, as in "Cart.Add, .Remove".
		if d.Kind == syntax.Method && i > 0 && strings.HasPrefix(found[i-1].Name, owner+".") {
			content = strings.Replace(content, d.Name, strings.TrimPrefix(d.Name, owner), 1)
		}
		parts = append(parts, content)
	}
	return strings.Join(parts, separator)
}

// joinParameters closes up a parameter list that was spread over several lines.
var joinParameters = strings.NewReplacer("( ", "(", ", )", ")", " )", ")")
