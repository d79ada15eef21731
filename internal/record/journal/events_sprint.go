package journal

import "fmt"

// RoundStarted says that the lane is ready for the worker.
type RoundStarted struct {
	Round              int    `json:"round"`
	Base               string `json:"base"`           // the integration commit under the lane
	CriteriaTrueAtBase []int  `json:"held,omitempty"` // in the first round: the run criteria that hold there already
}

// WorkSubmitted is the worker's word that it is done, with the commit to judge.
type WorkSubmitted struct {
	Commit string     `json:"commit"`
	Tree   string     `json:"tree"`
	Report WorkReport `json:"account"`

	TaskResults []TaskResult `json:"shares,omitempty"` // if it is the join of a divided sprint's tasks
	Dictated    []Dictation  `json:"dictated,omitempty"`
}

// WorkReport is what the worker says it did.
type WorkReport struct {
	Summary  string     `json:"summary"`
	Files    []string   `json:"files"`
	Findings []Response `json:"findings,omitempty"`
}

// Response is the worker's answer to a finding.
type Response struct {
	ID     string `json:"id"`
	Action Action `json:"action"`
	Reason string `json:"reason"`
	Lesson string `json:"lesson,omitempty"` // for later work, if it is borne out
}

// Action is what was done about a finding.
type Action string

// The actions.
const (
	Fixed    Action = "fixed"
	Declined Action = "declined"
)

// GatesRan is the verdict of the gates on a commit.
type GatesRan struct {
	Commit   string     `json:"commit"`
	Checks   []Check    `json:"checks"`
	Criteria []Evidence `json:"criteria,omitempty"`

	Flaky     []string         `json:"flaky,omitempty"`
	Survivors []Mutant         `json:"survivors,omitempty"`
	Repros    map[string]Repro `json:"repros,omitempty"` // of the findings said to be fixed, by id
}

// Mutant is a fault that was planted in one line.
type Mutant struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Was  string `json:"was"`
	Now  string `json:"now"`
}

func (m Mutant) String() string {
	return fmt.Sprintf("%s:%d: `%s` made `%s`", m.File, m.Line, m.Was, m.Now)
}

// Gate names a mechanical check.
type Gate string

// The gates.
const (
	GatePaths     Gate = "paths"
	GateReport    Gate = "account"
	GateChange    Gate = "change"
	GateConflict  Gate = "conflict"
	GateSetup     Gate = "setup"
	GateSuite     Gate = "suite"
	GateCriterion Gate = "criterion"
	GateHazard    Gate = "hazard"
	GateOldTests  Gate = "old-tests"
	GateFlaky     Gate = "flaky"
	GateRed       Gate = "red-first"
	GateMutants   Gate = "mutants"
	GateHeldOut   Gate = "held-out"
	GateFix       Gate = "fix"
	GateE2E       Gate = "e2e"
)

// Check is the result of one gate.
type Check struct {
	Gate          Gate   `json:"gate"`
	Passed        bool   `json:"passed"`
	Detail        string `json:"detail,omitempty"` // its first line stands alone; of a failure, it says what to do
	NotApplicable bool   `json:"moot,omitempty"`   // it passed only because the proof does not apply
	File          string `json:"file,omitempty"`
	Line          int    `json:"line,omitempty"`
	Private       string `json:"private,omitempty"` // for a person; no model is shown it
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

// CriterionState is the state of a criterion.
type CriterionState string

// The states of a criterion.
const (
	False        CriterionState = "false"
	Verified     CriterionState = "verified"
	Unverifiable CriterionState = "unverifiable"
)

// Evidence is what the harness found out about one criterion.
type Evidence struct {
	Index  int            `json:"index"` // in the sprint's done list
	State  CriterionState `json:"state"`
	Reason string         `json:"reason"`
	AtBase bool           `json:"held_at_base,omitempty"` // so it does not show that anything was built
	File   string         `json:"file,omitempty"`         // of a claim's quote
	Quote  string         `json:"quote,omitempty"`
	Trace  string         `json:"trace,omitempty"` // of a screen
}

// BranchReviewed is the audit of the whole integration branch, when the board is done.
type BranchReviewed struct {
	CommitAudited
	Authors []string `json:"authors,omitempty"` // the families that wrote what it faults
}

// CommitAudited is a full audit of a commit.
type CommitAudited struct {
	Commit   string     `json:"commit"`
	Critics  []ModelRef `json:"critics"`
	Findings []Finding  `json:"findings,omitempty"`
	Criteria []Evidence `json:"criteria,omitempty"`
}

// Severity is how much a finding matters.
type Severity string

// The severities.
const (
	Blocker Severity = "blocker"
	Major   Severity = "major"
	Minor   Severity = "minor"
)

// Serious reports whether a finding keeps a sprint from converging.
func (s Severity) Serious() bool { return s != Minor }

// Finding is a fault that a critic reports. One raised again keeps its ID.
type Finding struct {
	ID         string   `json:"id"`
	File       string   `json:"file"`
	Line       int      `json:"line"`
	Severity   Severity `json:"severity"`
	Problem    string   `json:"problem"`
	Repro      string   `json:"repro,omitempty"`
	Reproduced Repro    `json:"reproduced,omitempty"`
	Output     string   `json:"repro_output,omitempty"`
	Harness    bool     `json:"by_harness,omitempty"` // raised by a rule, and not by a critic
}

// Repro is what came of running a finding's repro.
type Repro string

// The outcomes of a repro.
const (
	ReproFails   Repro = "fails"
	ReproPasses  Repro = "passes"
	ReproUnclear Repro = "unclear" // it is no command, or did not end
)

// DisputesSettled holds the rulings on findings that were declined and raised again.
type DisputesSettled struct {
	Rulings []Ruling `json:"rulings"`
}

// Ruling settles one dispute.
type Ruling struct {
	ID      string   `json:"id"`
	Verdict Verdict  `json:"verdict"`
	By      string   `json:"by"` // ByRepro, ByPerson or a model's name
	Reason  string   `json:"reason"`
	Judge   ModelRef `json:"judge,omitzero"` // if a model
}

func (r Ruling) String() string {
	if r.By == "" {
		return fmt.Sprintf("%s is %s: %s", r.ID, r.Verdict, r.Reason)
	}
	return fmt.Sprintf("%s is %s by %s: %s", r.ID, r.Verdict, r.By, r.Reason)
}

// Those who rule, besides models.
const (
	ByRepro  = "its repro"
	ByPerson = "a person"
)

// Verdict is the outcome of a dispute.
type Verdict string

// The verdicts.
const (
	Upheld    Verdict = "upheld"
	Overruled Verdict = "overruled"
	Undecided Verdict = "undecided"
)

// MergeRejected sends converged work back, because it failed at integration. The
// lane goes on from Tree, which is its merge with Base.
type MergeRejected struct {
	Base      string   `json:"base"`
	Tree      string   `json:"tree"`
	Conflicts []string `json:"conflicts,omitempty"`
	Checks    []Check  `json:"checks"`
}

// SprintMerged makes a commit that passed at integration the new tip.
type SprintMerged struct {
	Commit  string       `json:"commit"`
	Checks  []Check      `json:"checks"`
	Suite   SuiteSummary `json:"suite"`
	Retired []string     `json:"retired,omitempty"` // tests that it renamed, or that changes_tests let it remove
	Flaky   []string     `json:"flaky,omitempty"`
}

// MergePublished says that the user's repository has the merge. The sprint is green.
type MergePublished struct{}

// LessonJudged is the fate of a lesson that a worker drew from a finding.
type LessonJudged struct {
	Finding string `json:"finding"`
	Text    string `json:"text"`
	Entry   string `json:"entry,omitempty"` // in memory
	Refused string `json:"refused,omitempty"`
}

// HaltReason is the cause of a halt.
type HaltReason string

// The causes of a halt.
const (
	Asked       HaltReason = "question"
	Stalemate   HaltReason = "stalemate"
	NothingToDo HaltReason = "nothing_to_do"
	RoundsSpent HaltReason = "rounds"
	BudgetSpent HaltReason = "budget"
	NoModel     HaltReason = "no_model"
	Failure     HaltReason = "failure" // of this machine, not of the work
)

// NeedsAnswer reports whether only an answer, and not a resume, ends the halt.
func (w HaltReason) NeedsAnswer() bool { return w != BudgetSpent && w != NoModel && w != Failure }

// SprintHalted leaves a sprint to a person.
type SprintHalted struct {
	Why  HaltReason `json:"why"`
	Text string     `json:"text"`

	// If a cap is spent: how much of it is used, and the worst case of the call that it refused.
	Used Money `json:"used,omitempty"`
	Next Money `json:"next,omitempty"`
}

// AnswerGiven is an answer to a halted sprint.
type AnswerGiven struct {
	Text     string   `json:"text"`
	Overrule []string `json:"overrule,omitempty"` // findings, by id
	By       Actor    `json:"by,omitempty"`
}

// Kind implements Event.
func (RoundStarted) Kind() Kind    { return "round_began" }
func (WorkSubmitted) Kind() Kind   { return "submitted" }
func (GatesRan) Kind() Kind        { return "gated" }
func (CommitAudited) Kind() Kind   { return "audited" }
func (BranchReviewed) Kind() Kind  { return "reviewed" }
func (DisputesSettled) Kind() Kind { return "settled" }
func (MergeRejected) Kind() Kind   { return "returned" }
func (SprintMerged) Kind() Kind    { return "merged" }
func (MergePublished) Kind() Kind  { return "landed" }
func (LessonJudged) Kind() Kind    { return "learned" }
func (SprintHalted) Kind() Kind    { return "halted" }
func (AnswerGiven) Kind() Kind     { return "answered" }

func init() {
	register[RoundStarted]()
	register[WorkSubmitted]()
	register[GatesRan]()
	register[CommitAudited]()
	register[BranchReviewed]()
	register[DisputesSettled]()
	register[MergeRejected]()
	register[SprintMerged]()
	register[MergePublished]()
	register[LessonJudged]()
	register[SprintHalted]()
	register[AnswerGiven]()
}
