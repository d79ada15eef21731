package cli

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"bob/internal/base/text"
	"bob/internal/base/usage"
	"bob/internal/job/recheck"
	"bob/internal/report/eventlog"
	"bob/internal/workspace/home"
)

func (c *cli) recheck() *cobra.Command {
	var o recheck.Options
	var export string
	cmd := &cobra.Command{
		Use:   "recheck [RUN]",
		Short: "Confirm a run from its record and its branch, with no model and no key",
		Long: `Run the gates of a finished run again, check the rules on model families and frontier models, and
add up the bill. It also lists what cannot be checked again. The exit code is 0 only if the run is
green and every check passes. The board's commands run in the sandbox, and setup has the network.`,
		Example: "  bob recheck\n" +
			"  bob recheck --export run.jsonl     # for someone else, who then runs:\n" +
			"  bob recheck --record run.jsonl --digest DIGEST",
		Args: cobra.MaximumNArgs(1),
		RunE: c.withHome(func(ctx context.Context, h *home.Home, args []string) error {
			o.Run = optionalArg(args)
			if export != "" {
				return exportRecord(ctx, h, o.Run, export)
			}
			if o.Timeout < 0 {
				return errNegativeTimeout
			}
			if o.Run != "" && o.Record != "" {
				return usage.Error("give a run or --record, not both")
			}
			o.OnCheck = func(check recheck.Check) {
				_ = show(os.Stderr, paint(eventlog.Quiet, "checked "+checkTitle(check))+"\n")
			}
			r, err := recheck.Run(ctx, h, o)
			if err != nil {
				return err
			}
			if err := report(c, r, recheckText); err != nil || r.Confirmed {
				return err
			}
			return exitFailed
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&export, "export", "", "only write the run's record to this `file`")
	flags.StringVar(&o.Record, "record", "", "check the record in this `file`, and not a run of this machine")
	flags.StringVar(&o.Digest, "digest", "", "the `digest` that the record must have, from the run's receipts")
	flags.StringVar(&o.Branch, "branch", "", "the `branch` to check (default bob/RUN/integration, here or at origin)")
	flags.StringArrayVar(&o.Corpora, "corpus", nil, "your copy of a corpus `folder` that the tests read; repeatable")
	flags.BoolVar(&o.NoSandbox, "no-sandbox", false, "run the branch's code and the record's commands without the sandbox")
	flags.DurationVar(&o.Timeout, "timeout", 0, "how long one command may run (default 20m)")
	c.withJSONFlag(cmd)
	for _, other := range []string{"record", "digest", "branch", "json"} {
		cmd.MarkFlagsMutuallyExclusive("export", other)
	}
	return cmd
}

func exportRecord(ctx context.Context, h *home.Home, run, path string) error {
	record, err := recheck.LoadRecord(ctx, h, run)
	if err != nil {
		return err
	}
	var content bytes.Buffer
	if err := record.Write(&content); err != nil {
		return err
	}
	if old, err := os.Open(path); err == nil {
		defer old.Close()
		if info, err := old.Stat(); err == nil && info.Size() > 0 && !recheck.IsRecord(old) {
			return usage.Error(path + " already exists, and is not a record; name another file")
		}
	}
	if err := os.WriteFile(path, content.Bytes(), 0o600); err != nil {
		return err
	}
	return show(os.Stderr, fmt.Sprintf("Wrote the record of run %s. With it and the branch, anyone can run:\n"+
		"  bob recheck --record %s --digest %s\n", record.Run, text.ShellQuote(path), record.Digest))
}

func checkTitle(c recheck.Check) string {
	return text.Line(strings.TrimPrefix(c.Sprint+": "+c.What, ": "), 100)
}

func recheckText(r recheck.Report) string {
	var p page
	verdict := paint(eventlog.Good, "confirmed")
	if !r.Confirmed {
		verdict = paint(eventlog.Bad, "NOT confirmed")
	}
	p.linef("%s %s\n", bold.Render("Run "+text.Line(r.Run, 100)+":"), verdict)
	var rows [][]string
	for _, c := range r.Checks {
		first, _, _ := strings.Cut(c.Detail, "\n")
		rows = append(rows, []string{checkMark(c.Passed, false), checkTitle(c), text.Line(first, 240)})
	}
	p.table(rows)
	for _, c := range r.Checks {
		if strings.Contains(c.Detail, "\n") {
			p.heading(checkTitle(c))
			p.quote("  ", c.Detail)
		}
	}
	p.heading("Taken on trust")
	for _, item := range r.OnTrust {
		p.linef("  - %s", item)
	}
	p.linef("\nRecord digest: %s", r.Digest)
	return p.String()
}
