package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"bob/internal/app"
	"bob/internal/base/text"
	"bob/internal/job/doctor"
	"bob/internal/report/eventlog"
)

func (c *cli) doctor() *cobra.Command {
	var notify bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check git, the sandbox and each model",
		Long: `Check git and the sandbox, and have each model that holds a role make one tiny tool call,
an embedder two vectors, or a vision model find a button in an image.
Also say which roles each provider would leave empty if it vanished.
Exits 1 if a check fails.`,
		Example: "  bob doctor\n  bob doctor --fleet night.yaml --json",
		Args:    cobra.NoArgs,
		RunE: c.with(func(ctx context.Context, a *app.App, _ []string) error {
			r, err := a.Doctor(ctx, notify)
			err = cmp.Or(err, report(c, r, doctorText))
			if err == nil && !r.OK {
				return exitFailed
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&notify, "notify", false, "also send a test message to each target under the fleet's notify")
	return c.reports(cmd)
}

func doctorText(r doctor.Report) string {
	var p page
	p.linef("%s", bold.Render("This machine"))
	p.checks(r.Machine)
	if len(r.Models) == 0 {
		return p.String()
	}
	p.heading("Models")
	p.checks(r.Models)
	p.linef("  These calls cost %s · bob receipts %s", r.Metered, r.ID)
	if len(r.Notify) > 0 {
		p.heading("Notifications")
		p.checks(r.Notify)
	}
	p.heading("If a provider vanished tonight")
	var rows [][]string
	for _, e := range r.Providers {
		var roles []string
		for _, role := range e.Empty {
			roles = append(roles, string(role))
		}
		outcome := paint(eventlog.Good, "every role would go on")
		if len(roles) > 0 {
			outcome = paint(eventlog.Warning, "left empty: "+strings.Join(roles, ", "))
		}
		rows = append(rows, []string{e.Provider, outcome})
	}
	p.table(rows)
	for _, w := range r.Warnings {
		p.linef("  %s", paint(eventlog.Warning, w))
	}
	return p.String()
}

func (p *page) checks(checks []doctor.Check) {
	for _, c := range checks {
		mark := paint(eventlog.Good, "ok  ")
		if !c.OK {
			mark = paint(eventlog.Bad, "FAIL")
		}
		first, rest, _ := strings.Cut(text.Sanitize(c.Detail), "\n")
		p.linef("  %s %s: %s", mark, c.Name, first)
		p.quote("       ", rest+"\n"+c.Fix)
	}
}
