package gate

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"bob/internal/base/proc"
	"bob/internal/lang/testreport"
	"bob/internal/record/journal"
	"bob/internal/workspace"
)

// suite is a run of the test suite, as the journal has it.
type suite struct {
	journal.SuiteRan
	seq int64
}

func (s suite) ok() bool { return s.Exit == 0 && !s.TimedOut }

// outcomes gives each test's worst outcome, by id.
func outcomes(tests testreport.Report) map[string]testreport.Outcome {
	all := make(map[string]testreport.Outcome, len(tests))
	for _, t := range tests {
		if was := all[t.ID()]; was != testreport.Failed && (was == "" || t.Outcome != testreport.Skipped) {
			all[t.ID()] = t.Outcome
		}
	}
	return all
}

// those returns the tests that are wanted.
func those(tests []testreport.Test, wanted func(testreport.Test) bool) []testreport.Test {
	return slices.DeleteFunc(slices.Clone(tests), func(t testreport.Test) bool { return !wanted(t) })
}

func failed(tests testreport.Report) []testreport.Test {
	return those(tests, func(t testreport.Test) bool { return t.Outcome == testreport.Failed })
}

// wholeSuite reports whether a failure is no one test's, as when a package does not build.
func wholeSuite(t testreport.Test) bool { return t.Name == "" }

func (s suite) tally() journal.SuiteSummary {
	return journal.SuiteSummary{Thread: s.Thread, PerTest: s.PerTest, Passed: s.Tests.Count(testreport.Passed), Failed: s.Tests.Count(testreport.Failed)}
}

// suite returns the suite's result on the site's tree. It runs the suite only
// if no lane has yet, or if the recorded result is stale. Failures that suspect
// picks are rerun, in case they are flaky.
func (s *site) suite(ctx context.Context, suspect func(testreport.Report) []testreport.Test, stale func(suite) bool) (suite, error) {
	k := s.keeper
	b := s.board
	tree, err := k.pool.Clone.Tree(ctx, s.commit)
	if err != nil {
		return suite{}, err
	}
	commands := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %v%s", b.Setup, b.Test, b.TestReport, k.Corpora, k.Machine))
	thread := fmt.Sprintf("suite/%s/%x", tree, commands[:4])
	defer k.lock(thread)()

	var last suite
	last.SuiteRan, last.seq, err = k.log.Suite(ctx, thread)
	if err != nil || last.seq > 0 && (stale == nil || !stale(last)) {
		return last, err
	}
	ran, err := s.runSuite(ctx, rerun{})
	if err == nil && !ran.TimedOut {
		ran, err = s.steady(ctx, ran, suspect(ran.Tests))
	}
	if err != nil {
		return suite{}, err
	}
	ran.Thread = thread
	if err := k.log.Append(ctx, ran); err != nil {
		return suite{}, err
	}
	last.SuiteRan, last.seq, err = k.log.Suite(ctx, thread)
	return last, err
}

func (s *site) runSuite(ctx context.Context, r rerun) (journal.SuiteRan, error) {
	c, err := s.open(ctx)
	if err != nil {
		return journal.SuiteRan{}, err
	}
	root, err := os.OpenRoot(c.Dir)
	if err != nil {
		return journal.SuiteRan{}, err
	}
	defer root.Close()
	// A report that was there before the suite ran is not its report.
	for _, name := range reports(root, s.board.TestReport) {
		if err := root.Remove(name); err != nil {
			return journal.SuiteRan{}, err
		}
	}

	other := proc.NewTail(outputBytes)
	stream := testreport.NewStream(other)
	cmd := workspace.Script(s.board.Test)
	cmd.Script = r.filter() + cmd.Script
	cmd.Stdout = stream
	cmd.MaxOutput = outputBytes
	cmd.Timeout = r.timeout
	result, err := c.Run(ctx, cmd)
	if err != nil {
		return journal.SuiteRan{}, err
	}
	ran := journal.SuiteRan{Exit: result.Exit, TimedOut: result.TimedOut, Took: result.Took}
	ran.Tests, ran.PerTest = stream.Report()
	ran.Output = other.String() + result.Output
	if s.board.TestReport != "" {
		junit, err := readJUnit(root, s.board.TestReport)
		if err != nil {
			ran.Fault = err.Error()
		}
		ran.Tests = append(ran.Tests, junit...)
		ran.PerTest = err == nil
	}
	return ran, nil
}

func reports(root *os.Root, pattern string) []string {
	if pattern == "" {
		return nil
	}
	names, _ := doublestar.Glob(root.FS(), path.Clean(pattern), doublestar.WithFilesOnly(), doublestar.WithNoFollow()) // the board has checked the pattern
	return names
}

const largestReport = 256 << 20

func readJUnit(root *os.Root, pattern string) (testreport.Report, error) {
	var files []io.Reader
	size := int64(0)
	for _, name := range reports(root, pattern) {
		info, err := root.Stat(name)
		if err != nil {
			return nil, err
		}
		size += info.Size()
		if !info.Mode().IsRegular() || size > largestReport {
			return nil, fmt.Errorf("%s is too large, or is not a plain file", name)
		}
		content, err := fs.ReadFile(root.FS(), name)
		if err != nil {
			return nil, err
		}
		files = append(files, bytes.NewReader(content))
	}
	if len(files) == 0 {
		return nil, errors.New("it wrote no report at " + pattern)
	}
	return testreport.ParseJUnit(files...)
}
