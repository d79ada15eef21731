package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/config/project"
	"bob/internal/report/eventlog"
	"bob/internal/report/preview"
)

func previewText(v preview.Run) string {
	var p page
	p.linef("The board and the fleet are valid. Nothing was run, and no model was called.")
	p.heading(fmt.Sprintf("Sprints, up to %d at once", v.Parallel))
	p.waves(v.Sprints)
	p.heading("Commands, from " + text.Line(v.Commands.From, 200))
	p.commands(v.Commands.Project)
	p.notes(v.Commands.Notes)
	p.heading("Models, in order of fallback")
	rows := [][]string{header("WORKER", "JUDGED BY")}
	for _, worker := range v.Workers {
		rows = append(rows, []string{worker.Model, strings.Join(worker.Critics, ", ")})
	}
	p.table(rows)
	for _, advisor := range v.Advisors {
		p.linef("  %s: %s", advisor.Role, strings.Join(advisor.Models, ", "))
	}
	for _, w := range v.Warnings {
		p.linef("  %s", paint(eventlog.Warning, w))
	}
	p.heading("Budget: " + v.Budget.String())
	if v.Estimate.High == 0 {
		p.linef("  No model that would be used is metered, unless the run falls back to one that is.")
	} else {
		p.linef("  Building may cost %s to %s, as a rough guess.", v.Estimate.Low, v.Estimate.High)
	}
	p.heading("Sandbox: " + v.Sandbox)
	for _, gap := range v.Gaps {
		p.linef("  %s", gap)
	}
	return p.String()
}

// commands lists a project's settings, one to a line. Of its variables it shows only the names.
func (p *page) commands(settings project.Project) {
	var rows [][]string
	add := func(name, value string) {
		if value != "" {
			rows = append(rows, []string{text.Line(name, 80), text.Line(strings.ReplaceAll(value, "\n", "; "), 160)})
		}
	}
	add("setup", settings.Setup)
	add("test", settings.Test)
	add("test_report", settings.TestReport)
	add("format", settings.Format)
	for _, c := range settings.Checks {
		add("check "+c.Name, c.Run)
	}
	for _, s := range settings.Services {
		add("service "+s.Name, cmp.Or(string(s.Kind), s.Start))
	}
	add("env", strings.Join(slices.Sorted(maps.Keys(settings.Env)), ", "))
	if settings.AcceptBaseline {
		add("accept_baseline", "true")
	}
	p.table(rows)
}

func (p *page) notes(notes []string) {
	for _, note := range notes {
		p.linef("  %s", paint(eventlog.Warning, text.Line(note, 600)))
	}
}

// waves lists the sprints by wave. A sprint needs only sprints of earlier waves.
func (p *page) waves(steps []preview.Sprint) {
	rows := [][]string{header("WAVE", "SPRINT", "NEEDS", "GOAL")}
	for _, s := range slices.SortedStableFunc(slices.Values(steps), func(a, b preview.Sprint) int { return a.Wave - b.Wave }) {
		rows = append(rows, []string{fmt.Sprint(s.Wave), s.ID, text.List(s.Needs, 4), text.Line(board.Subject(s.Goal), 70)})
	}
	p.table(rows)
}
