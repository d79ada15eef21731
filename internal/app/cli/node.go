package cli

import (
	"context"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bob/internal/base/text"
	"bob/internal/report/eventlog"
	"bob/internal/run/node"
	"bob/internal/workspace/home"
)

func (c *cli) node() *cobra.Command {
	o := node.Options{Report: func(run, news string) {
		var p page
		first, rest, _ := strings.Cut(text.Sanitize(news), "\n")
		p.event(eventlog.Line{At: time.Now(), Sprint: run, Text: first, Detail: rest})
		_ = show(os.Stderr, p.String())
	}}
	cmd := &cobra.Command{
		Use:   "node",
		Short: "Let this machine work on runs that were started elsewhere",
		Long: `Build sprints for every run that was started with --remote on the same Postgres database
($BOB_DATABASE_URL), until you stop it. A node uses its own fleet file, keys and sandbox, within
the run's budgets. It needs no checkout, and never pushes to the run's git remote.`,
		Example: "  export BOB_DATABASE_URL=postgres://bob@db.example/bob\n  bob node\n  bob node --name attic --fleet local.yaml",
		Args:    cobra.NoArgs,
		RunE: c.withHome(func(ctx context.Context, h *home.Home, _ []string) error {
			if o.Name == "" {
				// If there is no host name, the empty name is refused with advice.
				o.Name, _ = os.Hostname()
			}
			return node.Serve(ctx, h, o)
		}),
	}
	cmd.Flags().StringVar(&o.Name, "name", "", "this node's `name` in status and the log (default the host's)")
	cmd.Flags().DurationVar(&o.LeaseTimeout, "patience", home.DefaultLeaseTimeout,
		"how long this node may miss its heartbeat before its sprints are taken over")
	cmd.Flags().BoolVar(&o.NoSandbox, "no-sandbox", false, "run the models' code without the sandbox; the receipts record this")
	return cmd
}
