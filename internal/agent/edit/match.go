package edit

import (
	"slices"
	"strings"
)

// maxPlaces is how many matches the advice on an ambiguous edit shows.
const maxPlaces = 5

// locate returns the change that the model meant, and a remark if the model should check the result.
func locate(view, old, new string) (c change, remark string, err error) {
	places := occurrences(view, old)
	if len(places) == 0 {
		return locateLines(view, old, new)
	}
	if len(places) > 1 {
		for i, at := range places {
			places[i] = lineAt(view, at)
		}
		return change{}, "", ambiguousError(view, places, len(splitLines(old)))
	}
	c = change{places[0], places[0] + len(old), new}

	// An insertion that is sent twice still matches, inside its own result.
	if i := strings.Index(new, old); i >= 0 && i <= c.start && strings.HasPrefix(view[c.start-i:], new) {
		return change{}, "", alreadyAppliedError(view, lineAt(view, c.start-i), lineAt(view, c.start-i+len(new)-1))
	}

	// A single line with too little indentation matches exactly, starting inside the real indentation. The
	// later lines of new would then be indented too little.
	margin := view[strings.LastIndexByte(view[:c.start], '\n')+1 : c.start]
	if margin != "" && isBlank(margin) && len(splitLines(old)) == 1 && len(splitLines(new)) > 1 {
		if indentOf(old) != "" {
			shifted, shiftRemark, err := locateLines(view, old, new)
			if err == nil && shifted.start == c.start-len(margin) {
				return shifted, shiftRemark, nil
			}
		}
		leftOfMargin := func(line string) bool { return !isBlank(line) && indentWidth(line) < indentWidth(margin) }
		if slices.ContainsFunc(splitLines(new)[1:], leftOfMargin) {
			remark = "`old` began after its line's indentation, and later lines of `new` are indented less than that line. " +
				"They were written as sent: check that you meant it."
		}
	}
	return c, remark, nil
}

// locateLines matches old against whole lines, ignoring white space.
func locateLines(view, old, new string) (c change, remark string, err error) {
	file := splitLines(view)
	oldLines := splitLines(old)
	newLines := splitLines(new)
	// Blank lines that both have at their start or end need not be in the file.
	for len(oldLines) > 0 && len(newLines) > 0 && isBlank(oldLines[0]) && isBlank(newLines[0]) {
		oldLines = oldLines[1:]
		newLines = newLines[1:]
	}
	for len(oldLines) > 0 && len(newLines) > 0 && isBlank(oldLines[len(oldLines)-1]) && isBlank(newLines[len(newLines)-1]) {
		oldLines = oldLines[:len(oldLines)-1]
		newLines = newLines[:len(newLines)-1]
	}
	squeezed := squeeze(file)
	places := findLines(squeezed, oldLines)
	switch {
	case len(places) > 1:
		return change{}, "", ambiguousError(view, places, len(oldLines))
	case len(places) == 0:
		return change{}, "", notFoundError(view, squeezed, oldLines, newLines)
	}
	first := places[0]
	last := places[0] + len(oldLines) - 1
	found := file[first : last+1]
	if slices.Equal(found, newLines) {
		return change{}, "", alreadyAppliedError(view, first, last)
	}
	// An edit that changes only white space must quote the file's white space exactly.
	adjusted, reindented, ok := reindent(file, found, oldLines, newLines)
	if !ok || squeeze(oldLines) == squeeze(newLines) {
		return change{}, "", wrongSpacingError(view, first, last)
	}

	c = change{start: byteLength(file[:first]), replacement: strings.Join(adjusted, "\n")}
	c.end = c.start + byteLength(found) - 1
	// Deleting lines also deletes one line ending.
	if len(newLines) == 0 {
		if c.end < len(view) {
			c.end++
		} else if c.start > 0 {
			c.start--
		}
	}
	if reindented {
		return c, "`old` was not indented as the file is, so `new` was re-indented to match the file.", nil
	}
	return c, "`old` matched only with white space ignored.", nil
}

// occurrences returns the offsets of the first few matches of part, including overlapping ones.
func occurrences(view, part string) []int {
	var found []int
	for from := 0; len(found) <= maxPlaces; {
		i := strings.Index(view[from:], part)
		if i < 0 {
			break
		}
		found = append(found, from+i)
		from = from + i + 1
	}
	return found
}

// findLines returns the indexes of the first few lines at which block occurs in a squeezed file.
func findLines(squeezed string, block []string) []int {
	wanted := squeeze(block)
	if isBlank(wanted) {
		return nil
	}
	places := occurrences(squeezed, wanted)
	for i, at := range places {
		places[i] = lineAt(squeezed, at)
	}
	return places
}

// squeeze returns the lines with a newline before and after each, and with single spaces between their words.
func squeeze(lines []string) string {
	var b strings.Builder
	b.WriteByte('\n')
	for _, line := range lines {
		gap := ""
		for word := range strings.FieldsSeq(line) {
			b.WriteString(gap)
			b.WriteString(word)
			gap = " "
		}
		b.WriteByte('\n')
	}
	return b.String()
}

func splitLines(s string) []string {
	if s == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(s, "\n"), "\n")
}

// byteLength returns the length of lines in bytes, with a newline after each.
func byteLength(lines []string) int {
	n := len(lines)
	for _, line := range lines {
		n += len(line)
	}
	return n
}

func isBlank(s string) bool { return strings.TrimSpace(s) == "" }
