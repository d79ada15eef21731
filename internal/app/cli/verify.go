package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"bob/internal/base/text"
	"bob/internal/base/usage"
	"bob/internal/evidence/verify"
	verifyjob "bob/internal/job/verify"
	"bob/internal/report/eventlog"
	"bob/internal/workspace/home"
)

func (c *cli) verify() *cobra.Command {
	var o verifyjob.Options
	var authors []string
	var cmd *cobra.Command
	cmd = &cobra.Command{
		Use:   "verify {CLAIM SOURCE | BATCH}",
		Short: "Check whether a source supports a claim",
		Long: `Check whether a source supports a claim. SOURCE is a text, Markdown, code, HTML or PDF file.
BATCH is a JSON Lines or CSV file with the fields claim, and source or source_file. Either may be -
for standard input. A claim passes only if a critic gives a quote that is really in the source,
and the numbers in the claim agree with it.

The exit code is 1 if any claim fails, and 3 if none failed but some lacked a model or budget.`,
		Example: "  bob verify \"The model scores 80.4.\" paper.pdf\n" +
			"  bob verify claims.csv --families 2 --json\n" +
			"  git log | bob verify \"The parser was rewritten.\" -",
		Args: cobra.RangeArgs(1, 2),
		RunE: c.withHome(func(ctx context.Context, h *home.Home, args []string) (err error) {
			if cmd.Flags().Changed("families") && o.Families < 1 {
				return usage.Error("--families must be 1 or more")
			}
			o.Claims, err = readClaims(ctx, args)
			if err != nil {
				return err
			}
			o.Authors = verify.Families(strings.Join(authors, ","))
			clearBar := showProgress(&o.Settings)
			v, err := verifyjob.Run(ctx, h, o)
			clearBar()
			if err != nil {
				return err
			}
			switch err := report(c, v, verifiedText); {
			case err != nil || v.Counts[verify.Supported] == len(v.Results):
				return err
			case v.Interrupted != "" && v.Counts[verify.Contradicted]+v.Counts[verify.Insufficient] == 0:
				return exitWaiting
			}
			return exitFailed
		}),
	}
	cmd.Flags().StringSliceVar(&authors, "author-family", nil,
		"the `family` of a model that wrote the claims, which then may not judge them; repeatable")
	cmd.Flags().IntVar(&o.Families, "families", 0, "how many families must agree (default the fleet's limits.critic_families)")
	addBudgetFlag(cmd, &o.Cap)
	return c.withJSONFlag(cmd)
}

func readClaims(ctx context.Context, args []string) ([]verify.Claim, error) {
	name := "standard input"
	input := io.Reader(os.Stdin)
	if path := args[len(args)-1]; path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, usage.Errorf("%s; give a claim in quotes and then the file of its source, or only the file of a batch",
				text.Line(err.Error(), 200))
		}
		defer file.Close()
		name = path
		input = file
	}
	if len(args) == 1 {
		rows, err := verify.ReadBatch(ctx, name, input, func(verify.Row) error { return nil })
		claims := make([]verify.Claim, len(rows))
		for i, row := range rows {
			claims[i] = row.Claim
		}
		return claims, err
	}
	return verifyjob.NewClaims(ctx, name, input, args[0])
}

var outcomeTones = map[verify.Outcome]eventlog.Tone{
	verify.Supported:    eventlog.Good,
	verify.Contradicted: eventlog.Bad,
	verify.Insufficient: eventlog.Warning,
	verify.NotChecked:   eventlog.Warning,
}

func outcomeWords(o verify.Outcome) string { return strings.ReplaceAll(string(o), "_", " ") }

func verifiedText(v verifyjob.Report) string {
	var p page
	for _, r := range v.Results {
		id := ""
		if len(v.Results) > 1 {
			id = text.Line(r.ID, 60) + ": "
		}
		p.linef("%s%s: %s", id, paint(outcomeTones[r.Outcome], outcomeWords(r.Outcome)), text.Line(r.Claim, 400))
		for _, part := range r.Parts {
			who := part.Model
			if part.Vetoed {
				who += " passed it, but the check of numbers does not"
			}
			if len(r.Parts) > 1 {
				p.linef("  %s: %s", outcomeWords(part.Outcome), text.Line(part.Claim, 200))
			}
			p.linef("    %s: %s", who, part.Reason)
			for _, q := range part.Quotes {
				p.linef("    %s:", strings.TrimPrefix(text.Line(q.Source, 200)+", "+q.String(), ", "))
				p.quote("    ", text.Line(q.Text, 600))
			}
		}
		if r.Outcome == verify.NotChecked {
			p.linef("    %s", r.Reason)
		}
	}
	var counts []string
	for _, o := range []verify.Outcome{verify.Supported, verify.Contradicted, verify.Insufficient, verify.NotChecked} {
		if v.Counts[o] > 0 {
			counts = append(counts, fmt.Sprint(v.Counts[o], " ", outcomeWords(o)))
		}
	}
	p.linef("\n%s · %s · bob receipts %s", strings.Join(counts, ", "), costText(v.Metered, v.InDoubt), v.ID)
	p.unfinished(v.Interrupted)
	return p.String()
}
