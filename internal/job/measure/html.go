package measure

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
)

//go:embed report.html
var reportTemplate string

//go:embed grounding.html
var groundingTemplate string

// Result is a measurement of any subject.
type Result interface {
	// JobID returns the id of the measurement.
	JobID() string
	// Fit reports whether every model met the thresholds.
	Fit() bool
	// Complete reports whether every item has been put to every model.
	Complete() bool
	WriteHTML(io.Writer) error
	WriteBody(io.Writer) error
}

// Style is the style sheet of what WriteBody writes.
//
//go:embed style.css
var Style string

// WriteHTML writes the report as one page, which needs no other file and runs no script.
func (r Report) WriteHTML(w io.Writer) error { return parseReportTemplate().Execute(w, r) }

// WriteBody writes the report as a part of another page.
func (r Report) WriteBody(w io.Writer) error {
	return parseReportTemplate().ExecuteTemplate(w, "body", r)
}

// WriteHTML implements Result.
func (g Grounding) WriteHTML(w io.Writer) error { return parseGroundingTemplate().Execute(w, g) }

// WriteBody implements Result.
func (g Grounding) WriteBody(w io.Writer) error {
	return parseGroundingTemplate().ExecuteTemplate(w, "body", g)
}

func parseGroundingTemplate() *template.Template {
	return template.Must(parseReportTemplate().Parse(groundingTemplate))
}

func parseReportTemplate() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"percent": func(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) },
		"style":   func() template.CSS { return template.CSS(Style) },
	}).Parse(reportTemplate))
}
