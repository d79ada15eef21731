package cli

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"bob/internal/app"
	"bob/internal/base/text"
	"bob/internal/run/control"
	"bob/internal/workspace/home"
)

func (c *cli) clean() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "clean",
		Short: "Free the disk space of runs that are not running",
		Long: `Remove the checkouts and caches of this repository's runs, and the branches of sprints that have
merged. Runs that are still running are skipped. Unfinished work is first saved to its sprint's
branch. Journals and integration branches are kept, so every run can still be resumed.`,
		Example: "  bob clean\n  bob clean --all",
		Args:    cobra.NoArgs,
		RunE: c.withHome(func(ctx context.Context, h *home.Home, _ []string) error {
			done, err := control.Clean(ctx, h, all)
			if app.IsUsageError(err) {
				return err
			}
			if err := report(c, done, cleanedText); err != nil {
				return err
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "clean the runs of every repository")
	return c.withJSONFlag(cmd)
}

func cleanedText(done control.CleanResult) string {
	content := fmt.Sprintf("Freed %s. Lane branches deleted: %d.\n", humanize.IBytes(uint64(done.Bytes)), len(done.Branches))
	if len(done.Live) > 0 {
		content += "Skipped, because they are still running: " + text.List(done.Live, 10) + "\n"
	}
	return content
}
