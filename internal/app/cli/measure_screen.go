package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"bob/internal/base/text"
	"bob/internal/job/measure"
)

func (c *cli) measureScreen(o *measure.Options) *cobra.Command {
	cmd := measureCommand(c, o, measure.RunScreen, groundingText, &cobra.Command{
		Use:   "screen",
		Short: "Measure how the vision models find things on a screen",
		Long: `Measure how well the vision models find a target on generated pages, and how often they confirm
a click that missed it. A click is confirmed in two ways: naively, by asking whether it hit, and
anchored, by having the model find the target again. No browser is needed.`,
		Example: "  bob measure screen --html screen.html\n  bob measure screen --model holo --scale 2 --min-inside 80%",
	})
	flags := cmd.Flags()
	flags.IntVar(&o.Items, "items", 0, "how many pages (default 100)")
	flags.Float64Var(&o.Scale, "scale", 1, "the display scaling of the pages, from 1 to 3")
	flags.Var(shareFlag{&o.Bar.MinInside}, "min-inside", "exit 1 if a model hits less than this share of the targets")
	flags.Lookup("model").Usage = "a `model` of the fleet to measure; repeatable (default those of its vision role)"
	flags.Lookup("max-false-pass").Usage = "exit 1 if anchoring confirms, or fails to judge, more than this share of the clicks that missed"
	flags.Lookup("min-true-pass").Usage = "exit 1 if anchoring confirms less than this share of the clicks that hit (default 50% with --max-false-pass)"
	return cmd
}

func groundingText(g measure.Grounding) string {
	var p page
	p.linef("%s %s; seed %d, scale %v. Brackets hold 95%% intervals.",
		bold.Render("Measured on"), text.Count(len(g.Items), "synthetic page"), g.Seed, g.Scale)
	aims := func(first string) [][]string {
		return [][]string{header(first, "MEDIAN ERROR", "WITHIN 16 PX", "INSIDE", "NOT FOUND", "ERRORS")}
	}
	aim := func(name string, a measure.Accuracy) []string {
		return []string{name, a.PixelError.Describe(), a.Within.Describe(), a.Inside.Describe(), fmt.Sprint(a.NotFound.Count), fmt.Sprint(a.ErrorRate.Count)}
	}
	finding := aims("MODEL")
	confirming := [][]string{header("MODEL", "ASKED", "FALSE CONFIRMATIONS", "TRUE CONFIRMATIONS", "ERRORS")}
	for _, m := range g.Models {
		finding = append(finding, aim(m.Model, m.Accuracy))
		confirming = append(confirming,
			append([]string{m.Model, "naively"}, rateCells(m.Naive.Score)...),
			append([]string{m.Model, "anchored"}, rateCells(m.Anchored.Score)...))
	}
	p.heading("Finding the target")
	p.table(finding)
	p.heading("Confirming a click")
	p.table(confirming)
	p.linef("  %s", g.Subject.Legend())
	for _, m := range g.Models {
		p.heading(fmt.Sprintf("%s, by kind; it cost %s and took %s", m.Model, spentText(m.Spent), m.Took))
		rows := aims("KIND")
		for _, k := range m.Kinds {
			rows = append(rows, aim(k.Kind, k.Accuracy))
		}
		p.table(rows)
		rows = [][]string{header("FALSE CONFIRMATIONS", "NAIVELY", "ANCHORED")}
		for i, k := range m.Anchored.Kinds {
			rows = append(rows, []string{k.Kind, m.Naive.Kinds[i].FalsePassRate.Describe(), k.FalsePassRate.Describe()})
		}
		p.linef("")
		p.table(append(rows, []string{"its own misses", "-", m.OwnMisses.Describe()}))
	}
	p.unfit(g)
	for _, m := range g.Models {
		p.faults(m.Model, m.Faults)
	}
	p.linef("\n%s · bob receipts %s", costText(g.Metered, g.InDoubt), g.ID)
	p.unfinished(g.Interrupted)
	return p.String()
}
