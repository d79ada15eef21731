package gate

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"bob/internal/base/proc"
	"bob/internal/lang/testreport"
	"bob/internal/record/journal"
	"bob/internal/workspace"
)

// suiteRun is the result of one run of the test suite.
type suiteRun struct {
	journal.SuiteRan
	// seq is the result's sequence number in the journal, or 0 if it is not stored.
	seq int64
}

func (s suiteRun) ok() bool { return s.Exit == 0 && !s.TimedOut }

func (s suiteRun) failures() []testreport.Test { return failedTests(s.Tests) }

// outcomes returns each test's worst outcome, by id. A test that did not run has the outcome "".
func (s suiteRun) outcomes() map[string]testreport.Outcome {
	worst := make(map[string]testreport.Outcome, len(s.Tests))
	for _, test := range s.Tests {
		// Several tests can share an id. A failure outranks a pass, and a pass outranks a skip.
		known := worst[test.ID()]
		if known == "" || known != testreport.Failed && test.Outcome != testreport.Skipped {
			worst[test.ID()] = test.Outcome
		}
	}
	return worst
}

func (s suiteRun) summary() journal.SuiteSummary {
	return journal.SuiteSummary{
		Thread:  s.Thread,
		PerTest: s.PerTest,
		Passed:  s.Tests.Count(testreport.Passed),
		Failed:  s.Tests.Count(testreport.Failed),
	}
}

// describeFailure says how the suite's command failed, and shows its output.
func (s suiteRun) describeFailure(command string) string {
	return describeFailure("the suite", command, proc.Result{Exit: s.Exit, TimedOut: s.TimedOut, Output: s.Output})
}

// storedSuite returns the suite's result on the tester's commit. It runs the suite, and stores the result,
// only if the journal has none for this tree, or if stale, which may be nil, rejects the one that it has.
// The failures that pickSuspects selects are rerun, in case they are flaky.
func (t *tester) storedSuite(
	ctx context.Context, pickSuspects func(testreport.Report) []testreport.Test, stale func(suiteRun) bool,
) (suiteRun, error) {
	r := t.runner
	b := t.board
	tree, err := r.repo.Tree(ctx, t.commit)
	if err != nil {
		return suiteRun{}, err
	}
	fingerprint := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %v%s%s%s",
		b.Setup, b.Test, b.TestReport, r.Corpora, r.Machine, b.EnvironmentFingerprint(), r.grants))
	thread := fmt.Sprintf("suite/%s/%x", tree, fingerprint[:4])
	unlock := r.lockSuite(thread)
	defer unlock()

	stored, err := r.loadSuite(ctx, thread)
	if err != nil || stored.seq > 0 && (stale == nil || !stale(stored)) {
		return stored, err
	}
	run, err := t.runSuite(ctx, variant{})
	if err == nil && !run.TimedOut {
		run, err = t.excuseFlaky(ctx, run, pickSuspects(run.Tests))
	}
	if err != nil {
		return suiteRun{}, err
	}
	run.Thread = thread
	if err := r.log.Append(ctx, run.SuiteRan); err != nil {
		return suiteRun{}, err
	}
	return r.loadSuite(ctx, thread)
}

func (r *Runner) loadSuite(ctx context.Context, thread string) (suiteRun, error) {
	ran, seq, err := r.log.Suite(ctx, thread)
	return suiteRun{ran, seq}, err
}

// runSuite runs the board's test command on the checkout as it is now. It does not apply the variant's edits; runVariant does.
func (t *tester) runSuite(ctx context.Context, v variant) (suiteRun, error) {
	c, err := t.open(ctx)
	if err != nil {
		return suiteRun{}, err
	}
	// A report that exists before the suite runs is left over or forged.
	if err := c.RemoveReports(t.board.TestReport); err != nil {
		return suiteRun{}, err
	}

	otherOutput := proc.NewTail(maxOutputBytes)
	stream := testreport.NewStream(otherOutput)
	cmd := workspace.Script(t.board.Test)
	cmd.Script = testreport.SelectionScript(v.only, v.uncached) + cmd.Script
	cmd.Stdout = stream
	cmd.MaxOutput = maxOutputBytes
	cmd.Timeout = v.timeout
	exited, err := c.Run(ctx, cmd)
	if err != nil {
		return suiteRun{}, err
	}
	ran := journal.SuiteRan{Exit: exited.Exit, TimedOut: exited.TimedOut, Took: exited.Took}
	ran.Tests, ran.PerTest = stream.Report()
	ran.Output = otherOutput.String() + exited.Output
	if t.board.TestReport != "" {
		reported, err := readJUnit(c, t.board.TestReport)
		if err == nil && !t.runner.Lenient {
			err = requireEachReport(c, t.board.TestReport)
		}
		if err != nil {
			ran.Fault = err.Error()
		}
		ran.Tests = append(ran.Tests, reported...)
		ran.PerTest = err == nil
	}
	return suiteRun{SuiteRan: ran}, nil
}

// reportList matches a pattern that is a list of alternatives, after an optional folder.
var reportList = regexp.MustCompile(`^([^{}*?]*)\{([^{}]+)\}$`)

// requireEachReport returns an error if a pattern lists the reports of several suites, as {a.xml,b.xml} does, and one is missing.
// Otherwise a suite that crashed would be hidden by the others. An alternative with a wildcard may match nothing.
func requireEachReport(c checkout, pattern string) error {
	list := reportList.FindStringSubmatch(pattern)
	if list == nil {
		return nil
	}
	for name := range strings.SplitSeq(list[2], ",") {
		if strings.ContainsAny(name, "*?[") {
			continue
		}
		if reports, err := c.ReadReports(list[1] + name); err == nil && len(reports) == 0 {
			return errors.New("it wrote no report at " + list[1] + name)
		}
	}
	return nil
}

func readJUnit(c checkout, pattern string) (testreport.Report, error) {
	reports, err := c.ReadReports(pattern)
	if err != nil {
		return nil, err
	}
	if len(reports) == 0 {
		return nil, errors.New("it wrote no report at " + pattern)
	}
	readers := make([]io.Reader, len(reports))
	for i, report := range reports {
		readers[i] = bytes.NewReader(report)
	}
	return testreport.ParseJUnit(readers...)
}

func failedTests(tests testreport.Report) []testreport.Test {
	return filter(tests, func(test testreport.Test) bool { return test.Outcome == testreport.Failed })
}

// isSuiteFailure reports whether an entry stands for a whole suite and not for one test, as when a package does not build.
func isSuiteFailure(test testreport.Test) bool { return test.Name == "" }

func hasSuiteFailure(tests []testreport.Test) bool { return slices.ContainsFunc(tests, isSuiteFailure) }

func testIDs(tests []testreport.Test) []string {
	ids := make([]string, len(tests))
	for i, test := range tests {
		ids[i] = test.ID()
	}
	return ids
}

// testOutputs returns what failed tests printed, each under its id, up to about maxOutputBytes.
func testOutputs(failures []testreport.Test) string { return testOutputsUpTo(failures, maxOutputBytes) }

func testOutputsUpTo(failures []testreport.Test, maxBytes int) string {
	var b strings.Builder
	for _, test := range failures {
		if b.Len() > maxBytes {
			break
		}
		if test.Output != "" {
			fmt.Fprintf(&b, "\n\n%s:\n%s", test.ID(), strings.TrimSpace(test.Output))
		}
	}
	return b.String()
}
