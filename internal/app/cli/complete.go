package cli

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"bob/internal/app"
	"bob/internal/base/text"
)

// lister offers ids, given the run that the command line names.
type lister func(ctx context.Context, a *app.App, run string) ([]cobra.Completion, error)

// complete teaches a command to complete what its usage calls RUN or SPRINT, and the flags that take one.
func (c *cli) complete(cmd *cobra.Command) {
	_, usage, _ := strings.Cut(cmd.Use, " ")
	if list := map[string]lister{"[RUN]": runIDs, "SPRINT TEXT": sprintIDs}[usage]; list != nil {
		cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return c.offer(list)(cmd, args, typed)
		}
	} else if usage == "" {
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
	for flag, list := range map[string]lister{"run": runIDs, "sprint": sprintIDs, "retry": sprintIDs} {
		_ = cmd.RegisterFlagCompletionFunc(flag, c.offer(list)) // fails where there is no such flag
	}
}

// offer offers nothing where anything fails, and creates no state.
func (c *cli) offer(list lister) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, _ string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
		run := optional(args)
		if flag := cmd.Flags().Lookup("run"); flag != nil {
			run = flag.Value.String()
		}
		place, _ := c.place() // if that fails, there is no home
		if _, err := os.Stat(place.Home); err == nil {
			if a, err := app.Open(cmd.Context(), place); err == nil {
				defer a.Close()
				ids, _ = list(cmd.Context(), a, run)
			}
		}
		return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

func runIDs(ctx context.Context, a *app.App, _ string) ([]cobra.Completion, error) {
	return a.Runs(ctx)
}

func sprintIDs(ctx context.Context, a *app.App, run string) (ids []cobra.Completion, err error) {
	now, err := a.Status(ctx, run)
	if err != nil {
		return nil, err
	}
	for _, s := range now.All() {
		ids = append(ids, cobra.CompletionWithDesc(s.ID, string(s.State)+": "+text.Line(s.Goal, 60)))
	}
	return ids, nil
}
