package cli

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"bob/internal/app"
	"bob/internal/base/text"
)

func (c *cli) clean() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "clean",
		Short: "Free the disk space of runs that are not alive",
		Long: `Remove the checkouts and caches of this repository's runs that are not alive, and the lane
branches of green sprints. Unfinished work is first saved to its lane's branch. Records and
integration branches stay, and every run can still be resumed.`,
		Example: "  bob clean\n  bob clean --all",
		Args:    cobra.NoArgs,
		RunE: c.with(func(ctx context.Context, a *app.App, _ []string) error {
			done, err := a.Clean(ctx, all)
			if app.IsMisuse(err) {
				return err
			}
			if err := report(c, done, cleanedText); err != nil {
				return err
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "the runs of every repository")
	return c.reports(cmd)
}

func cleanedText(done app.Cleaned) string {
	content := fmt.Sprintf("Freed %s. Lane branches deleted: %d.\n", humanize.IBytes(uint64(done.Bytes)), len(done.Branches))
	if len(done.Live) > 0 {
		content += "Left alone, because they are alive: " + text.List(done.Live, 10) + "\n"
	}
	return content
}
