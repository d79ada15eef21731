// Package eventlog turns a run's events into lines of text, for the terminal and the dashboard.
//
// Events contain text that models wrote. Every line passes through [Formatter.Format], which removes whatever
// could control a terminal.
package eventlog

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"bob/internal/base/text"
	"bob/internal/record/journal"
)

// Tone says what kind of news a line is, and so in which colour it is shown.
type Tone int

const (
	// Neutral marks ordinary progress.
	Neutral Tone = iota
	// Quiet marks a detail that only the full log shows.
	Quiet
	// Good marks a success.
	Good
	// Warning marks something that the user should know about or act on.
	Warning
	// Bad marks a failure.
	Bad
)

// Line describes one event. Its text is safe to print to a terminal.
type Line struct {
	At     time.Time
	Sprint string
	Tone   Tone
	// Text is a single line.
	Text string
	// Detail has any number of lines.
	Detail string
}

// Formatter formats the events of one run. It must be given them in order.
type Formatter struct {
	// Full adds the Quiet lines, such as calls and conversations, and the whole output of each check.
	Full bool
	// Calls adds a line for each model call. It suits a job that would otherwise show little progress.
	Calls bool

	// openCalls holds the calls that have started and not ended, by id.
	openCalls map[string]journal.CallStarted
}

// maxWidth limits the length of a line's text, and of each item that is listed in its detail.
const maxWidth = 400

// Format returns the line for an entry, and reports whether to show it.
func (f *Formatter) Format(entry journal.Entry) (Line, bool) {
	event := entry.Event
	line := cmp.Or(runLine(event), nodeLine(event), f.callLine(event), f.sprintLine(event), f.adviceLine(event), threadLine(event))
	line.At = entry.At
	line.Sprint = entry.Sprint
	line.Text = text.Line(line.Text, maxWidth)
	line.Detail = strings.TrimRight(text.Sanitize(line.Detail), "\n")

	_, isCall := event.(journal.CallEnded)
	wanted := f.Full || line.Tone != Quiet || isCall && f.Calls
	return line, line.Text != "" && wanted
}

func linef(tone Tone, format string, args ...any) Line {
	return Line{Tone: tone, Text: fmt.Sprintf(format, args...)}
}

func (l Line) withDetail(lines ...string) Line {
	l.Detail = strings.Join(lines, "\n")
	return l
}

// byActor returns the words that say who steered the run. It returns none for the user, who is the reader.
func byActor(actor journal.Actor) string {
	if actor == journal.Agent {
		return " by an agent"
	}
	return ""
}
