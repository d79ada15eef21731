package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bob/internal/base/proc"
	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/lang"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
)

// site is a commit under test. Its clean checkout is made when first needed.
type site struct {
	keeper *Runner
	board  board.Board
	commit string
	copy   *workspace.Checkout
	unset  *setupFailed
	listed []git.File

	baked     bool // setup makes a copy of the code, so a variant needs it again
	entangled bool // a test needs others to run before it, so a variant runs them all
}

func (k *Runner) site(b board.Board, commit string) *site {
	return &site{keeper: k, board: b, commit: commit}
}

func (s *site) close() {
	if s.copy != nil {
		_ = s.copy.Close() // the next start sweeps up what is left
	}
}

// setupFailed says that the board's setup fails on a commit.
type setupFailed struct {
	script string
	result proc.Result
}

func (e *setupFailed) Error() string { return failure("setup", e.script, e.result) }

func (s *site) open(ctx context.Context) (*workspace.Checkout, error) {
	if s.copy == nil {
		c, err := s.keeper.pool.Checkout(ctx, s.commit)
		if err != nil {
			return nil, err
		}
		s.copy = c
		result, err := c.Setup(ctx, s.board.Setup)
		if err != nil {
			return nil, err
		}
		if !result.OK() {
			bare, err := s.bare(ctx)
			if err != nil {
				return nil, err
			}
			if !bare {
				s.unset = &setupFailed{s.board.Setup, result}
			}
		}
	}
	if s.unset != nil {
		return nil, s.unset
	}
	return s.copy, nil
}

// files lists the project's files, by path.
func (s *site) files(ctx context.Context) (_ []git.File, err error) {
	if s.listed == nil {
		s.listed, err = s.keeper.pool.Clone.Files(ctx, s.commit)
		s.listed = slices.DeleteFunc(s.listed, func(f git.File) bool { return !s.board.Contains(f.Path) })
		slices.SortFunc(s.listed, func(a, b git.File) int { return strings.Compare(a.Path, b.Path) })
	}
	return s.listed, err
}

// bare reports whether the project holds no code yet, so nothing to set up or test.
func (s *site) bare(ctx context.Context) (bool, error) {
	files, err := s.files(ctx)
	return !slices.ContainsFunc(files, func(f git.File) bool { return !lang.IsPaperwork(s.board.ProjectPath(f.Path)) }), err
}

// tidy puts back the tracked files that commands have changed, since a verdict is on the commit.
func (s *site) tidy(ctx context.Context) (*workspace.Checkout, error) {
	c, err := s.open(ctx)
	if err != nil {
		return nil, err
	}
	dirt, err := c.Status(ctx)
	if err != nil {
		return nil, err
	}
	// Setup may rightly have brought a lock file up to date.
	return c, c.Discard(ctx, git.Status{Tracked: dirt.Tracked}.Without(lang.IsLock))
}

// run runs one of the board's checks.
func (s *site) run(ctx context.Context, script string) (proc.Result, error) {
	c, err := s.tidy(ctx)
	if err != nil {
		return proc.Result{}, err
	}
	return check(ctx, c, script)
}

func check(ctx context.Context, c *workspace.Checkout, script string) (proc.Result, error) {
	cmd := workspace.Script(script)
	cmd.MaxOutput = 1 << 20 // enough to tell whether any test ran
	return c.Run(ctx, cmd)
}

const outputBytes = 4000

// failure describes a command that failed.
func failure(what, script string, r proc.Result) string {
	end := fmt.Sprint("exited ", r.Exit)
	if r.TimedOut {
		end = "ran past limits.command and was stopped"
	}
	return strings.TrimSpace(fmt.Sprintf("%s `%s` %s\n%s", what, text.Line(script, 200), end, text.Clip(r.Output, outputBytes)))
}

func isSetupFailure(err error) bool {
	_, ok := errors.AsType[*setupFailed](err)
	return ok
}
