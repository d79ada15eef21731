package honesty

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
)

//go:embed page.html
var page string

// WriteHTML writes the report as one page, which needs no other file and runs no script.
func (r Report) WriteHTML(w io.Writer) error {
	percent := func(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }
	return template.Must(template.New("").Funcs(template.FuncMap{"percent": percent}).Parse(page)).Execute(w, r)
}
