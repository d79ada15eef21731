package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"bob/internal/app"
	"bob/internal/base/text"
	"bob/internal/job/research"
	"bob/internal/report/eventlog"
)

func (c *cli) research() *cobra.Command {
	var o app.ResearchOptions
	cmd := &cobra.Command{
		Use:   "research QUESTION",
		Short: "Answer a question in a report whose every sentence is checked",
		Long: `Answer a question from memory's corpora, the files and URLs that you give, and the web if the
fleet file has a search engine. Another family checks each sentence against the source that it
cites. The report is written in Markdown, HTML and JSON, with a snapshot of each source.
The exit code is 3 if it was stopped or its budget is spent. Otherwise it is 1 if nothing was
verified, and 3 if something was but the models failed before the end. What is not finished goes
on with the same command, or bob resume ID.`,
		Example: "  bob research \"Why did we drop the cache?\" --memory notes --no-web\n  bob research \"How do they differ?\" --source a.pdf --source https://example.com/b --out report",
		Args:    cobra.MinimumNArgs(1),
		RunE: c.fenced(false, func(ctx context.Context, a *app.App, args []string) error {
			o.Question = strings.Join(args, " ")
			return c.researched(&o.Spending, func() (research.Report, error) { return a.Research(ctx, o) })
		}),
	}
	cmd.Flags().StringArrayVar(&o.Sources, "source", nil, "also read this `file or URL`; repeatable")
	cmd.Flags().StringArrayVar(&o.Memory, "memory", nil, "search only this `corpus` of memory; repeatable (default all)")
	cmd.Flags().BoolVar(&o.NoMemory, "no-memory", false, "search no corpus")
	cmd.Flags().BoolVar(&o.NoWeb, "no-web", false, "send nothing to the search engine")
	cmd.Flags().StringSliceVar(&o.Allow, "allow-private", nil, "fetch from this private `host`, host:port or CIDR; repeatable")
	cmd.Flags().IntVar(&o.FollowUps, "follow-ups", app.UsualFollowUps, "the most rounds of searches for what is still missing")
	cmd.Flags().IntVar(&o.MaxSources, "max-sources", app.UsualSources, "the most sources to read, besides those given")
	cmd.Flags().StringVar(&o.Out, "out", "", "write a copy to hand on, without the files that it does not cite, to this `folder`")
	spendingFlag(cmd, &o.Cap)
	return c.reports(cmd)
}

func (c *cli) researched(s *app.Spending, do func() (research.Report, error)) error {
	clear := metering(s)
	r, err := do()
	clear()
	if err != nil {
		return err
	}
	switch err := report(c, r, researchText); {
	case err != nil:
		return err
	case r.Verified == 0 && !r.Paused:
		return exitFailed
	case r.Interrupted != "":
		return exitWaiting
	}
	return nil
}

func researchText(r research.Report) string {
	var p page
	p.linef("%s", bold.Render(text.Line(r.Question, 400)))
	if r.Verified == 0 {
		p.linef("\n%s", paint(eventlog.Bad, "Nothing was verified."))
	}
	for _, s := range r.Summary {
		p.linef("\n  %s%s", s.Text, map[bool]string{true: paint(eventlog.Warning, " (disputed)")}[s.Disputed])
		for _, q := range s.Quotes {
			p.linef("    %s, %s:", text.Line(r.Sources[s.Source-1].Origin, 200), q.Position)
			p.quote("    ", text.Line(q.Text, 300))
		}
	}
	if len(r.Open) > 0 {
		p.heading("What these sources leave open")
	}
	for _, question := range r.Open {
		p.linef("  %s", text.Line(question, 300))
	}
	if len(r.Unverified) > 0 {
		p.heading("Unverified")
	}
	for _, s := range r.Unverified {
		p.linef("  %s: %s\n    %s", paint(eventlog.Warning, outcomeWords(s.Outcome)), text.Line(s.Text, 300), text.Line(s.Reason, 300))
	}
	troubles := r.Warnings
	read := 0
	for _, s := range r.Sources {
		if s.Unused == "" {
			read++
		} else {
			troubles = append(troubles, fmt.Sprintf("set aside %s: %s", text.Line(s.Origin, 200), s.Unused))
		}
	}
	if len(troubles) > 0 {
		p.heading("What went wrong")
	}
	for _, content := range troubles {
		p.linef("  %s", text.Line(content, 600))
	}
	p.linef("\n%s verified and %d not, from %s, with %s · %s · bob receipts %s", text.Count(r.Verified, "sentence"), len(r.Unverified),
		text.Count(read, "source"), text.Count(len(r.Disagreements), "disagreement"), cost(r.Metered, r.InDoubt), r.ID)
	p.linef("The report: %s, and .md and .json beside it", text.Line(filepath.Join(r.Folder, "report.html"), 1000))
	p.unfinished(r.Interrupted)
	return p.String()
}
