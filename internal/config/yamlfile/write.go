package yamlfile

import (
	"regexp"
	"strconv"
	"strings"

	"bob/internal/base/text"
)

// LineWidth is the width at which written comments and prose are wrapped.
const LineWidth = 100

// Wrap breaks a line at spaces alone, because that is where YAML joins folded lines again.
func Wrap(line string) []string {
	lines := []string{""}
	for _, w := range strings.Fields(line) {
		last := &lines[len(lines)-1]
		if *last == "" || len(*last)+len(w) < LineWidth {
			*last = strings.TrimPrefix(*last+" "+w, " ")
		} else {
			lines = append(lines, w)
		}
	}
	return lines
}

// Comment returns its parts as a wrapped YAML comment. If the first part is a dash, the further lines are indented.
func Comment(parts ...string) string {
	var b strings.Builder
	indent := ""
	for line := range strings.Lines(text.Sanitize(strings.Join(parts, " "))) {
		for _, part := range Wrap(line) {
			b.WriteString(strings.TrimSpace("# "+indent+part) + "\n")
			if parts[0] == "-" {
				indent = "  "
			}
		}
	}
	return b.String()
}

// Block returns a YAML block scalar that begins with a style such as |- or >-, for a key with the given indent.
func Block(style, indent string, lines []string) string {
	for _, line := range lines {
		style += strings.TrimRight("\n  "+indent+line, " ")
	}
	return style
}

var (
	plainText = regexp.MustCompile(`^(?:\pL|\./)[\pL\pN_ ./,;()=$|&<>*'"@+:-]*$`)
	// notPlain matches what YAML would read as a map, or as something other than text.
	notPlain = regexp.MustCompile(`: |:$|<<|^(?i:null|true|false)$`)
)

// Scalar returns YAML that reads back as exactly s, for a key with the given indent. It avoids escapes if it can.
func Scalar(indent, s string) string {
	switch {
	case s == "" || s != strings.TrimSpace(text.Sanitize(s)) || strings.Contains(s, "\t") || strings.Contains(s, " \n"):
		return strconv.Quote(s)
	case plainText.MatchString(s) && !notPlain.MatchString(s):
		return s
	case strconv.Quote(s) == `"`+s+`"`:
		return strconv.Quote(s)
	}
	return Block("|-", indent, strings.Split(s, "\n"))
}
