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
	funcs := template.FuncMap{
		"join":   strings.Join,
		"list":   text.List,
		"line":   text.Line,
		"quote":  Quote,
		"script": formatScript,
		"next":   func(i int) int { return i + 1 },
	}
	return Prompts{template.Must(template.New("").Funcs(funcs).ParseFS(files, "*.md"))}
}

// Render returns a template filled in with data. It panics on a failure, which is a bug in the template.
func (p Prompts) Render(name string, data any) string {
	var b strings.Builder
	if err := p.templates.ExecuteTemplate(&b, name, data); err != nil {
		panic(err)
	}
	return strings.TrimSpace(b.String())
}

// Quote returns untrusted text inside a code fence that the text cannot close.
func Quote(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence[:len(fence)/2]
	}
	return fence + "\n" + strings.TrimRight(text, "\n") + "\n" + fence
}

// formatScript returns a command as it follows a colon in a prompt: on the same line, or fenced if it has
// several lines.
func formatScript(command string) string {
	if !strings.Contains(strings.TrimSpace(command), "\n") {
		return " " + strings.TrimSpace(command)
	}
	return "\n" + Quote("set -e\n"+command)
}
