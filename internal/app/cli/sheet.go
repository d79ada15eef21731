package cli

import (
	"regexp"
	"strings"

	"bob/internal/base/text"
)

// sheet is a report made of facts and tables. It can be printed as text or as Markdown.
type sheet struct {
	title string
	// facts holds pairs of a label and its value.
	facts  [][]string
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

const maxCellWidth = 400

func cells(rows [][]string, format func(string) string) [][]string {
	var out [][]string
	for _, row := range rows {
		var formatted []string
		for _, cell := range row {
			formatted = append(formatted, format(text.Line(cell, maxCellWidth)))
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
	for _, fact := range cells(s.facts, escapeMarkdown) {
		p.linef("- **%s:** %s", fact[0], fact[1])
	}
	for _, t := range s.tables {
		p.linef("\n### %s\n\n| %s |\n|%s", t.title, strings.Join(t.head, " | "), strings.Repeat("---|", len(t.head)))
		for _, row := range cells(t.rows, func(cell string) string { return strings.ReplaceAll(escapeMarkdown(cell), "|", `\|`) }) {
			p.linef("| %s |", strings.Join(row, " | "))
		}
	}
	return p.String()
}

var (
	harmless = regexp.MustCompile(`^([\pL\pN $%(),./;'-]|\d:\d)*$`)
	linkLike = regexp.MustCompile(`(?i)www\.|GH-\d`)
)

// escapeMarkdown keeps text from becoming markup, a link or a mention on a code host. Backslash escapes stop
// only markup, so any text that is not plainly harmless is put in a code span.
func escapeMarkdown(text string) string {
	if harmless.MatchString(text) && !linkLike.MatchString(text) {
		return strings.ReplaceAll(text, "$", `\$`)
	}
	ticks := "`"
	for strings.Contains(text, ticks) {
		ticks += "`"
	}
	// A backslash before a bar would cancel the escape that keeps the bar from ending a table cell.
	return ticks + " " + strings.ReplaceAll(text, `\|`, `\ |`) + " " + ticks
}
