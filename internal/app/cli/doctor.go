package cli

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"bob/internal/base/text"
	"bob/internal/base/usage"
	"bob/internal/job/doctor"
	"bob/internal/report/eventlog"
	"bob/internal/workspace/home"
)

func (c *cli) doctor() *cobra.Command {
	var o doctor.Options
	cmd := &cobra.Command{
		Use:   "doctor [fleet|project]",
		Short: "Check git, the sandbox, the project's commands and each model",
		Long: `Check git and the sandbox, and then the project and the fleet, or only the one that is named.

For the project, try the commands of bob.yaml in the sandbox, on the commit that is checked out: setup,
the services, the suite, each check and the formatter. This calls no model, and needs no fleet.

For the fleet, make one small paid call to each model that has a role: a tool call, two vectors from an
embedder, or finding a button in an image for a vision model. Also show which roles would have no model
if a provider went down.

The exit code is 1 if a check fails.`,
		Example:   "  bob doctor\n  bob doctor project\n  bob doctor fleet --fleet night.yaml --json",
		ValidArgs: []string{"fleet", "project"},
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: c.withHome(func(ctx context.Context, h *home.Home, args []string) error {
			o.Fleet = optionalArg(args) != "project"
			o.Project = optionalArg(args) != "fleet"
			if o.SendTests && !o.Fleet {
				return usage.Error("--notify checks the fleet; use it with `bob doctor` or `bob doctor fleet`")
			}
			o.OnTrial = func(source string) {
				_ = show(os.Stderr, "Trying the commands from "+text.Line(source, 200)+" in the sandbox. `bob doctor fleet` skips this.\n\n")
			}
			r, err := doctor.Run(ctx, h, o)
			err = cmp.Or(err, report(c, r, doctorText))
			if err == nil && !r.OK {
				return exitFailed
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&o.SendTests, "notify", false, "also send a test message to each notification target in the fleet file")
	return c.withJSONFlag(cmd)
}

func doctorText(r doctor.Report) string {
	var p page
	p.linef("%s", bold.Render("This machine"))
	p.checks(r.Machine)
	if r.Project != nil {
		p.heading(strings.TrimSuffix("The project, with commands from "+text.Line(r.Project.CommandsFrom, 200), ", with commands from "))
		p.checks(r.Project.Checks)
		p.notes(r.Project.Notes)
	}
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
	p.heading("If a provider went down")
	var rows [][]string
	for _, e := range r.Providers {
		var roles []string
		for _, role := range e.Empty {
			roles = append(roles, string(role))
		}
		outcome := paint(eventlog.Good, "every role would still have a model")
		if len(roles) > 0 {
			outcome = paint(eventlog.Warning, "no model left for: "+strings.Join(roles, ", "))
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
