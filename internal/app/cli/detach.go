package cli

import (
	"context"

	"github.com/spf13/cobra"

	"bob/internal/app"
	"bob/internal/report/query"
	"bob/internal/report/status"
	"bob/internal/workspace/home"
)

// detached returns the hidden command that the background process of --detach runs.
func (c *cli) detached() *cobra.Command {
	return &cobra.Command{
		Use:    app.DetachedCommand,
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c.parsed = true
			return app.RunDetached(cmd.Context())
		},
	}
}

// reportDetached reports on a run or a job that a background process has taken over.
func (c *cli) reportDetached(ctx context.Context, h *home.Home, id string) error {
	if kind, isJob := app.JobKindOf(id); isJob {
		return report(c, map[string]string{string(kind.Name): id}, func(map[string]string) string { return detachedText(id, "bob resume") })
	}
	now, err := query.Status(ctx, h, id)
	if err != nil {
		return err
	}
	return report(c, now, func(now status.Run) string {
		if !now.Live {
			return statusPage(now, now.ID)
		}
		return detachedText(now.ID, "bob status")
	})
}

func detachedText(id, result string) string {
	var p page
	p.linef("%s continues in the background.", bold.Render(id))
	p.table([][]string{{"Watch it:", "bob log --follow " + id}, {"See how it went:", result + " " + id}, {"Stop it:", "bob stop " + id}})
	return p.String()
}
