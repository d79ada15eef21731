package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bob/internal/agent"
	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/run/gate"
	"bob/internal/workspace"
	"bob/internal/workspace/sandbox"
)

// checker checks drafts. It remembers the last one that passed, because checking a draft means running its commands.
// The faults that it finds are text for the planning model.
type checker struct {
	planner
	passedYAML string
	trueAtBase []string
}

const maxSprints = 40

// check returns the draft's criteria that are true before any work. If it refuses the draft, the error is for the model.
func (c *checker) check(ctx context.Context, d Draft) (trueAtBase []string, err error) {
	yaml := BoardFile{Draft: d, Own: c.Known.own(d.Commands), Dir: c.Dir}.YAML()
	if yaml == c.passedYAML {
		return c.trueAtBase, nil
	}
	b, err := board.Parse([]byte(yaml))
	if err != nil {
		return nil, refuse(err.Error())
	}
	if faults := staticFaults(b, d); len(faults) > 0 {
		return nil, refuse(faults...)
	}
	settings, err := c.Known.resolve(ctx, b.Project)
	if err != nil {
		return nil, err
	}
	b.Project = settings.Project
	faults, trueAtBase, err := c.runCommands(ctx, b)
	if err != nil {
		return nil, err
	}
	if len(faults) > 0 {
		return nil, refuse(faults...)
	}
	c.passedYAML = yaml
	c.trueAtBase = trueAtBase
	return trueAtBase, nil
}

func refuse(faults ...string) error {
	return agent.ToolError("The board was not accepted.\n" + text.Clip(strings.Join(faults, "\n"), 8000) +
		"\nMend that, and call board again, with all of the board.")
}

// staticFaults checks the rules that apply to a model's board but not to the user's, without running anything.
func staticFaults(b board.Board, d Draft) (faults []string) {
	if len(b.Sprints) > maxSprints {
		faults = append(faults, fmt.Sprintf("It has more than %d sprints. Join some.", maxSprints))
	}
	if b.E2E == "" {
		faults = append(faults, "e2e is empty. Give a command that uses the real product.")
	}
	for _, s := range d.Sprints {
		if board.Match(s.Paths, "any/other/file") {
			faults = append(faults, s.ID+" may change everything. List only the files and folders that it needs.")
		}
	}
	for _, s := range b.Sprints {
		if s.Kind != board.Docs && !slices.ContainsFunc(s.Done, isRun) {
			faults = append(faults, s.ID+" has no run criterion. Give it a command that shows it to be done.")
		}
	}
	return faults
}

func isRun(c board.Criterion) bool { return c.Means == board.Run }

// runCommands runs a board's commands on the repository as it is now.
func (c *checker) runCommands(ctx context.Context, b board.Board) (faults, trueAtBase []string, err error) {
	_, faults, err = c.commandFaults(ctx, b)
	if err != nil || len(faults) > 0 {
		return faults, nil, err
	}
	checkout, err := c.Pool.Checkout(ctx, c.Commit)
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, checkout.Close()) }()
	if _, err := checkout.Setup(ctx, b.Project); err != nil {
		return nil, nil, err
	}

	scripts := []string{b.Setup, b.Test, b.E2E}
	independent := 0
	for _, s := range b.Sprints {
		passing, err := gate.CriteriaTrueAtBase(ctx, checkout, s)
		if err != nil {
			return nil, nil, err
		}
		runs := 0
		for i, criterion := range s.Done {
			if isRun(criterion) {
				runs++
				scripts = append(scripts, criterion.Text)
			}
			if slices.Contains(passing, i) {
				trueAtBase = append(trueAtBase, s.ID+": "+criterion.Text)
			}
		}
		if runs > 0 && len(passing) == runs && s.Kind == board.Feature {
			faults = append(faults, s.ID+": every run criterion passes today, with nothing built. Add one that fails until the sprint is done.")
		}
		if len(s.Needs) == 0 {
			independent++
		}
	}
	for _, script := range scripts {
		parsed, err := checkout.Run(ctx, sandbox.Command{Script: "sh -n -c " + text.ShellQuote(script), Services: sandbox.NoServices})
		if err != nil {
			return nil, nil, err
		}
		if !parsed.OK() {
			faults = append(faults, fmt.Sprintf("`%s` is not valid sh: %s", text.Line(script, 200), text.Line(parsed.Output, 300)))
		}
	}
	// The e2e command may fail now only if a single sprint is sure to be merged first.
	e2e, err := checkout.Run(ctx, workspace.Script(b.E2E))
	if e2e.TimedOut || !e2e.OK() && independent > 1 {
		faults = append(faults, fmt.Sprintf("e2e does not pass today, and it runs after every sprint, whichever ends first. Make it pass today, "+
			"or have all other sprints need the one that makes it pass. It printed:\n%s", text.Clip(e2e.Output, 1500)))
	}
	return faults, trueAtBase, err
}
