package spec

import (
	"regexp"
	"strconv"
	"sync"
)

// Runner is a test runner. Every field is optional.
//
// bob does not know which runner a board's command starts, so it asks all runners about all output.
// A pattern must therefore not match what another runner prints with another meaning.
// Patterns are regular expressions in which ^ and $ match at each line.
type Runner struct {
	// Detect returns the commands for a project that shows signs of this runner.
	Detect func(Project) (Commands, bool)
	// DetectOrder orders the runners that are detected in the same folder. Of one language's runners, the lowest wins.
	// It is above 0 for languages whose files are often there only for tooling. Beside another suite, such a runner
	// counts only if the folder has test files of its language.
	DetectOrder int
	// ProjectFiles are the names of files that mark the top folder of a project.
	ProjectFiles []string
	// Scripts returns the commands in the files of the language's own task runners, such as tox.
	Scripts func(Project) []Script
	// Unwrap returns the step that a launcher starts, such as "mypy" for "uv run mypy". It returns false for any other step.
	Unwrap func(Step) (Step, bool)

	// Select returns a shell assignment to an environment variable, which makes the runner run only the named tests.
	// The names contain only letters, digits, _ and dots. Running more than was asked is safe.
	Select func(names []string) string
	// Uncached is a shell assignment that keeps the runner from reusing earlier results.
	Uncached string
	// SuiteFiles is set if a run can be narrowed by taking test files away.
	SuiteFiles *SuiteFiles

	// NewReader returns a reader of per-test results from standard output.
	NewReader func() OutputReader
	// ReadReport reads a report file in JSON, for a runner that writes no JUnit XML. It returns false unless the file is whole and its own.
	ReadReport func(content []byte) (tests []Test, ok bool)
	// JUnitIdentity recognises a case that this runner wrote in JUnit XML, and returns a suite and name for it
	// that are the same in every checkout. The name is empty if the case stands for a whole suite.
	JUnitIdentity func(JUnitCase) (suite, name string, ok bool)
	// JUnitFailureComment matches an XML comment that counts failures.
	JUnitFailureComment string
	// SubCase matches the name of one case of a test function, and TestName any other name that is not as in the source.
	// The group of each is the function's name.
	SubCase, TestName string

	// RanTests reports whether this runner's summary is in the output, and whether it shows a test that ran. See [Summaries].
	RanTests func(output string) (found, ran bool)
	// NoTestsExit is the exit code, if not 0, by which the runner says that a project has no tests yet.
	NoTestsExit int
	// FailureMark matches a line of plain output that names a failed test, if that line has neither "FAIL" nor "not ok".
	FailureMark string
	// BuildFailures match output which shows that code did not compile, parse, type-check or import.
	BuildFailures []string
	// DidNotBuild recognises such output where a pattern cannot.
	DidNotBuild func(output string) bool
	// MissingDependency matches the output of a run that lacks its dependencies, and Download is the command that fetches them.
	MissingDependency, Download string
	// Timeouts, Assertions and Crashes match the output of a test that ran out of time,
	// that failed a check of its own, and that died of a run-time error.
	Timeouts, Assertions, Crashes []string

	// TestDetection matches product code that asks whether it is under test.
	TestDetection []string
	// Tampering matches product code that alters the runner or its assertions, or prints what the runner would.
	Tampering []string
}

// SuiteFiles relates test files to the suites of a report.
type SuiteFiles struct {
	// Is reports whether a file contains only tests, which no other suite needs.
	Is func(path string) bool
	// Contains reports whether such a file belongs to a suite. The file is named from the top of the repository, and of the project.
	Contains func(repoPath, projectPath, suite string) bool
}

// OutputReader reads per-test results from the standard output of one run, in bounded memory.
type OutputReader interface {
	// ReadLine reads a line, with its newline. It returns true if the line is data that no user should be shown.
	ReadLine(line []byte) (consumed bool)
	// Finish returns the tests, of which any that is still running has failed, and whether the output was this runner's.
	Finish() (tests []Test, found bool)
}

// JUnitCase is a <testcase> of JUnit XML.
type JUnitCase struct {
	// Suite is the names of the enclosing suites, joined by " > ".
	Suite             string
	Class, Name, File string
	// Error is the message of the case's first <error>.
	Error string
}

// Summary is one form of the lines in which a runner sums up a run.
type Summary struct {
	// Pattern matches whole lines.
	Pattern string
	// Ran reports whether a match and its groups show a test that ran. If Ran is nil, they never do.
	Ran func(match []string, output string) bool
}

// Summaries returns a [Runner.RanTests] that looks for the given summaries. It compiles them at its first call.
func Summaries(summaries ...Summary) func(output string) (found, ran bool) {
	compiled := sync.OnceValue(func() (patterns []*regexp.Regexp) {
		for _, s := range summaries {
			patterns = append(patterns, WholeLines(s.Pattern))
		}
		return patterns
	})
	return func(output string) (found, ran bool) {
		for i, s := range summaries {
			for _, match := range compiled()[i].FindAllStringSubmatch(output, -1) {
				found = true
				ran = ran || s.Ran != nil && s.Ran(match, output)
			}
		}
		return found, ran
	}
}

// WholeLines compiles a pattern that must match from the start of a line to the end of one.
func WholeLines(pattern string) *regexp.Regexp { return regexp.MustCompile(`(?m)^` + pattern + ` *$`) }

// Count returns the number in a group of digits. A count that a runner leaves out is zero.
func Count(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

var someRan = regexp.MustCompile(`\b[1-9]\d* (?:x?passed|failed|passing|failing|measured)\b`)

// CountsSome is a [Summary.Ran] for a summary such as "3 passed, 1 skipped".
func CountsSome(match []string, _ string) bool { return someRan.MatchString(match[0]) }

// NotAllSkipped is a [Summary.Ran] for a summary whose groups count all tests, and the skipped ones.
func NotAllSkipped(match []string, _ string) bool { return Count(match[1]) > Count(match[2]) }
