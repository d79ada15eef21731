package research

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	html "html/template"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"bob/internal/base/text"
)

//go:embed report.*.tmpl
var forms embed.FS

// Export saves a copy to hand on, which neither holds nor names a file that it does not cite. It returns
// the report as it is to be shown with that folder: every source is listed, but only with a snapshot that is there.
func (r Report) Export(dir string) (Report, error) {
	public := r
	public.Sources = slices.DeleteFunc(slices.Clone(r.Sources), Source.private)
	public.Warnings = slices.DeleteFunc(slices.Clone(r.Warnings), func(warning string) bool {
		return slices.ContainsFunc(r.corpora, func(folder string) bool { return strings.Contains(warning, folder+"/") })
	})
	r.Folder = dir
	r.Sources = slices.Clone(r.Sources)
	for i, s := range r.Sources {
		if s.private() {
			r.Sources[i].Snapshot = ""
		}
	}
	return r, public.Save(dir)
}

// SnapshotFolder is in a report's own.
const SnapshotFolder = "sources"

var snapshotName = regexp.MustCompile(`^\d+\.txt$`)

// Save writes the report in its three forms, with its snapshots, in place of an earlier one.
func (r Report) Save(dir string) error {
	var md, page bytes.Buffer
	data, err := json.MarshalIndent(r, "", "  ")
	if err := errors.Join(err, r.WriteMarkdown(&md), r.WriteHTML(&page), os.MkdirAll(filepath.Join(dir, SnapshotFolder), 0o755)); err != nil {
		return err
	}
	all := map[string][]byte{"report.md": md.Bytes(), "report.html": page.Bytes(), "report.json": append(data, '\n')}
	for _, s := range r.Sources {
		if s.Snapshot != "" {
			all[s.Snapshot] = []byte(s.text)
		}
	}
	for name, content := range all {
		path := filepath.Join(dir, name)
		_ = os.Remove(path) // a link might lead into a corpus
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return err
		}
	}
	there, err := os.ReadDir(filepath.Join(dir, SnapshotFolder))
	for _, file := range there {
		if name := filepath.Join(SnapshotFolder, file.Name()); all[name] == nil && snapshotName.MatchString(file.Name()) {
			err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
		}
	}
	return err
}

// WriteMarkdown writes the report with its quotes as footnotes.
func (r Report) WriteMarkdown(w io.Writer) error {
	return template.Must(template.New("report.md.tmpl").Funcs(r.funcs()).ParseFS(forms, "report.md.tmpl")).Execute(w, r)
}

// WriteHTML writes the report as one page, which needs no other file and runs no script.
func (r Report) WriteHTML(w io.Writer) error { return r.page().Execute(w, r) }

// WriteBody writes it as part of another page.
func (r Report) WriteBody(w io.Writer) error { return r.page().ExecuteTemplate(w, "body", r) }

// Style is the style sheet of that.
//
//go:embed style.css
var Style string

func (r Report) page() *html.Template {
	return html.Must(html.New("report.html.tmpl").Funcs(r.funcs()).ParseFS(forms, "report.html.tmpl"))
}

func (r Report) funcs() template.FuncMap {
	shown := r.shown()
	return template.FuncMap{
		"md": inert, "count": text.Count, "join": strings.Join, "concat": slices.Concat[[]Sentence],
		"style": func() html.CSS { return html.CSS(Style) },
		"link":  strings.NewReplacer("<", "%3C", ">", "%3E", " ", "%20").Replace,
		"web":   func(s Source) bool { return !s.local() },
		"line":  func(content string) string { return text.Line(content, 2000) },
		"shown": func() []Sentence { return shown },
		"note":  func(s Sentence) int { return 1 + slices.IndexFunc(shown, s.is) },
		"words": func(s Sentence) string { return strings.ReplaceAll(string(s.Outcome), "_", " ") },
		"title": func(s Sentence) string {
			return r.Sources[slices.IndexFunc(r.Sources, func(source Source) bool { return source.N == s.Source })].Title
		},
		"critics": func(s Sentence) string {
			var names []string
			for _, c := range s.Critics {
				names = append(names, c.Model)
			}
			return strings.Join(names, " and ")
		},
	}
}

// markup matches what could begin markup, a link or a mention, within a line or at its start.
var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>&~|$#@]|:[/\\w+-]*[:/]|(?i:www)\\.|^\\d*[-+=.)]")

var mark = regexp.MustCompile(`[^\pL\pN]`)

// inert is text for Markdown, on one line, that stays text.
func inert(content string) string {
	return markup.ReplaceAllStringFunc(text.Line(content, 2000), func(m string) string { return mark.ReplaceAllString(m, `\$0`) })
}
