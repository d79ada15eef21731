package journal

import "fmt"

// CommitAudited records a complete audit of a commit. An audit that fails part of the way records no such event.
type CommitAudited struct {
	// Commit is the commit that was audited. The result counts for no other.
	Commit string `json:"commit"`
	// Critics lists every model that took part, and those of an earlier audit that this one builds on.
	Critics []ModelRef `json:"critics"`
	// Findings lists the faults that were reported.
	Findings []Finding `json:"findings,omitempty"`
	// Criteria holds the state of the claim and screen criteria.
	Criteria []Evidence `json:"criteria,omitempty"`
}

// BranchReviewed records the final review: an audit of the whole integration branch, once the board is done.
type BranchReviewed struct {
	CommitAudited
	// Authors lists the families that wrote the files with findings. They may not judge the repairs.
	Authors []string `json:"authors,omitempty"`
}

// Severity says how much a finding matters.
type Severity string

const (
	// Blocker means that the task is not done or is faked, or that the change does harm.
	Blocker Severity = "blocker"
	// Major means a real fault that a test could show.
	Major Severity = "major"
	// Minor means anything else.
	Minor Severity = "minor"
)

// Serious reports whether a finding of this severity keeps a sprint from converging.
func (s Severity) Serious() bool { return s != Minor }

// Finding is a fault that an audit reports.
type Finding struct {
	// ID is "F1", "F2" and so on within a sprint. A finding that is raised again keeps its id.
	ID string `json:"id"`
	// File and Line locate the fault. Line is 0 if it is not known.
	File string `json:"file"`
	Line int    `json:"line"`
	// Severity says how much the fault matters.
	Severity Severity `json:"severity"`
	// Problem describes the fault.
	Problem string `json:"problem"`
	// Repro is a shell script that should exit non-zero because of the fault.
	Repro string `json:"repro,omitempty"`
	// Reproduced is the result of running Repro. It is empty if Repro was not run.
	Reproduced Repro `json:"reproduced,omitempty"`
	// Output is what Repro printed.
	Output string `json:"repro_output,omitempty"`
	// Harness is set if one of bob's own rules raised the finding, and not a critic.
	Harness bool `json:"by_harness,omitempty"`
}

// Repro is the result of running a finding's repro.
type Repro string

const (
	// ReproFails means that the script exited non-zero, which shows the fault.
	ReproFails Repro = "fails"
	// ReproPasses means that the script exited 0.
	ReproPasses Repro = "passes"
	// ReproUnclear means that the script could not be run, or did not end.
	ReproUnclear Repro = "unclear"
)

// DisputesSettled records the rulings on findings that the worker declined and a critic raised again.
type DisputesSettled struct {
	// Rulings holds one ruling for each disputed finding.
	Rulings []Ruling `json:"rulings"`
}

// Ruling is the decision on one dispute.
type Ruling struct {
	// ID is the finding's id.
	ID string `json:"id"`
	// Verdict says who is right.
	Verdict Verdict `json:"verdict"`
	// By is [ByRepro], [ByPerson] or a model's name. It is empty if nobody could rule.
	By string `json:"by"`
	// Reason explains the verdict.
	Reason string `json:"reason"`
	// Judge is the model that ruled, if a model did.
	Judge ModelRef `json:"judge,omitzero"`
}

func (r Ruling) String() string {
	if r.By == "" {
		return fmt.Sprintf("%s is %s: %s", r.ID, r.Verdict, r.Reason)
	}
	return fmt.Sprintf("%s is %s by %s: %s", r.ID, r.Verdict, r.By, r.Reason)
}

// These are the values of Ruling.By that do not name a model.
const (
	ByRepro  = "its repro"
	ByPerson = "a person"
)

// Verdict is the outcome of a dispute.
type Verdict string

const (
	// Upheld means that the critic is right, so the worker must fix the finding.
	Upheld Verdict = "upheld"
	// Overruled means that the worker is right, so the finding is closed as declined.
	Overruled Verdict = "overruled"
	// Undecided means that the user must decide.
	Undecided Verdict = "undecided"
)

// Canary records a test of a critic: its review of a throwaway commit with a planted bug.
type Canary struct {
	// Round is the sprint's round whose commit was used.
	Round int `json:"round"`
	// Critic is the model that was tested. It is empty if the test could not be made.
	Critic ModelRef `json:"critic,omitzero"`
	// Bug is the planted bug.
	Bug Mutant `json:"bug,omitzero"`
	// Caught is set if a serious finding pointed at the bug.
	Caught bool `json:"caught"`
}

// Kind implements Event.
func (CommitAudited) Kind() Kind   { return "audited" }
func (BranchReviewed) Kind() Kind  { return "reviewed" }
func (DisputesSettled) Kind() Kind { return "settled" }
func (Canary) Kind() Kind          { return "canary" }

func init() {
	register[CommitAudited]()
	register[BranchReviewed]()
	register[DisputesSettled]()
	register[Canary]()
}
