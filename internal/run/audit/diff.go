package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"bob/internal/base/text"
	"bob/internal/lang"
	"bob/internal/workspace/git"
)

// diff is a change as a critic is shown it, line by line.
type diff []line

type line struct {
	file   string
	number int // in the new file; 0 if it is not there
	text   string
	start  bool // of a hunk, or of a file: a good place to cut
}

// longestLine is where a line is broken, so that any slice can be split further.
const longestLine = 1000

// numbered lays patches out. A lock file or a binary is named but not shown.
func numbered(patches []git.Patch) diff {
	var d diff
	for _, p := range patches {
		file := p.Path()
		d = append(d, line{file: file, text: text.EscapeControls(describe(p)), start: true})
		if lang.IsLock(file) {
			continue
		}
		for _, hunk := range p.TextFragments {
			d = append(d, line{file: file, text: "@@", start: true})
			n := int(hunk.NewPosition)
			for _, l := range hunk.Lines {
				if l.Op == gitdiff.OpDelete {
					d = d.add(file, 0, l.String())
				} else {
					d = d.add(file, n, l.String())
					n = n + 1
				}
			}
		}
	}
	return d
}

func (d diff) add(file string, number int, content string) diff {
	label := ""
	if number > 0 {
		label = strconv.Itoa(number)
	}
	for piece := range slices.Chunk([]rune(text.EscapeControls(strings.TrimSuffix(strings.TrimSuffix(content, "\n"), "\r"))), longestLine) {
		d = append(d, line{file: file, number: number, text: fmt.Sprintf("%3s %s", label, string(piece))})
		label = "..."
	}
	return d
}

// describe says what happened to a file, beyond its lines.
func describe(p git.Patch) string {
	var notes []string
	note := func(when bool, text string) {
		if when {
			notes = append(notes, text)
		}
	}
	note(p.IsNew, "new file")
	note(p.IsDelete, "deleted file")
	note(p.IsRename, "renamed from "+strconv.Quote(p.OldName))
	note(p.NewMode != 0 && (p.NewMode != 0o100644 || !p.IsNew), fmt.Sprintf("mode %o", p.NewMode))
	note(p.IsBinary, "binary, not shown")
	note(lang.IsLock(p.Path()), "a lock file, not shown")
	return strings.Join(notes, "; ")
}

const around = 12 // lines on each side of a finding

// withExcerpt adds the part of a file around one line, unless that is shown already.
func (d diff) withExcerpt(file string, at int, content string) diff {
	if slices.ContainsFunc(d, func(l line) bool { return l.file == file && (l.number == at || content == "") }) {
		return d
	}
	d = append(d, line{file: file, text: "@@ as it stands, for a finding", start: true})
	n := 0
	for text := range strings.Lines(content) {
		n++
		if n >= at-around && n <= at+around {
			d = d.add(file, n, " "+text)
		}
	}
	return d
}

func (d diff) String() string {
	var b strings.Builder
	for i, l := range d {
		if i == 0 || l.file != d[i-1].file {
			fmt.Fprintf(&b, "=== %s\n", text.EscapeControls(strings.ReplaceAll(l.file, "\n", `\n`)))
		}
		if l.text != "" {
			b.WriteString(l.text + "\n")
		}
	}
	return b.String()
}

func (d diff) files() []string {
	var files []string
	for _, l := range d {
		if len(files) == 0 || files[len(files)-1] != l.file && !slices.Contains(files, l.file) {
			files = append(files, l.file)
		}
	}
	return files
}

// sliceBytes leaves a critic room for its instructions and for its tools'
// results. Past the upper bound, critics skim.
func sliceBytes(room int) int { return min(max(room/2, 2000), 80_000) }

// slices cuts a diff into parts of about size bytes, which together hold every
// line. It cuts between files where it can, and otherwise between hunks.
func (d diff) slices(size int) []diff {
	var parts []diff
	for len(d) > 0 {
		end := 0
		file := 0
		hunk := 0
		bytes := 0
		for ; end < len(d); end++ {
			if end > 0 && d[end].file != d[end-1].file {
				bytes += len(d[end].file)
				if bytes > size/3 {
					file = end
				}
			} else if end > 1 && d[end].start && bytes > size/3 {
				hunk = end
			}
			bytes += len(d[end].text) + 1
			if bytes > size && end > 0 {
				end = cmp.Or(file, hunk, end)
				break
			}
		}
		parts = append(parts, d[:end])
		d = d[end:]
	}
	return parts
}
