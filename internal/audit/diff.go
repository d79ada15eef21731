package audit

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"bob/internal/plain"
	"bob/internal/source"
)

// diff is a change as a critic is shown it, line by line.
type diff []line

type line struct {
	file  string
	text  string
	start bool // of a hunk, or of a file: a good place to cut
}

var hunkHeader = regexp.MustCompile(`^@@ -\d+(?:,\d+)? \+(\d+)`)

// longestLine is where a line is broken, so that any slice can be split further.
const longestLine = 1000

// parseDiff numbers the lines of a patch. A lock file is named but not shown.
func parseDiff(patch string) diff {
	var d diff
	for section := range strings.SplitSeq("\n"+patch, "\ndiff --git ") {
		if section == "" {
			continue
		}
		head, hunks, _ := strings.Cut(section, "\n@@ ")
		file, notes := describe(head)
		if source.IsLock(file) {
			notes, hunks = append(notes, "a lock file, not shown"), ""
		}
		d = append(d, line{file: file, text: strings.Join(notes, "; "), start: true})
		if hunks != "" {
			d = append(d, numbered(file, "@@ "+hunks)...)
		}
	}
	return d
}

// describe reads a file's name, and what happened to it, from its patch's head.
func describe(head string) (file string, notes []string) {
	lines := strings.Split(strings.TrimSpace(head), "\n")
	// The first line is "a/NAME b/NAME", unless the file was renamed.
	file = lines[0][len(lines[0])/2+1:]
	file = strings.TrimPrefix(unquote(file), "b/")
	for _, l := range lines[1:] {
		if to, ok := strings.CutPrefix(l, "rename to "); ok {
			file = unquote(to)
		} else if !slices.ContainsFunc([]string{"index ", "--- ", "+++ ", "similarity "}, func(p string) bool { return strings.HasPrefix(l, p) }) {
			notes = append(notes, plain.Visible(strings.TrimSuffix(l, " mode 100644")))
		}
	}
	return file, notes
}

func unquote(name string) string {
	if unquoted, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return unquoted
	}
	return name
}

func numbered(file, hunks string) diff {
	var d diff
	n := 0
	for text := range strings.Lines(hunks) {
		text = plain.Visible(strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r"))
		label := ""
		if m := hunkHeader.FindStringSubmatch(text); m != nil {
			n, _ = strconv.Atoi(m[1])
			d = append(d, line{file: file, text: plain.Line(text[strings.LastIndex(text[:min(len(text), 60)], "@@"):], 120), start: true})
			continue
		} else if !strings.HasPrefix(text, "-") && !strings.HasPrefix(text, `\`) {
			label = strconv.Itoa(n)
			n++
		}
		for piece := range slices.Chunk([]rune(text), longestLine) {
			d = append(d, line{file: file, text: fmt.Sprintf("%3s %s", label, string(piece))})
			label = "..."
		}
	}
	return d
}

func (d diff) String() string {
	var b strings.Builder
	for i, l := range d {
		if i == 0 || l.file != d[i-1].file {
			fmt.Fprintf(&b, "=== %s\n", plain.Visible(strings.ReplaceAll(l.file, "\n", `\n`)))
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
		if len(files) == 0 || files[len(files)-1] != l.file {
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
		end, file, hunk, bytes := 0, 0, 0, 0
		for ; end < len(d); end++ {
			if end > 0 && d[end].file != d[end-1].file {
				bytes += len(d[end].file)
				if bytes > size/3 {
					file = end
				}
			} else if end > 1 && d[end].start && bytes > size/3 {
				hunk = end
			}
			if bytes += len(d[end].text) + 1; bytes > size && end > 0 {
				end = cmp.Or(file, hunk, end)
				break
			}
		}
		parts, d = append(parts, d[:end]), d[end:]
	}
	return parts
}
