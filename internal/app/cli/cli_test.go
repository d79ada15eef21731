package cli

import (
	"slices"
	"strings"
	"testing"
)

func TestEveryCommandHasAGroupAndAnExample(t *testing.T) {
	root := (&cli{}).root()
	for _, cmd := range documented(root) {
		if cmd.Parent() == root && cmd.GroupID == "" && cmd.Name() != "completion" {
			t.Errorf("%s is in no group", cmd.CommandPath())
		}
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		var help strings.Builder
		cmd.SetOut(&help)
		if err := cmd.Help(); err != nil {
			t.Fatal(err)
		}
		if strings.Contains(help.String(), "[=") || strings.Contains(help.String(), "(default false)") {
			t.Errorf("the help of %s spells out a boolean flag:\n%s", cmd.CommandPath(), &help)
		}
	}
}

func TestHTMLFlagFindsItsFile(t *testing.T) {
	for _, c := range []struct {
		value      string
		args, rest []string
		file       string
	}{
		{value: "true"},
		{value: "true", args: []string{"run-1"}, rest: []string{"run-1"}},
		{value: "true", args: []string{"out.html"}, file: "out.html"},
		{value: "true", args: []string{"out.html", "run-1"}, rest: []string{"run-1"}, file: "out.html"},
		{value: "true", args: []string{"run-1", "out"}, rest: []string{"run-1"}, file: "out"},
		{value: "out", args: []string{"run-1"}, rest: []string{"run-1"}, file: "out"},
		{value: "false", args: []string{"out.html"}, rest: []string{"out.html"}},
	} {
		var f htmlFlag
		if err := f.Set(c.value); err != nil {
			t.Fatal(err)
		}
		rest, file := f.splitFile(c.args)
		if !slices.Equal(rest, c.rest) || file != c.file {
			t.Errorf("--html=%s %q: got %q and the file %q, want %q and %q", c.value, c.args, rest, file, c.rest, c.file)
		}
	}
}

func TestShareFlag(t *testing.T) {
	var share *float64
	for input, want := range map[string]float64{"0.05": 0.05, "5%": 0.05, "0": 0, "100%": 1} {
		err := shareFlag{&share}.Set(input)
		if err != nil || *share != want {
			t.Errorf("%s: got %v, %v; want %v", input, *share, err, want)
		}
	}
	for _, input := range []string{"5", "-1%", "NaN", "half", ""} {
		if (shareFlag{&share}).Set(input) == nil {
			t.Errorf("%q was accepted", input)
		}
	}
}

func TestEscapeMarkdown(t *testing.T) {
	for input, want := range map[string]string{
		"passed, at 12:30": "passed, at 12:30",
		"$0.25":            `\$0.25`,
		"@team #12":        "` @team #12 `",
		"www.example.com":  "` www.example.com `",
		"a `b` <i>":        "`` a `b` <i> ``",
		`x\|y`:             "` x\\ |y `",
	} {
		if got := escapeMarkdown(input); got != want {
			t.Errorf("%q: got %q, want %q", input, got, want)
		}
	}
}
