package spec

// Outcome is how a test ended.
type Outcome string

// The ways a test can end.
const (
	Passed  Outcome = "pass"
	Failed  Outcome = "fail"
	Skipped Outcome = "skip"
)

// Test is one execution of a test. The journal stores it as JSON.
type Test struct {
	// Suite is a Go package, a JUnit class or file, or "cargo".
	Suite string `json:"suite"`
	// Name is empty for a failure of the suite as a whole, such as a build
	// failure or a crash outside any test.
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
	// Output is the head and tail of what a failed test printed, as clean text.
	Output string `json:"output,omitempty"`
}

// Tally counts tests by their outcome.
type Tally struct{ Passed, Failed, Skipped int }

// Total returns the number of tests.
func (t Tally) Total() int { return t.Passed + t.Failed + t.Skipped }

// With returns the tally with one more test.
func (t Tally) With(o Outcome) Tally {
	switch o {
	case Passed:
		t.Passed++
	case Failed:
		t.Failed++
	default:
		t.Skipped++
	}
	return t
}

const (
	// MaxReportBytes bounds what an [OutputReader] keeps about one run, which is about a million tests.
	MaxReportBytes = 192 << 20
	// EntryBytes is what a reader charges for each test, besides its texts.
	EntryBytes = 128

	// NeverEnded is added to the output of a test that was running when its process ended.
	NeverEnded = "The test started and never ended."
)

// Overflow is the failure that a reader adds when it had to leave tests out.
var Overflow = Test{Suite: "(too many tests to record)", Outcome: Failed, Output: "Run fewer tests with one command."}
