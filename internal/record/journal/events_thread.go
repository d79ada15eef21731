package journal

import (
	"time"

	"bob/internal/base/llm"
	"bob/internal/lang/testreport"
)

// MessageAdded is one message of a conversation.
type MessageAdded struct {
	InThread
	Message llm.Message `json:"message"`

	// Of a model's reply.
	By     ModelRef `json:"by,omitzero"`
	CutOff bool     `json:"cut_off,omitempty"`

	// Of a note from the harness.
	Key  string `json:"key,omitempty"`  // so that it is said once
	Keep bool   `json:"keep,omitempty"` // it outlives trimming

	// Of a tool's result.
	Fingerprint string `json:"print,omitempty"`    // the same for the same call with the same result
	Unusable    bool   `json:"unusable,omitempty"` // the call could not be understood
	Final       bool   `json:"final,omitempty"`    // the call ended the model's turn
}

// ThreadTrimmed shortens what later requests carry of a conversation. Each field
// counts messages from its start.
type ThreadTrimmed struct {
	InThread
	Dropped int `json:"dropped"`
	Stubbed int `json:"stubbed"` // tool results before this are cut short
}

// ModelExcluded takes a model that is getting nowhere off one conversation.
type ModelExcluded struct {
	InThread
	Model string `json:"model"`
	Cause string `json:"cause"`
}

// ExclusionsCleared gives all models another try at a conversation.
type ExclusionsCleared struct{ InThread }

// SuiteRan is the result of the suite on one tree.
type SuiteRan struct {
	InThread
	Exit     int               `json:"exit"`
	TimedOut bool              `json:"timed_out,omitempty"`
	PerTest  bool              `json:"named"` // whether there are per-test results
	Tests    testreport.Report `json:"tests,omitempty"`
	Fault    string            `json:"fault,omitempty"`  // why the report could not be read
	Output   string            `json:"output,omitempty"` // all that was not a per-test result
	Took     time.Duration     `json:"took_ns"`
	Flaky    []Flake           `json:"flaky,omitempty"` // these count as passed
}

// Flake is a test that both failed and passed on one tree.
type Flake struct {
	ID       string `json:"id"`
	Reruns   int    `json:"reruns"`
	Failures int    `json:"failures"` // among the reruns
}

// CommitSaved holds a commit that passed the gates, as a git pack on top of its base,
// so that its proofs can be made again when the lane is gone.
type CommitSaved struct {
	InThread
	Pack []byte `json:"pack"`
}

// SavedCommitsThread is the thread of all Kept events.
const SavedCommitsThread = "kept"

// Kind implements Event.
func (MessageAdded) Kind() Kind      { return "said" }
func (ThreadTrimmed) Kind() Kind     { return "trimmed" }
func (ModelExcluded) Kind() Kind     { return "benched" }
func (ExclusionsCleared) Kind() Kind { return "unbenched" }
func (CommitSaved) Kind() Kind       { return "kept" }
func (SuiteRan) Kind() Kind          { return "suite_ran" }

func init() {
	register[MessageAdded]()
	register[ThreadTrimmed]()
	register[ModelExcluded]()
	register[ExclusionsCleared]()
	register[CommitSaved]()
	register[SuiteRan]()
}
