package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"bob/internal/base/text"
	"bob/internal/job/measure"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/report/eventlog"
	"bob/internal/report/query"
	"bob/internal/report/receipts"
	"bob/internal/workspace/home"
	"bob/internal/workspace/sandbox"
)

func (c *cli) receipts() *cobra.Command {
	var markdown bool
	var html htmlFlag
	cmd := c.withJSONFlag(&cobra.Command{
		Use:     "receipts [RUN]",
		Short:   "Show what a run cost, who did what, and what was proven",
		Example: "  bob receipts\n  bob receipts --markdown > pull-request.md\n  bob receipts --html review.html",
		Args: func(cmd *cobra.Command, args []string) error {
			args, _ = html.splitFile(args)
			return cobra.MaximumNArgs(1)(cmd, args)
		},
		RunE: c.withHome(func(ctx context.Context, h *home.Home, args []string) error {
			if args, file := html.splitFile(args); html.on {
				return exportHTML(ctx, h, optionalArg(args), file)
			}
			r, err := query.Receipts(ctx, h, optionalArg(args))
			if err != nil {
				return err
			}
			return report(c, r, func(r receipts.Receipts) string {
				if markdown {
					return receiptsSheet(r).markdown()
				}
				return receiptsSheet(r).text()
			})
		}),
	})
	cmd.Flags().BoolVar(&markdown, "markdown", false, "print Markdown, for a pull request")
	const htmlUsage = "write the whole review as one HTML page, to the file or folder that you name or to standard output"
	cmd.Flags().VarPF(&html, "html", "", htmlUsage).NoOptDefVal = "true"
	cmd.MarkFlagsMutuallyExclusive("json", "markdown", "html")
	return cmd
}

func receiptsSheet(r receipts.Receipts) *sheet {
	s := &sheet{title: "Receipts of run " + r.Run}
	if r.Branch == "" {
		s.title = "Receipts of " + r.Run
		addMoney(s, r)
	} else {
		addFacts(s, r)
	}
	sprints := r.Sprints
	if r.Review.Calls > 0 {
		sprints = append(slices.Clip(sprints), r.Review)
	}
	addSprintTables(s, sprints)
	addDecisionTables(s, r, sprints)
	addUsageTables(s, r, sprints)
	return s
}

// addSprintTables adds who worked on each sprint, and what was and was not proven.
func addSprintTables(s *sheet, sprints []*receipts.Sprint) {
	var work, criteria, notApplicable, findings [][]string
	for _, sp := range sprints {
		counts := map[state.FindingStatus]int{}
		for _, f := range sp.Findings {
			counts[f.Fate]++
			if f.Fate != state.Fixed {
				ruling := strings.TrimSuffix(string(f.Ruling.Verdict)+" by "+f.Ruling.By, " by ")
				findings = append(findings, []string{
					sp.ID, f.ID, string(f.Severity), string(f.Fate), text.Line(f.Problem, 120), text.Line(f.Reason, 120), ruling,
				})
			}
		}
		work = append(work, []string{
			sp.ID, string(sp.State), fmt.Sprint(sp.Rounds), modelsCell(sp.Authors), modelsCell(sp.Critics),
			fmt.Sprint(counts[state.Fixed]), fmt.Sprint(counts[state.Declined]), fmt.Sprint(counts[state.Open]),
			frontierCell(sp.FrontierFree, sp.FrontierAudits),
		})
		for _, c := range sp.Checks {
			if c.NotApplicable {
				notApplicable = append(notApplicable, []string{sp.ID, string(c.Gate), c.Detail})
			}
		}
		for _, c := range sp.Criteria {
			criteria = append(criteria, []string{sp.ID, string(c.State), string(c.Means), text.Line(c.Text, 80), text.Line(c.Reason, 100)})
		}
	}
	s.table("Work", []string{"Sprint", "State", "Rounds", "Authors", "Critics", "Fixed", "Declined", "Open", "Frontier-free"}, work)
	s.table("Criteria", []string{"Sprint", "State", "Type", "Criterion", "Evidence"}, criteria)
	s.table("Gates that did not apply", []string{"Sprint", "Gate", "Why"}, notApplicable)
	s.table("Findings that were not fixed",
		[]string{"Sprint", "Finding", "Severity", "Status", "Problem", "The worker's reason", "Ruling"}, findings)
}

// addDecisionTables adds what changed the course of the run: models' decisions, fallbacks and interventions.
func addDecisionTables(s *sheet, r receipts.Receipts, sprints []*receipts.Sprint) {
	var decisions, fallbacks [][]string
	for _, sp := range sprints {
		decisions = append(decisions, decisionRows(sp)...)
	}
	for _, d := range r.Decisions {
		decisions = append(decisions, []string{d.Sprint, d.Model, eventlog.DescribeMove(d.Move, d.Sprints), d.Reason})
	}
	for _, f := range r.Fallbacks {
		fallbacks = append(fallbacks, []string{f.At.Format(time.DateTime), f.Sprint, string(f.Role), f.From, cmp.Or(f.To, "no model"), f.Cause})
	}
	s.table("Decided by models", []string{"Sprint", "Model", "Action", "Detail"}, decisions)
	s.table("Fallbacks", []string{"At", "Sprint", "Role", "From", "To", "Cause"}, fallbacks)
	s.table("Human interventions", []string{"At", "Kind", "Sprint", "Detail"}, interventionRows(r, journal.Person))
	s.table("Interventions by an agent", []string{"At", "Kind", "Sprint", "Detail"}, interventionRows(r, journal.Agent))
}

// addUsageTables adds calls, tokens and cost by role, by model and by sprint.
func addUsageTables(s *sheet, r receipts.Receipts, sprints []*receipts.Sprint) {
	var byRole, byModel, bySprint [][]string
	for _, role := range r.Roles {
		byRole = append(byRole, append([]string{string(role.Role)}, usageCells(role.Usage)...))
	}
	for _, m := range r.Models {
		identity := []string{m.Model, m.Family, string(m.Tier)}
		byModel = append(byModel, slices.Concat(identity, usageCells(m.Usage), []string{text.List(m.ServedBy, 3)}))
	}
	for _, sp := range sprints {
		bySprint = append(bySprint, append([]string{sp.ID}, usageCells(sp.Usage)...))
	}
	usage := []string{"Calls", "Tokens in", "Cached", "Out", "Time", "Metered", "Plan share"}
	s.table("By role", append([]string{"Role"}, usage...), byRole)
	s.table("By model", slices.Concat([]string{"Model", "Family", "Tier"}, usage, []string{"Served by"}), byModel)
	s.table("By sprint", append([]string{"Sprint"}, usage...), bySprint)
}

func interventionRows(r receipts.Receipts, by journal.Actor) (rows [][]string) {
	for _, i := range r.Interventions {
		if i.By == by {
			rows = append(rows, []string{i.At.Format(time.DateTime), string(i.Kind), i.Sprint, text.Line(i.Detail, 400)})
		}
	}
	return rows
}

func decisionRows(s *receipts.Sprint) (rows [][]string) {
	for _, r := range s.Replies {
		rows = append(rows, []string{s.ID, r.By.Model, "answered the worker", fmt.Sprintf("%s (from %s)", text.Line(r.Text, 160), r.Source)})
	}
	for _, t := range s.Tasks {
		rows = append(rows, []string{s.ID, "", "task " + t.Task, text.List(t.Files, 6)})
	}
	for _, d := range s.Dictated {
		rows = append(rows, []string{s.ID, d.By.Model, "wrote code", eventlog.DescribeDictation(d)})
	}
	return rows
}

func addMoney(s *sheet, r receipts.Receipts) {
	metered := fmt.Sprintf("%s of a budget of %s", r.Metered, r.Budget)
	if r.InDoubt > 0 {
		metered += fmt.Sprintf("; %s of it is the worst case of calls that were not counted", r.InDoubt)
	}
	if r.Reserved > 0 {
		metered += fmt.Sprintf("; calls in flight may add %s", r.Reserved)
	}
	s.fact("Metered", metered)
	if slices.ContainsFunc(r.Models, func(m *receipts.Model) bool { return m.Billing == journal.OnPlan }) {
		s.fact("Plan shares", fmt.Sprintf("worth %s of weekly allowances; not billed, and not part of the metered sum", r.Plan))
	}
}

func addFacts(s *sheet, r receipts.Receipts) {
	s.fact("State", fmt.Sprintf("%s, on %s", r.State, r.Branch))
	addMoney(s, r)
	if p := r.Planning; p != nil {
		s.fact("Planning", fmt.Sprintf("%s of the metered sum, in %s", p.Metered, text.Count(p.Calls, "call")))
	}
	s.fact("Tests", testsCell(r.Tests))
	for _, gap := range r.Tests.Unguarded {
		s.fact("Not guarded", gap.Text)
	}
	if len(r.Tests.Retired) > 0 {
		s.fact("Renamed, or removed under changes_tests", text.List(r.Tests.Retired, 5))
	}
	if len(r.Tests.Flaky) > 0 {
		s.fact("Flaky", text.List(r.Tests.Flaky, 10))
	}
	for _, c := range r.Corpora {
		verdict := "not shown to be unchanged"
		if c.Unmoved {
			verdict = "unchanged"
		}
		s.fact("Corpus", fmt.Sprintf("%s, %s: %s", c.Path, text.Count(c.Files, "file"), verdict))
	}
	for _, c := range r.Canaries {
		score := fmt.Sprintf("%s caught %s", c.Model, measure.RateOf(c.Caught, c.Planted).Describe())
		if c.Demoted {
			score += ", and was demoted"
		}
		s.fact("Canaries", score)
	}
	s.fact("Frontier-free", frontierCell(r.FrontierFree, r.FrontierAudits)+", as checked from the calls")
	sandboxes := strings.Join(r.Sandboxes, ", ")
	if slices.Contains(r.Sandboxes, string(sandbox.None)) {
		sandboxes += " (the models' code ran without a sandbox, because of --no-sandbox)"
	}
	s.fact("Sandbox", sandboxes)
	steered := text.Count(len(interventionRows(r, journal.Person)), "human intervention")
	if n := len(interventionRows(r, journal.Agent)); n > 0 {
		steered += fmt.Sprintf(", %d by an agent", n)
	}
	s.fact("Effort", fmt.Sprintf("%s in %s, %s, %s", text.Count(r.Calls, "call"), r.Elapsed,
		text.Count(len(r.Fallbacks), "fallback"), steered))
	s.fact("Record digest", r.Record)
}

func testsCell(t receipts.Tests) string {
	count := func(n *int) string {
		if n == nil {
			return "unknown"
		}
		return fmt.Sprint(*n)
	}
	return fmt.Sprintf("passing before %s, after %s; regressions %s", count(t.Before), count(t.After), count(t.Regressions))
}

func frontierCell(free bool, audits int) string {
	switch {
	case free:
		return "yes"
	case audits > 0:
		return "no (" + text.Count(audits, "frontier audit") + ")"
	default:
		return "no"
	}
}

func modelsCell(models []journal.ModelRef) string {
	var names []string
	for _, m := range models {
		names = append(names, m.Model+" ("+m.Family+")")
	}
	return strings.Join(names, ", ")
}

func usageCells(u receipts.Usage) []string {
	calls := fmt.Sprint(u.Calls)
	if u.Failed > 0 {
		calls += fmt.Sprintf(" (%d failed)", u.Failed)
	}
	in := "-"
	cached := "-"
	out := "-"
	if t := u.Tokens; t != nil {
		in = humanize.Comma(t.Prompt())
		cached = fmt.Sprint(t.Cached*100/max(t.Prompt(), 1), "%")
		out = humanize.Comma(t.Output)
		if u.Uncounted > 0 {
			in = "over " + in
			out = "over " + out
		}
	} else if u.Uncounted > 0 {
		in = "unknown"
		out = "unknown"
	}
	return []string{calls, in, cached, out, u.Took.String(), u.Metered.String(), u.Plan.String()}
}
