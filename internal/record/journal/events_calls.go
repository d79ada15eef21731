package journal

import (
	"time"

	"bob/internal/base/llm"
	"bob/internal/config/fleet"
)

// ModelRef names a model as the fleet file described it when the event was written.
type ModelRef struct {
	// Model is the model's name in the fleet file.
	Model string `json:"model"`
	// Family is the model's lineage. No model judges the work of its own family.
	Family string `json:"family"`
	// Tier says whether the model is local, commodity or frontier.
	Tier fleet.Tier `json:"tier"`
}

// Billing says how a call is paid for.
type Billing string

const (
	// Metered calls are paid by the token, and count against the caps.
	Metered Billing = "metered"
	// OnPlan calls are covered by a subscription. Their cost is a share of one week's allowance.
	OnPlan Billing = "plan"
	// Free calls go to a local model that has no price.
	Free Billing = "free"
)

// CallStarted reserves the highest cost that a call can have. The call is made only after this event is stored.
type CallStarted struct {
	// Call is a random id, which the matching [CallEnded] repeats.
	Call string `json:"call"`
	// ModelRef is the model that is called.
	ModelRef
	// Role is the role in which the model answers.
	Role llm.Role `json:"role"`
	// Task names the piece of work, such as one audit, that the call belongs to.
	Task string `json:"task,omitempty"`
	// Billing says how the call is paid for.
	Billing Billing `json:"billing"`
	// Price is the model's price, if the call is metered.
	Price *fleet.Price `json:"price,omitempty"`
	// Plan is the subscription that covers the call, if one does.
	Plan *fleet.Plan `json:"plan,omitempty"`
	// Worst is the highest cost that the call can have.
	Worst Money `json:"worst"`
	// Reservations lists what was charged to each account in advance.
	Reservations []Charge `json:"holds,omitempty"`
	// Node is the node that makes the call. It is empty for the process that owns the run.
	Node string `json:"node,omitempty"`
}

// Lost returns the end of a call that was open when its process was killed.
// The provider may have billed the call, so it is charged its highest cost.
func (c CallStarted) Lost() CallEnded {
	return CallEnded{Call: c.Call, Cost: c.Worst, InDoubt: true, Failure: Killed}
}

// These values of CallEnded.Failure are not the fault of the model. They are stored and compared, so their words cannot change.
const (
	Killed  = "bob was killed during the call"
	Stopped = "bob was stopped during the call"
)

// CallEnded replaces a call's reservation with its real cost. The reply is stored in the same transaction, as a [MessageAdded].
type CallEnded struct {
	// Call is the id that [CallStarted] gave the call.
	Call string `json:"call"`
	// Cost is what the call is charged.
	Cost Money `json:"cost"`
	// InDoubt is set if the provider sent no token count. Cost is then the highest possible cost.
	InDoubt bool `json:"in_doubt,omitempty"`
	// Usage is the provider's token count, if it sent one.
	Usage *llm.Usage `json:"usage,omitempty"`
	// ServedBy is the id of the model that the provider says answered.
	ServedBy string `json:"served_by,omitempty"`
	// Failure says why the call brought no reply. It is empty if the call succeeded.
	Failure string `json:"failure,omitempty"`
	// Took is the duration of the call.
	Took time.Duration `json:"took_ns"`
}

// FallbackUsed records that a role has moved on to a later model in its list.
type FallbackUsed struct {
	// Role is the role that fell back.
	Role llm.Role `json:"role"`
	// From is the model that was passed over.
	From string `json:"from"`
	// To is the next model. It is empty if none is left, and the run goes on without the role.
	To string `json:"to"`
	// Cause says why From was passed over.
	Cause string `json:"cause"`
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
