package journal

import (
	"time"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
)

// ModelRef is a model as the fleet described it at the time.
type ModelRef struct {
	Model  string     `json:"model"`
	Family string     `json:"family"`
	Tier   fleet.Tier `json:"tier"`
}

// Billing is how a call is paid for.
type Billing string

// The ways of paying.
const (
	Metered Billing = "metered"
	OnPlan  Billing = "plan" // its cost is a share of one week's allowance
	Free    Billing = "free"
)

// CallStarted reserves a call's worst case. The call is made only after this.
type CallStarted struct {
	Call string `json:"call"`
	ModelRef
	Role         llm.Role     `json:"role"`
	Task         string       `json:"task,omitempty"`
	Billing      Billing      `json:"billing"`
	Price        *fleet.Price `json:"price,omitempty"` // if metered
	Plan         *fleet.Plan  `json:"plan,omitempty"`
	Worst        Money        `json:"worst"`
	Reservations []Charge     `json:"holds,omitempty"`
	Node         string       `json:"node,omitempty"`
}

// Lost is the ending of a call that was open when its process was killed. It
// may have been billed, so it keeps its worst case.
func (c CallStarted) Lost() CallEnded {
	return CallEnded{Call: c.Call, Cost: c.Worst, InDoubt: true, Failure: Killed}
}

// The failures that are not a model's.
const (
	Killed  = "bob was killed during the call"
	Stopped = "bob was stopped during the call"
)

// CallEnded settles a call. A reply is recorded with it, as a Said.
type CallEnded struct {
	Call     string        `json:"call"`
	Cost     Money         `json:"cost"`
	InDoubt  bool          `json:"in_doubt,omitempty"` // no count came, so Cost is the worst case
	Usage    *llm.Usage    `json:"usage,omitempty"`
	ServedBy string        `json:"served_by,omitempty"`
	Failure  string        `json:"failure,omitempty"`
	Took     time.Duration `json:"took_ns"`
}

// FallbackUsed says that a role has moved to a later model of its class. To is
// empty where the last one has gone, and the run goes on without the role.
type FallbackUsed struct {
	Role  llm.Role `json:"role"`
	From  string   `json:"from"`
	To    string   `json:"to"`
	Cause string   `json:"cause"`
}

// Kind implements Event.
func (CallStarted) Kind() Kind  { return "call_began" }
func (CallEnded) Kind() Kind    { return "call_ended" }
func (FallbackUsed) Kind() Kind { return "fell_back" }

func init() {
	register[CallStarted]()
	register[CallEnded]()
	register[FallbackUsed]()
}
