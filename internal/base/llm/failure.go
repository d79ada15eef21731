package llm

import (
	"errors"
	"time"
)

// FailureClass says what to do about a failure.
type FailureClass string

// The classes of failure.
const (
	Transient  FailureClass = "passing"  // overload, rate limit, stall, broken stream: try again
	QuotaSpent FailureClass = "window"   // a plan's allowance is spent until it resets
	Permanent  FailureClass = "lasting"  // bad key, no balance, withdrawn, region block: the model is out
	Overflow   FailureClass = "overflow" // the conversation is larger than the model's context
	Refused    FailureClass = "refused"  // this model will not take this request; another may
)

// ErrStalled is the cause with which a provider ends a silent call.
var ErrStalled = errors.New("stalled")

// Failure is a call that brought no usable reply.
type Failure struct {
	Class   FailureClass
	Message string        // the cause, on one line, with no key in it
	Hint    string        // what a person can do about it, where that is known
	Wait    time.Duration // how long the provider said to wait; 0 when it did not
	Stalled bool          // the provider took the request, and then sent no data for too long

	// Unbilled is set only when the provider surely did no work: it was not
	// reached, or it turned the request down. Otherwise the call is charged by
	// Usage, or at its worst case when that is nil.
	Unbilled bool
	Usage    *Usage
}

func (f *Failure) Error() string {
	if f.Hint == "" {
		return f.Message
	}
	return f.Message + " (" + f.Hint + ")"
}
