package journal

import (
	"bob/internal/config/board"
)

// RunStarted is a run's first event.
type RunStarted struct {
	Repo      string      `json:"repo"`
	Commit    string      `json:"commit"` // checked out at the start; empty in a repository with no commit
	Board     board.Board `json:"board"`
	BoardPath string      `json:"board_path"`
	Remote    string      `json:"remote,omitempty"` // through which nodes get its commits
	Capped    Caps        `json:"caps,omitzero"`    // by a person, over the fleet file's
}

// ProcessStarted says that a process has taken the run, at its start or to resume it.
type ProcessStarted struct {
	Fleet   string   `json:"fleet"` // the fleet file's path
	Caps    Caps     `json:"caps"`  // as the fleet file has them
	Sandbox string   `json:"sandbox"`
	Gaps    []string `json:"gaps,omitempty"` // what the sandbox cannot enforce

	FrontierAudits int `json:"frontier_audits,omitempty"` // that the fleet allows
	Decisions      int `json:"decisions,omitempty"`       // of the conductor's, likewise
}

// CorporaCloned is the state of the board's corpora when they were cloned.
type CorporaCloned struct {
	Corpora []Corpus `json:"corpora"`
}

// Corpus is the state of one live folder.
type Corpus struct {
	Path   string `json:"path"`
	Head   string `json:"head,omitempty"`
	Files  int    `json:"files"`
	Digest string `json:"digest"`
}

// CorporaChecked says that the corpora were compared afterwards, and had not moved.
type CorporaChecked struct{}

// RunResumed is the word to try again whatever is paused or has failed.
type RunResumed struct {
	Caps Caps  `json:"caps,omitzero"` // new caps for this run
	By   Actor `json:"by,omitempty"`
}

// BoardChanged is a person's amendment of the board.
type BoardChanged struct {
	Board   board.Board `json:"board"`
	Path    string      `json:"path"`
	Changes string      `json:"changes,omitempty"` // in words
}

// BaselineRecorded says that setup and the suite have run on the base commit.
type BaselineRecorded struct {
	Base    string       `json:"base"`
	Suite   SuiteSummary `json:"suite"`
	Failing []string     `json:"failing,omitempty"` // tests that nobody will be blamed for
	Flaky   []string     `json:"flaky,omitempty"`
}

// SuiteSummary sums up one run of the suite.
type SuiteSummary struct {
	Thread  string `json:"thread"` // where its SuiteRan is
	PerTest bool   `json:"named"`  // whether there were per-test results to count
	Passed  int    `json:"passed"`
	Failed  int    `json:"failed"`
}

// Warned is something that a person should know and that stops nothing.
type Warned struct {
	Text string  `json:"text"`
	Near NearCap `json:"near,omitzero"`
	Asks int     `json:"asks,omitempty"` // the step on a screen that waits for a word
}

// NearCap is the cap that a warning is about.
type NearCap struct {
	Account string `json:"account"`
	Cap     int64  `json:"cap"`
	Flag    string `json:"flag,omitempty"` // of `bob resume`, which raises a cap on money
}

// StopRequested asks the live process to stop.
type StopRequested struct {
	By Actor `json:"by,omitempty"`
}

// ProcessEnded says that the process has let go of the run.
type ProcessEnded struct {
	Stopped bool   `json:"stopped,omitempty"`
	Error   string `json:"error,omitempty"`
}

// Kind implements Event.
func (RunStarted) Kind() Kind       { return "run_started" }
func (ProcessStarted) Kind() Kind   { return "launched" }
func (RunResumed) Kind() Kind       { return "resumed" }
func (BoardChanged) Kind() Kind     { return "board_changed" }
func (BaselineRecorded) Kind() Kind { return "prepared" }
func (CorporaCloned) Kind() Kind    { return "corpora_taken" }
func (CorporaChecked) Kind() Kind   { return "corpora_checked" }
func (Warned) Kind() Kind           { return "warned" }
func (StopRequested) Kind() Kind    { return "stop_asked" }
func (ProcessEnded) Kind() Kind     { return "ended" }

func init() {
	register[RunStarted]()
	register[ProcessStarted]()
	register[RunResumed]()
	register[BoardChanged]()
	register[BaselineRecorded]()
	register[CorporaCloned]()
	register[CorporaChecked]()
	register[Warned]()
	register[StopRequested]()
	register[ProcessEnded]()
}
