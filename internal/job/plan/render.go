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
	"bob/internal/config/project"
	"bob/internal/config/yamlfile"
	"bob/internal/record/journal"
)

// Draft is a board as the planner proposes it.
type Draft struct {
	Commands
	E2E         string
	Sprints     []board.Draft
	Assumptions []string
	// Reply is the model's answer to the critic's objections.
	Reply string
}

// BoardFile is a draft together with all that its file says in comments. board.tmpl reads its fields.
type BoardFile struct {
	Draft
	// Own has the settings that the board does not take from bob.yaml or detection.
	Own                          project.Project
	Plan, Dir, Idea              string
	By                           journal.ModelRef
	Answers, Objections, Remarks []string
	Memory                       []string
}

//go:embed board.tmpl
var boardText string

var boardTemplate = template.Must(template.New("").Funcs(template.FuncMap{
	"comment": yamlfile.Comment,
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

var bareWord = regexp.MustCompile(`^\pL[\pL\pN_./-]*$`)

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

// literal returns a YAML scalar that keeps the spacing of s, without escapes if possible.
func literal(indent, s string) string {
	return yamlfile.Scalar(indent, strings.TrimSpace(text.Sanitize(s)))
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
		folded := yamlfile.Wrap(paragraph)
		if strings.Join(folded, " ") != paragraph {
			return literal(indent, s)
		}
		if paragraph != "" {
			lines = append(lines, folded...)
		}
	}
	hasLongLine := slices.ContainsFunc(paragraphs, func(paragraph string) bool { return len(paragraph) > 2*yamlfile.LineWidth })
	if len(lines) == 1 || len(paragraphs) > 1 && !hasLongLine {
		return literal(indent, s)
	}
	return yamlfile.Block(">-", indent, lines)
}
