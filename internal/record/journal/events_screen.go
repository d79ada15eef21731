package journal

// ScreenTask is a goal on a screen, with all that bounds the way to it.
type ScreenTask struct {
	Goal string `json:"goal"`

	URL     string   `json:"url,omitempty"`
	Allow   []string `json:"allow,omitempty"` // origins besides the URL's
	Width   int      `json:"width,omitempty"`
	Height  int      `json:"height,omitempty"`
	Scale   float64  `json:"scale,omitempty"`
	Display string   `json:"display,omitempty"`
	Windows []string `json:"windows,omitempty"` // by class

	Permit     []string `json:"permit,omitempty"`  // risks that wait for nobody
	Secrets    []string `json:"secrets,omitempty"` // the names of variables
	Uploads    []string `json:"uploads,omitempty"` // files, by absolute path
	VisionOnly bool     `json:"by_eye,omitempty"`  // every point is the vision model's
	Actions    int      `json:"max_actions"`
	PerMinute  int      `json:"per_minute"`
	DryRun     bool     `json:"dry_run,omitempty"`
}

// ScreenTaskStarted begins a trace, and again with each process that takes it up.
type ScreenTaskStarted struct {
	InThread
	ScreenTask
}

// StepState is how far an action on a screen has got.
type StepState string

// The states of a step.
const (
	StepRefused   StepState = "refused"
	StepWaiting   StepState = "waiting" // for a person
	StepInDoubt   StepState = "in_doubt"
	StepConfirmed StepState = "confirmed"
	StepFailed    StepState = "failed" // it was given, and not confirmed
	StepDry       StepState = "dry"
)

// ScreenStep is one action on a screen.
type ScreenStep struct {
	N           int       `json:"step"`
	State       StepState `json:"state"`
	Action      string    `json:"action"`
	Says        string    `json:"says"` // the action in words, with its target
	Reason      string    `json:"reason,omitempty"`
	Address     string    `json:"address,omitempty"`
	Points      [][2]int  `json:"points,omitempty"`
	VisionOnly  bool      `json:"by_eye,omitempty"`
	Risks       []string  `json:"risks,omitempty"`
	Withheld    []string  `json:"withheld,omitempty"` // risks that only the attempt showed
	Wrote       bool      `json:"wrote,omitempty"`    // a request that writes went out
	Approved    *bool     `json:"approved,omitempty"` // if a person was asked
	Appeared    []string  `json:"appeared,omitempty"` // on the screen
	Before      string    `json:"before,omitempty"`   // these two are marked screenshots, in the trace's folder
	After       string    `json:"after,omitempty"`
	Fingerprint string    `json:"print,omitempty"` // the same for the same action on the same target
}

// ScreenStepRecorded is a step as it now stands. It is in doubt from before its input until its result is recorded.
type ScreenStepRecorded struct {
	InThread
	ScreenStep
}

// ApprovalGiven is a person's word on a step that waits.
type ApprovalGiven struct {
	InThread
	Step int  `json:"step"`
	Yes  bool `json:"yes"`
}

// ScreenResult is how an errand ended.
type ScreenResult struct {
	Outcome ScreenOutcome `json:"outcome"`
	Reason  string        `json:"reason"`
	Summary string        `json:"summary,omitempty"` // the driver's own
	Quote   string        `json:"quote,omitempty"`   // from the screen
	Judge   ModelRef      `json:"judge,omitzero"`
	Shot    string        `json:"screenshot,omitempty"`
}

// ScreenOutcome is a kind of conclusion. Only GoalReached is a success.
type ScreenOutcome string

// The endings.
const (
	GoalReached ScreenOutcome = "done"
	GoalMissed  ScreenOutcome = "not_done"
	DryRunEnded ScreenOutcome = "dry_run"
)

// ScreenTaskEnded ends a trace.
type ScreenTaskEnded struct {
	InThread
	ScreenResult
}

// Kind implements Event.
func (ScreenTaskStarted) Kind() Kind  { return "entrusted" }
func (ScreenStepRecorded) Kind() Kind { return "stepped" }
func (ApprovalGiven) Kind() Kind      { return "consented" }
func (ScreenTaskEnded) Kind() Kind    { return "concluded" }

func init() {
	register[ScreenTaskStarted]()
	register[ScreenStepRecorded]()
	register[ApprovalGiven]()
	register[ScreenTaskEnded]()
}
