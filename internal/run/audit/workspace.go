package audit

import (
	"context"
	"errors"
	"slices"

	"bob/internal/agent/edit"
	"bob/internal/config/project"
	"bob/internal/record/journal"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
)

// Repository is what an audit reads of the run's commits. *git.Clone implements it.
type Repository interface {
	Tree(ctx context.Context, commit string) (string, error)
	Files(ctx context.Context, commit string) ([]git.File, error)
	Read(ctx context.Context, file git.File) (string, error)
	Changes(ctx context.Context, from, to string) ([]git.Change, error)
	Diff(ctx context.Context, from, to string) ([]git.Patch, error)
}

// commitWorkspace reads commits, and runs code on them.
type commitWorkspace interface {
	Repository
	// Checkout returns a throwaway checkout of a commit, which the caller closes.
	Checkout(ctx context.Context, commit string) (*workspace.Checkout, error)
	// RunRepro runs a project's setup and then a repro in a fresh checkout of a commit. It returns the repro's result and output.
	RunRepro(ctx context.Context, commit string, p project.Project, repro string) (journal.Repro, string, error)
}

func (a Audit) workspace() commitWorkspace {
	if a.fakeWorkspace != nil {
		return a.fakeWorkspace
	}
	return poolWorkspace{Repository: a.Pool.Clone, pool: a.Pool}
}

// poolWorkspace is the commitWorkspace of a real run.
type poolWorkspace struct {
	Repository
	pool *workspace.Pool
}

func (w poolWorkspace) Checkout(ctx context.Context, commit string) (*workspace.Checkout, error) {
	return w.pool.Checkout(ctx, commit)
}

func (w poolWorkspace) RunRepro(ctx context.Context, commit string, p project.Project, repro string) (_ journal.Repro, _ string, err error) {
	lazy := &lazyCheckout{workspace: w, commit: commit, project: p}
	defer func() { err = errors.Join(err, lazy.close()) }()
	checkout, err := lazy.openWithSetup(ctx)
	if err != nil {
		return "", "", err
	}
	return checkout.Reproduce(ctx, repro)
}

// lazyCheckout is a checkout that is created, and set up, only when a tool needs that. Many critics never use theirs.
type lazyCheckout struct {
	workspace commitWorkspace
	commit    string
	project   project.Project

	checkout *workspace.Checkout
	setupRan bool
}

// open returns the checkout, for reading its files.
func (l *lazyCheckout) open(ctx context.Context) (_ *workspace.Checkout, err error) {
	if l.checkout == nil {
		l.checkout, err = l.workspace.Checkout(ctx, l.commit)
	}
	return l.checkout, err
}

// openWithSetup returns the checkout, ready for running commands.
func (l *lazyCheckout) openWithSetup(ctx context.Context) (*workspace.Checkout, error) {
	checkout, err := l.open(ctx)
	if err == nil && !l.setupRan {
		l.setupRan = true
		_, err = checkout.Setup(ctx, l.project)
	}
	return checkout, err
}

func (l *lazyCheckout) close() error {
	if l.checkout == nil {
		return nil
	}
	return l.checkout.Close()
}

// readPath returns the text of a file in a commit, or "" if the file is absent or binary.
func readPath(ctx context.Context, repo Repository, commit, path string) (string, error) {
	files, err := repo.Files(ctx, commit)
	i := slices.IndexFunc(files, func(f git.File) bool { return f.Path == path })
	if i < 0 {
		return "", err
	}
	return readText(ctx, repo, files[i])
}

// readText returns the text of a file, or "" if the file is binary.
func readText(ctx context.Context, repo Repository, file git.File) (string, error) {
	content, err := repo.Read(ctx, file)
	text, _ := edit.View([]byte(content))
	return text, err
}
