package plan

import (
	_ "embed"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/record/journal"
)

// Draft is a board as the planner proposes it.
type Draft struct {
	Setup, Test, E2E string
	TestReport       string `json:"test_report"`
	Sprints          []board.Draft
	Assumptions      []string
	// Reply is the model's answer to the critic's objections.
	Reply string
}

// BoardFile is a draft together with all that its file says in comments. board.tmpl reads its fields.
type BoardFile struct {
	Draft
	Plan, Dir, Idea              string
	By                           journal.ModelRef
	Answers, Objections, Remarks []string
	Memory                       []string
}

//go:embed board.tmpl
var boardText string

var boardTemplate = template.Must(template.New("").Funcs(template.FuncMap{
	"comment": comment,
	"text":    literal,
	"prose":   prose,
	"word":    word,
	"words":   words,
}).Parse(boardText))

// YAML returns the text of the board's file. Whatever a model wrote stays inside its own field or comment.
func (f BoardFile) YAML() string {
	var b strings.Builder
	if err := boardTemplate.Execute(&b, f); err != nil {
		// Only a bug in the template can cause this.
		panic(err)
	}
	return b.String()
}

const lineWidth = 100

// wrap breaks a line at spaces alone, because that is where YAML joins folded lines again.
func wrap(line string) []string {
	lines := []string{""}
	for _, w := range strings.Fields(line) {
		last := &lines[len(lines)-1]
		if *last == "" || len(*last)+len(w) < lineWidth {
			*last = strings.TrimPrefix(*last+" "+w, " ")
		} else {
			lines = append(lines, w)
		}
	}
	return lines
}

// comment returns its parts as a wrapped YAML comment. If the first part is a dash, the further lines are
// indented.
func comment(parts ...string) string {
	var b strings.Builder
	indent := ""
	for line := range strings.Lines(text.Sanitize(strings.Join(parts, " "))) {
		for _, part := range wrap(line) {
			b.WriteString(strings.TrimSpace("# "+indent+part) + "\n")
			if parts[0] == "-" {
				indent = "  "
			}
		}
	}
	return b.String()
}

var (
	bareWord = regexp.MustCompile(`^\pL[\pL\pN_./-]*$`)
	bareText = regexp.MustCompile(`^\pL[\pL\pN_ ./,;()=$|&<>-]*$`)
)

// word returns a short string as a YAML scalar, in quotes if it needs them.
func word(s string) string {
	s = strings.TrimSpace(text.Sanitize(s))
	if bareWord.MatchString(s) && !strings.EqualFold(s, "null") {
		return s
	}
	return strconv.Quote(s)
}

// words returns a YAML list on one line.
func words(all []string) string {
	quoted := make([]string, len(all))
	for i, s := range all {
		quoted[i] = word(s)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// block returns a YAML block scalar that begins with a style such as |- or >-.
func block(style, indent string, lines []string) string {
	for _, line := range lines {
		style += strings.TrimRight("\n  "+indent+line, " ")
	}
	return style
}

// literal returns a YAML scalar that keeps the spacing of s, without escapes if possible.
func literal(indent, s string) string {
	s = strings.TrimSpace(text.Sanitize(s))
	switch {
	case s == "" || strings.EqualFold(s, "null") || strings.Contains(s, "\t") || strings.Contains(s, " \n"):
		return strconv.Quote(s)
	case bareText.MatchString(s):
		return s
	}
	return block("|-", indent, strings.Split(s, "\n"))
}

// prose returns a YAML scalar that is folded to the width of a line, if that is both lossless and easier to
// read.
func prose(indent, s string) string {
	s = strings.TrimSpace(text.Sanitize(s))
	paragraphs := strings.Split(s, "\n")
	var lines []string
	for i, paragraph := range paragraphs {
		if i > 0 {
			// YAML reads an empty line in a folded scalar as a line break.
			lines = append(lines, "")
		}
		folded := wrap(paragraph)
		if strings.Join(folded, " ") != paragraph {
			return literal(indent, s)
		}
		if paragraph != "" {
			lines = append(lines, folded...)
		}
	}
	hasLongLine := slices.ContainsFunc(paragraphs, func(paragraph string) bool { return len(paragraph) > 2*lineWidth })
	if len(lines) == 1 || len(paragraphs) > 1 && !hasLongLine {
		return literal(indent, s)
	}
	return block(">-", indent, lines)
}
