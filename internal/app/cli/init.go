package cli

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"bob/internal/app"
	"bob/internal/base/text"
	"bob/internal/base/usage"
	"bob/internal/config/project"
	"bob/internal/job/doctor"
	"bob/internal/job/plan"
	"bob/internal/job/scaffold"
	"bob/internal/report/eventlog"
	"bob/internal/workspace/home"
)

func (c *cli) init() *cobra.Command {
	var o app.InitOptions
	var search bool
	var searchOptions plan.SearchOptions
	cmd := &cobra.Command{
		Use:   "init [fleet|project|board]",
		Short: "Write a fleet file, bob.yaml and a starter board",
		Long: `Look for API keys and vendors' command-line programs, and write a fleet file that uses them.
Write bob.yaml with the commands that build and test this repository, and a starter board.
"fleet" and "project" write only that file, and "board" writes bob.yaml and the board.
An existing file is kept.

Keys are found by the names of their environment variables, and are never shown or written.
Without --search, --local or --local-url, no program is run and no connection is made.

"bob init project --search" tries the project's commands in the sandbox. If there are none, or they
fail, it pays a model to search for commands that work, verifies them, and offers them as bob.yaml.`,
		Example: "  bob init\n  bob init --local\n  bob init fleet --force   # after exporting another key\n" +
			"  bob init project --search --run-usd 0.50",
		ValidArgs: []string{"fleet", "project", "board"},
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			which := optionalArg(args)
			if search && which != "project" {
				return usage.Error("--search writes only bob.yaml; run `bob init project --search`")
			}
			if search {
				searchOptions.Force = o.Force
				return c.withHome(func(ctx context.Context, h *home.Home, _ []string) error {
					return c.searchCommands(ctx, h, searchOptions)
				})(cmd, args)
			}
			warnIgnored(cmd, "without --search", "run-usd")
			config, err := c.config()
			if err != nil {
				return err
			}
			o.Fleet = which == "" || which == "fleet"
			o.Project = which != "fleet"
			o.Board = which == "" || which == "board"
			done, err := app.Init(cmd.Context(), config, o)
			if err != nil && done.Fleet == nil && done.Project == nil {
				return err
			}
			return cmp.Or(report(c, done, initText), err)
		},
	}
	cmd.Flags().BoolVar(&o.Force, "force", false, "replace a file that exists, and keep a backup of it")
	cmd.Flags().BoolVar(&o.Local, "local", false, "look for Ollama, llama-server, vLLM and LM Studio on their usual ports")
	cmd.Flags().StringArrayVar(&o.LocalURLs, "local-url", nil, "look for a local server at this `address` instead; repeatable")
	cmd.Flags().BoolVar(&search, "search", false, "if the project's commands do not work, pay a model to search for some that do")
	addBudgetFlag(cmd, &searchOptions.Cap)
	return c.withJSONFlag(cmd)
}

func (c *cli) searchCommands(ctx context.Context, h *home.Home, o plan.SearchOptions) error {
	o.OnEvent = printEvents(&eventlog.Formatter{Calls: true})
	result, err := plan.SearchCommands(ctx, h, o)
	if err != nil {
		return err
	}
	if err := report(c, result, searchText); err != nil {
		return err
	}
	return exitCodeForPlan(result.State)
}

func searchText(r plan.SearchResult) string {
	var p page
	if r.State != plan.Ready {
		p.heading("No working commands were found")
		p.quote("  ", r.Reason)
	} else if r.By == "" {
		p.heading("The commands from " + text.Line(r.CommandsFrom, 200) + " work, so no model was called")
	} else {
		p.heading("Commands found by " + r.By + ", and tried by bob")
	}
	for _, step := range r.Steps {
		p.checks([]doctor.Check{{Name: step.Name, OK: step.OK, Detail: step.Detail, Fix: step.Fix}})
	}
	p.offered(r.File)
	p.linef("\nThe search cost %s · bob receipts %s", billText(r.Bill), r.ID)
	return p.String()
}

// offered says where the commands that were found have been written, if they have.
func (p *page) offered(f *scaffold.File) {
	if f == nil {
		return
	}
	if filepath.Base(f.Path) == project.FileName {
		p.linef("\nThe project's commands are now in %s. Read it: every bob command uses it.", relativePath(f.Path))
	} else {
		p.linef("\nYour %s is unchanged. Commands that work are in %s. Read it, and to use them, rename it to %[1]s.",
			project.FileName, relativePath(f.Path))
	}
	if f.Backup != "" {
		p.linef("The file that was there is now %s.", relativePath(f.Backup))
	}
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
	if found := done.Project; found != nil {
		p.heading("Project")
		p.saved(found.File, "project")
		if found.Written {
			p.linef("  Set up for %s.", text.Line(cmp.Or(found.Stack, "nothing, as no kind of project was recognised"), 200))
			p.commands(found.Settings)
			p.notes(found.Notes)
		}
	}
	if b := done.Board; b != nil {
		p.heading("Board")
		p.saved(b.File, "board")
		if b.Written && b.OwnCommands {
			p.linef("  It has its own commands for %s, as those of %s seem to be for another folder.", text.Line(b.Stack, 200), project.FileName)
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
