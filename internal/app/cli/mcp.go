package cli

import (
	"os"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"bob/internal/app/mcp"
)

func (c *cli) mcp() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Let another agent plan, run, answer and review, over MCP",
		Long: `Serve the Model Context Protocol (MCP) on standard input and output, for the current repository.
The agent's client starts this command, with the fleet's keys in its environment.
The agent cannot raise a budget, overrule a finding or turn off the sandbox, and its answers are
recorded as an agent's, not as yours.`,
		Example: "  claude mcp add bob -- bob mcp\n  bob mcp --fleet ~/.config/bob/agents.yaml   # with budgets of its own",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			config, err := c.config()
			if err != nil {
				return err
			}
			if term.IsTerminal(os.Stdin.Fd()) {
				_ = show(os.Stderr, "This waits for an MCP client, which should start it; see `bob mcp --help`. Ctrl-C ends it.\n")
			}
			return mcp.Serve(cmd.Context(), config, version())
		},
	}
}
