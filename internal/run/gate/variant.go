package gate

import (
	"context"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"bob/internal/lang/testreport"
	"bob/internal/record/journal"
	"bob/internal/workspace/git"
)

// A proof runs the suite on a variant of the commit: old tests on new code, new
// tests on old code, a mutant. Each is laid over the one checkout and taken off
// again, so setup is not repeated and builds stay warm.

// with runs do while some files are replaced.
func (s *site) with(ctx context.Context, edits []git.File, do func() error) error {
	c, err := s.tidy(ctx)
	if err != nil {
		return err
	}
	files, err := s.files(ctx)
	if err != nil {
		return err
	}
	var undo []git.File
	for _, edit := range edits {
		f := git.File{Path: edit.Path, Mode: git.Absent}
		if i, found := slices.BinarySearchFunc(files, edit.Path, func(f git.File, name string) int { return strings.Compare(f.Path, name) }); found {
			f = files[i]
		}
		undo = append(undo, f)
	}
	replace := func(files []git.File) error {
		err := c.Replace(ctx, files)
		if err == nil && s.baked {
			_, err = c.Setup(ctx, s.board.Setup) // if it fails, so will the suite
		}
		return err
	}
	if err := replace(edits); err != nil {
		return err
	}
	return errors.Join(do(), replace(undo))
}

// rerun says how to run the suite once more.
type rerun struct {
	edits   []git.File
	only    []testreport.Test // run little but these; nil runs all
	afresh  bool              // take no result from Go's cache
	timeout time.Duration
}

// variant runs the suite on a variant of the commit. The result is not kept.
func (s *site) variant(ctx context.Context, r rerun) (ran suite, err error) {
	if s.entangled {
		r.only = nil
	}
	others, err := s.otherTests(ctx, r.only)
	if err != nil {
		return suite{}, err
	}
	others = slices.DeleteFunc(others, func(f git.File) bool {
		return slices.ContainsFunc(r.edits, func(e git.File) bool { return e.Path == f.Path })
	})
	err = s.with(ctx, slices.Concat(r.edits, others), func() (err error) {
		ran.SuiteRan, err = s.runSuite(ctx, r)
		return err
	})
	return ran, err
}

var (
	identifier = regexp.MustCompile(`^[\w.]+$`)
	scriptTest = regexp.MustCompile(`\.(test|spec)\.[cm]?[jt]sx?$`)
)

const mostNames = 200

// filter narrows the board's own command through the environment, where the
// runner allows that. Running more than was asked is always safe.
func (r rerun) filter() string {
	var names []string
	for _, t := range r.only {
		names = append(names, t.Func())
	}
	slices.Sort(names)
	names = slices.Compact(names)
	script := ""
	if r.afresh {
		script = `export GOFLAGS="$GOFLAGS -count=1"; `
	}
	if len(names) > 0 && len(names) <= mostNames && !slices.ContainsFunc(names, func(n string) bool { return !identifier.MatchString(n) }) {
		script += `export GOFLAGS="$GOFLAGS "'-run=^(` + strings.Join(names, "|") + `)$' ` +
			`PYTEST_ADDOPTS="$PYTEST_ADDOPTS -k '` + strings.Join(names, " or ") + `'"; `
	}
	return script
}

// otherTests returns, as absent, the test files that the wanted tests surely do
// not need: those of other Go packages, and other JavaScript suites.
func (s *site) otherTests(ctx context.Context, wanted []testreport.Test) ([]git.File, error) {
	files, err := s.files(ctx)
	if err != nil || len(wanted) == 0 {
		return nil, err
	}
	// A module's path need not end like its folder, so a file is left out only
	// where every wanted test has been placed in some other one.
	holds := func(f git.File, t testreport.Test) bool {
		if dir := path.Dir(s.board.ProjectPath(f.Path)); strings.HasSuffix(f.Path, "_test.go") {
			return strings.HasSuffix(t.Suite, "/"+dir)
		}
		return scriptTest.MatchString(f.Path) && strings.HasSuffix("/"+f.Path, "/"+t.Suite)
	}
	candidates := slices.DeleteFunc(slices.Clone(files), func(f git.File) bool {
		return !strings.HasSuffix(f.Path, "_test.go") && !scriptTest.MatchString(f.Path) || strings.Contains(s.board.ProjectPath(f.Path), "testdata/")
	})
	suites := slices.CompactFunc(slices.Clone(wanted), func(a, b testreport.Test) bool { return a.Suite == b.Suite })
	for _, t := range suites {
		if !slices.ContainsFunc(candidates, func(f git.File) bool { return holds(f, t) }) {
			return nil, nil
		}
	}
	var others []git.File
	for _, f := range candidates {
		if !strings.Contains(s.board.Test, path.Base(f.Path)) && !slices.ContainsFunc(suites, func(t testreport.Test) bool { return holds(f, t) }) {
			others = append(others, git.File{Path: f.Path, Mode: git.Absent})
		}
	}
	return others, nil
}

// patience is how long a variant may run. One that runs longer is in a loop.
func patience(ran journal.SuiteRan) time.Duration { return 3*ran.Took + 20*time.Second }
