package journal

import "bob/internal/config/fleet"

// Notified says that a target has taken a notification.
type Notified struct {
	InThread
	Target   string        `json:"target"`
	Occasion fleet.Trigger `json:"occasion"`
	Topic    string        `json:"topic"` // of which a target is told once in a run
}

// NotifyThread holds all Notified events. The last comes after a run's end, and must not change its record.
const NotifyThread = "notify"

// Kind implements Event.
func (Notified) Kind() Kind { return "notified" }

func init() { register[Notified]() }
