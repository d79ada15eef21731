package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"bob/internal/app"
	"bob/internal/base/text"
	"bob/internal/job/scaffold"
	"bob/internal/report/eventlog"
)

func (c *cli) init() *cobra.Command {
	var o app.InitOptions
	cmd := &cobra.Command{
		Use:   "init [fleet|board]",
		Short: "Write a fleet file and a starter board",
		Long: `Look for API keys and vendors' command-line programs, and write a fleet file that uses them.
Write a starter board with the setup and test commands that suit this repository.
An existing file is kept.

Keys are found by the names of their environment variables, and are never shown or written.
No program is run, and no connection is made without --local or --local-url.`,
		Example:   "  bob init\n  bob init --local\n  bob init fleet --force   # after exporting another key",
		ValidArgs: []string{"fleet", "board"},
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			config, err := c.config()
			if err != nil {
				return err
			}
			o.Fleet = optionalArg(args) != "board"
			o.Board = optionalArg(args) != "fleet"
			done, err := app.Init(cmd.Context(), config, o)
			if err != nil && done.Fleet == nil {
				return err
			}
			return cmp.Or(report(c, done, initText), err)
		},
	}
	cmd.Flags().BoolVar(&o.Force, "force", false, "replace a file that exists, and keep a backup of it")
	cmd.Flags().BoolVar(&o.Local, "local", false, "look for Ollama, llama-server, vLLM and LM Studio on their usual ports")
	cmd.Flags().StringArrayVar(&o.LocalURLs, "local-url", nil, "look for a local server at this `address` instead; repeatable")
	return c.withJSONFlag(cmd)
}

func initText(done app.InitResult) string {
	var p page
	if f := done.Fleet; f != nil {
		p.heading("Found")
		p.modelSources(f.Found)
		p.heading("Fleet")
		p.saved(f.File, "fleet")
		if f.Written && len(f.Workers) > 0 {
			p.table([][]string{{"workers", text.List(f.Workers, 5)}, {"critics", text.List(f.Critics, 5)}, {"presets", "of " + f.Presets}})
		}
	}
	if b := done.Board; b != nil {
		p.heading("Board")
		p.saved(b.File, "board")
		if b.Written {
			p.linef("  %s", strings.TrimSpace("Set up for "+cmp.Or(b.Stack, "nothing, as no kind of project was recognised")+". "+b.Note))
		}
	}
	p.heading("Next")
	for i, step := range done.Next {
		p.linef("  %d. %s", i+1, strings.ReplaceAll(step, "\n", "\n     "))
	}
	return strings.TrimPrefix(p.String(), "\n")
}

func (p *page) modelSources(found []scaffold.ModelSource) {
	if len(found) == 0 {
		p.linef("  No key or subscription program.")
	}
	var rows [][]string
	for _, f := range found {
		models := text.List(f.Models, 3)
		if models != "" && f.Note != "" {
			models += "; "
		}
		rows = append(rows, []string{string(f.Sort), f.Name, models + paint(eventlog.Warning, f.Note)})
	}
	p.table(rows)
}

func (p *page) saved(f scaffold.File, which string) {
	if !f.Written {
		p.linef("  %s %s, which exists. `bob init %s --force` replaces it.", paint(eventlog.Warning, "Left alone"), text.Sanitize(f.Path), which)
		return
	}
	p.linef("  %s %s", paint(eventlog.Good, "Wrote"), text.Sanitize(f.Path))
	if f.Backup != "" {
		p.linef("  The old one is now %s", text.Sanitize(f.Backup))
	}
}
