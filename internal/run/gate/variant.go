package gate

import (
	"context"
	"errors"
	"slices"
	"time"

	"bob/internal/lang/testreport"
	"bob/internal/workspace/git"
)

// variant describes a run of the suite on an altered commit: old tests on new code, new tests on old code, or a mutant.
// Its edits are applied to the tester's one checkout and then undone, so setup is not repeated and builds stay warm.
type variant struct {
	edits []git.File
	// only lists the tests that must run. The runner may run others too. Nil means all tests.
	only []testreport.Test
	// uncached forbids the runner to reuse results from its cache.
	uncached bool
	// timeout is zero for the run's own limit on a command.
	timeout time.Duration
}

// variantTimeout returns how long a variant of a run may take. One that takes longer is assumed to be in an endless loop.
func (s suiteRun) variantTimeout() time.Duration { return 3*s.Took + 20*time.Second }

// runVariant runs the suite on a variant of the commit. The result is not stored.
func (t *tester) runVariant(ctx context.Context, v variant) (suiteRun, error) {
	if t.testsNeedEachOther {
		v.only = nil
	}
	files, err := t.projectFiles(ctx)
	if err != nil {
		return suiteRun{}, err
	}
	edits := slices.Clone(v.edits)
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.Path
	}
	for _, path := range testreport.UnneededFiles(paths, v.only, t.board.Test, t.board.ProjectPath) {
		if !slices.ContainsFunc(v.edits, func(edit git.File) bool { return edit.Path == path }) {
			edits = append(edits, git.File{Path: path, Mode: git.Absent})
		}
	}
	var run suiteRun
	err = t.withEdits(ctx, edits, func() (err error) {
		run, err = t.runSuite(ctx, v)
		return err
	})
	return run, err
}

// withEdits calls do while some files of the checkout are replaced.
func (t *tester) withEdits(ctx context.Context, edits []git.File, do func() error) error {
	c, err := t.openClean(ctx)
	if err != nil {
		return err
	}
	files, err := t.projectFiles(ctx)
	if err != nil {
		return err
	}
	var originals []git.File
	for _, edit := range edits {
		originals = append(originals, findFile(files, edit.Path))
	}
	replace := func(files []git.File) error {
		err := c.Replace(ctx, files)
		if err == nil && t.setupCopiesCode {
			// Setup's exit code is ignored, because if setup fails, the suite will too.
			_, err = c.Setup(ctx, t.board.Project)
		}
		return err
	}
	if err := replace(edits); err != nil {
		return err
	}
	t.checkout = variantCheckout{c}
	err = do()
	t.checkout = c
	return errors.Join(err, replace(originals))
}
