package web

import (
	"bytes"
	"context"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/tidwall/gjson"

	"bob/internal/base/text"
	"bob/internal/job/measure"
	"bob/internal/job/research"
	screenjob "bob/internal/job/screen"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/report/dashboard"
	"bob/internal/report/eventlog"
	"bob/internal/report/receipts"
	"bob/internal/report/status"
)

var (
	//go:embed pages/*.html
	pages embed.FS
	//go:embed assets/style.css
	style string
	//go:embed assets/live.js
	script string
	//go:embed assets/icon.svg
	icon string

	assets = map[string]string{"style.css": style + research.Style + measure.Style, "live.js": script, "icon.svg": icon}

	servedTemplates = sync.OnceValue(func() *template.Template { return parseTemplates(true) })
	exportTemplates = sync.OnceValue(func() *template.Template { return parseTemplates(false) })
)

// render executes a page's template, and escapes the control characters by which a model's text could
// disguise itself. It can do that to the whole page, because no template contains such a character.
func render[T any](templates func() *template.Template, page string, data T) ([]byte, error) {
	var b strings.Builder
	err := templates().ExecuteTemplate(&b, page, data)
	return []byte(text.EscapeControls(b.String())), err
}

// Export returns the review of a run as one HTML page, which needs no other file and runs no script.
func Export(ctx context.Context, run dashboard.Run) ([]byte, error) {
	page := struct {
		dashboard.Run
		Style   template.CSS
		Sprints []dashboard.Sprint
	}{Run: run, Style: template.CSS(style)}
	for _, s := range run.Status.All() {
		sprint, _ := run.Sprint(ctx, s.ID)
		page.Sprints = append(page.Sprints, sprint)
	}
	return render(exportTemplates, "export", page)
}

// concernForm is a concern, with the facts about the run that its form needs.
type concernForm struct {
	dashboard.Concern
	Run  string
	Live bool
}

// parseTemplates parses the pages, for the server if served is set, and otherwise for an exported file.
func parseTemplates(served bool) *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"served": func() bool { return served },
		"sprintURL": func(run, id string) string {
			if served {
				return "/runs/" + run + "/sprints/" + id
			}
			return "#sprint-" + id
		},
		"threadURL": func(run, thread string) string {
			return "/runs/" + run + "/transcripts/" + (&url.URL{Path: thread}).EscapedPath()
		},
		"asking":   func(c dashboard.Concern, run string, live bool) concernForm { return concernForm{c, run, live} },
		"blocking": func(all []dashboard.Concern) []dashboard.Concern { return filterConcerns(all, true) },
		"toRead":   func(all []dashboard.Concern) []dashboard.Concern { return filterConcerns(all, false) },
		"inline": func(report interface{ WriteBody(io.Writer) error }) (template.HTML, error) {
			var b bytes.Buffer
			// The report's HTML is safe to inline, because it comes from an html/template too.
			err := report.WriteBody(&b)
			return template.HTML(b.String()), err
		},
		"higher":   suggestedBudget,
		"distinct": distinctChecks,
		"graph":    graphOf,
		"timeline": timelineRows,
		"args":     toolArgs,
		"tally":    tallyOf,
		"took":     formatSeconds,
		"name":     sprintTitle,
		"move":     eventlog.DescribeMove,
		"dictated": eventlog.DescribeDictation,
		// Images are inlined, because a browser's request for one would not carry the token.
		"png": func(data []byte) template.URL {
			return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(data))
		},
		"words":    func(name any) string { return strings.ReplaceAll(fmt.Sprint(name), "_", " ") },
		"truth":    func(b *bool) bool { return *b },
		"isScreen": screenjob.IsID,
		"next":     func(n int) int { return n + 1 },
		"count":    text.Count,
		"line":     text.Line,
		"list":     text.List,
		"shell":    text.ShellQuote,
		"trim":     strings.TrimSpace,
		"has":      slices.Contains[[]string],
		"base":     filepath.Base,
		"short":    text.ShortCommit,
		"comma":    humanize.Comma,
		"when":     func(t time.Time) string { return t.Local().Format("2 Jan 15:04") },
		"clock":    func(t time.Time) string { return t.Local().Format(time.TimeOnly) },
		"share":    func(part, whole journal.Dollars) string { return percent(float64(part), float64(whole)) },
		"ratio":    func(part, whole int) string { return percent(float64(part), float64(whole)) },
		"mean":     func(u receipts.Usage) receipts.Seconds { return u.Took / receipts.Seconds(max(u.Calls, 1)) },
	}).ParseFS(pages, "pages/*.html"))
}

func filterConcerns(all []dashboard.Concern, blocking bool) []dashboard.Concern {
	return slices.DeleteFunc(slices.Clone(all), func(c dashboard.Concern) bool { return c.Blocks() != blocking })
}

// suggestedBudget returns a higher budget to suggest for a run, whether or not it has spent the current one.
func suggestedBudget(r status.Run) status.CapRaise {
	return status.CapRaise{Cap: journal.RunCap, To: max(r.Raise(journal.RunCap).To, 2*r.Budget)}
}

// distinctChecks drops repeats, so that a gate that gave the same result before and at the merge is shown
// once.
func distinctChecks(checks []journal.Check) (kept []journal.Check) {
	for _, c := range checks {
		if !slices.Contains(kept, c) {
			kept = append(kept, c)
		}
	}
	return kept
}

func percent(part, whole float64) string {
	if whole <= 0 {
		return "0%"
	}
	return fmt.Sprintf("%.3f%%", 100*min(part/whole, 1))
}

func formatSeconds(seconds float64) string {
	return receipts.Seconds(seconds * float64(time.Second)).String()
}

func sprintTitle(sprint string) string {
	if sprint == state.FinalReview {
		return "final review"
	}
	return sprint
}

// tally counts a sprint's criteria and findings.
type tally struct{ Verified, Unverifiable, Fixed, Declined, Open int }

func tallyOf(s status.Sprint) tally {
	criteria := map[journal.CriterionState]int{}
	findings := map[state.FindingStatus]int{}
	for _, c := range s.Criteria {
		criteria[c.State]++
	}
	for _, f := range s.Findings {
		findings[f.Fate]++
	}
	return tally{criteria[journal.Verified], criteria[journal.Unverifiable], findings[state.Fixed], findings[state.Declined], findings[state.Open]}
}

// toolArgs returns the name and value of each argument of a tool call, with strings unescaped.
func toolArgs(content string) (args [][2]string) {
	if !json.Valid([]byte(content)) {
		return [][2]string{{"unreadable", content}}
	}
	for name, value := range gjson.Parse(content).ForEach {
		if value.Type == gjson.JSON {
			value = value.Get("@pretty")
		}
		args = append(args, [2]string{name.String(), strings.TrimRight(text.LF(value.String()), "\n")})
	}
	return args
}
