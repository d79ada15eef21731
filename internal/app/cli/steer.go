package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"bob/internal/app"
	"bob/internal/base/text"
	"bob/internal/record/journal"
	"bob/internal/report/status"
)

func (c *cli) answer() *cobra.Command {
	var run string
	var overrule []string
	var note bool
	cmd := &cobra.Command{
		Use:     "answer SPRINT TEXT",
		Short:   "Answer a sprint that is waiting for you, or send one a note",
		Long:    "Answer a sprint that is waiting for you, whether or not the run is alive. A TEXT of - reads standard input.\nWith --note, any sprint that is not yet merged is sent the text, and its worker reads it at its next turn.",
		Example: "  bob answer parser \"Round down, always.\"\n  bob answer parser --overrule F2 \"Empty input is out of scope.\"\n  bob answer parser - < answer.txt\n  bob answer parser --note \"Accept upper-case units too.\"",
		Args:    cobra.MinimumNArgs(2),
		RunE: c.with(func(ctx context.Context, a *app.App, args []string) error {
			content := strings.Join(args[1:], " ")
			if journal.JobKindOf(args[0]) == journal.ScreenJob && strings.Contains(args[0], "/") {
				return consent(ctx, a, args[0], content)
			}
			if content == "-" {
				var err error
				content, err = text.Read(os.Stdin, 2*app.LongestAnswer)
				if err != nil && !errors.Is(err, text.ErrTooLong) { // which is refused below
					return err
				}
			}
			before, _ := a.Status(ctx, run) // an answer ends the halt; what fails here fails below too
			resume := strings.TrimSpace("bob resume "+run) + before.RaiseFlags()
			var live bool
			var err error
			did := "Answered."
			if note {
				live, err = a.Note(ctx, run, args[0], content)
				did = "Noted."
			} else {
				live, err = a.Answer(ctx, run, args[0], content, overrule)
			}
			switch {
			case err != nil:
				return err
			case slices.ContainsFunc(before.All(), func(s status.Sprint) bool { return s.ID == args[0] && s.WaitsFor == journal.BudgetSpent }):
				return show(os.Stdout, did+" But "+args[0]+" is out of budget, and no answer raises a budget. This does: "+resume+"\n")
			case live:
				return show(os.Stdout, did+" The run is alive, and goes on.\n")
			default:
				return show(os.Stdout, did+" Go on with: "+resume+"\n")
			}
		}),
	}
	cmd.Flags().StringVar(&run, "run", "", "the `run` (default the latest of this repository)")
	cmd.Flags().StringSliceVar(&overrule, "overrule", nil, "close these `findings` as declined, on your word")
	cmd.Flags().BoolVar(&note, "note", false, "send the text to a sprint that has not asked")
	cmd.MarkFlagsMutuallyExclusive("note", "overrule")
	return cmd
}

func (c *cli) stop() *cobra.Command {
	return &cobra.Command{
		Use:     "stop [RUN]",
		Short:   "Stop a run, so that it can be resumed",
		Long:    "Stop a run, or any other paid work by its id, as Ctrl-C does, and wait until it has stopped. Its work is kept.\nA call that it cuts off is in doubt, and is charged at its worst case.",
		Example: "  bob stop\n  bob stop 20260314-2130-k3vq",
		Args:    cobra.MaximumNArgs(1),
		RunE: c.with(func(ctx context.Context, a *app.App, args []string) error {
			before, _ := a.Receipts(ctx, optional(args)) // what fails here fails below too
			was, err := a.Stop(ctx, optional(args))
			switch {
			case err != nil:
				return err
			case was:
				if after, err := a.Receipts(ctx, optional(args)); err == nil && after.InDoubt > before.InDoubt {
					_ = show(os.Stdout, fmt.Sprintf("Calls that were cut off are in doubt, so they are charged at their worst case: %s.\n", after.InDoubt-before.InDoubt))
				}
				return show(os.Stdout, "Stopped. "+wayOn(optional(args))+"\n")
			default:
				return show(os.Stdout, "The run is not alive, so there is nothing to stop.\n")
			}
		}),
	}
}

func wayOn(id string) string {
	switch journal.JobKindOf(id) {
	case "", journal.ResearchJob, journal.ScreenJob:
		return "Go on with: " + strings.TrimSpace("bob resume "+id)
	case journal.ReviewJob:
		return "The same command begins it anew."
	default:
		return "The command that began it goes on with it."
	}
}
