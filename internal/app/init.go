package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"bob/internal/base/usage"
	"bob/internal/config/fleet"
	"bob/internal/config/project"
	"bob/internal/job/scaffold"
	"bob/internal/run/preflight"
	"bob/internal/workspace/git"
	"bob/internal/workspace/home"
)

// InitOptions say what [Init] writes, and where it looks for models.
type InitOptions struct {
	Fleet, Project, Board bool
	Force                 bool
	Local                 bool
	LocalURLs             []string
}

// InitResult says what [Init] did. A file that it did not get to is nil.
type InitResult struct {
	Fleet   *scaffold.Fleet   `json:"fleet"`
	Project *scaffold.Project `json:"project"`
	Board   *scaffold.Board   `json:"board"`
	// Next lists what the user has yet to do.
	Next []string `json:"next"`
}

// Init writes a fleet file, bob.yaml and a starter board. With an error, it still returns what it did.
func Init(ctx context.Context, c home.Config, o InitOptions) (result InitResult, err error) {
	if o.Fleet {
		result.Fleet, err = initFleet(ctx, c, o)
		if err != nil {
			return result, err
		}
		result.Next = append(result.Next, nextStepForFleet(result.Fleet))
	}
	if !o.Project && !o.Board {
		return result, nil
	}
	user, err := git.Find(ctx, c.WorkDir)
	if errors.Is(err, git.ErrNoRepository) && o.Fleet {
		result.Next = append(result.Next, "No board was written, as this is not a git repository that bob can use. "+
			"Go to one, and run `bob init board`.")
		return result, nil
	}
	if err != nil {
		return result, err
	}
	dir := scaffold.ProjectDir(user.Root, c.WorkDir)
	if o.Project {
		result.Project, err = scaffold.WriteProject(user.Root, dir, o.Force)
		if err != nil {
			return result, err
		}
		result.Next = append(result.Next, nextStepForProject(result.Project))
	}
	if o.Board {
		result.Board, err = scaffold.WriteBoard(filepath.Join(user.Root, dir, preflight.DefaultBoard), user.Root, dir, o.Force)
		if err != nil {
			return result, err
		}
		result.Next = append(result.Next, nextStepForBoard(result.Board))
	}
	return result, nil
}

// initFleet writes the fleet file from the keys and programs in the real environment.
func initFleet(ctx context.Context, c home.Config, o InitOptions) (*scaffold.Fleet, error) {
	path, err := c.FleetPath()
	if err != nil {
		return nil, err
	}
	f, err := scaffold.WriteFleet(ctx, path, o.Force, scaffold.Options{
		IsSet: func(variable string) bool { return strings.TrimSpace(os.Getenv(variable)) != "" },
		OnPath: func(program string) bool {
			_, err := exec.LookPath(program)
			return err == nil
		},
		Local:     o.Local,
		LocalURLs: o.LocalURLs,
	})
	if errors.Is(err, scaffold.ErrBadURL) {
		return nil, usage.Error(err.Error())
	}
	return f, err
}

func nextStepForFleet(f *scaffold.Fleet) string {
	_, err := fleet.LoadWithoutKeys(f.Path, func(string) string { return "" })
	switch {
	case err == nil:
		return "Check the fleet with `bob doctor`."
	case len(f.Families) >= 2:
		return "The fleet file does not load. Fix it as `bob doctor` says, or replace it with `bob init fleet --force`."
	}
	have := "none was found"
	want := "two"
	if len(f.Families) == 1 {
		have = "only " + f.Families[0] + " was found"
		want = "one"
	}
	return fmt.Sprintf("bob needs two families of model, so that one checks the other, and %s.\n"+
		"Export %s of %s.\nThen run `bob init fleet --force`. Add `--local` to look for local servers, or edit the fleet file yourself.",
		have, want, strings.Join(f.Wanted, ", "))
}

func nextStepForProject(p *scaffold.Project) string {
	if p.Written && p.Settings.Test == "" {
		return "Fill in setup and test in " + project.FileName + ", and try them with `bob doctor project`.\n" +
			"Or have a model search for them, which is paid for, with `bob init project --search`."
	}
	return "Try the commands of " + project.FileName + " with `bob doctor project`, which is free."
}

func nextStepForBoard(b *scaffold.Board) string {
	const run = "`bob run --dry-run` checks it, and `bob run` builds it."
	if !b.Written {
		return "See that the board says what you want. It gets each field that it leaves out from " + project.FileName + ".\n" + run
	}
	return "Fill in the first sprint in " + preflight.DefaultBoard + ". " + run
}
