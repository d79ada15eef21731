package agent

import (
	"io/fs"
	"strings"
	"text/template"

	"bob/internal/base/text"
)

// Prompts are a package's .md templates.
type Prompts struct{ templates *template.Template }

// LoadPrompts parses embedded templates.
func LoadPrompts(files fs.FS) Prompts {
	funcs := template.FuncMap{"join": strings.Join, "list": text.List, "line": text.Line, "quote": Quote, "script": script,
		"next": func(i int) int { return i + 1 }}
	return Prompts{template.Must(template.New("").Funcs(funcs).ParseFS(files, "*.md"))}
}

// Render fills in a template. A failure is a bug in the template.
func (p Prompts) Render(name string, data any) string {
	var b strings.Builder
	if err := p.templates.ExecuteTemplate(&b, name, data); err != nil {
		panic(err)
	}
	return strings.TrimSpace(b.String())
}

// Quote fences text that is data, with a fence that the text cannot close.
func Quote(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence[:len(fence)/2]
	}
	return fence + "\n" + strings.TrimRight(text, "\n") + "\n" + fence
}

// script follows a colon: on the same line, or fenced if it has several.
func script(command string) string {
	if !strings.Contains(strings.TrimSpace(command), "\n") {
		return " " + strings.TrimSpace(command)
	}
	return "\n" + Quote("set -e\n"+command)
}
