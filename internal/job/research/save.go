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
var reportTemplates embed.FS

// Export saves a copy for sharing, which neither holds nor names any local file that it does not cite. It
// returns the report to show to the user with that folder: this lists every source, but only the snapshots
// that were exported.
func (r Report) Export(dir string) (Report, error) {
	public := r
	public.Sources = slices.DeleteFunc(slices.Clone(r.Sources), Source.isPrivate)
	public.Warnings = slices.DeleteFunc(slices.Clone(r.Warnings), func(warning string) bool {
		return slices.ContainsFunc(r.corpora, func(folder string) bool { return strings.Contains(warning, folder+"/") })
	})
	r.Folder = dir
	r.Sources = slices.Clone(r.Sources)
	for i, s := range r.Sources {
		if s.isPrivate() {
			r.Sources[i].Snapshot = ""
		}
	}
	return r, public.Save(dir)
}

// SnapshotFolder is the folder for the sources' texts, inside a report's folder.
const SnapshotFolder = "sources"

var snapshotName = regexp.MustCompile(`^\d+\.txt$`)

// Save writes the report as Markdown, HTML and JSON, with its snapshots. It replaces any earlier report in
// dir.
func (r Report) Save(dir string) error {
	var md, page bytes.Buffer
	data, err := json.MarshalIndent(r, "", "  ")
	err = errors.Join(err, r.WriteMarkdown(&md), r.WriteHTML(&page), os.MkdirAll(filepath.Join(dir, SnapshotFolder), 0o755))
	if err != nil {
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
		// An existing file is removed first, because it might be a link into a corpus.
		_ = os.Remove(path)
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return err
		}
	}
	existing, err := os.ReadDir(filepath.Join(dir, SnapshotFolder))
	for _, file := range existing {
		if name := filepath.Join(SnapshotFolder, file.Name()); all[name] == nil && snapshotName.MatchString(file.Name()) {
			err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
		}
	}
	return err
}

// WriteMarkdown writes the report with its quotes as footnotes.
func (r Report) WriteMarkdown(w io.Writer) error {
	return template.Must(template.New("report.md.tmpl").Funcs(r.funcs()).ParseFS(reportTemplates, "report.md.tmpl")).Execute(w, r)
}

// WriteHTML writes the report as one page, which needs no other file and runs no script.
func (r Report) WriteHTML(w io.Writer) error { return r.htmlTemplate().Execute(w, r) }

// WriteBody writes the report as a fragment of HTML, for use in another page.
func (r Report) WriteBody(w io.Writer) error { return r.htmlTemplate().ExecuteTemplate(w, "body", r) }

// Style is the style sheet for the HTML that [Report.WriteBody] writes.
//
//go:embed style.css
var Style string

func (r Report) htmlTemplate() *html.Template {
	return html.Must(html.New("report.html.tmpl").Funcs(r.funcs()).ParseFS(reportTemplates, "report.html.tmpl"))
}

func (r Report) funcs() template.FuncMap {
	shown := r.verifiedSentences()
	return template.FuncMap{
		"md":     escapeMarkdown,
		"count":  text.Count,
		"join":   strings.Join,
		"concat": slices.Concat[[]Sentence],
		"style":  func() html.CSS { return html.CSS(Style) },
		"link":   strings.NewReplacer("<", "%3C", ">", "%3E", " ", "%20").Replace,
		"web":    func(s Source) bool { return !s.isLocal() },
		"line":   func(content string) string { return text.Line(content, 2000) },
		"shown":  func() []Sentence { return shown },
		"note":   func(s Sentence) int { return 1 + slices.IndexFunc(shown, s.sameAs) },
		"words":  func(s Sentence) string { return strings.ReplaceAll(string(s.Outcome), "_", " ") },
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

// markdownSyntax matches what could begin markup, a link or a mention, within a line or at its start.
var markdownSyntax = regexp.MustCompile("[\\\\`*_\\[\\]<>&~|$#@]|:[/\\w+-]*[:/]|(?i:www)\\.|^\\d*[-+=.)]")

var punctuation = regexp.MustCompile(`[^\pL\pN]`)

// escapeMarkdown returns content on one line, escaped so that Markdown shows it as plain text.
func escapeMarkdown(content string) string {
	return markdownSyntax.ReplaceAllStringFunc(text.Line(content, 2000), func(m string) string { return punctuation.ReplaceAllString(m, `\$0`) })
}
