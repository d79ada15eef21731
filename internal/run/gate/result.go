package gate

import (
	"fmt"
	"slices"
	"strings"

	"bob/internal/base/proc"
	"bob/internal/base/text"
	"bob/internal/record/journal"
)

const (
	// maxListed is how many files a check's detail names.
	maxListed = 30
	// maxOutputBytes is how much of a command's output a check's detail shows.
	maxOutputBytes = 4000
)

// result is what one gate returns. Most gates set only checks.
type result struct {
	checks []journal.Check
	// flaky lists the ids of the tests that the gate saw both fail and pass.
	flaky     []string
	criteria  []journal.Evidence
	survivors []journal.Mutant
	repros    map[string]journal.Repro
}

func resultOf(checks ...journal.Check) result { return result{checks: checks} }

func (r *result) add(c journal.Check) { r.checks = append(r.checks, c) }

func pass(g journal.Gate, format string, args ...any) journal.Check {
	return journal.Check{Gate: g, Passed: true, Detail: fmt.Sprintf(format, args...)}
}

func fail(g journal.Gate, format string, args ...any) journal.Check {
	return journal.Check{Gate: g, Detail: fmt.Sprintf(format, args...)}
}

// notApplicable returns a check that says why a gate does not apply. It blocks nothing, and is evidence of nothing.
func notApplicable(g journal.Gate, format string, args ...any) journal.Check {
	check := pass(g, format, args...)
	check.NotApplicable = true
	return check
}

// describeFailure says how a command failed, and shows its output.
func describeFailure(what, script string, r proc.Result) string {
	ending := fmt.Sprint("exited ", r.Exit)
	if r.TimedOut {
		ending = "ran past limits.command and was stopped"
	}
	return strings.TrimSpace(fmt.Sprintf("%s `%s` %s\n%s", what, text.Line(script, 200), ending, text.Clip(r.Output, maxOutputBytes)))
}

// verdict collects the results of a sequence of gates. The gates themselves never see it.
type verdict struct {
	journal.GatesRan
	suites suites
}

// add takes in what a gate returned, and passes its error on.
func (v *verdict) add(r result, err error) error {
	v.Checks = append(v.Checks, r.checks...)
	v.Criteria = append(v.Criteria, r.criteria...)
	v.Survivors = append(v.Survivors, r.survivors...)
	if r.repros != nil {
		v.Repros = r.repros
	}
	v.suites = v.suites.withFlaky(r.flaky)
	v.Flaky = v.suites.flaky
	return err
}

// addSuites is like add, for what checkSuite returned.
func (v *verdict) addSuites(s suites, r result, err error) error {
	v.suites = s
	return v.add(r, err)
}

// stops reports whether the stage that has just run is the last.
func (v *verdict) stops(sub submission) bool {
	return !sub.inspecting && len(journal.Failures(v.Checks)) > 0
}

func (v *verdict) failed(g journal.Gate) bool {
	return slices.ContainsFunc(v.Checks, func(c journal.Check) bool { return c.Gate == g && !c.Passed })
}
