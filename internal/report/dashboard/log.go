package dashboard

import (
	"cmp"
	"time"

	"bob/internal/record/journal"
	"bob/internal/report/eventlog"
)

// Line is a line of the event log.
type Line struct {
	At     time.Time `json:"at"`
	Sprint string    `json:"sprint,omitempty"`
	Round  int       `json:"round,omitempty"`
	// Tone is "plain", "good", "warning" or "bad". The pages use it as a CSS class.
	Tone   string `json:"tone"`
	Text   string `json:"text"`
	Detail string `json:"detail,omitempty"`
}

var toneNames = map[eventlog.Tone]string{eventlog.Good: "good", eventlog.Warning: "warning", eventlog.Bad: "bad"}

func newLine(line eventlog.Line, event journal.Event, round int) Line {
	return Line{
		At:     line.At,
		Sprint: line.Sprint,
		Round:  round,
		Tone:   cmp.Or(toneNames[line.Tone], "plain"),
		Text:   line.Text,
		Detail: cmp.Or(failedCheckOutput(event), line.Detail),
	}
}

// failedCheckOutput returns the whole output of an event's failed checks. A page has room for all of it, whereas
// the event log shows only the first line of each.
func failedCheckOutput(event journal.Event) string {
	var checks []journal.Check
	switch e := event.(type) {
	case journal.GatesRan:
		checks = e.Checks
	case journal.MergeRejected:
		checks = e.Checks
	}
	var output string
	for _, c := range journal.Failures(checks) {
		output += string(c.Gate) + ": " + c.Detail + "\n" + c.Private + "\n"
	}
	return output
}
