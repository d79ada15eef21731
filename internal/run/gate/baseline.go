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
func (k *Runner) Baseline(ctx context.Context, b board.Board, commit string) (journal.BaselineRecorded, error) {
	if err := k.pool.Clone.IgnoreArtifacts(b.Dir); err != nil {
		return journal.BaselineRecorded{}, err
	}
	s := k.site(b, commit)
	defer s.close()
	if err := s.warnOfGaps(ctx); err != nil {
		return journal.BaselineRecorded{}, err
	}
	c, err := s.open(ctx)
	if isSetupFailure(err) {
		return journal.BaselineRecorded{}, environment(err.Error(), "Mend `setup`, or what it needs.")
	} else if err != nil {
		return journal.BaselineRecorded{}, err
	}
	bare, err := s.bare(ctx)
	if err != nil {
		return journal.BaselineRecorded{}, err
	}
	ran, err := s.suite(ctx, failed, func(last suite) bool { return !bare && unfit(last) != "" })
	if err != nil {
		return journal.BaselineRecorded{}, err
	}
	if mend := unfit(ran); mend != "" && !bare {
		result := proc.Result{Exit: ran.Exit, TimedOut: ran.TimedOut, Output: ran.Output + details(failed(ran.Tests))}
		return journal.BaselineRecorded{}, environment(failure("the suite", b.Test, result), mend)
	}
	prepared := journal.BaselineRecorded{Base: commit, Suite: ran.tally(), Failing: ids(failed(ran.Tests))}
	for _, f := range ran.Flaky {
		prepared.Flaky = append(prepared.Flaky, f.ID)
	}
	if bare {
		prepared.Suite.PerTest = true
		prepared.Failing = nil // no code has no tests
	}
	return prepared, c.SaveCaches()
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

// BaselineError says that the base cannot be built on with the board's commands.
type BaselineError struct{ What, Fix string }

func (u *BaselineError) Error() string {
	return fmt.Sprintf("the environment is not ready, and nothing was spent: on the base commit, %s\n\n%s Then run again", u.What, u.Fix)
}

func environment(what, mend string) error { return &BaselineError{what, mend} }
