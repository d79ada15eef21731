// Package recheck confirms a run from its record and its branch, with no model and no key. It repeats every mechanical
// check, and lists what can only be taken on trust.
//
// Start with [Run] in run.go. history.go checks the events against the rules, repeat.go repeats the gates, and record.go
// exports and imports a record.
package recheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"bob/internal/base/usage"
	"bob/internal/config/board"
	"bob/internal/config/fleet"
	"bob/internal/record/journal"
	"bob/internal/workspace/corpus"
	"bob/internal/workspace/home"
	"bob/internal/workspace/sandbox"
)

// Options say what to confirm.
type Options struct {
	// Run names a run of this machine. It is used if Record is empty.
	Run string
	// Record is the path of an exported record.
	Record string
	// Digest is the digest that the record must have, if the user knows it from elsewhere.
	Digest string
	// Branch is the branch to check, if it is not the run's own.
	Branch string
	// Corpora replace the board's corpora, in the same order.
	Corpora   []string
	NoSandbox bool
	// Timeout limits each command. Zero means the default.
	Timeout time.Duration
	// OnCheck receives each check as it is made.
	OnCheck func(Check)
}

// Run confirms a run.
func Run(ctx context.Context, h *home.Home, o Options) (Report, error) {
	c := &checker{foreign: o.Record != "", digest: strings.TrimSpace(o.Digest), branch: o.Branch, onCheck: o.OnCheck}
	var err error
	if c.foreign {
		c.record, err = readRecordFile(o.Record)
	} else {
		c.record, err = LoadRecord(ctx, h, o.Run)
	}
	if err != nil {
		return Report{}, err
	}
	corpora, err := chooseCorpora(c.record.Board(), c.foreign, o.Corpora)
	if err != nil {
		return Report{}, err
	}
	repo, err := h.OpenRepo(ctx, h.WorkDir, sandbox.Options{Hide: corpora, Off: o.NoSandbox})
	if err != nil {
		return Report{}, err
	}
	pool, removePool, err := h.NewScratchPool(ctx, "recheck", home.Scratch{Repo: repo, Timeout: cmp.Or(o.Timeout, fleet.DefaultCommandTimeout)})
	if err != nil {
		return Report{}, err
	}
	defer removePool()
	empty, err := journal.Open(ctx, filepath.Join(pool.Dir, "journal.db"))
	if err != nil {
		return Report{}, err
	}
	defer empty.Close()
	c.user = repo.User
	c.pool = pool
	c.log = empty.Log(filepath.Base(pool.Dir))
	c.corpora = corpus.NewSet(filepath.Join(pool.Dir, "corpora"), corpora)
	return c.checkAll(ctx)
}

func readRecordFile(path string) (Record, error) {
	file, err := os.Open(path)
	if err != nil {
		return Record{}, usage.Errorf("%v; give --record a file that `bob recheck --export` wrote", err)
	}
	defer file.Close()
	record, err := Read(file)
	switch {
	case errors.Is(err, ErrNoRecord):
		return record, usage.Errorf("%s: %v", path, err)
	case err != nil:
		return record, fmt.Errorf("%s: %w", path, err)
	}
	return record, nil
}

// chooseCorpora returns the folders that the tests may read. A foreign record may not name a folder of this machine, so
// for such a record the user must give each one.
func chooseCorpora(b board.Board, foreign bool, given []string) ([]string, error) {
	if !foreign && len(given) == 0 {
		return b.Corpora, nil
	}
	if len(given) != len(b.Corpora) {
		return nil, usage.Errorf("the run's tests read these corpora: %s; name your copy of each, in that order, with --corpus",
			cmp.Or(strings.Join(b.Corpora, ", "), "none"))
	}
	var corpora []string
	for _, path := range given {
		abs, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		corpora = append(corpora, abs)
	}
	return corpora, nil
}
