package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"bob/internal/base/text"
	"bob/internal/job"
	"bob/internal/job/research"
	"bob/internal/report/eventlog"
	"bob/internal/run/control"
	"bob/internal/workspace/home"
)

func (c *cli) research() *cobra.Command {
	c.onResume(research.JobKind(), func(ctx context.Context, h *home.Home, id string, o control.Options) error {
		s := job.Settings{Cap: o.Caps.Run}
		return c.runResearch(&s, func() (research.Report, error) { return research.Resume(ctx, h, id, s) })
	})
	var o research.Options
	cmd := &cobra.Command{
		Use:   "research QUESTION",
		Short: "Answer a question in a report whose every sentence is checked",
		Long: `Answer a question from the folders in memory, the files and URLs that you give, and the web if the
fleet file has a search engine. A model of another family checks each sentence against the source
that it cites. The report is written in Markdown, HTML and JSON, with a snapshot of each source.

The exit code is 3 if it was stopped or its budget is spent. Otherwise it is 1 if nothing was
verified, and 3 if something was but the models failed before the end. To continue unfinished
research, repeat the command or use bob resume ID.`,
		Example: "  bob research \"Why did we drop the cache?\" --memory notes --no-web\n" +
			"  bob research \"How do they differ?\" --source a.pdf --source https://example.com/b --out report",
		Args: cobra.MinimumNArgs(1),
		RunE: c.withMemory(false, func(ctx context.Context, h *home.Home, args []string) error {
			o.Question = strings.Join(args, " ")
			return c.runResearch(&o.Settings, func() (research.Report, error) { return research.Run(ctx, h, o) })
		}),
	}
	cmd.Flags().StringArrayVar(&o.Sources, "source", nil, "also read this `file or URL`; repeatable")
	cmd.Flags().StringArrayVar(&o.Memory, "memory", nil, "search only this `corpus` of memory; repeatable (default all)")
	cmd.Flags().BoolVar(&o.NoMemory, "no-memory", false, "search no corpus")
	cmd.Flags().BoolVar(&o.NoWeb, "no-web", false, "send nothing to the search engine")
	cmd.Flags().StringSliceVar(&o.Allow, "allow-private", nil, "fetch from this private `host`, host:port or CIDR; repeatable")
	cmd.Flags().IntVar(&o.FollowUps, "follow-ups", research.DefaultFollowUps,
		"the maximum number of further searches for what is still missing")
	cmd.Flags().IntVar(&o.MaxSources, "max-sources", research.DefaultMaxSources,
		"the maximum number of sources to read, besides those given")
	cmd.Flags().StringVar(&o.Out, "out", "", "write a copy for sharing, with only the cited sources, to this `folder`")
	addBudgetFlag(cmd, &o.Cap)
	return c.withJSONFlag(cmd)
}

func (c *cli) runResearch(s *job.Settings, do func() (research.Report, error)) error {
	clearBar := showProgress(s)
	r, err := do()
	clearBar()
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
		disputed := ""
		if s.Disputed {
			disputed = paint(eventlog.Warning, " (disputed)")
		}
		p.linef("\n  %s%s", s.Text, disputed)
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
	problems := r.Warnings
	read := 0
	for _, s := range r.Sources {
		if s.Unused == "" {
			read++
		} else {
			problems = append(problems, fmt.Sprintf("set aside %s: %s", text.Line(s.Origin, 200), s.Unused))
		}
	}
	if len(problems) > 0 {
		p.heading("What went wrong")
	}
	for _, content := range problems {
		p.linef("  %s", text.Line(content, 600))
	}
	p.linef("\n%s verified and %d not, from %s, with %s · %s · bob receipts %s", text.Count(r.Verified, "sentence"), len(r.Unverified),
		text.Count(read, "source"), text.Count(len(r.Disagreements), "disagreement"), costText(r.Metered, r.InDoubt), r.ID)
	p.linef("The report: %s, and .md and .json beside it", text.Line(filepath.Join(r.Folder, "report.html"), 1000))
	p.unfinished(r.Interrupted)
	return p.String()
}
