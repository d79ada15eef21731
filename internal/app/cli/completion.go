package cli

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"bob/internal/base/text"
	"bob/internal/report/query"
	"bob/internal/workspace/home"
)

// idLister returns the ids to offer for completion. run is the run that the command line names, if any.
type idLister func(ctx context.Context, h *home.Home, run string) ([]cobra.Completion, error)

// addCompletions makes a command complete the arguments that its usage calls RUN or SPRINT, and the flags
// that take one.
func (c *cli) addCompletions(cmd *cobra.Command) {
	_, usage, _ := strings.Cut(cmd.Use, " ")
	if list := map[string]idLister{"[RUN]": runIDs, "SPRINT TEXT": sprintIDs}[usage]; list != nil {
		cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return c.completeWith(list)(cmd, args, typed)
		}
	} else if usage == "" {
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
	for flag, list := range map[string]idLister{"run": runIDs, "sprint": sprintIDs, "retry": sprintIDs} {
		// Registering fails if the command has no such flag, which is fine.
		_ = cmd.RegisterFlagCompletionFunc(flag, c.completeWith(list))
	}
}

// completeWith returns a completion function. On any error it offers nothing, and it never creates BOB_HOME.
func (c *cli) completeWith(list idLister) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, _ string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
		run := optionalArg(args)
		if flag := cmd.Flags().Lookup("run"); flag != nil {
			run = flag.Value.String()
		}
		// After an error the home is empty, so the Stat below fails.
		config, _ := c.config()
		if _, err := os.Stat(config.Root); err == nil {
			if h, err := home.Open(cmd.Context(), config); err == nil {
				defer h.Close()
				ids, _ = list(cmd.Context(), h, run)
			}
		}
		return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

func runIDs(ctx context.Context, h *home.Home, _ string) ([]cobra.Completion, error) {
	return h.Runs(ctx)
}

func sprintIDs(ctx context.Context, h *home.Home, run string) (ids []cobra.Completion, err error) {
	now, err := query.Status(ctx, h, run)
	if err != nil {
		return nil, err
	}
	for _, s := range now.All() {
		ids = append(ids, cobra.CompletionWithDesc(s.ID, string(s.State)+": "+text.Line(s.Goal, 60)))
	}
	return ids, nil
}
