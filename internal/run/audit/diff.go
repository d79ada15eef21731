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

// diff is a change as a critic is shown it, line by line. The part that one critic gets is called a slice.
type diff []diffLine

type diffLine struct {
	file string
	// number is the line's number in the new file. It is 0 for a header or a removed line.
	number int
	text   string
	// header is set on the first line of a file or a hunk, where a diff is best split.
	header bool
}

// maxLineRunes is the length at which a line is broken in pieces, so that any slice that is too large can be split further.
const maxLineRunes = 1000

// formatPatches returns patches as a diff with line numbers. A lock file or a binary file is named, but not shown.
func formatPatches(patches []git.Patch) diff {
	var d diff
	for _, p := range patches {
		file := p.Path()
		d = append(d, diffLine{file: file, text: text.EscapeControls(describePatch(p)), header: true})
		if lang.IsLock(file) {
			continue
		}
		for _, hunk := range p.TextFragments {
			d = append(d, diffLine{file: file, text: "@@", header: true})
			number := int(hunk.NewPosition)
			for _, l := range hunk.Lines {
				if l.Op == gitdiff.OpDelete {
					d = d.appendLine(file, 0, l.String())
				} else {
					d = d.appendLine(file, number, l.String())
					number++
				}
			}
		}
	}
	return d
}

// appendLine adds one line of a file, in several pieces if it is long.
func (d diff) appendLine(file string, number int, content string) diff {
	label := ""
	if number > 0 {
		label = strconv.Itoa(number)
	}
	content = strings.TrimSuffix(strings.TrimSuffix(content, "\n"), "\r")
	for piece := range slices.Chunk([]rune(text.EscapeControls(content)), maxLineRunes) {
		d = append(d, diffLine{file: file, number: number, text: fmt.Sprintf("%3s %s", label, string(piece))})
		label = "..."
	}
	return d
}

// describePatch says what happened to a file, apart from the changes to its lines.
func describePatch(p git.Patch) string {
	var notes []string
	noteIf := func(condition bool, note string) {
		if condition {
			notes = append(notes, note)
		}
	}
	newPlainFile := p.IsNew && p.NewMode == 0o100644
	noteIf(p.IsNew, "new file")
	noteIf(p.IsDelete, "deleted file")
	noteIf(p.IsRename, "renamed from "+strconv.Quote(p.OldName))
	noteIf(p.NewMode != 0 && !newPlainFile, fmt.Sprintf("mode %o", p.NewMode))
	noteIf(p.IsBinary, "binary, not shown")
	noteIf(lang.IsLock(p.Path()), "a lock file, not shown")
	return strings.Join(notes, "; ")
}

// excerptContextLines is the number of lines that an excerpt shows on each side of a finding.
const excerptContextLines = 12

// withExcerpt adds the part of a file around one line, unless the diff shows that line already.
func (d diff) withExcerpt(file string, line int, content string) diff {
	if slices.ContainsFunc(d, func(l diffLine) bool { return l.file == file && (l.number == line || content == "") }) {
		return d
	}
	d = append(d, diffLine{file: file, text: "@@ as it stands, for a finding", header: true})
	number := 0
	for l := range strings.Lines(content) {
		number++
		if number >= line-excerptContextLines && number <= line+excerptContextLines {
			d = d.appendLine(file, number, " "+l)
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

// files lists the diff's files, each once.
func (d diff) files() []string {
	var files []string
	for i, l := range d {
		startsFile := i == 0 || l.file != d[i-1].file
		if startsFile && !slices.Contains(files, l.file) {
			files = append(files, l.file)
		}
	}
	return files
}

// maxSliceBytes returns the size of a slice for a critic whose prompt may have promptBytes. Half of the prompt is left
// for instructions and for the results of tools. There is an upper bound, because critics only skim a larger slice.
func maxSliceBytes(promptBytes int) int { return min(max(promptBytes/2, 2000), 80_000) }

// split cuts a diff into slices of about maxBytes, which together contain every line.
func (d diff) split(maxBytes int) []diff {
	var parts []diff
	for len(d) > 0 {
		end := d.firstSliceEnd(maxBytes)
		parts = append(parts, d[:end])
		d = d[end:]
	}
	return parts
}

// firstSliceEnd returns the number of lines in the first slice. It cuts between files if it can, or else between hunks,
// or else between any two lines. A boundary in the first third of the slice is not used, as it would leave the slice too small.
func (d diff) firstSliceEnd(maxBytes int) int {
	lastFileStart := 0
	lastHunkStart := 0
	size := 0
	for i, l := range d {
		if i > 0 && l.file != d[i-1].file {
			size += len(l.file)
			if size > maxBytes/3 {
				lastFileStart = i
			}
		} else if i > 1 && l.header && size > maxBytes/3 {
			lastHunkStart = i
		}
		size += len(l.text) + 1
		if size > maxBytes && i > 0 {
			return cmp.Or(lastFileStart, lastHunkStart, i)
		}
	}
	return len(d)
}
