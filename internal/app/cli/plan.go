package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"bob/internal/base/text"
	"bob/internal/base/usage"
	"bob/internal/job/plan"
	"bob/internal/report/eventlog"
	"bob/internal/run/preflight"
	"bob/internal/workspace/home"
)

func (c *cli) plan() *cobra.Command {
	var o plan.Options
	cmd := &cobra.Command{
		Use:   "plan IDEA",
		Short: "Turn an idea into a board",
		Long: `Have a model turn an idea into a commented board.yaml, and a critic of another family review it.
IDEA is text in any language, the name of a file, or - for standard input. On a terminal, the planner
may ask a few questions. An empty folder is first made a git repository. The board uses the commands
of bob.yaml, or detected ones. If those do not work, the planner searches for some that do, and they
are offered as bob.yaml.`,
		Example: "  bob plan \"A command that counts the words in files\"\n" +
			"  bob plan idea.md --out night.yaml\n" +
			"  bob run --idea \"Add --json to every command\"",
		RunE: c.withHome(func(ctx context.Context, h *home.Home, args []string) error {
			if len(args) == 0 && !term.IsTerminal(os.Stdin.Fd()) {
				args = []string{"-"}
			}
			if err := preparePlan(&o, args); err != nil {
				return err
			}
			result, err := plan.Run(ctx, h, o)
			if err != nil {
				return err
			}
			return c.reportPlan(result)
		}),
	}
	cmd.Flags().StringVar(&o.Out, "out", "", "write the board to this `file` (default board.yaml)")
	cmd.Flags().StringArrayVar(&o.Memory, "memory", nil, "let the planner and the board search this memory `corpus`; repeatable")
	cmd.Flags().BoolVar(&o.Force, "force", false, "replace an existing board, and keep a backup")
	cmd.Flags().BoolVar(&o.NoSandbox, "no-sandbox", false, "run the planned commands without the sandbox")
	addBudgetFlag(cmd, &o.Cap)
	return c.withJSONFlag(cmd)
}

// preparePlan reads the idea that args give, and connects the plan to the terminal.
func preparePlan(o *plan.Options, args []string) (err error) {
	if isInteractive() {
		o.Ask = askOnTerminal(bufio.NewReader(os.Stdin))
	}
	o.OnEvent = printEvents(&eventlog.Formatter{Calls: true})
	o.Idea, err = readIdea(args)
	return err
}

var fileLike = regexp.MustCompile(`(?i)^(\.{0,2}/\S*|\S+\.(md|markdown|txt|rst))$`)

func readIdea(args []string) (string, error) {
	content := strings.Join(args, " ")
	from := os.Stdin
	if content != "-" {
		info, err := os.Stat(content)
		isFile := err == nil && !info.IsDir()
		if !isFile && fileLike.MatchString(content) {
			return "", usage.Errorf("there is no file %s; name one that holds the idea, or give the idea itself in quotes", content)
		}
		if !isFile {
			return content, nil
		}
		from, err = os.Open(content)
		if err != nil {
			return "", usage.Error(err.Error())
		}
		defer from.Close()
	}
	idea, err := text.Read(from, 4*plan.MaxIdeaBytes)
	if errors.Is(err, text.ErrTooLong) {
		return "", plan.ErrIdeaTooLong
	} else if !text.IsText(idea) {
		return "", usage.Error("the idea is not UTF-8 text; save it as UTF-8")
	}
	return idea, err
}

// askOnTerminal returns a function that asks the user a question. At the end of input, the answer is empty.
func askOnTerminal(input *bufio.Reader) func(context.Context, string) (string, error) {
	return func(ctx context.Context, question string) (string, error) {
		_ = show(os.Stderr, "\n"+bold.Render(question)+"\n"+paint(eventlog.Quiet, "(Enter leaves it to the planner)")+" ")
		typed := make(chan string, 1)
		go func() {
			line, _ := input.ReadString('\n')
			typed <- line
		}()
		select {
		case line := <-typed:
			return line, nil
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}

func (c *cli) reportPlan(result plan.Result) error {
	if err := report(c, result, func(result plan.Result) string { return planText(result) + planNext(result) }); err != nil {
		return err
	}
	return exitCodeForPlan(result.State)
}

func exitCodeForPlan(state plan.State) error {
	switch state {
	case plan.Failed:
		return exitFailed
	case plan.Waiting:
		return exitWaiting
	default:
		return nil
	}
}

func planText(v plan.Result) string {
	var p page
	cost := "Planning cost " + billText(v.Bill)
	if v.State != plan.Ready {
		p.heading("No board was made")
		p.quote("  ", v.Reason)
		if v.File != "" {
			p.linef("\nThe last draft is in %s.", relativePath(v.File))
		}
		p.linef("%s.", cost)
		return p.String()
	}
	p.heading(fmt.Sprintf("%s in %s, planned by %s and reviewed by %s",
		text.Count(len(v.Sprints), "sprint"), relativePath(v.File), v.Planner, strings.Join(v.Critics, ", ")))
	p.waves(v.Sprints)
	for _, list := range []struct {
		title string
		items []string
	}{{"Assumed", v.Assumptions}, {"The critic remarks", v.Remarks}} {
		if len(list.items) > 0 {
			p.heading(list.title)
		}
		for _, item := range list.items {
			p.linef("  - %s", text.Line(item, 600))
		}
	}
	p.heading("Cost")
	p.linef("  %s. Building may cost %s to %s, as a rough guess, of a budget of %s.", cost, v.Estimate.Low, v.Estimate.High, v.Budget)
	if v.Backup != "" {
		p.linef("\nThe file that was there is now %s.", relativePath(v.Backup))
	}
	p.offered(v.Project)
	return p.String()
}

func planNext(v plan.Result) string {
	var p page
	p.heading("Next")
	rows := [][]string{{"The bill:", "bob receipts " + v.ID}, {"The transcripts:", "bob log --full " + v.ID}}
	if v.State == plan.Ready {
		command := strings.TrimSuffix("bob run "+text.ShellQuote(relativePath(v.File)), " "+preflight.DefaultBoard)
		rows = [][]string{{"Read the board, then:", command}}
	}
	p.table(rows)
	return p.String()
}

// relativePath returns a file's path from the working directory, if the file lies below it.
func relativePath(path string) string {
	// If Getwd fails, so does Rel, and the path stays absolute.
	here, _ := os.Getwd()
	if rel, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(rel) {
		path = rel
	}
	return text.Line(path, 400)
}
