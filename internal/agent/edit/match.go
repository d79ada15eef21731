package edit

import (
	"slices"
	"strings"
)

// maxPlaces is how many matches are worth showing.
const maxPlaces = 5

// locate finds the change that the model meant, and anything it should be told.
func locate(text, old, new string) (c change, remark string, err error) {
	places := occurrences(text, old)
	if len(places) == 0 {
		return locateLines(text, old, new)
	}
	if len(places) > 1 {
		for i, at := range places {
			places[i] = lineAt(text, at)
		}
		return change{}, "", ambiguous(text, places, len(lines(old)))
	}
	c = change{places[0], places[0] + len(old), new}

	// An insertion that is sent twice still matches, inside its own result.
	if i := strings.Index(new, old); i >= 0 && i <= c.start && strings.HasPrefix(text[c.start-i:], new) {
		return change{}, "", alreadyApplied(text, lineAt(text, c.start-i), lineAt(text, c.start-i+len(new)-1))
	}

	// One line with too little indentation matches exactly, from inside the real
	// indentation, and the lines that follow it in new would be out of step.
	margin := text[strings.LastIndexByte(text[:c.start], '\n')+1 : c.start]
	if margin != "" && blank(margin) && len(lines(old)) == 1 && len(lines(new)) > 1 {
		if indentOf(old) != "" {
			if shifted, remark, err := locateLines(text, old, new); err == nil && shifted.start == c.start-len(margin) {
				return shifted, remark, nil
			}
		}
		if slices.ContainsFunc(lines(new)[1:], func(l string) bool { return !blank(l) && width(l) < width(margin) }) {
			remark = "`old` began after its line's indentation, and later lines of `new` are indented less than that line. They were written as sent: check that you meant it."
		}
	}
	return c, remark, nil
}

// locateLines matches old against whole lines, whatever their white space.
func locateLines(text, old, new string) (c change, remark string, err error) {
	file := lines(text)
	from := lines(old)
	to := lines(new)
	for len(from) > 0 && len(to) > 0 && blank(from[0]) && blank(to[0]) {
		from = from[1:]
		to = to[1:]
	}
	for len(from) > 0 && len(to) > 0 && blank(from[len(from)-1]) && blank(to[len(to)-1]) {
		from = from[:len(from)-1]
		to = to[:len(to)-1]
	}
	squeezed := squeeze(file)
	places := findLines(squeezed, from)
	switch {
	case len(places) > 1:
		return change{}, "", ambiguous(text, places, len(from))
	case len(places) == 0:
		return change{}, "", notFound(text, squeezed, from, to)
	}
	first := places[0]
	last := places[0] + len(from) - 1
	found := file[first : last+1]
	if slices.Equal(found, to) {
		return change{}, "", alreadyApplied(text, first, last)
	}
	// An edit to white space alone needs the real white space to start from.
	adjusted, reindented, ok := reindent(file, found, from, to)
	if !ok || squeeze(from) == squeeze(to) {
		return change{}, "", wrongSpacing(text, first, last)
	}

	c = change{start: size(file[:first]), with: strings.Join(adjusted, "\n")}
	c.end = c.start + size(found) - 1
	if len(to) == 0 { // deleted lines take a line ending with them
		if c.end < len(text) {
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

// occurrences is the offsets of the first few matches, overlapping ones included.
func occurrences(text, part string) []int {
	var found []int
	for from := 0; len(found) <= maxPlaces; {
		i := strings.Index(text[from:], part)
		if i < 0 {
			break
		}
		found = append(found, from+i)
		from = from + i + 1
	}
	return found
}

// findLines is the first few lines at which a squeezed file reads as block.
func findLines(squeezed string, block []string) []int {
	wanted := squeeze(block)
	if blank(wanted) {
		return nil
	}
	places := occurrences(squeezed, wanted)
	for i, at := range places {
		places[i] = lineAt(squeezed, at)
	}
	return places
}

// squeeze puts each line between newlines, with single spaces between its words.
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

func lines(s string) []string {
	if s == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(s, "\n"), "\n")
}

// size is the length of lines with an ending after each.
func size(lines []string) int {
	n := len(lines)
	for _, line := range lines {
		n += len(line)
	}
	return n
}

func blank(s string) bool { return strings.TrimSpace(s) == "" }
