package measure

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
)

//go:embed page.html
var page string

//go:embed grounding.html
var groundingBody string

// Result is a measurement of any subject.
type Result interface {
	Job() string
	Fit() bool
	Whole() bool
	WriteHTML(io.Writer) error
	WriteBody(io.Writer) error
}

// Style is the style sheet of what WriteBody writes.
//
//go:embed style.css
var Style string

// WriteHTML writes the report as one page, which needs no other file and runs no script.
func (r Report) WriteHTML(w io.Writer) error { return parsed().Execute(w, r) }

// WriteBody writes it as part of another page.
func (r Report) WriteBody(w io.Writer) error { return parsed().ExecuteTemplate(w, "body", r) }

// WriteHTML implements Result.
func (g Grounding) WriteHTML(w io.Writer) error { return parsedGrounding().Execute(w, g) }

// WriteBody implements Result.
func (g Grounding) WriteBody(w io.Writer) error {
	return parsedGrounding().ExecuteTemplate(w, "body", g)
}

func parsedGrounding() *template.Template { return template.Must(parsed().Parse(groundingBody)) }

func parsed() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"percent": func(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) },
		"style":   func() template.CSS { return template.CSS(Style) },
	}).Parse(page))
}
