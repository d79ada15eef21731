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

	live   = sync.OnceValue(func() *template.Template { return parse(true) })
	shared = sync.OnceValue(func() *template.Template { return parse(false) })
)

// render spells out the characters by which text could pass for other text. No template has one of its own.
func render[T any](templates func() *template.Template, page string, data T) ([]byte, error) {
	var b strings.Builder
	err := templates().ExecuteTemplate(&b, page, data)
	return []byte(text.EscapeControls(b.String())), err
}

// Export is the review of a run as one page, which needs no other file and runs no script.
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
	return render(shared, "export", page)
}

// asking is a concern, with what its form needs of the run.
type asking struct {
	dashboard.Concern
	Run  string
	Live bool
}

// parse makes the templates for the dashboard, or else for a file.
func parse(served bool) *template.Template {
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
		"asking":   func(c dashboard.Concern, run string, live bool) asking { return asking{c, run, live} },
		"blocking": func(all []dashboard.Concern) []dashboard.Concern { return pick(all, true) },
		"toRead":   func(all []dashboard.Concern) []dashboard.Concern { return pick(all, false) },
		"inline": func(report interface{ WriteBody(io.Writer) error }) (template.HTML, error) {
			var b bytes.Buffer
			err := report.WriteBody(&b) // by a template like these
			return template.HTML(b.String()), err
		},
		"higher": higher, "distinct": distinct, "graph": graphOf, "lanes": lanesOf, "args": argsOf, "tally": tallyOf, "took": took, "name": nameOf, "move": eventlog.DescribeMove, "dictated": eventlog.DescribeDictation,
		"png": func(data []byte) template.URL { // an image's own request would not carry the token
			return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(data))
		},
		"words": func(name any) string { return strings.ReplaceAll(fmt.Sprint(name), "_", " ") },
		"truth": func(b *bool) bool { return *b }, "isScreen": func(id string) bool { return journal.JobKindOf(id) == journal.ScreenJob },
		"next":  func(n int) int { return n + 1 },
		"count": text.Count, "line": text.Line, "list": text.List, "shell": text.ShellQuote, "trim": strings.TrimSpace, "has": slices.Contains[[]string],
		"base": filepath.Base, "short": text.ShortCommit, "comma": humanize.Comma,
		"when":  func(t time.Time) string { return t.Local().Format("2 Jan 15:04") },
		"clock": func(t time.Time) string { return t.Local().Format(time.TimeOnly) },
		"share": func(part, whole journal.Dollars) string { return percent(float64(part), float64(whole)) },
		"ratio": func(part, whole int) string { return percent(float64(part), float64(whole)) },
		"mean":  func(u receipts.Usage) receipts.Seconds { return u.Took / receipts.Seconds(max(u.Calls, 1)) },
	}).ParseFS(pages, "pages/*.html"))
}

func pick(all []dashboard.Concern, blocking bool) []dashboard.Concern {
	return slices.DeleteFunc(slices.Clone(all), func(c dashboard.Concern) bool { return c.Blocks() != blocking })
}

// higher is a budget to suggest for a run, whether or not it has spent the one that it has.
func higher(r status.Run) status.CapRaise {
	return status.CapRaise{Cap: journal.RunCap, To: max(r.Raise(journal.RunCap).To, 2*r.Budget)}
}

// distinct shows once a gate that said the same in the lane and at integration.
func distinct(checks []journal.Check) (kept []journal.Check) {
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

func took(seconds float64) string { return receipts.Seconds(seconds * float64(time.Second)).String() }

func nameOf(sprint string) string {
	if sprint == state.FinalReview {
		return "final review"
	}
	return sprint
}

// tally counts a sprint's criteria and findings.
type tally struct{ Verified, Unverifiable, Fixed, Declined, Open int }

func tallyOf(s status.Sprint) tally {
	truths := map[journal.CriterionState]int{}
	fates := map[state.FindingStatus]int{}
	for _, c := range s.Criteria {
		truths[c.State]++
	}
	for _, f := range s.Findings {
		fates[f.Fate]++
	}
	return tally{truths[journal.Verified], truths[journal.Unverifiable], fates[state.Fixed], fates[state.Declined], fates[state.Open]}
}

// argsOf is a tool call's arguments, each with its name, and a text without its escapes.
func argsOf(content string) (args [][2]string) {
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
