package app

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"bob/internal/config/board"
	"bob/internal/config/fleet"
	"bob/internal/job/review"
	"bob/internal/job/scaffold"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/report/receipts"
	"bob/internal/workspace"
	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
)

// ReviewOptions say what to review, and how.
type ReviewOptions struct {
	Range     string
	Commands  board.Board  // with no Test, they are told from the project's files
	Leave     board.Sprint // its kind, changes_tests and exempt
	Authors   []string     // families, besides those that the commits name
	NoAudit   bool
	NoSandbox bool
	Cap       journal.Money // 0 is the fleet's budget for a run
	Timeout   time.Duration // of one command; 0 is the fleet's
	Progress  func(journal.Entry)
}

// Review runs the gates and the audit on a range of commits, and changes nothing.
func (a *App) Review(ctx context.Context, o ReviewOptions) (review.Report, error) {
	switch {
	case !slices.Contains([]board.Kind{"", board.Feature, board.Refactor, board.Tests, board.Docs}, o.Leave.Kind):
		return review.Report{}, Misuse("--kind must be feature, refactor, tests or docs")
	case o.Commands.TestReport != "" && o.Commands.Test == "":
		return review.Report{}, Misuse("--test-report needs --test, the command that writes it")
	}
	k, err := a.equipReview(ctx, o)
	if err != nil {
		return review.Report{}, err
	}
	v := review.Review{Log: a.journal.Log(journal.ReviewJob.ID(newID())), Sprint: o.Leave}
	v.Range, err = k.user.Range(ctx, o.Range)
	if errors.Is(err, git.ErrRange) {
		return review.Report{}, Misuse(err.Error())
	} else if err != nil {
		return review.Report{}, err
	}
	timeout := fleet.DefaultCommandTimeout
	if !o.NoAudit {
		if v.Authors, err = authorsOf(k.fleet, v.Range, o.Authors); err != nil {
			return review.Report{}, err
		}
		capRun(k.fleet, o.Cap)
		if err := v.Log.Append(ctx, append(k.launched(), unbarred(k.fleet, o.Authors)...)...); err != nil {
			return review.Report{}, err
		}
		if _, v.Models, err = routed(ctx, k.fleet, v.Log, state.Track(v.Log)); err != nil {
			return review.Report{}, err
		}
		v.Families = k.fleet.Limits.CriticFamilies
		timeout = k.fleet.Limits.Command
	}
	pool, done, err := a.scratch(ctx, v.Log.Run, k, v.Range.Head, cmp.Or(o.Timeout, timeout))
	if err != nil {
		return review.Report{}, err
	}
	defer done()
	if err := pool.Clone.Fetch(ctx, v.Range.Base); err != nil {
		return review.Report{}, err
	}
	v.Pool = pool
	if v.Board, err = commandsOf(ctx, pool, v.Range, o.Commands); err != nil {
		return review.Report{}, err
	}

	stoppable, stop := heed(ctx, v.Log, 0, o.Progress)
	defer stop()
	report, err := v.Run(stoppable)
	err = errors.Join(err, v.Log.Append(ctx, journal.ProcessEnded{Stopped: err != nil || report.Unaudited != ""}))
	bill, billErr := receipts.Load(ctx, v.Log, false)
	report.Bill = bill.Bill()
	return report, errors.Join(err, billErr)
}

func (a *App) equipReview(ctx context.Context, o ReviewOptions) (k kit, err error) {
	path, err := a.FleetPath()
	if err != nil {
		return k, err
	}
	if o.NoAudit {
		k.user, k.sandbox, err = a.confine(ctx, a.Dir, sandbox.Options{Hide: []string{path}, Off: o.NoSandbox})
		return k, err
	}
	k, err = a.equip(ctx, a.Dir, path, o.NoSandbox, nil)
	if err != nil && k.fleet == nil {
		return k, misuse("%v\nWith --no-audit, the gates run alone, and need no fleet.", err)
	}
	return k, err
}

// commandsOf tells how a project is tested, from its base if it can, so that a branch does not choose its own judge.
func commandsOf(ctx context.Context, pool *workspace.Pool, r git.Range, given board.Board) (board.Board, error) {
	if given.Test != "" {
		return given, nil
	}
	for _, commit := range []string{r.Base, r.Head} {
		c, err := pool.Checkout(ctx, commit)
		if err != nil {
			return given, err
		}
		found := scaffold.Commands(c.Dir)
		if err := c.Close(); err != nil || found.Test != "" {
			found.Setup = cmp.Or(given.Setup, found.Setup)
			return found, err
		}
	}
	return given, Misuse("bob cannot tell how this project is tested; name the command with --test, and if need be --setup and --test-report")
}
