package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"bob/internal/base/text"
	"bob/internal/evidence/memory"
	memoryjob "bob/internal/job/memory"
	"bob/internal/report/eventlog"
)

const nothingAdded = "There is no corpus yet; add one with `bob memory add FOLDER`."

// printablePath returns a path on one line. Unlike text.Line, it keeps runs of spaces.
func printablePath(path string) string {
	return strings.NewReplacer("\n", `\n`, "\t", `\t`).Replace(text.EscapeControls(path))
}

func indexedText(x memoryjob.IndexResult) string {
	var p page
	p.corpora(x.Corpora)
	p.embedded(x.Cost)
	return p.String()
}

func (p *page) corpora(all []memory.Contents) {
	if len(all) == 0 {
		p.linef(nothingAdded)
	}
	for _, c := range all {
		size := text.Count(c.Files, "file") + ", " + text.Count(c.Passages, "passage")
		if c.Missing {
			size = paint(eventlog.Warning, "its folder cannot be read")
		} else if c.Embedded > 0 {
			size += fmt.Sprintf(", %d with a vector", c.Embedded)
		}
		p.linef("%s  %s: %s", bold.Render(c.Name), printablePath(c.Path), size)
		skipped := map[string][]string{}
		for _, s := range c.Skipped {
			skipped[s.Why] = append(skipped[s.Why], printablePath(s.Path))
		}
		for _, why := range slices.Sorted(maps.Keys(skipped)) {
			p.linef("  skipped %s: %s", text.List(skipped[why], 3), text.Line(why, 200))
		}
	}
}

func (p *page) embedded(e memoryjob.Cost) {
	if e.Metered > 0 {
		p.linef("\nEmbedding cost %s · bob receipts %s", costText(e.Metered, e.InDoubt), e.Job)
	}
}

func searchedText(s memoryjob.SearchResult, query string) string {
	var p page
	if len(s.Results) == 0 {
		p.linef("Nothing found. `bob memory list` shows what there is to search.")
	}
	for i, r := range s.Results {
		if i > 0 {
			p.linef("")
		}
		line, excerpt := r.Excerpt(query)
		switch {
		case r.Entry != nil && r.Entry.Lesson != nil:
			p.linef("%s, a lesson of run %s", bold.Render(r.Path), text.Line(r.Entry.Lesson.Run, 80))
		case r.Entry != nil:
			p.linef("%s, a note", bold.Render(r.Path))
		case r.Page > 0:
			p.linef("%s, page %d", bold.Render(printablePath(r.Path)), r.Page)
		default:
			p.linef("%s:%d", bold.Render(printablePath(r.Path)), line)
		}
		p.quote("  ", excerpt)
	}
	p.embedded(s.Cost)
	return p.String()
}

func rememberedText(r memoryjob.Listing) string {
	var p page
	p.corpora(r.Corpora)
	list := func(title string, entries []memory.Entry) {
		var rows [][]string
		for _, e := range entries {
			rows = append(rows, []string{e.ID, e.At.Local().Format(time.DateOnly), text.Line(e.Text, 80)})
		}
		if rows != nil {
			p.heading(title)
			p.table(rows)
		}
	}
	list("Notes", r.Notes)
	list("Lessons", r.Lessons)
	return p.String()
}

// collectionText returns the notes and lessons as Markdown. Each text is a block quote, so that it cannot
// imitate the evidence around it.
func collectionText(c memoryjob.Entries) string {
	var p page
	quote := func(content string) { p.linef("\n> %s", strings.ReplaceAll(text.Sanitize(content), "\n", "\n> ")) }
	p.linef("# bob's memory\n\n%s and %s.", text.Count(len(c.Notes), "note"), text.Count(len(c.Lessons), "lesson"))
	for _, e := range c.Notes {
		p.linef("\n## Note %s, %s", e.ID, e.At.Format(time.DateOnly))
		quote(e.Text)
	}
	for _, e := range c.Lessons {
		l := e.Lesson
		p.linef("\n## Lesson %s, %s", e.ID, e.At.Format(time.DateOnly))
		quote(e.Text)
		p.linef("")
		for _, fact := range [][2]string{{"Repository", l.Repo}, {"Run", l.Run}, {"Sprint", l.Sprint}, {"Commit", l.Commit},
			{"Finding", strings.TrimSuffix(l.Finding+": "+l.Problem, ": ")},
			{"Written by", strings.Join(l.Authors, ", ")}, {"Verified by", strings.Join(l.Verifiers, ", ")}} {
			p.linef("- %s: %s", fact[0], cmp.Or(text.Line(fact[1], memory.MaxEntryBytes), "none"))
		}
		p.linef("\nThe verifier's quote:")
		quote(l.Quote)
	}
	return p.String()
}
