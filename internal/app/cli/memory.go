package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"bob/internal/app"
	"bob/internal/base/text"
	"bob/internal/base/usage"
	"bob/internal/evidence/memory"
	"bob/internal/job"
	memoryjob "bob/internal/job/memory"
	"bob/internal/report/eventlog"
	"bob/internal/workspace/home"
)

func (c *cli) memory() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "memory {add | search | list | remember | forget | export | reindex}",
		Short: "Search your own folders, and bob's notes and lessons",
		Long: `Search your own folders, the notes that you gave bob, and the lessons that it kept from runs.
A folder that you add is called a corpus. bob only reads it, and keeps the index in BOB_HOME.
Search matches words and needs no model. If the fleet has an embedder, it also matches by meaning.`,
		Example: "  bob memory add ~/notes\n  bob memory search retry policy\n  bob memory remember \"Staging is rebuilt on Mondays.\"",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("say what to do: add, search, list, remember, forget, export or reindex")
		},
	}
	subcommands := []*cobra.Command{c.memoryAdd(), c.memorySearch(), c.memoryList(), c.remember(), c.forget(), c.memoryExport(), c.reindex()}
	for _, sub := range subcommands {
		cmd.AddCommand(c.withJSONFlag(sub))
	}
	return cmd
}

// withMemory is [cli.withHome] for commands that read corpora. It refuses a BOB_HOME that overlaps a corpus.
// If adding is set, the arguments are folders that are about to become corpora, and are checked too.
func (c *cli) withMemory(adding bool, do func(ctx context.Context, h *home.Home, args []string) error) func(*cobra.Command, []string) error {
	return c.withOpenedHome(func(ctx context.Context, config home.Config, args []string) (*home.Home, error) {
		if !adding {
			args = nil
		}
		return app.OpenForMemory(ctx, config, args...)
	}, do)
}

func (c *cli) memoryAdd() *cobra.Command {
	var s job.Settings
	cmd := &cobra.Command{
		Use:   "add FOLDER",
		Short: "Add a folder of notes, documents or code",
		Long: `Add a folder of text, Markdown, code, HTML and PDF files. Each search first picks up any edits.
bob skips hidden files, links, files that look like secrets, and what .gitignore or .ignore lists.`,
		Example: "  bob memory add ~/notes\n  bob memory add docs --json   # with every file that was skipped",
		Args:    cobra.ExactArgs(1),
		RunE: c.withMemory(true, func(ctx context.Context, h *home.Home, args []string) error {
			clearBar := showProgress(&s)
			indexed, err := memoryjob.Add(ctx, h, args[0], s)
			clearBar()
			if err != nil {
				return err
			}
			warn(indexed.Warnings)
			return report(c, indexed, indexedText)
		}),
	}
	addBudgetFlag(cmd, &s.Cap)
	return cmd
}

func (c *cli) reindex() *cobra.Command {
	var s job.Settings
	cmd := &cobra.Command{
		Use:   "reindex",
		Short: "Rebuild the index, with the fleet's current embedder",
		Long: `Read every file again, and switch to the fleet's first embedder. The existing vectors are kept if
that embedder made them, or if its first call fails. The exit code is 1 if there is any warning.`,
		Example: "  bob memory reindex",
		Args:    cobra.NoArgs,
		RunE: c.withMemory(false, func(ctx context.Context, h *home.Home, _ []string) error {
			clearBar := showProgress(&s)
			indexed, err := memoryjob.Reindex(ctx, h, s)
			clearBar()
			if err != nil {
				return err
			}
			warn(indexed.Warnings)
			err = report(c, indexed, indexedText)
			if err == nil && len(indexed.Warnings) > 0 {
				return exitFailed
			}
			return err
		}),
	}
	addBudgetFlag(cmd, &s.Cap)
	return cmd
}

func (c *cli) memorySearch() *cobra.Command {
	var o memoryjob.SearchOptions
	cmd := &cobra.Command{
		Use:   "search QUERY...",
		Short: "Find passages, the best first",
		Long: `Find passages in the folders as they are now, and in the notes and lessons. The query is plain
text in any language, with no operators. --json prints each passage in full.`,
		Example: "  bob memory search how are retries limited\n" +
			"  bob memory search parseDuration --corpus notes --limit 3 --json\n" +
			"  bob memory search -- --force",
		Args: cobra.MinimumNArgs(1),
		RunE: c.withMemory(false, func(ctx context.Context, h *home.Home, args []string) error {
			o.Query = strings.Join(args, " ")
			if o.Limit < 1 {
				return usage.Error("--limit must be 1 or more")
			}
			clearBar := showProgress(&o.Settings)
			found, err := memoryjob.Search(ctx, h, o)
			clearBar()
			if err != nil {
				return err
			}
			warn(found.Warnings)
			return report(c, found, func(s memoryjob.SearchResult) string { return searchedText(s, o.Query) })
		}),
	}
	cmd.Flags().StringArrayVar(&o.Corpora, "corpus", nil,
		"look only in this corpus, by its `name` or folder, or in the notes with \"remembered\"; repeatable")
	cmd.Flags().IntVar(&o.Limit, "limit", memory.DefaultLimit, "the maximum number of passages")
	addBudgetFlag(cmd, &o.Cap)
	return cmd
}

// memoryReport returns the RunE of a command that calls one operation of the memory and prints its result.
func memoryReport[T any](c *cli, do func(ctx context.Context, h *home.Home, args []string) (T, error), text func(T) string) cobraFunc {
	return c.withMemory(false, func(ctx context.Context, h *home.Home, args []string) error {
		result, err := do(ctx, h, args)
		if err != nil {
			return err
		}
		return report(c, result, text)
	})
}

func (c *cli) memoryList() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the corpora, notes and lessons",
		Long:    "List the corpora, as they were when last added or searched, and the notes and lessons.",
		Example: "  bob memory list",
		Args:    cobra.NoArgs,
		RunE: memoryReport(c, func(ctx context.Context, h *home.Home, _ []string) (memoryjob.Listing, error) {
			return memoryjob.List(ctx, h)
		}, rememberedText),
	}
}

func (c *cli) memoryExport() *cobra.Command {
	return &cobra.Command{
		Use:     "export",
		Short:   "Print the notes, and the lessons with their evidence",
		Long:    "Print the notes, and the lessons with their evidence, as Markdown.",
		Example: "  bob memory export > memory.md\n  bob memory export --json > memory.json",
		Args:    cobra.NoArgs,
		RunE: memoryReport(c, func(ctx context.Context, h *home.Home, _ []string) (memoryjob.Entries, error) {
			return memoryjob.Export(ctx, h)
		}, collectionText),
	}
}

func (c *cli) remember() *cobra.Command {
	return &cobra.Command{
		Use:     "remember TEXT...",
		Short:   "Save a note that later searches can find",
		Long:    "Save a note that later searches can find. TEXT may be - for standard input.",
		Example: "  bob memory remember \"Staging is rebuilt on Mondays.\"\n  bob memory remember - < decision.md",
		Args:    cobra.MinimumNArgs(1),
		RunE: memoryReport(c, func(ctx context.Context, h *home.Home, args []string) (_ memory.Entry, err error) {
			content := strings.Join(args, " ")
			if content == "-" {
				content, err = text.Read(os.Stdin, 2*memory.MaxEntryBytes)
				if err != nil && !errors.Is(err, text.ErrTooLong) {
					return memory.Entry{}, err
				}
			}
			return memoryjob.Remember(ctx, h, content)
		}, func(e memory.Entry) string { return "Remembered as " + e.ID + ".\n" }),
	}
}

func (c *cli) forget() *cobra.Command {
	return &cobra.Command{
		Use:     "forget {ID | CORPUS}",
		Short:   "Remove a note, a lesson or a corpus",
		Long:    "Remove a note or a lesson by its id, or a corpus by its name or folder. The folder itself is not changed.",
		Example: "  bob memory forget 3f9a1c07be42\n  bob memory forget ~/notes",
		Args:    cobra.ExactArgs(1),
		RunE: memoryReport(c, func(ctx context.Context, h *home.Home, args []string) (memoryjob.ForgetResult, error) {
			return memoryjob.Forget(ctx, h, args[0])
		}, func(f memoryjob.ForgetResult) string {
			if f.Entry != nil {
				return fmt.Sprintf("Forgot %s: %s\n", f.Entry.ID, text.Line(f.Entry.Text, 80))
			}
			return fmt.Sprintf("Forgot the corpus %s. Its folder %s is untouched.\n", f.Corpus.Name, printablePath(f.Corpus.Path))
		}),
	}
}

func warn(warnings []string) {
	for _, w := range warnings {
		_ = show(os.Stderr, paint(eventlog.Warning, "warning:")+" "+text.Line(w, 1000)+"\n")
	}
}
