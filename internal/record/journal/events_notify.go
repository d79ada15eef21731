package journal

import "bob/internal/config/fleet"

// Notified records that a target has accepted a notification.
type Notified struct {
	InThread
	// Target is the target's name in the fleet file.
	Target string `json:"target"`
	// Occasion is the trigger of the notification.
	Occasion fleet.Trigger `json:"occasion"`
	// Topic identifies what the notification is about. A target is told of each topic once in a run.
	Topic string `json:"topic"`
}

// NotifyThread is the thread of all [Notified] events.
// They have a thread because the last one comes after a run's end, and must not change the run's digest.
const NotifyThread = "notify"

// Kind implements Event.
func (Notified) Kind() Kind { return "notified" }

func init() { register[Notified]() }
