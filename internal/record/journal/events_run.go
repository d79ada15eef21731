package journal

import "bob/internal/config/board"

// RunStarted is the first event of a run.
type RunStarted struct {
	// Repo is the top folder of the user's repository.
	Repo string `json:"repo"`
	// Commit is the commit that was checked out at the start. It is empty if the repository had none.
	Commit string `json:"commit"`
	// View is what checkouts show of the repository. A run that has none has no tags or trunk, and converts no file.
	View *RepoView `json:"view,omitempty"`
	// Board is the board that the run builds.
	Board board.Board `json:"board"`
	// BoardPath is the file that the board was read from.
	BoardPath string `json:"board_path"`
	// CommandsFrom says for the user where the board's commands came from.
	CommandsFrom string `json:"commands_from,omitempty"`
	// Remote is the git remote through which nodes get the run's commits.
	Remote string `json:"remote,omitempty"`
	// Capped holds the caps that the user set for this run. They override those of the fleet file.
	Capped Caps `json:"caps,omitzero"`
	// StrictBaseline is set if the run's suite must earn trust, and must build every module that a sprint changes.
	// A stored run without it began under no such rule, and is resumed and rechecked without it.
	StrictBaseline bool `json:"strict_baseline,omitempty"`
}

// ProcessStarted records that a process now owns the run or job, either at its start or to resume it.
type ProcessStarted struct {
	// Fleet is the path of the fleet file.
	Fleet string `json:"fleet"`
	// Caps holds the caps of the fleet file.
	Caps Caps `json:"caps"`
	// Sandbox names the sandbox's backend.
	Sandbox string `json:"sandbox"`
	// Gaps lists what that backend cannot enforce.
	Gaps []string `json:"gaps,omitempty"`
	// FrontierAudits is the number of audits by a frontier model that the fleet file allows.
	FrontierAudits int `json:"frontier_audits,omitempty"`
	// Decisions is the number of moves that the fleet file allows the conductor. It may choose an order as often.
	Decisions int `json:"decisions,omitempty"`
}

// ProcessEnded records that the process no longer owns the run or job. A process that is killed records none.
type ProcessEnded struct {
	// Stopped is set if the process was stopped or interrupted before the work was done.
	Stopped bool `json:"stopped,omitempty"`
	// Error is the error with which the process ended, if any.
	Error string `json:"error,omitempty"`
}

// CorporaCloned records the state of the board's corpora at the time when they were cloned.
type CorporaCloned struct {
	// Corpora holds one entry for each corpus.
	Corpora []Corpus `json:"corpora"`
}

// Corpus is the state of a folder of the user's that the run reads and must not change.
type Corpus struct {
	// Path is the folder.
	Path string `json:"path"`
	// Head is the commit that is checked out, if the folder is a git repository.
	Head string `json:"head,omitempty"`
	// Files is the number of files in the folder.
	Files int `json:"files"`
	// Digest is a hash that changes when any of the files does.
	Digest string `json:"digest"`
}

// CorporaChecked records that the corpora were compared with [CorporaCloned] after the work, and had not changed.
type CorporaChecked struct{}

// Warned records something that the user should know, and that stops nothing.
type Warned struct {
	// Text is the warning.
	Text string `json:"text"`
	// Near is set if the warning is that a cap is nearly spent.
	Near NearCap `json:"near,omitzero"`
	// Asks is the number of a screen step, if the warning is that this step waits for approval.
	Asks int `json:"asks,omitempty"`
}

// NearCap describes a cap that is nearly spent.
type NearCap struct {
	// Account is the account that the cap limits.
	Account string `json:"account"`
	// Cap is the limit, in the account's unit: [Money] or tokens.
	Cap int64 `json:"cap"`
	// Flag is the flag of `bob resume` that raises the cap, if it is a cap on money.
	Flag string `json:"flag,omitempty"`
}

// Kind implements Event.
func (RunStarted) Kind() Kind     { return "run_started" }
func (ProcessStarted) Kind() Kind { return "launched" }
func (ProcessEnded) Kind() Kind   { return "ended" }
func (CorporaCloned) Kind() Kind  { return "corpora_taken" }
func (CorporaChecked) Kind() Kind { return "corpora_checked" }
func (Warned) Kind() Kind         { return "warned" }

func init() {
	register[RunStarted]()
	register[ProcessStarted]()
	register[ProcessEnded]()
	register[CorporaCloned]()
	register[CorporaChecked]()
	register[Warned]()
}
