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
	"bob/internal/job"
	screenjob "bob/internal/job/screen"
	"bob/internal/record/journal"
	"bob/internal/report/query"
	"bob/internal/report/status"
	"bob/internal/run/control"
	"bob/internal/run/lifecycle"
	"bob/internal/workspace/home"
)

func (c *cli) answer() *cobra.Command {
	var run string
	var overrule []string
	var note bool
	cmd := &cobra.Command{
		Use:   "answer SPRINT TEXT",
		Short: "Answer a sprint that is waiting for you, or send one a note",
		Long: `Answer a sprint that is waiting for you, whether or not the run is still running.
TEXT may be - for standard input. With --note, the text goes to a sprint that has not asked and
is not yet merged, and its worker reads it at its next turn.`,
		Example: `  bob answer parser "Round down, always."
  bob answer parser --overrule F2 "Empty input is out of scope."
  bob answer parser - < answer.txt
  bob answer parser --note "Accept upper-case units too."`,
		Args: cobra.MinimumNArgs(2),
		RunE: c.withHome(func(ctx context.Context, h *home.Home, args []string) error {
			content := strings.Join(args[1:], " ")
			if screenjob.IsStepName(args[0]) {
				return answerStep(ctx, h, args[0], content)
			}
			if content == "-" {
				var err error
				content, err = text.Read(os.Stdin, 2*control.MaxAnswerBytes)
				// An answer that is too long is refused below, with a better message.
				if err != nil && !errors.Is(err, text.ErrTooLong) {
					return err
				}
			}
			// The status is read first because the answer ends the halt. An error here recurs below.
			before, _ := query.Status(ctx, h, run)
			resume := strings.TrimSpace("bob resume "+run) + before.RaiseFlags()
			var live bool
			var err error
			did := "Answered."
			if note {
				live, err = control.Note(ctx, h, run, args[0], content)
				did = "Noted."
			} else {
				live, err = control.Answer(ctx, h, run, args[0], content, overrule)
			}
			outOfBudget := slices.ContainsFunc(before.All(), func(s status.Sprint) bool {
				return s.ID == args[0] && s.WaitsFor == journal.BudgetSpent
			})
			switch {
			case err != nil:
				return err
			case outOfBudget:
				return show(os.Stdout, did+" But "+args[0]+" is out of budget, and an answer does not raise it. To do that: "+resume+"\n")
			case live:
				return show(os.Stdout, did+" The run is still running, and will continue.\n")
			default:
				return show(os.Stdout, did+" Continue with: "+resume+"\n")
			}
		}),
	}
	cmd.Flags().StringVar(&run, "run", "", "the `run` (default the latest of this repository)")
	cmd.Flags().StringSliceVar(&overrule, "overrule", nil, "dismiss these `findings` of the critic, by id")
	cmd.Flags().BoolVar(&note, "note", false, "send the text to a sprint that has not asked")
	cmd.MarkFlagsMutuallyExclusive("note", "overrule")
	return cmd
}

func (c *cli) stop() *cobra.Command {
	return &cobra.Command{
		Use:   "stop [RUN]",
		Short: "Stop a run, so that it can be resumed",
		Long: `Stop a run, or any other paid command by its id, as Ctrl-C does, and wait until it has stopped.
Its work is kept. A model call that is cut off is charged at its highest possible cost, because
the provider has not said what it cost.`,
		Example: "  bob stop\n  bob stop 20260314-2130-k3vq",
		Args:    cobra.MaximumNArgs(1),
		RunE: c.withHome(func(ctx context.Context, h *home.Home, args []string) error {
			// An error here recurs below.
			before, _ := query.Receipts(ctx, h, optionalArg(args))
			was, err := lifecycle.Stop(ctx, h, optionalArg(args))
			switch {
			case err != nil:
				return err
			case was:
				if after, err := query.Receipts(ctx, h, optionalArg(args)); err == nil && after.InDoubt > before.InDoubt {
					_ = show(os.Stdout, fmt.Sprintf("Calls that were cut off are in doubt, so they are charged at their worst case: %s.\n",
						after.InDoubt-before.InDoubt))
				}
				return show(os.Stdout, "Stopped. "+howToContinue(optionalArg(args))+"\n")
			default:
				return show(os.Stdout, "The run is not running, so there is nothing to stop.\n")
			}
		}),
	}
}

// howToContinue tells the user how to continue a run or a job that was stopped.
func howToContinue(id string) string {
	switch kind, isJob := app.JobKindOf(id); {
	case !isJob || kind.Continues == job.ByResume:
		return "Continue with: " + strings.TrimSpace("bob resume "+id)
	case kind.Continues == job.Never:
		return "Repeat the command to start again."
	default:
		return "Repeat the command to continue."
	}
}
