package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"bob/internal/config/board"
	"bob/internal/config/fleet"
	"bob/internal/job/recheck"
	"bob/internal/record/journal"
	"bob/internal/workspace/corpus"
	"bob/internal/workspace/sandbox"
)

// Record returns a run's record, for export.
func (a *App) Record(ctx context.Context, run string) (recheck.Record, error) {
	log, err := a.find(ctx, run)
	if err != nil {
		return recheck.Record{}, err
	}
	return recheck.LoadRecord(ctx, log)
}

// RecheckOptions say what to confirm.
type RecheckOptions struct {
	Run, Record    string // one of this machine's runs, or else an exported file
	Digest, Branch string
	Corpora        []string // in place of the board's
	NoSandbox      bool
	Timeout        time.Duration
	Progress       func(recheck.Check)
}

// Recheck confirms a run from its record and its branch, with no model and no key.
func (a *App) Recheck(ctx context.Context, o RecheckOptions) (recheck.Report, error) {
	r := recheck.Recheck{Foreign: o.Record != "", Digest: strings.TrimSpace(o.Digest), Branch: o.Branch, Progress: o.Progress}
	var err error
	if r.Foreign {
		r.Record, err = readRecord(o.Record)
	} else {
		r.Record, err = a.Record(ctx, o.Run)
	}
	if err != nil {
		return recheck.Report{}, err
	}
	corpora, err := corporaOf(r.Record.Board(), r.Foreign, o.Corpora)
	if err != nil {
		return recheck.Report{}, err
	}
	var k kit
	if k.user, k.sandbox, err = a.confine(ctx, a.Dir, sandbox.Options{Hide: corpora, Off: o.NoSandbox}); err != nil {
		return recheck.Report{}, err
	}
	id := "recheck-" + newID()
	pool, done, err := a.scratch(ctx, id, k, "", cmp.Or(o.Timeout, fleet.DefaultCommandTimeout))
	if err != nil {
		return recheck.Report{}, err
	}
	defer done()
	empty, err := journal.Open(ctx, filepath.Join(pool.Dir, "journal.db"))
	if err != nil {
		return recheck.Report{}, err
	}
	defer empty.Close()
	r.User = k.user
	r.Pool = pool
	r.Log = empty.Log(id)
	r.Corpora = corpus.NewSet(filepath.Join(pool.Dir, "corpora"), corpora)
	return r.Run(ctx)
}

func readRecord(path string) (recheck.Record, error) {
	file, err := os.Open(path)
	if err != nil {
		return recheck.Record{}, misuse("%v; give --record a file that `bob recheck --export` wrote", err)
	}
	defer file.Close()
	record, err := recheck.Read(file)
	if errors.Is(err, recheck.ErrNoRecord) {
		return record, misuse("%s: %v", path, err)
	} else if err != nil {
		return record, fmt.Errorf("%s: %w", path, err)
	}
	return record, nil
}

// corporaOf never takes a folder of this machine on the word of a stranger's record.
func corporaOf(b board.Board, foreign bool, given []string) ([]string, error) {
	if !foreign && len(given) == 0 {
		return b.Corpora, nil
	}
	if len(given) != len(b.Corpora) {
		return nil, misuse("the run's tests read these corpora: %s; name your copy of each, in that order, with --corpus", cmp.Or(strings.Join(b.Corpora, ", "), "none"))
	}
	corpora := make([]string, len(given))
	for i, path := range given {
		var err error
		if corpora[i], err = filepath.Abs(path); err != nil {
			return nil, err
		}
	}
	return corpora, nil
}
