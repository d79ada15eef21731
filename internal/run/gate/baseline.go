package gate

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"bob/internal/base/proc"
	"bob/internal/config/board"
	"bob/internal/lang/testreport"
	"bob/internal/record/journal"
)

// Baseline runs setup and the suite before any model is called. It refuses a
// base on which a worker's faults could not be told from the machine's.
func (k *Keeper) Baseline(ctx context.Context, b board.Board, commit string) (journal.Prepared, error) {
	if err := k.yard.Clone.IgnoreLitter(b.Dir); err != nil {
		return journal.Prepared{}, err
	}
	s := k.site(b, commit)
	defer s.close()
	if err := s.warnOfGaps(ctx); err != nil {
		return journal.Prepared{}, err
	}
	c, err := s.open(ctx)
	if isSetupFailure(err) {
		return journal.Prepared{}, environment(err.Error(), "Mend `setup`, or what it needs.")
	} else if err != nil {
		return journal.Prepared{}, err
	}
	bare, err := s.bare(ctx)
	if err != nil {
		return journal.Prepared{}, err
	}
	ran, err := s.suite(ctx, failed, func(last suite) bool { return !bare && unfit(last) != "" })
	if err != nil {
		return journal.Prepared{}, err
	}
	if mend := unfit(ran); mend != "" && !bare {
		result := proc.Result{Exit: ran.Exit, TimedOut: ran.TimedOut, Output: ran.Output + details(failed(ran.Tests))}
		return journal.Prepared{}, environment(failure("the suite", b.Test, result), mend)
	}
	prepared := journal.Prepared{Base: commit, Suite: ran.tally(), Failing: ids(failed(ran.Tests))}
	for _, f := range ran.Flaky {
		prepared.Flaky = append(prepared.Flaky, f.ID)
	}
	if bare {
		prepared.Suite.Named = true
		prepared.Failing = nil // no code has no tests
	}
	return prepared, c.Seed()
}

var missingModule = regexp.MustCompile(`GOPROXY=off|missing go\.sum entry`)

// unfit says how to mend a baseline that cannot be built on, or returns "".
func unfit(s suite) string {
	failures := failed(s.Tests)
	switch {
	case s.TimedOut:
		return "Raise limits.command in the fleet file, or narrow `test`."
	case !s.ok() && (missingModule.MatchString(s.Output) || slices.ContainsFunc(failures, func(t testreport.Test) bool { return t.Name == "" && missingModule.MatchString(t.Output) })):
		return "Only `setup` has the network: add `setup: go mod download` to the board."
	case s.Fault != "":
		return fmt.Sprintf("Its report cannot be read: %s. Mend `test` or `test_report`, or install what it needs in `setup`.", s.Fault)
	case s.ok() || len(failures) > 0 || explained(s, s, testreport.Delta{}):
		return ""
	}
	return "It names no failing test, so a new failure could hide behind this one. Install what it needs in `setup` (a clean checkout " +
		"has no ignored files), or make `test` give per-test results: `go test -json`, or JUnit XML at `test_report`."
}

// Unfit says that the base cannot be built on with the board's commands.
type Unfit struct{ What, Mend string }

func (u *Unfit) Error() string {
	return fmt.Sprintf("the environment is not ready, and nothing was spent: on the base commit, %s\n\n%s Then run again", u.What, u.Mend)
}

func environment(what, mend string) error { return &Unfit{what, mend} }
