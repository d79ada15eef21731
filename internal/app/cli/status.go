package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/report/eventlog"
	"bob/internal/report/query"
	"bob/internal/report/status"
	"bob/internal/workspace/home"
)

func (c *cli) status() *cobra.Command {
	return c.withJSONFlag(&cobra.Command{
		Use:     "status [RUN]",
		Short:   "Show where a run stands, and what it needs from you",
		Example: "  bob status\n  bob status --json | jq -r .state",
		Args:    cobra.MaximumNArgs(1),
		RunE: c.withHome(func(ctx context.Context, h *home.Home, args []string) error {
			now, err := query.Status(ctx, h, optionalArg(args))
			if err != nil {
				return err
			}
			return report(c, now, statusText(optionalArg(args)))
		}),
	})
}

// statusText returns the formatter of a run's status. If the user named the run, the suggested commands name
// it too, because it may not be this folder's latest.
func statusText(runArg string) func(status.Run) string {
	return func(r status.Run) string { return statusPage(r, runArg) }
}

func statusPage(r status.Run, runArg string) string {
	var p page
	p.linef("%s %s · %d of %s green · %s of %s spent", bold.Render("Run "+r.ID+":"), paintState(r.State),
		r.Count(status.Green), text.Count(len(r.Sprints), "sprint"), r.Metered, r.Budget)
	p.quote("  ", r.Reason)
	p.linef("")
	p.sprints(r.All())
	p.nodes(r)
	p.built(r)
	p.decisions(r)
	p.unverified(r)
	p.unguarded(r.Unguarded)
	p.halts(r, runArg)
	p.next(r, runArg)
	return p.String()
}

func (p *page) sprints(sprints []status.Sprint) {
	rows := [][]string{header("SPRINT", "STATE", "STAGE", "ROUND", "MODEL", "SPENT")}
	for _, s := range sprints {
		row := []string{s.ID, paintState(s.State)}
		if s.Round > 0 || s.Model != "" {
			row = append(row, string(s.Stage), fmt.Sprint(s.Round), s.Model, s.Metered.String())
		}
		rows = append(rows, row)
	}
	p.table(rows)
}

func (p *page) nodes(r status.Run) {
	if r.Remote == "" || !r.Live {
		return
	}
	p.heading("Nodes")
	if len(r.Nodes) == 0 {
		p.linef("  None has joined. Start one with `bob node`.")
		return
	}
	rows := [][]string{header("NODE", "LANES", "SANDBOX", "SPRINTS")}
	for _, n := range r.Nodes {
		doing := text.List(n.Sprints, 8)
		if n.Resting && doing == "" {
			doing = paint(eventlog.Warning, "paused after an error; see `bob log`")
		}
		rows = append(rows, []string{text.Line(n.Node, 80), fmt.Sprint(n.Lanes), text.Line(n.Sandbox, 20), doing})
	}
	p.table(rows)
}

// section adds a heading and what fill writes for each sprint. If fill writes nothing, the heading is left
// out.
func (p *page) section(title string, r status.Run, fill func(*page, status.Sprint)) {
	var body page
	for _, s := range r.All() {
		fill(&body, s)
	}
	if body.Len() > 0 {
		p.heading(title)
		p.WriteString(body.String())
	}
}

func (p *page) built(r status.Run) {
	p.section("Built", r, func(p *page, s status.Sprint) {
		if s.State != status.Green || s.Summary == "" && s.ID == state.FinalReview {
			return
		}
		p.linef("  %s %s: %s", text.ShortCommit(s.Commit), s.ID, text.Line(board.Subject(s.Goal), 100))
		for _, c := range s.Criteria {
			if c.AtBase {
				p.linef("    %s %s (it already passed before the work)", paint(eventlog.Good, "verified"), text.Line(c.Text, 100))
			} else if c.State == journal.Verified {
				p.linef("    %s %s", paint(eventlog.Good, "verified"), text.Line(c.Text, 100))
			}
		}
		for _, c := range s.Checks {
			if c.NotApplicable {
				p.linef("    %s %s: %s", paint(eventlog.Quiet, "not applicable"), c.Gate, text.Line(c.Detail, 200))
			}
		}
		if len(s.Flaky) > 0 {
			p.linef("    %s %s", paint(eventlog.Warning, "flaky"), text.Line(text.List(s.Flaky, 10), 400))
		}
	})
}

// decisions lists what models decided in the user's place.
func (p *page) decisions(r status.Run) {
	p.section("Decided by models", r, func(p *page, s status.Sprint) {
		for _, d := range r.Decisions {
			if d.Sprint == s.ID && d.Move != journal.Ask {
				p.linef("  %s: %s chose %s: %s", s.ID, d.Model, eventlog.DescribeMove(d.Move, d.Sprints), text.Line(d.Reason, 300))
			}
		}
		if s.For != "" {
			p.linef("  %s: made for %s, and may change %s", s.ID, s.For, text.Line(text.List(s.Paths, 10), 300))
		}
		for _, a := range s.Replies {
			p.linef("  %s: %s answered the worker, from %s: %s", s.ID, a.By.Model, text.Line(a.Source, 100), text.Line(a.Text, 300))
		}
		for _, a := range s.Answers {
			if a.By == journal.Agent {
				p.linef("  %s: an agent answered: %s", s.ID, text.Line(a.Answer, 300))
			}
		}
		for _, d := range s.Dictated {
			p.linef("  %s: %s", s.ID, paint(eventlog.Warning, text.Line(eventlog.DescribeDictation(d), 300)))
		}
	})
}

func (p *page) unverified(r status.Run) {
	p.section("Not verified: check these yourself", r, func(p *page, s status.Sprint) {
		for _, c := range s.Criteria {
			if c.State == journal.Unverifiable {
				p.linef("  %s: %s (%s: %s)", s.ID, text.Line(c.Text, 300), paint(eventlog.Warning, string(c.State)), text.Line(c.Reason, 200))
			}
		}
	})
	p.section("Findings that were not fixed", r, func(p *page, s status.Sprint) {
		for _, f := range s.Findings {
			if s.State != status.Green || f.Fate == state.Fixed {
				continue
			}
			p.linef("  %s %s (%s, %s) %s:%d: %s", s.ID, f.ID, f.Severity, f.Fate, f.File, f.Line, text.Line(f.Problem, 300))
			p.quote("    ", f.Reason)
			if f.Ruling.Verdict != "" {
				p.quote("    ", f.Ruling.String())
			}
		}
	})
}

// unguarded lists what the project's tests and checks could not have caught.
func (p *page) unguarded(gaps []journal.Gap) {
	if len(gaps) > 0 {
		p.heading("Not guarded")
	}
	for _, gap := range gaps {
		p.linef("  %s", gap.Text)
		for _, detail := range gap.Details {
			p.linef("    %s", text.Line(detail, 600))
		}
	}
}

func (p *page) halts(r status.Run, runArg string) {
	answer := "bob answer"
	if runArg != "" {
		answer += " --run " + runArg
	}
	p.section("Needs you", r, func(p *page, s status.Sprint) {
		if s.State != status.Waiting && s.State != status.Failed {
			return
		}
		p.linef("  %s: %s", bold.Render(s.ID), text.Line(s.Goal, 200))
		p.quote("    ", s.Reason)
		if s.State == status.Waiting && s.WaitsFor.NeedsAnswer() {
			p.linef(`    Answer with: %s %s "..."`, answer, s.ID)
		}
	})
	p.section("Blocked", r, func(p *page, s status.Sprint) {
		if s.State == status.Blocked {
			p.linef("  %s: %s", s.ID, s.Reason)
		}
	})
}

func (p *page) next(r status.Run, runArg string) {
	bob := func(command string) string { return strings.TrimSpace("bob " + command + " " + runArg) }
	var rows [][]string
	paused := slices.ContainsFunc(r.All(), func(s status.Sprint) bool {
		return s.State == status.Failed || s.State == status.Waiting && !s.WaitsFor.NeedsAnswer()
	})
	if r.State != status.Green && (paused || !r.Live) {
		rows = append(rows, []string{"Continue:", bob("resume") + r.RaiseFlags()})
	}
	if r.State != status.Green && r.Live {
		rows = append(rows, []string{"Watch:", bob("log --follow")})
	}
	git := r.Git()
	for _, step := range [][]string{{"Fetch:", git.Fetch}, {"Review:", git.Review}, {"Merge:", git.Merge}} {
		if step[1] != "" {
			rows = append(rows, []string{step[0], "git " + step[1]})
		}
	}
	p.heading("Next")
	p.table(append(rows, []string{"The bill:", bob("receipts")}))
}
