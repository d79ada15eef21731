package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"bob/internal/app"
	"bob/internal/base/usage"
	"bob/internal/job"
	"bob/internal/job/plan"
	"bob/internal/record/journal"
	"bob/internal/report/query"
	"bob/internal/report/status"
	"bob/internal/run/control"
	"bob/internal/workspace/home"
)

func addRunFlags(cmd *cobra.Command, o *control.Options, detach *bool) {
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
	var o control.Options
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
		Example: "  bob run --dry-run\n" +
			"  bob run\n" +
			"  bob run --detach --wait night.yaml\n" +
			"  bob run --idea \"A command that counts the words in files\"",
		Args: cobra.MaximumNArgs(1),
		RunE: c.withHome(func(ctx context.Context, h *home.Home, args []string) error {
			o.Board = optionalArg(args)
			plans := cmd.Flags().Changed("idea")
			if memory != nil && !plans {
				return usage.Error("--memory is for --idea; a board names its own, under `memory`")
			} else if !plans {
				warnIgnored(cmd, "without --idea", "force")
			}
			if dry && plans {
				return usage.Error("planning calls models, so --idea has no dry run; `bob plan` plans and builds nothing")
			} else if dry {
				result, err := control.Preview(ctx, h, o)
				if err != nil {
					return err
				}
				return report(c, result, previewText)
			}
			request := app.RunRequest{Options: o, Detach: detach}
			if plans {
				request.Plan = &plan.Options{Memory: memory, Force: force}
				request.OnPlanned = func(result plan.Result) { _ = show(os.Stderr, planText(result)+"\n") }
				if err := preparePlan(request.Plan, []string{idea}); err != nil {
					return err
				}
			}
			switch started, err := app.StartRun(ctx, h, request); {
			case err != nil:
				return err
			case started.UnfinishedPlan != nil:
				return c.reportPlan(*started.UnfinishedPlan)
			case started.DetachedID != "":
				return c.reportDetached(ctx, h, started.DetachedID)
			default:
				return c.runToEnd(ctx, h, started.Execution, "")
			}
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
	var o control.Options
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
		RunE: c.withOpenedHome(openToResume, func(ctx context.Context, h *home.Home, args []string) error {
			id := optionalArg(args)
			kind, isJob := app.JobKindOf(id)
			if isJob {
				warnIgnored(cmd, "because this is not a run", "board", "retry", "sprint-usd", "day-usd")
			}
			if detach {
				if err := app.ResumeDetached(ctx, h, id, o); err != nil {
					return err
				}
				return c.reportDetached(ctx, h, id)
			}
			if kind.Continues == job.ByResume {
				return c.resumers[kind.Name](ctx, h, id, o)
			}
			execution, err := control.Resume(ctx, h, id, o)
			if err != nil {
				return err
			}
			if execution != nil {
				return c.runToEnd(ctx, h, execution, id)
			}
			now, err := query.Status(ctx, h, id)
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

func openToResume(ctx context.Context, config home.Config, args []string) (*home.Home, error) {
	return app.OpenToResume(ctx, config, optionalArg(args))
}

// resumer continues a job in the foreground, and prints its result.
type resumer func(ctx context.Context, h *home.Home, id string, o control.Options) error

// onResume tells `bob resume` how to continue one kind of job.
func (c *cli) onResume(kind job.Kind, resume resumer) {
	if c.resumers == nil {
		c.resumers = map[journal.JobKind]resumer{}
	}
	c.resumers[kind.Name] = resume
}

// runToEnd executes a run, shows its progress, and reports how it ended.
func (c *cli) runToEnd(ctx context.Context, h *home.Home, execution *control.Execution, runArg string) error {
	end, err := runWithProgress(ctx, h, execution)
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
