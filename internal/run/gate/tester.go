package gate

import (
	"context"
	"errors"
	"slices"
	"time"

	"bob/internal/base/proc"
	"bob/internal/config/board"
	"bob/internal/lang"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
)

// tester runs the board's commands on one commit, and on variants of it.
// It makes its checkout when first needed, because a stored result often makes that unnecessary.
type tester struct {
	runner *Runner
	board  board.Board
	commit string

	checkout checkout
	// setupErr is set if the board's setup failed in the checkout.
	setupErr *setupError
	// files caches the result of projectFiles.
	files []git.File

	// setupCopiesCode is set once setup is known to install a copy of the code. Every variant then needs setup again.
	setupCopiesCode bool
	// testsNeedEachOther is set once a test has failed when run without the others. Every variant then runs all tests.
	testsNeedEachOther bool
}

func (r *Runner) newTester(b board.Board, commit string) *tester {
	return &tester{runner: r, board: b, commit: commit}
}

// at returns a new tester for a commit. The caller closes it.
func (t *tester) at(commit string) *tester { return t.runner.newTester(t.board, commit) }

func (t *tester) close() {
	if t.checkout != nil {
		// If this fails, the next start of bob removes what is left.
		_ = t.checkout.Close()
	}
}

// stopwatch returns a function that tells how much time has passed since this call.
func (t *tester) stopwatch() func() time.Duration {
	start := t.runner.now()
	return func() time.Duration { return t.runner.now().Sub(start) }
}

// setupError says that the board's setup fails on a commit.
type setupError struct {
	script string
	result proc.Result
}

func (e *setupError) Error() string { return describeFailure("setup", e.script, e.result) }

func isSetupError(err error) bool {
	_, ok := errors.AsType[*setupError](err)
	return ok
}

// open returns the checkout. The first call makes it and runs setup.
func (t *tester) open(ctx context.Context) (checkout, error) {
	if t.checkout == nil {
		c, err := t.runner.newCheckout(ctx, t.commit)
		if err != nil {
			return nil, err
		}
		t.checkout = c
		if err := t.setUp(ctx); err != nil {
			return nil, err
		}
	}
	if t.setupErr != nil {
		return nil, t.setupErr
	}
	return t.checkout, nil
}

// setUp runs the board's setup, and notes a failure in setupErr. Setup may fail in a project that has no code yet.
func (t *tester) setUp(ctx context.Context) error {
	result, err := t.checkout.Setup(ctx, t.board.Project)
	if err != nil || result.OK() {
		return err
	}
	hasCode, err := t.hasCode(ctx)
	if err == nil && hasCode {
		t.setupErr = &setupError{t.board.Setup, result}
	}
	return err
}

// openClean is like open, but first puts back the tracked files that commands have changed.
// A verdict must be about the commit, and not about what an earlier command made of it.
func (t *tester) openClean(ctx context.Context) (checkout, error) {
	c, err := t.open(ctx)
	if err != nil {
		return nil, err
	}
	return c, c.Restore(ctx)
}

func (t *tester) projectFiles(ctx context.Context) ([]git.File, error) {
	var err error
	if t.files == nil {
		t.files, err = projectFiles(ctx, t.runner.repo, t.board, t.commit)
	}
	return t.files, err
}

// hasCode reports whether the project contains anything to set up or test.
func (t *tester) hasCode(ctx context.Context) (bool, error) {
	files, err := t.projectFiles(ctx)
	return slices.ContainsFunc(files, func(f git.File) bool { return !lang.IsStarterFile(t.board.ProjectPath(f.Path)) }), err
}

// runScript runs one of the board's scripts, such as a criterion.
func (t *tester) runScript(ctx context.Context, script string) (proc.Result, error) {
	c, err := t.openClean(ctx)
	if err != nil {
		return proc.Result{}, err
	}
	return runScriptIn(ctx, c, script)
}

// maxScriptOutputBytes is enough of a script's output to tell whether it ran any test.
const maxScriptOutputBytes = 1 << 20

func runScriptIn(ctx context.Context, c commandRunner, script string) (proc.Result, error) {
	cmd := workspace.Script(script)
	cmd.MaxOutput = maxScriptOutputBytes
	return c.Run(ctx, cmd)
}
