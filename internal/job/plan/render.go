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
	Reply            string // to the critic
}

// BoardFile is a draft with all that its file says in comments.
type BoardFile struct {
	Draft
	Plan, Dir, Idea              string
	By                           journal.ModelRef
	Answers, Objections, Remarks []string
	Memory                       []string
}

//go:embed board.tmpl
var boardText string

var boardTemplate = template.Must(template.New("").Funcs(template.FuncMap{"comment": comment, "text": content, "prose": prose, "word": word, "words": words}).Parse(boardText))

// YAML is the board's file. Whatever a model wrote stays inside its field or comment.
func (p BoardFile) YAML() string {
	var b strings.Builder
	if err := boardTemplate.Execute(&b, p); err != nil {
		panic(err) // a bug in the template
	}
	return b.String()
}

const width = 100

// wrap breaks a line only at spaces, which is where YAML folds it again.
func wrap(line string) []string {
	lines := []string{""}
	for _, w := range strings.Fields(line) {
		if last := &lines[len(lines)-1]; *last == "" || len(*last)+len(w) < width {
			*last = strings.TrimPrefix(*last+" "+w, " ")
		} else {
			lines = append(lines, w)
		}
	}
	return lines
}

func comment(parts ...string) string {
	var b strings.Builder
	hang := ""
	for line := range strings.Lines(text.Sanitize(strings.Join(parts, " "))) {
		for _, part := range wrap(line) {
			b.WriteString(strings.TrimSpace("# "+hang+part) + "\n")
			if parts[0] == "-" {
				hang = "  "
			}
		}
	}
	return b.String()
}

var (
	bareWord = regexp.MustCompile(`^\pL[\pL\pN_./-]*$`)
	bareText = regexp.MustCompile(`^\pL[\pL\pN_ ./,;()=$|&<>-]*$`)
)

func word(s string) string {
	s = strings.TrimSpace(text.Sanitize(s))
	if bareWord.MatchString(s) && !strings.EqualFold(s, "null") {
		return s
	}
	return strconv.Quote(s)
}

func words(all []string) string {
	quoted := make([]string, len(all))
	for i, s := range all {
		quoted[i] = word(s)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func block(style, indent string, lines []string) string {
	for _, line := range lines {
		style += strings.TrimRight("\n  "+indent+line, " ")
	}
	return style
}

// text is a value that keeps its spacing, with no escapes if that can be.
func content(indent, s string) string {
	s = strings.TrimSpace(text.Sanitize(s))
	switch {
	case s == "" || strings.EqualFold(s, "null") || strings.Contains(s, "\t") || strings.Contains(s, " \n"):
		return strconv.Quote(s)
	case bareText.MatchString(s):
		return s
	}
	return block("|-", indent, strings.Split(s, "\n"))
}

// prose is text that may be folded.
func prose(indent, s string) string {
	s = strings.TrimSpace(text.Sanitize(s))
	var lines []string
	for i, line := range strings.Split(s, "\n") {
		if i > 0 {
			lines = append(lines, "") // which YAML reads as a line break
		}
		if folded := wrap(line); strings.Join(folded, " ") != line {
			return content(indent, s)
		} else if line != "" {
			lines = append(lines, folded...)
		}
	}
	if !slices.ContainsFunc(strings.Split(s, "\n"), func(line string) bool { return len(line) > 2*width }) && strings.Contains(s, "\n") || len(lines) == 1 {
		return content(indent, s)
	}
	return block(">-", indent, lines)
}
