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

func runFlags(cmd *cobra.Command, o *app.Options, detach *bool) {
	cmd.Flags().BoolVar(detach, "detach", false, "go on in the background, and return once the run is under way")
	cmd.Flags().BoolVar(&o.Wait, "wait", false, "stay up while a sprint waits for you, instead of exiting 3")
	cmd.Flags().BoolVar(&o.NoSandbox, "no-sandbox", false, "run the models' code unconfined; the receipts record it")
	cmd.Flags().Var((*journal.Cap)(&o.Caps.Run), "run-usd", "the run's budget, in all, over the fleet file's")
	cmd.Flags().Var((*journal.Cap)(&o.Caps.Sprint), "sprint-usd", "each sprint's budget, over the fleet file's")
	cmd.Flags().Var((*journal.Cap)(&o.Caps.Day), "day-usd", "the day's budget, for this run, over the fleet file's")
}

// ignore warns of the flags that were given, and have no effect.
func ignore(cmd *cobra.Command, why string, flags ...string) {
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
		Long: `Build a board (default board.yaml), from the commit that is checked out, on the branch
bob/RUN/integration. Your branches and files are never touched, and nothing is merged.
With --idea, the board is first planned and written, as by bob plan.`,
		Example: "  bob run --dry-run\n  bob run\n  bob run --detach --wait night.yaml\n  bob run --idea \"A command that counts the words in files\"",
		Args:    cobra.MaximumNArgs(1),
		RunE: c.with(func(ctx context.Context, a *app.App, args []string) error {
			o.Board = optional(args)
			plans := cmd.Flags().Changed("idea")
			if memory != nil && !plans {
				return app.Misuse("--memory is for --idea; a board names its own, under `memory`")
			} else if !plans {
				ignore(cmd, "without --idea", "force")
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
				plan, err := planned(ctx, a, app.PlanOptions{Out: o.Board, Memory: memory, Force: force, NoSandbox: o.NoSandbox, Cap: o.Caps.Run}, []string{idea})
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
				return c.left(ctx, a, id)
			}
			held, err := a.Start(ctx, o)
			if err != nil {
				return err
			}
			return c.drive(ctx, a, held, "")
		}),
	}
	runFlags(cmd, &o, &detach)
	cmd.Flags().StringVar(&o.Remote, "remote", "", "share the run with nodes, through this git `remote`: a name, URL or path")
	cmd.Flags().BoolVar(&dry, "dry-run", false, "check everything and show the plan; call no model")
	cmd.Flags().StringVar(&idea, "idea", "", "plan the board from this `idea`: text, a file, or - for standard input")
	cmd.Flags().StringArrayVar(&memory, "memory", nil, "with --idea, let the planner and the board recall from this `corpus`; repeatable")
	cmd.Flags().BoolVar(&force, "force", false, "with --idea, replace the board's file, and keep a backup")
	cmd.MarkFlagsMutuallyExclusive("dry-run", "detach")
	return c.reports(cmd)
}

func (c *cli) resume() *cobra.Command {
	var o app.Options
	var detach bool
	var cmd *cobra.Command
	cmd = &cobra.Command{
		Use:   "resume [RUN]",
		Short: "Go on with a run, change its board, or retry a sprint",
		Long: `Go on with a run. No recorded reply is paid for again. The fleet file is read anew, and every
model gets another chance. If the run is alive, it is told to retry what it has paused, or takes
the changed board or the retry at once.`,
		Example: "  bob resume\n  bob resume --run-usd 10\n  bob resume --board board.yaml\n  bob resume --retry parser",
		Args:    cobra.MaximumNArgs(1),
		RunE: c.opening(openToResume, func(ctx context.Context, a *app.App, args []string) error {
			id := optional(args)
			job := journal.JobKindOf(id)
			if job != "" {
				ignore(cmd, "on what is no run", "board", "retry", "sprint-usd", "day-usd")
			}
			switch s := (app.Spending{Cap: o.Caps.Run}); {
			case detach:
				if err := a.ResumeDetached(ctx, id, o); err != nil {
					return err
				}
				return c.left(ctx, a, id)
			case job == journal.ScreenJob:
				return c.screened(ctx, a, app.ScreenOptions{Spending: s}, o.Wait, func(s app.ScreenOptions) (app.Screened, error) { return a.ResumeScreen(ctx, id, s) })
			case job == journal.ResearchJob:
				return c.researched(&s, func() (research.Report, error) { return a.ResumeResearch(ctx, id, s) })
			}
			held, err := a.Resume(ctx, id, o)
			if err != nil {
				return err
			}
			if held != nil {
				return c.drive(ctx, a, held, id)
			}
			now, err := a.Status(ctx, id)
			if err != nil {
				return err
			}
			if now.Live {
				_ = show(os.Stderr, "The run is alive, and has your word.\n\n")
			}
			return report(c, now, statusText(id))
		}),
	}
	runFlags(cmd, &o, &detach)
	cmd.Flags().StringVar(&o.Board, "board", "", "take a changed board from this `file`")
	cmd.Flags().StringVar(&o.Retry, "retry", "", "try this `sprint` again: a failed one where it was, a stuck one afresh")
	return c.reports(cmd)
}

func openToResume(ctx context.Context, p app.Place, args []string) (*app.App, error) {
	if journal.JobKindOf(optional(args)) == journal.ResearchJob {
		return app.OpenFenced(ctx, p)
	}
	return app.Open(ctx, p)
}

// drive runs a run, shows its progress, and reports how it ended.
func (c *cli) drive(ctx context.Context, a *app.App, held *app.Held, named string) error {
	end, err := watched(ctx, a, held)
	if err != nil {
		return err
	}
	_ = show(os.Stderr, "\n")
	if err := report(c, end, statusText(named)); err != nil {
		return err
	}
	return exitOf(end.State)
}

func exitOf(s status.State) error {
	switch s {
	case status.Green:
		return nil
	case status.Failed:
		return exitFailed
	default:
		return exitWaiting
	}
}
