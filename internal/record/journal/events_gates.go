package journal

import (
	"fmt"
	"time"

	"bob/internal/lang/testreport"
)

// BaselineRecorded records that setup and the suite have run on the base commit.
type BaselineRecorded struct {
	// Base is the commit that the run builds on.
	Base string `json:"base"`
	// Suite sums up the suite's result on Base.
	Suite SuiteSummary `json:"suite"`
	// Failing lists the tests that already fail. No worker is blamed for them.
	Failing []string `json:"failing,omitempty"`
	// Skipped lists the tests that the runner skipped.
	Skipped []string `json:"skipped,omitempty"`
	// Flaky lists the tests that both failed and passed.
	Flaky []string `json:"flaky,omitempty"`
	// FailingChecks lists the project's checks that already fail. They guard nothing until a sprint mends them.
	FailingChecks []FailedCheck `json:"failing_checks,omitempty"`
	// Causes lists the commonest errors of the failing tests, the commonest first.
	Causes []FailureCause `json:"causes,omitempty"`
	// Withheld has a sentence for each thing that bob keeps from commands, and that the failing tests may need.
	// It is for the user, and no model is shown it.
	Withheld []string `json:"withheld,omitempty"`
	// Uncollected lists the test files from which the suite reported no test.
	Uncollected []string `json:"uncollected,omitempty"`
	// Accepted says why the baseline would have been refused, if it was accepted all the same.
	Accepted string `json:"accepted,omitempty"`
}

// FailedCheck is one of the project's checks that fails on the base commit.
type FailedCheck struct {
	// Name is the check's name.
	Name string `json:"name"`
	// Output says how its command ended, and has the start and the end of what it printed.
	Output string `json:"output,omitempty"`
	// Withheld is as in [BaselineRecorded].
	Withheld []string `json:"withheld,omitempty"`
}

// SuiteSummary sums up one run of the suite.
type SuiteSummary struct {
	// Thread is the thread that holds the full result, a [SuiteRan].
	Thread string `json:"thread"`
	// PerTest is set if the runner gave a result for each test. Otherwise there is nothing to count.
	PerTest bool `json:"named"`
	// Passed and Failed count the tests.
	Passed int `json:"passed"`
	Failed int `json:"failed"`
}

// SuiteRan records the result of the suite, or of one of the project's checks, on one tree.
type SuiteRan struct {
	InThread
	// Exit is the exit code of the test command.
	Exit int `json:"exit"`
	// TimedOut is set if the command was killed for taking too long.
	TimedOut bool `json:"timed_out,omitempty"`
	// PerTest is set if the runner gave a result for each test.
	PerTest bool `json:"named"`
	// Tests holds those results.
	Tests testreport.Report `json:"tests,omitempty"`
	// Fault says why the runner's report could not be read.
	Fault string `json:"fault,omitempty"`
	// Output is the part of the command's output that was not a test's result.
	Output string `json:"output,omitempty"`
	// Took is the duration of the command.
	Took time.Duration `json:"took_ns"`
	// Flaky lists the tests that failed and then passed. They count as passed.
	Flaky []Flake `json:"flaky,omitempty"`
}

// CheckThreadPrefix starts the thread of a [SuiteRan] that is the result of a check, and not of the suite.
const CheckThreadPrefix = "check/"

// Flake is a test that both failed and passed on one tree.
type Flake struct {
	// ID is the test's name.
	ID string `json:"id"`
	// Reruns counts how often the test was run again.
	Reruns int `json:"reruns"`
	// Failures counts the reruns that failed.
	Failures int `json:"failures"`
}

// GatesRan records the results of the gates on a commit.
type GatesRan struct {
	// Commit is the commit that was checked. The results count for no other.
	Commit string `json:"commit"`
	// Checks holds the results. The commit passes if there is at least one, and none failed.
	Checks []Check `json:"checks"`
	// Criteria holds the state of the criteria that need no critic.
	Criteria []Evidence `json:"criteria,omitempty"`
	// Flaky lists the tests that both failed and passed.
	Flaky []string `json:"flaky,omitempty"`
	// Survivors lists the mutants that the sprint's tests did not notice.
	Survivors []Mutant `json:"survivors,omitempty"`
	// Repros holds, by finding id, the result of the repro of each finding that the worker says is fixed.
	Repros map[string]Repro `json:"repros,omitempty"`
}

// Mutant is a fault that bob planted in one line.
type Mutant struct {
	// File and Line locate the line.
	File string `json:"file"`
	Line int    `json:"line"`
	// Was is the original code, and Now is the faulty code that replaced it.
	Was string `json:"was"`
	Now string `json:"now"`
}

func (m Mutant) String() string {
	return fmt.Sprintf("%s:%d: `%s` made `%s`", m.File, m.Line, m.Was, m.Now)
}

// Gate names a mechanical test of a commit. Package gate implements them.
type Gate string

// The comment beside each gate says what a commit needs in order to pass it.
const (
	GatePaths     Gate = "paths"     // It changes only the files that the sprint may change.
	GateReport    Gate = "account"   // The worker's list of files matches it.
	GateChange    Gate = "change"    // It changes something.
	GateConflict  Gate = "conflict"  // It has no unresolved merge conflict.
	GateSetup     Gate = "setup"     // The board's setup succeeds.
	GateSuite     Gate = "suite"     // The test suite passes.
	GateCheck     Gate = "check"     // It passes each of the project's checks that the base passes.
	GateLock      Gate = "lock"      // The lock files of the manifests that it changes are current.
	GateProtected Gate = "protected" // It changes no CI file or linter setting that the sprint does not name.
	GateCriterion Gate = "criterion" // The sprint's run criteria pass.
	GateHazard    Gate = "hazard"    // It adds no secret, or other file that is unsafe to merge.
	GateOldTests  Gate = "old-tests" // The tests of the base still pass as they were written.
	GateFlaky     Gate = "flaky"     // Its tests give the same result each time.
	GateRed       Gate = "red-first" // Its new tests fail without its code.
	GateMutants   Gate = "mutants"   // Its tests notice faults that are planted in its code.
	GateHeldOut   Gate = "held-out"  // The checks that are hidden from the worker pass.
	GateFix       Gate = "fix"       // Each fixed finding has a test that fails without the fix.
	GateE2E       Gate = "e2e"       // The board's end-to-end command passes.
)

// Check is one result of a gate.
type Check struct {
	// Gate is the gate that gave the result.
	Gate Gate `json:"gate"`
	// Name is set for the gate check, to the name of the project's check.
	Name string `json:"name,omitempty"`
	// Passed is set if the commit passed.
	Passed bool `json:"passed"`
	// Detail explains the result. Its first line can be shown alone. For a failure, it says what to do.
	Detail string `json:"detail,omitempty"`
	// NotApplicable is set if the commit passed only because the gate does not apply to it.
	NotApplicable bool `json:"moot,omitempty"`
	// File and Line locate the failure, if it has a place.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Private is further detail for the user. No model is shown it.
	Private string `json:"private,omitempty"`
}

// Failures returns the checks that did not pass.
func Failures(checks []Check) []Check {
	var failed []Check
	for _, c := range checks {
		if !c.Passed {
			failed = append(failed, c)
		}
	}
	return failed
}

// CriterionState says whether a criterion is met.
type CriterionState string

const (
	// False is the state of a criterion that failed, or has not been checked yet.
	False CriterionState = "false"
	// Verified is the state of a criterion for which bob gathered evidence.
	Verified CriterionState = "verified"
	// Unverifiable is the state of a criterion that bob cannot check, such as a manual one.
	Unverifiable CriterionState = "unverifiable"
)

// Evidence is what bob found out about one criterion.
type Evidence struct {
	// Index is the criterion's position in the sprint's done list, from 0.
	Index int `json:"index"`
	// State says whether the criterion is met.
	State CriterionState `json:"state"`
	// Reason describes the evidence, or says why there is none.
	Reason string `json:"reason"`
	// AtBase is set if the criterion passed before the work. It then does not show that anything was built.
	AtBase bool `json:"held_at_base,omitempty"`
	// Quote is the passage that verified a claim, and File is the file that contains it.
	File  string `json:"file,omitempty"`
	Quote string `json:"quote,omitempty"`
	// Trace is the thread that holds the steps of a screen criterion.
	Trace string `json:"trace,omitempty"`
}

// CommitSaved stores a commit that passed the gates, so that they can be run on it again after its lane is gone.
type CommitSaved struct {
	InThread
	// Pack is a git pack of all that the commit adds to its base.
	Pack []byte `json:"pack"`
}

// SavedCommitsThread is the thread of all [CommitSaved] events.
const SavedCommitsThread = "kept"

// Kind implements Event.
func (BaselineRecorded) Kind() Kind { return "prepared" }
func (SuiteRan) Kind() Kind         { return "suite_ran" }
func (GatesRan) Kind() Kind         { return "gated" }
func (CommitSaved) Kind() Kind      { return "kept" }

func init() {
	register[BaselineRecorded]()
	register[SuiteRan]()
	register[GatesRan]()
	register[CommitSaved]()
}
