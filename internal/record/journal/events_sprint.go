package journal

import "fmt"

// RoundBegan says that the lane is ready for the worker.
type RoundBegan struct {
	Round int    `json:"round"`
	Base  string `json:"base"`           // the integration commit under the lane
	Held  []int  `json:"held,omitempty"` // in the first round: the run criteria that hold there already
}

// Submitted is the worker's word that it is done, with the commit to judge.
type Submitted struct {
	Commit  string  `json:"commit"`
	Tree    string  `json:"tree"`
	Account Account `json:"account"`

	Shares   []Share     `json:"shares,omitempty"` // if it is the join of a divided sprint's tasks
	Dictated []Dictation `json:"dictated,omitempty"`
}

// Account is what the worker says it did.
type Account struct {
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

// Gated is the verdict of the gates on a commit.
type Gated struct {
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
	GateAccount   Gate = "account"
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
	Gate    Gate   `json:"gate"`
	Passed  bool   `json:"passed"`
	Detail  string `json:"detail,omitempty"` // its first line stands alone; of a failure, it says what to do
	Moot    bool   `json:"moot,omitempty"`   // it passed only because the proof does not apply
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Private string `json:"private,omitempty"` // for a person; no model is shown it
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

// Truth is the state of a criterion.
type Truth string

// The states of a criterion.
const (
	False        Truth = "false"
	Verified     Truth = "verified"
	Unverifiable Truth = "unverifiable"
)

// Evidence is what the harness found out about one criterion.
type Evidence struct {
	Index  int    `json:"index"` // in the sprint's done list
	State  Truth  `json:"state"`
	Reason string `json:"reason"`
	AtBase bool   `json:"held_at_base,omitempty"` // so it does not show that anything was built
	File   string `json:"file,omitempty"`         // of a claim's quote
	Quote  string `json:"quote,omitempty"`
	Trace  string `json:"trace,omitempty"` // of a screen
}

// Reviewed is the audit of the whole integration branch, when the board is done.
type Reviewed struct {
	Audited
	Authors []string `json:"authors,omitempty"` // the families that wrote what it faults
}

// Audited is a full audit of a commit.
type Audited struct {
	Commit   string     `json:"commit"`
	Critics  []Who      `json:"critics"`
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

// Settled holds the rulings on findings that were declined and raised again.
type Settled struct {
	Rulings []Ruling `json:"rulings"`
}

// Ruling settles one dispute.
type Ruling struct {
	ID      string  `json:"id"`
	Verdict Verdict `json:"verdict"`
	By      string  `json:"by"` // ByRepro, ByPerson or a model's name
	Reason  string  `json:"reason"`
	Judge   Who     `json:"judge,omitzero"` // if a model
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

// Returned sends converged work back, because it failed at integration. The
// lane goes on from Tree, which is its merge with Base.
type Returned struct {
	Base      string   `json:"base"`
	Tree      string   `json:"tree"`
	Conflicts []string `json:"conflicts,omitempty"`
	Checks    []Check  `json:"checks"`
}

// Merged makes a commit that passed at integration the new tip.
type Merged struct {
	Commit  string   `json:"commit"`
	Checks  []Check  `json:"checks"`
	Suite   Tally    `json:"suite"`
	Retired []string `json:"retired,omitempty"` // tests that it renamed, or that changes_tests let it remove
	Flaky   []string `json:"flaky,omitempty"`
}

// Landed says that the user's repository has the merge. The sprint is green.
type Landed struct{}

// Learned is the fate of a lesson that a worker drew from a finding.
type Learned struct {
	Finding string `json:"finding"`
	Text    string `json:"text"`
	Entry   string `json:"entry,omitempty"` // in memory
	Refused string `json:"refused,omitempty"`
}

// Why is the cause of a halt.
type Why string

// The causes of a halt.
const (
	Asked       Why = "question"
	Stalemate   Why = "stalemate"
	NothingToDo Why = "nothing_to_do"
	RoundsSpent Why = "rounds"
	BudgetSpent Why = "budget"
	NoModel     Why = "no_model"
	Failure     Why = "failure" // of this machine, not of the work
)

// NeedsAnswer reports whether only an answer, and not a resume, ends the halt.
func (w Why) NeedsAnswer() bool { return w != BudgetSpent && w != NoModel && w != Failure }

// Halted leaves a sprint to a person.
type Halted struct {
	Why  Why    `json:"why"`
	Text string `json:"text"`

	// If a cap is spent: how much of it is used, and the worst case of the call that it refused.
	Used Money `json:"used,omitempty"`
	Next Money `json:"next,omitempty"`
}

// Answered is an answer to a halted sprint.
type Answered struct {
	Text     string   `json:"text"`
	Overrule []string `json:"overrule,omitempty"` // findings, by id
	By       Actor    `json:"by,omitempty"`
}

// Kind implements Event.
func (RoundBegan) Kind() Kind { return "round_began" }
func (Submitted) Kind() Kind  { return "submitted" }
func (Gated) Kind() Kind      { return "gated" }
func (Audited) Kind() Kind    { return "audited" }
func (Reviewed) Kind() Kind   { return "reviewed" }
func (Settled) Kind() Kind    { return "settled" }
func (Returned) Kind() Kind   { return "returned" }
func (Merged) Kind() Kind     { return "merged" }
func (Landed) Kind() Kind     { return "landed" }
func (Learned) Kind() Kind    { return "learned" }
func (Halted) Kind() Kind     { return "halted" }
func (Answered) Kind() Kind   { return "answered" }

func init() {
	register[RoundBegan]()
	register[Submitted]()
	register[Gated]()
	register[Audited]()
	register[Reviewed]()
	register[Settled]()
	register[Returned]()
	register[Merged]()
	register[Landed]()
	register[Learned]()
	register[Halted]()
	register[Answered]()
}
