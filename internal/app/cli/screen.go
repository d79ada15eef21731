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

	"bob/internal/app"
	"bob/internal/base/text"
	"bob/internal/evidence/screen"
	"bob/internal/record/journal"
	"bob/internal/report/eventlog"
)

func (c *cli) screen() *cobra.Command {
	var o app.ScreenOptions
	var size string
	var wait bool
	cmd := &cobra.Command{
		Use:   "screen GOAL",
		Short: "Reach a goal in a browser or on a desktop, with a gate before every action",
		Long: `Operate a web page in a fresh Chromium, or a program on an X11 display. A gate with no model in
it checks each action, and another family judges the goal by what the screen shows.
Paying, deleting, sending, uploading, downloading, passwords, and targets that the gate cannot
read wait for you, unless --permit names them.
The exit code is 1 if the goal was not reached, and 3 if it needs you or was stopped: the same
command, or bob resume ID, then goes on.`,
		Example: `  bob screen "Turn on dark mode" --url http://localhost:3000 --dry-run
  bob screen "Sign in as ada, and find my plan" --url https://example.com --secret PASS --permit password,send
  bob screen "Work out 6 times 7" --window XCalc --permit blind`,
		Args: cobra.MinimumNArgs(1),
		RunE: c.with(func(ctx context.Context, a *app.App, args []string) error {
			width, height, _ := strings.Cut(strings.ToLower(size), "x")
			o.Width, _ = strconv.Atoi(width) // what is no number is refused as too small
			o.Height, _ = strconv.Atoi(height)
			o.Goal = strings.Join(args, " ")
			return c.screened(ctx, a, o, wait, func(o app.ScreenOptions) (app.Screened, error) { return a.Screen(ctx, o) })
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
	flags.BoolVar(&o.VisionOnly, "by-eye", false, "have the vision model find every point, also where the page's tree could")
	flags.StringVar(&size, "size", "1280x800", "the browser's `WIDTHxHEIGHT`")
	flags.Float64Var(&o.Scale, "scale", 1, "the browser's display scaling")
	flags.IntVar(&o.Actions, "max-actions", screen.DefaultMaxActions, "the most actions to give")
	flags.IntVar(&o.PerMinute, "per-minute", screen.DefaultActionsPerMinute, "the most actions in a minute")
	flags.BoolVar(&o.DryRun, "dry-run", false, "decide and gate each action, and give none")
	flags.BoolVar(&wait, "wait", false, "stay up while an action waits for you, as on a terminal, instead of exiting 3")
	spendingFlag(cmd, &o.Cap)
	return c.reports(cmd)
}

func (c *cli) screened(ctx context.Context, a *app.App, o app.ScreenOptions, wait bool, do func(app.ScreenOptions) (app.Screened, error)) error {
	if terminal := canAsk(); terminal || wait {
		o.Asking = consenter(ctx, a, terminal)
	}
	metering(&o.Spending) // it has no bar to clear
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

// consenter says how to answer. On a terminal it takes the next line, and drops those typed while nothing was asked.
func consenter(ctx context.Context, a *app.App, terminal bool) func(string, journal.ScreenStep) {
	var asked atomic.Pointer[string]
	if terminal {
		go func() {
			for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
				if step := asked.Swap(nil); step != nil {
					if err := consent(ctx, a, *step, lines.Text()); err != nil {
						asked.CompareAndSwap(nil, step)
						_ = show(os.Stderr, err.Error()+"\n")
					}
				}
			}
		}()
	}
	return func(id string, step journal.ScreenStep) {
		name := fmt.Sprint(id, "/", step.N)
		text := fmt.Sprintf("May bob %s, at %s?\n  The screen: %s\n  Say yes or no", step.Says, text.Line(cmp.Or(step.Address, "the desktop"), 200), filepath.Join(a.ScreenDir(id), step.Before))
		asked.Store(&name)
		if terminal {
			text += " here,"
		}
		_ = show(os.Stderr, text+" in the dashboard, or with: bob answer "+name+" yes\n")
	}
}

// consent answers a step that is named as ID/N.
func consent(ctx context.Context, a *app.App, name, word string) error {
	id, n, _ := strings.Cut(name, "/")
	step, err := strconv.Atoi(n)
	yes, known := map[string]bool{"yes": true, "y": true, "no": false, "n": false}[strings.ToLower(strings.TrimSpace(word))]
	if err != nil || !known {
		return app.Misuse("answer a step with yes or no, as in: bob answer " + id + "/3 yes")
	}
	return a.Consent(ctx, id, step, yes)
}

func screenText(r app.Screened) string {
	var p page
	p.linef("%s", bold.Render(text.Line(r.Errand.Goal, 400)))
	switch r.Outcome {
	case journal.GoalReached:
		p.linef("\n%s %s\n%s found on the screen:", paint(eventlog.Good, "Done."), r.Summary, r.Judge.Model)
		p.quote("  ", r.Quote)
	case journal.GoalMissed:
		p.linef("\n%s %s", paint(eventlog.Bad, "Not done:"), r.Reason)
	case journal.DryRunEnded:
		p.linef("\nA dry run: %s.", r.Reason)
	default: // the last lines say why it is not finished
	}
	counts := map[journal.StepState]int{}
	for _, step := range r.Steps {
		counts[step.State]++
		if step.State == journal.StepInDoubt {
			p.linef("%s step %d, %s", paint(eventlog.Warning, "It is not known whether this took effect:"), step.N, step.Says)
		}
	}
	tally := fmt.Sprintf("%d confirmed, %d failed, %d refused", counts[journal.StepConfirmed], counts[journal.StepFailed], counts[journal.StepRefused])
	if n := counts[journal.StepInDoubt]; n > 0 {
		tally += fmt.Sprintf(", %d in doubt", n)
	}
	if n := counts[journal.StepWaiting] + counts[journal.StepDry]; n > 0 {
		tally += fmt.Sprintf(", %d not given", n)
	}
	p.linef("\n%s: %s · %s · bob receipts %s", text.Count(len(r.Steps), "step"), tally, cost(r.Metered, r.InDoubt), r.ID)
	p.linef("`bob serve` shows the trace. Screenshots and downloads are in %s", text.Line(r.Folder, 1000))
	p.unfinished(r.Interrupted)
	return p.String()
}
