package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bob/internal/agent"
	"bob/internal/base/proc"
	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/run/gate"
	"bob/internal/workspace"
	"bob/internal/workspace/sandbox"
)

// checker holds drafts to the rules, and remembers the last that passed, since that took running it.
type checker struct {
	Planner
	passed string
	held   []string
}

const mostSprints = 40

// check returns the criteria that hold already. If the draft is refused, its error is an agent.Advice.
func (c *checker) check(ctx context.Context, d Draft) (held []string, err error) {
	text := BoardFile{Draft: d, Dir: c.Dir}.YAML()
	if text == c.passed {
		return c.held, nil
	}
	b, err := board.Parse([]byte(text))
	if err != nil {
		return nil, refuse(err.Error())
	}
	faults := onPaper(b, d)
	if len(faults) == 0 {
		faults, held, err = c.tried(ctx, b)
	}
	if len(faults) > 0 && err == nil {
		return nil, refuse(faults...)
	} else if err == nil {
		c.passed = text
		c.held = held
	}
	return held, err
}

func refuse(faults ...string) error {
	return agent.ToolError("The board was not accepted.\n" + text.Clip(strings.Join(faults, "\n"), 8000) + "\nMend that, and call board again, with all of the board.")
}

// onPaper lists what is asked of a planner's board, beyond a person's.
func onPaper(b board.Board, d Draft) (faults []string) {
	if len(b.Sprints) > mostSprints {
		faults = append(faults, fmt.Sprintf("It has more than %d sprints. Join some.", mostSprints))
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

// tried runs a board's commands on the repository as it is.
func (c *checker) tried(ctx context.Context, b board.Board) (faults, held []string, err error) {
	prepared, err := c.Gates.Baseline(ctx, b, c.Commit)
	if unfit, ok := errors.AsType[*gate.BaselineError](err); ok {
		return []string{"On the repository as it is, " + unfit.What + "\n" + unfit.Fix}, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	if !prepared.Suite.PerTest && c.Detected.Test != "" && (c.Detected.TestReport != "" || strings.HasPrefix(c.Detected.Test, "go ")) {
		faults = append(faults, "test names no tests, so a lost one would go unseen. Use the commands that usually serve this project.")
	}
	site, err := c.Pool.Checkout(ctx, c.Commit)
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, site.Close()) }()
	if _, err := site.Setup(ctx, b.Setup); err != nil {
		return nil, nil, err
	}

	scripts := []string{b.Setup, b.Test, b.E2E}
	roots := 0
	for _, s := range b.Sprints {
		indexes, err := gate.CriteriaTrueAtBase(ctx, site, s)
		if err != nil {
			return nil, nil, err
		}
		runs := 0
		for i, criterion := range s.Done {
			if isRun(criterion) {
				runs = runs + 1
				scripts = append(scripts, criterion.Text)
			}
			if slices.Contains(indexes, i) {
				held = append(held, s.ID+": "+criterion.Text)
			}
		}
		if runs > 0 && len(indexes) == runs && s.Kind == board.Feature {
			faults = append(faults, s.ID+": every run criterion passes today, with nothing built. Add one that fails until the sprint is done.")
		}
		if len(s.Needs) == 0 {
			roots++
		}
	}
	for _, script := range scripts {
		if parsed, err := site.Run(ctx, sandbox.Command{Script: "sh -n -c " + text.ShellQuote(script)}); err != nil {
			return nil, nil, err
		} else if !parsed.OK() {
			faults = append(faults, fmt.Sprintf("`%s` is not valid sh: %s", text.Line(script, 200), text.Line(parsed.Output, 300)))
		}
	}
	var live proc.Result
	live, err = site.Run(ctx, workspace.Script(b.E2E))
	if live.TimedOut || !live.OK() && roots > 1 {
		faults = append(faults, fmt.Sprintf("e2e does not pass today, and it runs after every sprint, whichever ends first. Make it pass today, "+
			"or have all other sprints need the one that makes it pass. It printed:\n%s", text.Clip(live.Output, 1500)))
	}
	return faults, held, err
}
