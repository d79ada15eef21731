// Package cli is bob's command line: commands, output and exit codes.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"bob/internal/app"
	"bob/internal/base/proc"
	"bob/internal/base/text"
)

// exit is an exit code. As an error, it has nothing more to say.
type exit int

const (
	exitOK exit = iota
	exitFailed
	exitMisuse
	exitWaiting
)

func (e exit) Error() string { return fmt.Sprint("exit ", int(e)) }

// Main runs the command in os.Args, and returns its exit code.
func Main() int {
	// A run must outlive its reader, and a hang-up too if nohup says so.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	stops := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) {
		stops = append(stops, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), stops...)
	context.AfterFunc(ctx, stop) // so that a second Ctrl-C kills

	defer proc.KillAll()

	c := &cli{}
	cmd, err := c.root().ExecuteContextC(ctx)
	if err == nil {
		return int(exitOK)
	}
	if code, ok := errors.AsType[exit](err); ok {
		return int(code)
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	fmt.Fprintln(os.Stderr, "bob:", text.Sanitize(err.Error()))
	switch {
	case !c.parsed:
		fmt.Fprintf(os.Stderr, "See `%s --help`.\n", cmd.CommandPath())
		return int(exitMisuse)
	case app.IsMisuse(err):
		return int(exitMisuse)
	default:
		return int(exitFailed)
	}
}

// cli holds the flags that commands share.
type cli struct {
	parsed bool // the command line made sense
	fleet  string
	json   bool
}

func (c *cli) root() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "bob",
		Short: "Build a board of sprints in a git repository, unattended, with cheap models",
		Long: `bob builds a board of sprints in a git repository, unattended, with cheap models.
"Done" is earned on evidence, nothing merges itself, and every cent is in the receipts.

Exit codes: 0 green or done, 1 failed, 2 bad usage, board or fleet, 3 waiting for you.`,
		Example:       "  bob demo     # needs no key\n  bob init     # write a fleet file and a starter board\n  bob plan IDEA   # or have a board planned\n  bob run      # build board.yaml",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().StringVar(&c.fleet, "fleet", "", "the fleet `file` (default $BOB_FLEET, or ~/.config/bob/fleet.yaml)")
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
			c.complete(cmd)
		}
	}
	group("Start", c.demo(), c.init(), c.doctor(), c.plan())
	group("Run", c.run(), c.resume(), c.answer(), c.stop(), c.clean())
	group("Look", c.status(), c.log(), c.receipts(), c.recheck(), c.serve())
	group("Check", c.review(), c.verify(), c.measure())
	group("Lanes", c.memory(), c.research(), c.screen())
	group("Connect", c.mcp(), c.node())
	root.AddCommand(c.detached())
	root.InitDefaultCompletionCmd()
	if cmd, _, err := root.Find([]string{"completion"}); err == nil {
		cmd.Short = "Print a shell's completion of commands, flags, runs and sprints"
		cmd.Example = "  source <(bob completion bash)\n  bob completion fish > ~/.config/fish/completions/bob.fish"
		cmd.RunE = func(*cobra.Command, []string) error {
			return errors.New("say which shell: bash, zsh, fish or powershell")
		}
		cmd.Args = cobra.ArbitraryArgs // a shell that is not known gets that answer too
	}
	help := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		cmd.Flags().VisitAll(showBare)
		help(cmd, args)
	})
	root.InitDefaultHelpCmd()
	if cmd, _, err := root.Find([]string{"help"}); err == nil {
		cmd.Args = func(_ *cobra.Command, args []string) error {
			_, _, err := root.Find(args)
			return err
		}
	}
	return root
}

// showBare hides the method for which pflag's help puts [=true|false] after a flag.
func showBare(f *pflag.Flag) {
	if f.Value.Type() == "bool" {
		f.Value = struct{ pflag.Value }{f.Value}
	}
}

// release is set by the script of that name. Any other build has the version that Go stamps.
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return info.Main.Version
	}
	return release
}

// place is where the command works.
func (c *cli) place() (app.Place, error) {
	c.parsed = true
	place, err := app.Here()
	if c.fleet != "" {
		place.Fleet = c.fleet
	}
	return place, err
}

// with makes a command's body out of an operation on the app.
func (c *cli) with(do func(ctx context.Context, a *app.App, args []string) error) func(*cobra.Command, []string) error {
	return c.opening(func(ctx context.Context, p app.Place, _ []string) (*app.App, error) { return app.Open(ctx, p) }, do)
}

func (c *cli) opening(open func(context.Context, app.Place, []string) (*app.App, error), do func(context.Context, *app.App, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		place, err := c.place()
		if err != nil {
			return err
		}
		a, err := open(cmd.Context(), place, args)
		if err != nil {
			return err
		}
		defer a.Close()
		return do(cmd.Context(), a, args)
	}
}

// reports gives a command --json.
func (c *cli) reports(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&c.json, "json", false, "print only JSON on standard output")
	return cmd
}

// report prints a result, as JSON if that was asked for.
func report[T any](c *cli, result T, text func(T) string) error {
	if !c.json {
		return show(os.Stdout, text(result))
	}
	return printJSON(result)
}

func printJSON[T any](result T) error {
	out := json.NewEncoder(os.Stdout)
	out.SetIndent("", "  ")
	return quietPipe(out.Encode(result))
}

// quietPipe drops the error of writing to a reader, such as head, that has had enough.
func quietPipe(err error) error {
	if errors.Is(err, syscall.EPIPE) {
		return nil
	}
	return err
}

// optional is a command's one optional argument.
func optional(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}
