package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"bob/internal/base/text"
	"bob/internal/base/usage"
	"bob/internal/job/measure"
	"bob/internal/report/eventlog"
	"bob/internal/workspace/home"
)

func (c *cli) measure() *cobra.Command {
	var o measure.Options
	claims := measureCommand(c, &o, measure.RunClaims, measurementText, &cobra.Command{
		Use:   "claims",
		Short: "Measure how the critics verify claims",
		Long: `Measure how well the critics verify claims, on a mix of true claims and plausible false ones.
The built-in set is synthetic. --docs makes the claims from your own documents, and --set reads
claims that you have labelled.`,
		Example: "  bob measure claims --html claims.html\n" +
			"  bob measure claims --docs docs --model glm --model qwen\n" +
			"  bob measure claims --set claims.jsonl --max-false-pass 10%",
	})
	claims.Flags().StringVar(&o.Set, "set", "", "a JSON Lines or CSV `file` of claim, source and label")
	claims.Flags().StringArrayVar(&o.Docs, "docs", nil, "a `file or folder` to make claims from; repeatable")
	claims.Flags().IntVar(&o.Items, "items", 0, "how many claims (default 200, or all of --set)")
	claims.MarkFlagsMutuallyExclusive("set", "docs")

	bugs := measureCommand(c, &o, measure.RunBugs, measurementText, &cobra.Command{
		Use:   "bugs",
		Short: "Measure how the critics review this repository's code",
		Long: "Measure how well the critics review real commits of this repository. Half of the commits get one planted bug.\n" +
			"The repository is not changed.",
		Example: "  bob measure bugs\n  bob measure bugs --items 60 --html bugs.html",
	})
	bugs.Flags().IntVar(&o.Items, "items", 0, "how many commits (default 20)")
	bugs.Flags().StringVar(&o.Setup, "setup", "", "the `command` that installs dependencies (default from bob.yaml, or detected)")
	bugs.Flags().BoolVar(&o.NoSandbox, "no-sandbox", false, "run the commits' code and the critics' commands without the sandbox")

	cmd := &cobra.Command{
		Use:     "measure {claims | bugs | screen}",
		Short:   "Measure how often your critics pass what is wrong",
		Example: "  bob measure claims\n  bob measure bugs --items 60",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("say what to measure: claims, bugs or screen")
		},
	}
	cmd.AddCommand(claims, bugs, c.measureScreen(&o))
	return cmd
}

// measureCommand completes cmd with the body and the flags that all measurements share.
func measureCommand[R measure.Result](c *cli, o *measure.Options, run func(context.Context, *home.Home, measure.Options) (R, error),
	text func(R) string, cmd *cobra.Command,
) *cobra.Command {
	var html string
	cmd.Args = cobra.NoArgs
	cmd.RunE = c.withHome(func(ctx context.Context, h *home.Home, _ []string) error {
		if cmd.Flags().Changed("items") && o.Items < 1 {
			return usage.Error("--items must be 1 or more: an empty set measures nothing")
		}
		if info, err := os.Stat(filepath.Dir(html)); err != nil || !info.IsDir() {
			return usage.Error(filepath.Dir(html) + " is not a folder; create it, or name another file for --html")
		}
		clearBar := showProgress(&o.Settings)
		r, err := run(ctx, h, *o)
		clearBar()
		if err != nil {
			return err
		}
		err = report(c, r, text)
		if html != "" {
			var page bytes.Buffer
			err = errors.Join(err, r.WriteHTML(&page), savePage(html, r.JobID(), page.Bytes()))
		}
		switch {
		case err != nil:
			return err
		case !r.Complete():
			return exitWaiting
		case !r.Fit():
			return exitFailed
		}
		return nil
	})
	flags := cmd.Flags()
	flags.StringSliceVar(&o.Models, "model", nil,
		"a `model` of the fleet to measure; repeatable (default all critics except frontier models)")
	flags.Uint64Var(&o.Seed, "seed", 1, "the seed that picks the items and the planted faults")
	flags.StringVar(&html, "html", "", "write a chart to this `file`, or into this folder")
	flags.Var(shareFlag{&o.Bar.MaxFalsePass}, "max-false-pass",
		"exit 1 if a model passes, or fails to judge, more than this share of the planted faults")
	flags.Var(shareFlag{&o.Bar.MinTruePass}, "min-true-pass",
		"exit 1 if a model passes less than this share of the correct items (default 50% with --max-false-pass)")
	addBudgetFlag(cmd, &o.Cap)
	return c.withJSONFlag(cmd)
}

// shareFlag is the value of a flag that takes a fraction or a percentage.
type shareFlag struct{ value **float64 }

func (s shareFlag) Set(text string) error {
	number, percent := strings.CutSuffix(text, "%")
	value, err := strconv.ParseFloat(number, 64)
	if percent {
		value /= 100
	}
	if err != nil || !(value >= 0 && value <= 1) {
		return errors.New("give a share, such as 0.05 or 5%")
	}
	*s.value = &value
	return nil
}

func (s shareFlag) String() string { return "" }
func (s shareFlag) Type() string   { return "share" }

func measurementText(r measure.Report) string {
	var p page
	set := r.Set
	if r.Synthetic {
		set += ", with synthetic faults"
	}
	p.linef("%s %s from %s; seed %d", bold.Render("Measured on"), text.Count(len(r.Items), "item"), text.Line(set, 300), r.Seed)
	p.linef("%s Brackets hold 95%% intervals.\n", r.Subject.Legend())
	rows := [][]string{header("MODEL", "FALSE PASSES", "TRUE PASSES", "ERRORS", "COST", "TIME")}
	for _, m := range r.Models {
		rows = append(rows, append(append([]string{m.Model}, rateCells(m.Score)...), spentText(m.Spent), m.Took.String()))
	}
	p.table(rows)
	for _, m := range r.Models {
		p.heading(m.Model + ", by kind")
		rows = [][]string{header("KIND", "FALSE PASSES", "TRUE PASSES", "ERRORS")}
		for _, k := range m.Kinds {
			rows = append(rows, append([]string{k.Kind}, rateCells(k.Score)...))
		}
		p.table(rows)
		if m.TrueVetoes+m.FalseVetoes > 0 {
			p.linef("  Of what it passed, the check of numbers stopped %d wrong and %d right.", m.TrueVetoes, m.FalseVetoes)
		}
	}
	if len(r.Pairs) > 0 {
		p.heading("Shared misses: the fewer, the more a second critic adds")
	}
	for _, pair := range r.Pairs {
		p.linef("  %s and %s: %s. Overlap: %s", pair.Models[0], pair.Models[1], pair.Describe(), pair.Overlap.Describe())
	}
	if len(r.Warnings) > 0 {
		p.heading("Warnings")
	}
	for _, w := range r.Warnings {
		p.linef("  %s", paint(eventlog.Warning, w))
	}
	p.unfit(r)
	for _, m := range r.Models {
		p.faults(m.Model, m.Faults)
	}
	p.linef("\n%s · bob receipts %s", costText(r.Metered, r.InDoubt), r.ID)
	p.unfinished(r.Interrupted)
	return p.String()
}

func rateCells(s measure.Score) []string {
	return []string{s.FalsePassRate.Describe(), s.TruePassRate.Describe(), s.ErrorRate.Describe()}
}

func spentText(s measure.Spent) string {
	if s.Plan > 0 {
		return s.Plan.String() + " of a plan"
	}
	return s.Metered.String()
}

func (p *page) unfit(r measure.Result) {
	switch {
	case r.Fit():
	case r.Complete():
		p.heading("Unfit")
	default:
		p.heading("Not shown to be fit")
	}
}

func (p *page) faults(model string, faults []string) {
	for _, fault := range faults {
		p.linef("  %s", paint(eventlog.Bad, fmt.Sprintf("%s: %s.", model, fault)))
	}
}
