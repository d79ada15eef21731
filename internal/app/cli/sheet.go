package cli

import (
	"regexp"
	"strings"

	"bob/internal/base/text"
)

// sheet is a report of tables, for a terminal or for Markdown.
type sheet struct {
	title  string
	facts  [][]string // each a label and its value
	tables []table
}

type table struct {
	title string
	head  []string
	rows  [][]string
}

func (s *sheet) fact(label, value string) { s.facts = append(s.facts, []string{label, value}) }

func (s *sheet) table(title string, head []string, rows [][]string) {
	if len(rows) > 0 {
		s.tables = append(s.tables, table{title, head, rows})
	}
}

const widestCell = 400

func cells(rows [][]string, format func(string) string) [][]string {
	var out [][]string
	for _, row := range rows {
		var formatted []string
		for _, cell := range row {
			formatted = append(formatted, format(text.Line(cell, widestCell)))
		}
		out = append(out, formatted)
	}
	return out
}

func (s *sheet) text() string {
	same := func(cell string) string { return cell }
	var p page
	p.linef("%s\n", bold.Render(s.title))
	p.table(cells(s.facts, same))
	for _, t := range s.tables {
		p.heading(t.title)
		p.table(append([][]string{header(t.head...)}, cells(t.rows, same)...))
	}
	return p.String()
}

func (s *sheet) markdown() string {
	var p page
	p.linef("## %s\n", s.title)
	for _, fact := range cells(s.facts, inert) {
		p.linef("- **%s:** %s", fact[0], fact[1])
	}
	for _, t := range s.tables {
		p.linef("\n### %s\n\n| %s |\n|%s", t.title, strings.Join(t.head, " | "), strings.Repeat("---|", len(t.head)))
		for _, row := range cells(t.rows, func(cell string) string { return strings.ReplaceAll(inert(cell), "|", `\|`) }) {
			p.linef("| %s |", strings.Join(row, " | "))
		}
	}
	return p.String()
}

var (
	harmless = regexp.MustCompile(`^([\pL\pN $%(),./;'-]|\d:\d)*$`)
	linkLike = regexp.MustCompile(`(?i)www\.|GH-\d`)
)

// inert keeps text from becoming markup, a link or a mention on a code host.
// Escapes stop only the first of those, so it takes a code span.
func inert(text string) string {
	if harmless.MatchString(text) && !linkLike.MatchString(text) {
		return strings.ReplaceAll(text, "$", `\$`)
	}
	ticks := "`"
	for strings.Contains(text, ticks) {
		ticks += "`"
	}
	// A backslash would undo the escape of a bar, which ends a table's cell.
	return ticks + " " + strings.ReplaceAll(text, `\|`, `\ |`) + " " + ticks
}
