package cli

import (
	"context"
	"encoding/json"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"bob/internal/base/usage"
	"bob/internal/record/journal"
	"bob/internal/report/eventlog"
	"bob/internal/report/query"
	"bob/internal/report/receipts"
	"bob/internal/workspace/home"
)

func (c *cli) log() *cobra.Command {
	var reading query.EventOptions
	var sprint string
	cmd := &cobra.Command{
		Use:     "log [RUN]",
		Short:   "Show what has happened in a run",
		Long:    "Show what has happened in a run. --json prints a list of events, or with --follow one event per line.",
		Example: "  bob log --follow\n  bob log --sprint parser --full | less",
		Args:    cobra.MaximumNArgs(1),
		RunE: c.withHome(func(ctx context.Context, h *home.Home, args []string) error {
			reading.Run = optionalArg(args)
			if sprint != "" && journal.JobKindOf(reading.Run) == "" {
				// The receipts list the sprints that were dropped from the board too, which the status does
				// not.
				bill, err := query.Receipts(ctx, h, reading.Run)
				if err != nil {
					return err
				}
				if !slices.ContainsFunc(append(bill.Sprints, bill.Review), func(s *receipts.Sprint) bool { return s.ID == sprint }) {
					return usage.Errorf("%s has no sprint %q; `bob receipts %[1]s` lists them", bill.Run, sprint)
				}
			}
			return c.printLog(ctx, h, reading, sprint)
		}),
	}
	cmd.Flags().BoolVarP(&reading.Follow, "follow", "f", false, "keep printing until the run's process ends")
	cmd.Flags().StringVarP(&sprint, "sprint", "s", "", "show only this `sprint`")
	cmd.Flags().BoolVar(&reading.Threads, "full", false, "also show every model call, the transcripts and the gates' output")
	return c.withJSONFlag(cmd)
}

func (c *cli) printLog(ctx context.Context, h *home.Home, reading query.EventOptions, sprint string) error {
	formatter := eventlog.Formatter{Full: reading.Threads}
	all := []journal.Entry{}
	err := query.Events(ctx, h, reading, func(entries []journal.Entry) error {
		var p page
		for _, e := range entries {
			switch {
			case sprint != "" && e.Sprint != sprint:
			case c.json && !reading.Follow:
				all = append(all, e)
			case c.json:
				if err := json.NewEncoder(&p).Encode(e); err != nil {
					return err
				}
			default:
				if line, ok := formatter.Format(e); ok {
					p.event(line)
				}
			}
		}
		return write(os.Stdout, p.String())
	})
	if err == nil && c.json && !reading.Follow {
		return report(c, all, nil)
	}
	return ignoreBrokenPipe(err)
}
