// Package cli is bob's command line. It parses flags, calls the operations behind the commands, prints their
// results and picks the exit code. Each command has a file of its own, and root lists them all.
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
	"bob/internal/record/journal"
	"bob/internal/workspace/home"
)

// exitCode is the exit code of the process. A command returns one as its error when it has printed all there
// is to say.
type exitCode int

const (
	exitOK exitCode = iota
	exitFailed
	exitMisuse
	exitWaiting
)

func (e exitCode) Error() string { return fmt.Sprint("exit ", int(e)) }

// Main runs the command in os.Args, and returns its exit code.
func Main() int {
	// SIGPIPE is ignored so that a run outlives the reader of its output. SIGHUP stays ignored under nohup.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	stops := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) {
		stops = append(stops, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), stops...)
	// Once the first signal has been seen, the default handlers return, so a second Ctrl-C kills the process.
	context.AfterFunc(ctx, stop)

	defer proc.KillAll()

	c := &cli{}
	cmd, err := c.root().ExecuteContextC(ctx)
	if err == nil {
		return int(exitOK)
	}
	if code, ok := errors.AsType[exitCode](err); ok {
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
	case app.IsUsageError(err):
		return int(exitMisuse)
	default:
		return int(exitFailed)
	}
}

// cli holds the flags that commands share.
type cli struct {
	// parsed is set once the command line has been accepted. An error before that is a usage error.
	parsed bool
	fleet  string
	json   bool
	// resumers has the body of `bob resume` for each kind of job that it continues. The job's own command adds it.
	resumers map[journal.JobKind]resumer
}

func (c *cli) root() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "bob",
		Short: "Build a board of sprints in a git repository, unattended, with cheap models",
		Long: `bob builds changes in a git repository, unattended, with cheap models. You list the work in a
board (board.yaml) as sprints, and your models in a fleet file. One model writes the code, bob runs
your tests, and a model of another family reviews the result. You get a branch and a bill.
bob never merges into your branches.

Exit codes: 0 green or done, 1 failed, 2 bad usage, board or fleet, 3 waiting for you.`,
		Example: `  bob demo        # watch a whole run; needs no key
  bob init        # write a fleet file and a starter board
  bob plan IDEA   # or have a model write the board
  bob run         # build board.yaml`,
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
			c.addCompletions(cmd)
		}
	}
	group("Start", c.demo(), c.init(), c.doctor(), c.plan())
	group("Run", c.run(), c.resume(), c.answer(), c.stop(), c.clean())
	group("Inspect", c.status(), c.log(), c.receipts(), c.recheck(), c.serve())
	group("Check", c.review(), c.verify(), c.measure())
	group("Tools", c.memory(), c.research(), c.screen())
	group("Connect", c.mcp(), c.node())
	root.AddCommand(c.detached())
	customizeCompletion(root)
	customizeHelp(root)
	return root
}

func customizeCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	cmd, _, err := root.Find([]string{"completion"})
	if err != nil {
		return
	}
	cmd.Short = "Print a shell script that completes commands, flags, runs and sprints"
	cmd.Example = "  source <(bob completion bash)\n  bob completion fish > ~/.config/fish/completions/bob.fish"
	// Any arguments are accepted, so that an unknown shell gets the list of known ones.
	cmd.Args = cobra.ArbitraryArgs
	cmd.RunE = func(*cobra.Command, []string) error {
		return errors.New("name a shell: bash, zsh, fish or powershell")
	}
}

func customizeHelp(root *cobra.Command) {
	help := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		cmd.Flags().VisitAll(hideBoolSuffix)
		help(cmd, args)
	})
	root.InitDefaultHelpCmd()
	cmd, _, err := root.Find([]string{"help"})
	if err != nil {
		return
	}
	// Asking for help on an unknown command is a usage error.
	cmd.Args = func(_ *cobra.Command, args []string) error {
		_, _, err := root.Find(args)
		return err
	}
}

// hideBoolSuffix keeps pflag from printing [=true|false] after a flag, by hiding the method that it looks for.
func hideBoolSuffix(f *pflag.Flag) {
	if f.Value.Type() == "bool" {
		f.Value = struct{ pflag.Value }{f.Value}
	}
}

// release is the version that the release script links in. Any other build reports the version that Go
// stamps.
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return info.Main.Version
	}
	return release
}

// config returns the configuration from the environment and --fleet.
func (c *cli) config() (home.Config, error) {
	c.parsed = true
	config, err := home.ConfigFromEnv()
	if c.fleet != "" {
		config.Fleet = c.fleet
	}
	return config, err
}

type (
	// cobraFunc is the type of a command's RunE.
	cobraFunc = func(cmd *cobra.Command, args []string) error
	// homeFunc is the body of a command that needs an open home.
	homeFunc func(ctx context.Context, h *home.Home, args []string) error
)

// withHome returns a command's RunE, which opens the home and passes it to do.
func (c *cli) withHome(do homeFunc) cobraFunc {
	return c.withOpenedHome(func(ctx context.Context, config home.Config, _ []string) (*home.Home, error) {
		return home.Open(ctx, config)
	}, do)
}

// withOpenedHome is withHome for a command that must check something before the home is opened.
func (c *cli) withOpenedHome(open func(context.Context, home.Config, []string) (*home.Home, error), do homeFunc) cobraFunc {
	return func(cmd *cobra.Command, args []string) error {
		config, err := c.config()
		if err != nil {
			return err
		}
		h, err := open(cmd.Context(), config, args)
		if err != nil {
			return err
		}
		defer h.Close()
		return do(cmd.Context(), h, args)
	}
}

// withJSONFlag adds --json to a command.
func (c *cli) withJSONFlag(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&c.json, "json", false, "print only JSON on standard output")
	return cmd
}

// report prints a result: as JSON under --json, and otherwise as text.
func report[T any](c *cli, result T, text func(T) string) error {
	if !c.json {
		return show(os.Stdout, text(result))
	}
	return printJSON(result)
}

func printJSON[T any](result T) error {
	out := json.NewEncoder(os.Stdout)
	out.SetIndent("", "  ")
	return ignoreBrokenPipe(out.Encode(result))
}

// ignoreBrokenPipe drops the error of writing to a reader that has closed its end, as head does.
func ignoreBrokenPipe(err error) error {
	if errors.Is(err, syscall.EPIPE) {
		return nil
	}
	return err
}

// optionalArg returns a command's one optional argument, or "".
func optionalArg(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}
