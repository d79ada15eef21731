package cli

import (
	"os"

	"github.com/spf13/cobra"

	"bob/internal/base/text"
	"bob/internal/job/demo"
	"bob/internal/report/eventlog"
	"bob/internal/run/control"
	"bob/internal/workspace/home"
)

func (c *cli) demo() *cobra.Command {
	var o control.Options
	cmd := &cobra.Command{
		Use:     "demo",
		Short:   "Watch a whole run on a small project, with scripted models and no key",
		Example: "  bob demo",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c.parsed = true
			ctx := cmd.Context()
			dir, err := os.MkdirTemp("", "bob-demo-")
			if err != nil {
				return err
			}
			project, err := demo.Prepare(ctx, dir)
			if err != nil {
				return err
			}
			defer project.Close()
			h, err := home.Open(ctx, home.Config{WorkDir: project.Repo, Root: project.Home, Fleet: project.Fleet})
			if err != nil {
				return err
			}
			defer h.Close()

			o.Board = project.Board
			execution, err := control.Start(ctx, h, o)
			if err != nil {
				return err
			}
			_ = show(os.Stderr, paint(eventlog.Warning, "The models in this demo are scripted, and their prices are made up.")+`
The engine, git, the sandbox and the tests are real. Watch for a false "done" that is refused,
a critic's finding that is fixed with a regression test, and a model that is withdrawn mid-run.

`)
			end := c.runToEnd(ctx, h, execution, "")
			var p page
			p.heading("To try those commands, go to the demo's folder. You may delete it afterwards")
			p.linef("  cd %s && export BOB_HOME=%s", text.ShellQuote(project.Repo), text.ShellQuote(project.Home))
			p.linef("\nThe replies were scripted. For real models, begin with: bob init")
			_ = show(os.Stderr, p.String())
			return end
		},
	}
	cmd.Flags().BoolVar(&o.NoSandbox, "no-sandbox", false, "run the demo's code without the sandbox")
	return c.withJSONFlag(cmd)
}
