package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"

	"bob/internal/base/text"
	"bob/internal/base/usage"
	"bob/internal/evidence/screen"
	"bob/internal/job"
	screenjob "bob/internal/job/screen"
	"bob/internal/record/journal"
	"bob/internal/report/eventlog"
	"bob/internal/run/control"
	"bob/internal/workspace/home"
)

func (c *cli) screen() *cobra.Command {
	c.onResume(screenjob.JobKind(), func(ctx context.Context, h *home.Home, id string, o control.Options) error {
		resume := func(o screenjob.Options) (screenjob.Result, error) { return screenjob.Resume(ctx, h, id, o) }
		return c.runScreen(ctx, h, screenjob.Options{Settings: job.Settings{Cap: o.Caps.Run}}, o.Wait, resume)
	})
	var o screenjob.Options
	var size string
	var wait bool
	cmd := &cobra.Command{
		Use:   "screen GOAL",
		Short: "Reach a goal in a browser or a desktop program, checking every action first",
		Long: `Have a model operate a web page in a fresh Chromium, or a program on an X11 display. bob checks each
action by fixed rules, and a model of another family judges from the screen whether the goal is met.
Risky actions wait for your approval unless --permit names them: paying, deleting, sending, uploading,
downloading, typing passwords, and acting on a target that bob cannot identify ("blind").

The exit code is 1 if the goal was not reached, and 3 if it needs you or was stopped. To continue,
repeat the command or use bob resume ID.`,
		Example: `  bob screen "Turn on dark mode" --url http://localhost:3000 --dry-run
  bob screen "Sign in as ada, and find my plan" --url https://example.com --secret PASS --permit password,send
  bob screen "Work out 6 times 7" --window XCalc --permit blind`,
		Args: cobra.MinimumNArgs(1),
		RunE: c.withHome(func(ctx context.Context, h *home.Home, args []string) error {
			width, height, _ := strings.Cut(strings.ToLower(size), "x")
			// A size that is not a number becomes 0, which is refused as too small.
			o.Width, _ = strconv.Atoi(width)
			o.Height, _ = strconv.Atoi(height)
			o.Goal = strings.Join(args, " ")
			return c.runScreen(ctx, h, o, wait, func(o screenjob.Options) (screenjob.Result, error) { return screenjob.Run(ctx, h, o) })
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&o.URL, "url", "", "the first `page`, whose origin is allowed")
	flags.StringSliceVar(&o.Allow, "allow", nil, "also allow this `origin`, such as https://*.example.com; repeatable")
	flags.StringSliceVar(&o.Windows, "window", nil, "use the X11 windows of this `class`, in place of a browser; repeatable")
	flags.StringVar(&o.Display, "display", "", "the X11 `display` (default $DISPLAY)")
	flags.StringSliceVar(&o.Permit, "permit", nil, "do not ask before these `risks`: pay, delete, send, upload, download, password, blind")
	flags.StringSliceVar(&o.Secrets, "secret", nil, "let the model type the variable of this `name`, without seeing it; repeatable")
	flags.StringArrayVar(&o.Uploads, "upload", nil, "let the model give a page this `file`; repeatable")
	flags.BoolVar(&o.VisionOnly, "by-eye", false, "have the vision model find every point, even where the page's accessibility tree could")
	flags.StringVar(&size, "size", "1280x800", "the browser's `WIDTHxHEIGHT`")
	flags.Float64Var(&o.Scale, "scale", 1, "the browser's display scaling")
	flags.IntVar(&o.Actions, "max-actions", screen.DefaultMaxActions, "the maximum number of actions")
	flags.IntVar(&o.PerMinute, "per-minute", screen.DefaultActionsPerMinute, "the maximum number of actions per minute")
	flags.BoolVar(&o.DryRun, "dry-run", false, "choose and check each action, but perform none")
	flags.BoolVar(&wait, "wait", false, "keep running while an action waits for you, as on a terminal, instead of exiting with 3")
	addBudgetFlag(cmd, &o.Cap)
	return c.withJSONFlag(cmd)
}

func (c *cli) runScreen(ctx context.Context, h *home.Home, o screenjob.Options, wait bool,
	do func(screenjob.Options) (screenjob.Result, error),
) error {
	if terminal := isInteractive(); terminal || wait {
		o.OnApprovalNeeded = approvalPrompt(ctx, h, terminal)
	}
	// A screen task draws no bar, so there is nothing to clear.
	showProgress(&o.Settings)
	r, err := do(o)
	if err != nil {
		return err
	}
	switch err := report(c, r, screenText); {
	case err != nil:
		return err
	case r.Interrupted != "":
		return exitWaiting
	case r.Outcome == journal.GoalMissed:
		return exitFailed
	}
	return nil
}

// approvalPrompt returns a function that tells the user how to approve a step. On a terminal the next line is
// the answer, and lines typed while nothing was asked are dropped.
func approvalPrompt(ctx context.Context, h *home.Home, terminal bool) func(string, journal.ScreenStep) {
	var asked atomic.Pointer[string]
	if terminal {
		go func() {
			for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
				if step := asked.Swap(nil); step != nil {
					if err := answerStep(ctx, h, *step, lines.Text()); err != nil {
						asked.CompareAndSwap(nil, step)
						_ = show(os.Stderr, err.Error()+"\n")
					}
				}
			}
		}()
	}
	return func(id string, step journal.ScreenStep) {
		name := fmt.Sprint(id, "/", step.N)
		where := text.Line(cmp.Or(step.Address, "the desktop"), 200)
		screenshot := filepath.Join(h.ScreenDir(id), step.Before)
		prompt := fmt.Sprintf("May bob %s, at %s?\n  The screen: %s\n  Say yes or no", step.Says, where, screenshot)
		asked.Store(&name)
		if terminal {
			prompt += " here,"
		}
		_ = show(os.Stderr, prompt+" in the dashboard, or with: bob answer "+name+" yes\n")
	}
}

// answerStep approves or refuses the step that name gives as ID/N.
func answerStep(ctx context.Context, h *home.Home, name, word string) error {
	id, n, _ := strings.Cut(name, "/")
	step, err := strconv.Atoi(n)
	yes, known := map[string]bool{"yes": true, "y": true, "no": false, "n": false}[strings.ToLower(strings.TrimSpace(word))]
	if err != nil || !known {
		return usage.Error("answer a step with yes or no, as in: bob answer " + id + "/3 yes")
	}
	return screenjob.Consent(ctx, h, id, step, yes)
}

func screenText(r screenjob.Result) string {
	var p page
	p.linef("%s", bold.Render(text.Line(r.Task.Goal, 400)))
	switch r.Outcome {
	case journal.GoalReached:
		p.linef("\n%s %s\n%s found on the screen:", paint(eventlog.Good, "Done."), r.Summary, r.Judge.Model)
		p.quote("  ", r.Quote)
	case journal.GoalMissed:
		p.linef("\n%s %s", paint(eventlog.Bad, "Not done:"), r.Reason)
	case journal.DryRunEnded:
		p.linef("\nA dry run: %s.", r.Reason)
	default:
		// The last lines of the page say why the task is not finished.
	}
	counts := map[journal.StepState]int{}
	for _, step := range r.Steps {
		counts[step.State]++
		if step.State == journal.StepInDoubt {
			p.linef("%s step %d, %s", paint(eventlog.Warning, "It is not known whether this took effect:"), step.N, step.Says)
		}
	}
	tally := fmt.Sprintf("%d confirmed, %d failed, %d refused",
		counts[journal.StepConfirmed], counts[journal.StepFailed], counts[journal.StepRefused])
	if n := counts[journal.StepInDoubt]; n > 0 {
		tally += fmt.Sprintf(", %d in doubt", n)
	}
	if n := counts[journal.StepWaiting] + counts[journal.StepDry]; n > 0 {
		tally += fmt.Sprintf(", %d not performed", n)
	}
	p.linef("\n%s: %s · %s · bob receipts %s", text.Count(len(r.Steps), "step"), tally, costText(r.Metered, r.InDoubt), r.ID)
	p.linef("`bob serve` shows the trace. Screenshots and downloads are in %s", text.Line(r.Folder, 1000))
	p.unfinished(r.Interrupted)
	return p.String()
}
