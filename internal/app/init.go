package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"bob/internal/config/fleet"
	"bob/internal/job/scaffold"
	"bob/internal/workspace/git"
)

// InitOptions say what [Place.Init] writes, and where it looks for models.
type InitOptions struct {
	Fleet, Board bool
	Force        bool
	Local        bool
	LocalURLs    []string
}

// Initialized is what [Place.Init] did. A file that it did not get to is nil.
type Initialized struct {
	Fleet *scaffold.Fleet `json:"fleet"`
	Board *scaffold.Board `json:"board"`
	Next  []string        `json:"next"` // what the user has yet to do
}

// Init writes a fleet file and a starter board. With an error, it still returns what it did.
func (p Place) Init(ctx context.Context, o InitOptions) (done Initialized, err error) {
	if o.Fleet {
		if done.Fleet, err = p.initFleet(ctx, o); err != nil {
			return done, err
		}
		done.Next = append(done.Next, afterFleet(done.Fleet))
	}
	if !o.Board {
		return done, nil
	}
	user, err := git.Find(ctx, p.Dir)
	if errors.Is(err, git.ErrNoRepository) && o.Fleet {
		done.Next = append(done.Next, "No board was written, as this is no git repository that bob can use. Go to one, and run `bob init board`.")
		return done, nil
	} else if err != nil {
		return done, err
	}
	dir := scaffold.ProjectDir(user.Root, p.Dir)
	if done.Board, err = scaffold.WriteBoard(filepath.Join(user.Root, dir, DefaultBoard), dir, o.Force); err != nil {
		return done, err
	}
	done.Next = append(done.Next, afterBoard(done.Board))
	return done, nil
}

func (p Place) initFleet(ctx context.Context, o InitOptions) (*scaffold.Fleet, error) {
	path, err := p.FleetPath()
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
		return nil, Misuse(err.Error())
	}
	return f, err
}

func afterFleet(f *scaffold.Fleet) string {
	_, err := fleet.LoadWithoutKeys(f.Path, func(string) string { return "" })
	switch {
	case err == nil:
		return "Check the fleet with `bob doctor`."
	case len(f.Families) >= 2:
		return "The fleet file does not load. Mend it as `bob doctor` says, or replace it with `bob init fleet --force`."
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

func afterBoard(b *scaffold.Board) string {
	const run = "`bob run --dry-run` checks it, and `bob run` builds it."
	switch {
	case !b.Written:
		return "See that the board says what you want. " + run
	case b.Stack == "":
		return "Fill in setup, test and the first sprint in " + DefaultBoard + ". " + run
	}
	return "Fill in the first sprint in " + DefaultBoard + ". " + run
}
