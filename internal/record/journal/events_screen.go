package journal

// This file holds the events of a screen task, in which a model drives a user interface. A task's thread is called its trace.

// ScreenTask is a goal to reach on a screen, with the limits on how it may be reached.
type ScreenTask struct {
	// Goal says in words what to achieve.
	Goal string `json:"goal"`

	// URL is the page at which a browser starts.
	URL string `json:"url,omitempty"`
	// Allow lists the origins that the browser may visit, besides that of URL.
	Allow []string `json:"allow,omitempty"`
	// Width and Height are the size of the browser's window, and Scale is its device pixel ratio.
	Width  int     `json:"width,omitempty"`
	Height int     `json:"height,omitempty"`
	Scale  float64 `json:"scale,omitempty"`
	// Display is the X11 display to drive, in place of a browser.
	Display string `json:"display,omitempty"`
	// Windows lists the classes of the windows on Display that may be used.
	Windows []string `json:"windows,omitempty"`

	// Permit lists the risks that need no approval.
	Permit []string `json:"permit,omitempty"`
	// Secrets lists the names of the environment variables whose values may be typed.
	Secrets []string `json:"secrets,omitempty"`
	// Uploads lists the absolute paths of the files that may be uploaded.
	Uploads []string `json:"uploads,omitempty"`
	// VisionOnly is set if the vision model locates every control.
	VisionOnly bool `json:"by_eye,omitempty"`
	// Actions is the limit on actions in all, and PerMinute the limit on actions in a minute.
	Actions   int `json:"max_actions"`
	PerMinute int `json:"per_minute"`
	// DryRun is set if actions are only described, and no input is sent.
	DryRun bool `json:"dry_run,omitempty"`
}

// ScreenTaskStarted begins a trace. Each process that resumes the task records it again.
type ScreenTaskStarted struct {
	InThread
	ScreenTask
}

// StepState says how far an action on a screen has got.
type StepState string

const (
	// StepRefused means that the action was not allowed, and no input was sent.
	StepRefused StepState = "refused"
	// StepWaiting means that the action waits for the user's approval.
	StepWaiting StepState = "waiting"
	// StepInDoubt means that the input may have been sent, and its result is not known.
	StepInDoubt StepState = "in_doubt"
	// StepConfirmed means that the input was sent, and the screen showed its effect.
	StepConfirmed StepState = "confirmed"
	// StepFailed means that the input was sent, and its effect could not be confirmed.
	StepFailed StepState = "failed"
	// StepDry means that no input was sent, because the task is a dry run.
	StepDry StepState = "dry"
)

// ScreenStep is one action on a screen.
type ScreenStep struct {
	// N is the number of the step, from 1.
	N int `json:"step"`
	// State says how far the action has got.
	State StepState `json:"state"`
	// Action is the kind of action, such as a click.
	Action string `json:"action"`
	// Says describes the action and its target in words.
	Says string `json:"says"`
	// Reason explains State.
	Reason string `json:"reason,omitempty"`
	// Address is the address of the page on which the action was taken.
	Address string `json:"address,omitempty"`
	// Points lists the x and y of each point that the action aims at.
	Points [][2]int `json:"points,omitempty"`
	// VisionOnly is set if the vision model located the target.
	VisionOnly bool `json:"by_eye,omitempty"`
	// Risks lists the risks that were known before the action.
	Risks []string `json:"risks,omitempty"`
	// Withheld lists the risks that showed only when the action was tried. Their effects were blocked.
	Withheld []string `json:"withheld,omitempty"`
	// Wrote is set if the action sent a request that may change data.
	Wrote bool `json:"wrote,omitempty"`
	// Approved is the user's answer, if the user was asked.
	Approved *bool `json:"approved,omitempty"`
	// Appeared lists the text that was new on the screen after the action.
	Appeared []string `json:"appeared,omitempty"`
	// Before and After name screenshots in the trace's folder, on which Points are marked.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// Fingerprint is equal for two steps that take the same action on the same target.
	Fingerprint string `json:"print,omitempty"`
}

// ScreenStepRecorded records the present state of a step, and replaces any earlier record of that step.
// A step is recorded as in doubt before its input is sent, and again with its result.
type ScreenStepRecorded struct {
	InThread
	ScreenStep
}

// ApprovalGiven records the user's answer for a step that waits for approval.
type ApprovalGiven struct {
	InThread
	// Step is the number of the step.
	Step int `json:"step"`
	// Yes is set if the step is approved.
	Yes bool `json:"yes"`
}

// ScreenResult says how a screen task ended.
type ScreenResult struct {
	// Outcome says whether the goal was reached.
	Outcome ScreenOutcome `json:"outcome"`
	// Reason explains Outcome.
	Reason string `json:"reason"`
	// Summary is the driving model's own description of what it did.
	Summary string `json:"summary,omitempty"`
	// Quote is the text on the screen that shows that the goal was reached.
	Quote string `json:"quote,omitempty"`
	// Judge is the model that decided whether the goal was reached.
	Judge ModelRef `json:"judge,omitzero"`
	// Shot names the last screenshot, in the trace's folder.
	Shot string `json:"screenshot,omitempty"`
}

// ScreenOutcome says whether a screen task reached its goal.
type ScreenOutcome string

// Of these outcomes, only GoalReached is a success.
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
