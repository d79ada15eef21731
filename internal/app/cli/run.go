package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"bob/internal/app"
	"bob/internal/job/research"
	"bob/internal/record/journal"
	"bob/internal/report/status"
)

func addRunFlags(cmd *cobra.Command, o *app.Options, detach *bool) {
	cmd.Flags().BoolVar(detach, "detach", false, "continue in the background, and return once the run has started")
	cmd.Flags().BoolVar(&o.Wait, "wait", false, "keep running while a sprint waits for you, instead of exiting with 3")
	cmd.Flags().BoolVar(&o.NoSandbox, "no-sandbox", false, "run the models' code without the sandbox; the receipts record this")
	cmd.Flags().Var((*journal.Cap)(&o.Caps.Run), "run-usd", "the run's total budget (default the fleet's budget.run_usd)")
	cmd.Flags().Var((*journal.Cap)(&o.Caps.Sprint), "sprint-usd", "each sprint's budget (default the fleet's budget.sprint_usd)")
	cmd.Flags().Var((*journal.Cap)(&o.Caps.Day), "day-usd", "the daily budget that this run keeps to (default the fleet's budget.day_usd)")
}

// warnIgnored prints a warning for each of the flags that was given, saying that it has no effect.
func warnIgnored(cmd *cobra.Command, why string, flags ...string) {
	for _, name := range flags {
		if cmd.Flags().Changed(name) {
			_ = show(os.Stderr, "bob: --"+name+" has no effect "+why+"\n")
		}
	}
}

func (c *cli) run() *cobra.Command {
	var o app.Options
	var dry, force, detach bool
	var idea string
	var memory []string
	var cmd *cobra.Command
	cmd = &cobra.Command{
		Use:   "run [BOARD]",
		Short: "Build a board, on a branch of its own",
		Long: `Build a board (default board.yaml), starting from the commit that is checked out. The result is the
branch bob/RUN/integration. Your own branches and files are not changed, and nothing is merged.
With --idea, the board is first planned and written, as by bob plan.`,
		Example: "  bob run --dry-run\n  bob run\n  bob run --detach --wait night.yaml\n  bob run --idea \"A command that counts the words in files\"",
		Args:    cobra.MaximumNArgs(1),
		RunE: c.withApp(func(ctx context.Context, a *app.App, args []string) error {
			o.Board = optionalArg(args)
			plans := cmd.Flags().Changed("idea")
			if memory != nil && !plans {
				return app.Misuse("--memory is for --idea; a board names its own, under `memory`")
			} else if !plans {
				warnIgnored(cmd, "without --idea", "force")
			}
			if dry && plans {
				return app.Misuse("planning calls models, so --idea has no dry run; `bob plan` plans and builds nothing")
			} else if dry {
				preview, err := a.Preview(ctx, o)
				if err != nil {
					return err
				}
				return report(c, preview, previewText)
			}
			if plans {
				if err := a.MayRun(ctx, o, memory); err != nil {
					return err
				}
				plan, err := planIdea(ctx, a, app.PlanOptions{Out: o.Board, Memory: memory, Force: force, NoSandbox: o.NoSandbox, Cap: o.Caps.Run}, []string{idea})
				if err != nil {
					return err
				} else if plan.State != app.PlanReady {
					return c.reportPlan(plan)
				}
				_ = show(os.Stderr, planText(plan)+"\n")
				o.Board = plan.File
				o.Planned = true
			}
			if detach {
				id, err := a.StartDetached(ctx, o)
				if err != nil {
					return err
				}
				return c.reportDetached(ctx, a, id)
			}
			held, err := a.Start(ctx, o)
			if err != nil {
				return err
			}
			return c.runToEnd(ctx, a, held, "")
		}),
	}
	addRunFlags(cmd, &o, &detach)
	cmd.Flags().StringVar(&o.Remote, "remote", "", "share the run with nodes, through this git `remote`: a name, URL or path")
	cmd.Flags().BoolVar(&dry, "dry-run", false, "check everything and show the plan; call no model")
	cmd.Flags().StringVar(&idea, "idea", "", "plan the board from this `idea`: text, a file, or - for standard input")
	cmd.Flags().StringArrayVar(&memory, "memory", nil, "with --idea, let the planner and the board search this memory `corpus`; repeatable")
	cmd.Flags().BoolVar(&force, "force", false, "with --idea, replace the board's file, and keep a backup")
	cmd.MarkFlagsMutuallyExclusive("dry-run", "detach")
	return c.withJSONFlag(cmd)
}

func (c *cli) resume() *cobra.Command {
	var o app.Options
	var detach bool
	var cmd *cobra.Command
	cmd = &cobra.Command{
		Use:   "resume [RUN]",
		Short: "Continue a run, change its board, or retry a sprint",
		Long: `Continue a run that stopped, crashed or was waiting. No recorded reply is paid for again. The fleet
file is read again, and models that had failed get another chance. If the run is still running,
it retries what it had paused, and takes up --board or --retry at once.`,
		Example: "  bob resume\n  bob resume --run-usd 10\n  bob resume --board board.yaml\n  bob resume --retry parser",
		Args:    cobra.MaximumNArgs(1),
		RunE: c.withOpenedApp(openToResume, func(ctx context.Context, a *app.App, args []string) error {
			id := optionalArg(args)
			job := journal.JobKindOf(id)
			if job != "" {
				warnIgnored(cmd, "because this is not a run", "board", "retry", "sprint-usd", "day-usd")
			}
			switch s := (app.Spending{Cap: o.Caps.Run}); {
			case detach:
				if err := a.ResumeDetached(ctx, id, o); err != nil {
					return err
				}
				return c.reportDetached(ctx, a, id)
			case job == journal.ScreenJob:
				return c.runScreen(ctx, a, app.ScreenOptions{Spending: s}, o.Wait, func(s app.ScreenOptions) (app.Screened, error) { return a.ResumeScreen(ctx, id, s) })
			case job == journal.ResearchJob:
				return c.runResearch(&s, func() (research.Report, error) { return a.ResumeResearch(ctx, id, s) })
			}
			held, err := a.Resume(ctx, id, o)
			if err != nil {
				return err
			}
			if held != nil {
				return c.runToEnd(ctx, a, held, id)
			}
			now, err := a.Status(ctx, id)
			if err != nil {
				return err
			}
			if now.Live {
				_ = show(os.Stderr, "The run is still running, and has received your request.\n\n")
			}
			return report(c, now, statusText(id))
		}),
	}
	addRunFlags(cmd, &o, &detach)
	cmd.Flags().StringVar(&o.Board, "board", "", "replace the run's board with this `file`")
	cmd.Flags().StringVar(&o.Retry, "retry", "", "try this `sprint` again: a failed one keeps its work, a stuck one starts over")
	return c.withJSONFlag(cmd)
}

func openToResume(ctx context.Context, p app.Place, args []string) (*app.App, error) {
	if journal.JobKindOf(optionalArg(args)) == journal.ResearchJob {
		return app.OpenFenced(ctx, p)
	}
	return app.Open(ctx, p)
}

// runToEnd executes a run, shows its progress, and reports how it ended.
func (c *cli) runToEnd(ctx context.Context, a *app.App, held *app.Held, runArg string) error {
	end, err := runWithProgress(ctx, a, held)
	if err != nil {
		return err
	}
	_ = show(os.Stderr, "\n")
	if err := report(c, end, statusText(runArg)); err != nil {
		return err
	}
	return exitCodeFor(end.State)
}

func exitCodeFor(s status.State) error {
	switch s {
	case status.Green:
		return nil
	case status.Failed:
		return exitFailed
	default:
		return exitWaiting
	}
}
