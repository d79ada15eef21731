package llm

import (
	"errors"
	"time"
)

// FailureClass says how a caller should react to a failure. Its values are stored, so they differ from the
// names.
type FailureClass string

// The classes of failure.
const (
	// Transient is an overload, a rate limit, a stall or a broken stream. The call can be tried again.
	Transient FailureClass = "passing"
	// QuotaSpent means that a plan's allowance is used up until it resets.
	QuotaSpent FailureClass = "window"
	// Permanent is a bad key, an empty balance, a withdrawn model or a region block. The model cannot be used.
	Permanent FailureClass = "lasting"
	// Overflow means that the conversation is larger than the model's context.
	Overflow FailureClass = "overflow"
	// Refused means that this model will not accept this request, though another model may.
	Refused FailureClass = "refused"
)

// ErrStalled is the cause with which a provider cancels a call that has sent no data for too long.
var ErrStalled = errors.New("stalled")

// Failure is the error of a call that brought no usable reply.
type Failure struct {
	Class FailureClass
	// Message gives the cause on one line, and holds no key.
	Message string
	// Hint says what the user can do about it, if that is known.
	Hint string
	// Wait is how long the provider asked bob to wait, or 0 if it did not say.
	Wait time.Duration
	// Stalled is set if the provider accepted the request and then sent no data for too long.
	Stalled bool

	// Unbilled is set only if the provider certainly did no work: it was not reached, or it rejected the request.
	// Otherwise the call is charged by Usage, or at its worst case if Usage is nil.
	Unbilled bool
	Usage    *Usage
}

func (f *Failure) Error() string {
	if f.Hint == "" {
		return f.Message
	}
	return f.Message + " (" + f.Hint + ")"
}
