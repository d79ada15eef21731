package gate

import (
	"context"
	"io/fs"
	"time"

	"bob/internal/base/proc"
	"bob/internal/config/project"
	"bob/internal/record/journal"
	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
	"bob/internal/workspace/scan"
)

// backend is everything outside this package that the gates use.
type backend struct {
	repo repository
	log  suiteLog
	// newCheckout returns a clean checkout of a commit.
	newCheckout func(ctx context.Context, commit string) (checkout, error)
	// withheld may be nil, if nothing is withheld from commands.
	withheld withholdings
	// grants stands for what the fleet grants to commands, on which a suite's result depends.
	grants string
	// now is the clock by which the gates limit their reruns and mutants.
	now func() time.Time
}

// repository reads commits, and stores the files and commits that variants need. [git.Clone] implements it.
type repository interface {
	scan.Repository
	Tree(ctx context.Context, commit string) (string, error)
	Files(ctx context.Context, commit string) ([]git.File, error)
	Diff(ctx context.Context, from, to string) ([]git.Patch, error)
	WithContent(ctx context.Context, f git.File, content string) (git.File, error)
	Overlay(ctx context.Context, commit string, files []git.File) (tree string, err error)
	Commit(ctx context.Context, tree, parent, message string) (string, error)
}

// commandRunner runs a command on some checked-out files.
type commandRunner interface {
	Run(ctx context.Context, cmd sandbox.Command) (proc.Result, error)
}

// checkout runs commands on one commit, or on a variant of it. sandboxCheckout implements it.
type checkout interface {
	commandRunner
	// Setup runs the project's setup script, and gives later commands the project's variables and services.
	Setup(ctx context.Context, p project.Project) (proc.Result, error)
	// Reproduce runs a critic's repro.
	Reproduce(ctx context.Context, repro string) (_ journal.Repro, output string, err error)

	// Replace puts other versions of some files in place, and removes those whose mode is git.Absent.
	Replace(ctx context.Context, files []git.File) error
	// Restore puts back the tracked files that commands have changed.
	Restore(ctx context.Context) error
	// CopyIn copies files into a folder without storing them in the repository.
	CopyIn(dir string, files fs.FS) error

	// RemoveReports removes the test reports that match a pattern.
	RemoveReports(pattern string) error
	// ReadReports returns the content of the test reports that match a pattern.
	ReadReports(pattern string) ([][]byte, error)

	// SaveCaches keeps what was downloaded and built here for later checkouts.
	SaveCaches() error
	Close() error
}

// suiteLog stores the suite's result for each tree, so that no tree is tested twice. [journal.Log] implements it.
type suiteLog interface {
	Suite(ctx context.Context, thread string) (last journal.SuiteRan, seq int64, err error)
	Append(ctx context.Context, events ...journal.Event) error
}
