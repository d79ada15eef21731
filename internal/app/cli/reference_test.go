package cli

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var update = flag.Bool("update", false, "rewrite docs/commands.md from the commands' help")

const (
	referencePath = "../../../docs/commands.md"
	updateCommand = "go test ./internal/app/cli -run Reference -update"
)

func TestCommandReferenceIsCurrent(t *testing.T) {
	want := reference((&cli{}).root())
	if *update {
		if err := os.WriteFile(referencePath, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(referencePath)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, string(got)); diff != "" {
		t.Errorf("docs/commands.md differs from the help; run `%s`:\n%s", updateCommand, diff)
	}
}

// reference returns the Markdown page that lists every command and flag.
func reference(root *cobra.Command) string {
	var p page
	p.linef("# Command reference\n\n<!-- Generated from the commands' help by: %s -->\n", updateCommand)
	p.linef("`bob COMMAND --help` prints the same text. `RUN` is a run's id, and defaults to the latest run of the current")
	p.linef("repository. The [glossary](concepts.md#glossary) explains the other terms, and [Runs](run.md) lists the exit codes.\n")
	p.linef("| Group | Command | Purpose |\n|---|---|---|")
	commands := documented(root)
	for _, cmd := range commands {
		anchor := strings.ReplaceAll(cmd.CommandPath(), " ", "-")
		p.linef("| %s | [`%s`](#%s) | %s |", cmd.GroupID, cmd.CommandPath(), anchor, cmd.Short)
	}
	p.linef("\n`bob --version` prints the version. Every command takes this flag:")
	writeFlags(&p, root.PersistentFlags())
	for _, cmd := range commands {
		writeCommand(&p, cmd)
	}
	return p.String()
}

// documented lists the commands below parent, each followed by its own. The shells below completion are left out.
func documented(parent *cobra.Command) []*cobra.Command {
	var all []*cobra.Command
	for _, cmd := range parent.Commands() {
		if !cmd.IsAvailableCommand() {
			continue
		}
		all = append(all, cmd)
		if cmd.Name() != "completion" {
			all = append(all, documented(cmd)...)
		}
	}
	return all
}

func writeCommand(p *page, cmd *cobra.Command) {
	description := cmd.Long
	if description == "" || cmd.Name() == "completion" {
		description = cmd.Short + "."
	}
	p.linef("\n## %s\n\n`%s`\n\n%s\n\n```sh", cmd.CommandPath(), cmd.UseLine(), description)
	for line := range strings.SplitSeq(cmd.Example, "\n") {
		p.linef("%s", strings.TrimSpace(line))
	}
	p.linef("```")
	writeFlags(p, cmd.LocalNonPersistentFlags())
}

func writeFlags(p *page, flags *pflag.FlagSet) {
	if !flags.HasAvailableFlags() {
		return
	}
	p.linef("\n| Flag | Meaning |\n|---|---|")
	flags.VisitAll(func(f *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(f)
		name := strings.TrimSpace("--" + f.Name + " " + strings.ToUpper(value))
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", " + name
		}
		switch f.DefValue {
		case "", "0", "0s", "false", "[]":
		default:
			usage += fmt.Sprintf(" (default %s)", f.DefValue)
		}
		p.linef("| `%s` | %s |", name, strings.ReplaceAll(usage, "*", `\*`))
	})
}
