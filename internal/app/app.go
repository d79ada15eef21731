// Package app holds the operations that every front door shares. It alone wires
// providers to the rest.
package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"bob/internal/base/text"
	"bob/internal/base/usage"
	"bob/internal/config/yamlfile"
	"bob/internal/evidence/memory"
	"bob/internal/record/db"
	"bob/internal/record/journal"
	"bob/internal/workspace/git"
)

// Place says where bob works and keeps its state, and on whose word.
type Place struct {
	Dir   string // a folder in the user's repository
	Home  string
	Fleet string // the fleet file, if one was named
	Actor journal.Actor

	Database string // the Postgres URL of the journal, if that is not in Home
}

// Here is the place that the working directory and the environment describe.
func Here() (Place, error) {
	database := strings.TrimSpace(os.Getenv("BOB_DATABASE_URL"))
	if database != "" && !db.IsPostgresURL(database) {
		return Place{}, Misuse("BOB_DATABASE_URL must look like postgres://USER@HOST/DATABASE; unset it to keep the journal in BOB_HOME")
	}
	dir, err := os.Getwd()
	if err != nil {
		return Place{}, err
	}
	home := os.Getenv("BOB_HOME")
	if home == "" {
		if home, err = xdg("XDG_STATE_HOME", ".local/state", "BOB_HOME"); err != nil {
			return Place{}, err
		}
	}
	home, err = filepath.Abs(home)
	return Place{Dir: dir, Home: home, Fleet: os.Getenv("BOB_FLEET"), Database: database}, err
}

// FleetPath is the fleet file that was named, or else the usual one.
func (p Place) FleetPath() (string, error) {
	if p.Fleet != "" {
		return p.Fleet, nil
	}
	dir, err := xdg("XDG_CONFIG_HOME", ".config", "BOB_FLEET")
	return filepath.Join(dir, "fleet.yaml"), err
}

func xdg(variable, underHome, instead string) (string, error) {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Join(dir, "bob"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", misuse("%v; set it, or %s", err, instead)
	}
	return filepath.Join(home, underHome, "bob"), nil
}

// App is bob at one place.
type App struct {
	Place
	journal  *journal.Journal
	store    lazyStore
	trackers sync.Map // a *state.Tracker for each run of the overview
}

// Open opens the state at a place, and first creates it if need be.
func Open(ctx context.Context, p Place) (*App, error) {
	if err := os.MkdirAll(filepath.Join(p.Home, "locks"), 0o700); err != nil {
		return nil, fmt.Errorf("%w; set BOB_HOME to a folder that bob may write", err)
	}
	j, err := journal.Open(ctx, cmp.Or(p.Database, filepath.Join(p.Home, "journal.db")))
	if err != nil && p.Database != "" {
		err = fmt.Errorf("%w\nCheck the user, password and database in BOB_DATABASE_URL, where signs such as # and / are written %%23 and %%2F, and that the server is up", err)
	}
	return &App{Place: p, journal: j}, err
}

// Close lets go of the state.
func (a *App) Close() error { return errors.Join(a.store.close(), a.journal.Close()) }

func (a *App) runDir(run string) string { return filepath.Join(a.Home, "runs", run) }

// Misuse is a request that cannot be right. Nothing was done.
type Misuse = usage.Error

func misuse(format string, args ...any) error { return usage.Errorf(format, args...) }

// IsMisuse reports whether an error lies in the user's command, board or fleet.
func IsMisuse(err error) bool {
	_, request := errors.AsType[Misuse](err)
	_, file := errors.AsType[*yamlfile.Error](err)
	_, recalled := errors.AsType[memory.Misuse](err)
	return request || file || recalled || errors.Is(err, git.ErrNoRepository)
}

// Runs lists the runs of the repository around the working directory, the latest first.
func (a *App) Runs(ctx context.Context) ([]string, error) {
	user, err := git.Find(ctx, a.Dir)
	if err != nil {
		return nil, err
	}
	return a.journal.Runs(ctx, user.Root)
}

// find returns the log of a run or a job, or with "" of this repository's latest.
func (a *App) find(ctx context.Context, run string) (journal.Log, error) {
	if journal.JobKindOf(run) != "" {
		if entries, err := a.journal.Log(run).Events(ctx, 0); len(entries) > 0 || err != nil {
			return a.journal.Log(run), err
		}
	}
	if run != "" {
		all, err := a.journal.Runs(ctx, "")
		if a.Actor == journal.Agent { // it was given one repository
			all, err = a.Runs(ctx)
		}
		if err == nil && !slices.Contains(all, run) {
			err = misuse("there is no run %q; the latest are: %s", run, cmp.Or(text.List(all, 5), "none"))
		}
		return a.journal.Log(run), err
	}
	here, err := a.Runs(ctx)
	if len(here) == 0 && a.journal.Shared() && a.Actor == journal.Person {
		if all, _ := a.journal.Runs(ctx, ""); len(all) > 0 {
			return journal.Log{}, misuse("no run was started in this folder, so name one, which `bob answer` takes as --run; the latest in the database are: %s", text.List(all, 5))
		}
	}
	if err != nil {
		return journal.Log{}, err
	}
	if len(here) == 0 {
		return journal.Log{}, Misuse("this repository has had no run; start one with `bob run`. A plan that was interrupted goes on with the command that began it")
	}
	return a.journal.Log(here[0]), nil
}
