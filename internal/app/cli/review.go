package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"bob/internal/base/text"
	"bob/internal/base/usage"
	"bob/internal/job/review"
	"bob/internal/record/journal"
	"bob/internal/report/eventlog"
	"bob/internal/run/gate"
	"bob/internal/workspace/home"
)

func (c *cli) review() *cobra.Command {
	var o review.Options
	var sarif bool
	cmd := &cobra.Command{
		Use:   "review [RANGE]",
		Short: "Run the gates and the audit on any branch, and change nothing",
		Long: `Run the gates and the audit on committed work, by a person or by another agent. It needs no board,
and changes nothing. RANGE is BASE..HEAD, or one branch; the default is what HEAD adds to the main
branch. The exit code is 1 if anything is found, and 3 if the audit could not be finished.`,
		Example: "  bob review\n  bob review main..feature --sarif > bob.sarif\n  bob review HEAD~3.. --no-audit --test 'make test'",
		Args:    cobra.MaximumNArgs(1),
		RunE: c.withHome(func(ctx context.Context, h *home.Home, args []string) error {
			if o.Timeout < 0 {
				return errNegativeTimeout
			}
			o.Range = optionalArg(args)
			o.OnEvent = printEvents(&eventlog.Formatter{})
			r, err := review.Run(ctx, h, o)
			// Exit code 1 would mean that something was found.
			if errors.Is(err, context.Canceled) && r.ID != "" {
				_ = show(os.Stderr, "The review was stopped. What it cost: bob receipts "+r.ID+"\n")
				return exitWaiting
			} else if err != nil {
				return err
			}
			if sarif {
				err = printJSON(r.SARIF())
			} else {
				err = report(c, r, reviewText)
			}
			switch {
			case err != nil:
				return err
			case len(r.Findings) > 0:
				return exitFailed
			case r.Unaudited != "":
				return exitWaiting
			}
			return nil
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Commands.Test, "test", "", "the `command` that runs the suite (default from the base's bob.yaml, or detected)")
	flags.StringVar(&o.Commands.Setup, "setup", "", "the `command` that installs dependencies; only this command has the network")
	flags.StringVar(&o.Commands.TestReport, "test-report", "", "the JUnit XML `files` that --test writes")
	flags.StringVar((*string)(&o.Sprint.Kind), "kind", "",
		"the `kind` of change: feature (which must bring a test that fails first), refactor, tests or docs")
	flags.StringArrayVar(&o.Sprint.ChangesTests, "changes-tests", nil, "an existing `test`, or file of tests, that may change; repeatable")
	flags.StringArrayVar(&o.Sprint.Exempt, "exempt", nil, "a `glob` of files that may be large or look like secrets; repeatable")
	flags.StringSliceVar(&o.Authors, "author-family", nil, "the `family` of a model that wrote it, which then may not judge it; repeatable")
	flags.BoolVar(&o.NoAudit, "no-audit", false, "run only the gates: no model, key or fleet")
	flags.BoolVar(&o.NoSandbox, "no-sandbox", false, "run the branch's code without the sandbox")
	flags.DurationVar(&o.Timeout, "timeout", 0, "how long one command may run (default limits.command, or 20m)")
	addBudgetFlag(cmd, &o.Cap)
	flags.BoolVar(&sarif, "sarif", false, "print SARIF 2.1.0")
	c.withJSONFlag(cmd).MarkFlagsMutuallyExclusive("json", "sarif")
	return cmd
}

const errNegativeTimeout = usage.Error("--timeout must not be negative; give a time such as 10m")

func reviewText(r review.Report) string {
	var p page
	verdict := paint(eventlog.Good, "nothing found")
	if len(r.Findings) > 0 {
		verdict = paint(eventlog.Bad, text.Count(len(r.Findings), "finding"))
	} else if r.Unaudited != "" {
		verdict = paint(eventlog.Warning, "not finished")
	}
	title := fmt.Sprintf("Review of %s..%s (%s):", text.ShortCommit(r.Base), text.ShortCommit(r.Head), text.Count(r.Commits, "commit"))
	p.linef("%s %s", bold.Render(title), verdict)

	p.heading("Gates, with: " + text.Line(r.Test, 200))
	p.linef("  The commands are from %s.", text.Line(r.CommandsFrom, 200))
	var rows [][]string
	for _, c := range r.Checks {
		first, _, _ := strings.Cut(c.Detail, "\n")
		mark := checkMark(c.Passed, c.NotApplicable)
		if note, isNote := strings.CutPrefix(first, "note: "); isNote && c.NotApplicable {
			mark = paint(eventlog.Bad, "NOTE")
			first = note
		}
		rows = append(rows, []string{mark, string(c.Gate), text.Line(first, 160)})
	}
	p.table(rows)
	for _, m := range r.Survivors {
		p.linef("  The change's tests did not notice %s", text.Line(m.String(), 300))
	}
	p.unguarded(r.Unguarded)

	p.heading("Audit")
	switch {
	case r.Unaudited != "":
		p.quote("  ", r.Unaudited)
	case len(r.Critics) == 0:
		p.linef("  None was asked for.")
	default:
		p.linef("  By %s.", text.Line(modelsCell(r.Critics), 300))
	}
	if r.Unaudited != "" || len(r.Critics) > 0 {
		p.linef("  %s · bob receipts %s", billText(r.Bill), r.ID)
	}
	for _, f := range r.Findings {
		where := f.File
		if f.Line > 0 {
			where += fmt.Sprint(":", f.Line)
		}
		p.heading(text.Line(fmt.Sprintf("%s (%s, %s) %s", f.ID, f.Rule, f.Severity, where), 300))
		p.quote("  ", f.Problem)
		if f.Reproduced != "" {
			p.linef("  Its repro (%s):", f.Reproduced)
			p.quote("  ", f.Repro+"\n"+f.Output)
		}
		if flag := allowingFlag(journal.Gate(f.Rule), f.Problem); flag != "" {
			p.linef("  If that is intended, allow it with %s.", flag)
		}
	}
	return p.String()
}

// allowingFlag returns the flag with which the user can allow what a gate refused, or "" if there is none.
func allowingFlag(g journal.Gate, problem string) string {
	// The suite gate reports a removed test.
	if strings.Contains(problem, gate.OldTestsRule) {
		g = journal.GateOldTests
	}
	return allowingFlags[g]
}

// allowingFlags gives, for a gate, the flag with which the user allows what that gate refuses.
var allowingFlags = map[journal.Gate]string{
	journal.GateOldTests: "--changes-tests",
	journal.GateHazard:   "--exempt",
	journal.GateRed:      "--kind refactor",
}

func checkMark(passed, notApplicable bool) string {
	switch {
	case notApplicable:
		return paint(eventlog.Quiet, "not applicable")
	case passed:
		return paint(eventlog.Good, "ok")
	}
	return paint(eventlog.Bad, "FAILED")
}
