package sprint

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/workspace/scan"
)

func laneMessage(run string, s state.Sprint, what string) string {
	return fmt.Sprintf("%s: %s, not yet accepted\n\n%s", s.ID, what, trailers(run, s))
}

// MergeMessage is the message of a sprint's commit on the integration branch.
// The worker's summary is quoted, so that none of it can pass for a trailer.
// record is the digest of the run's record so far, which the commit then vouches for.
func MergeMessage(run, record string, s state.Sprint) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n\n", text.Line(s.ID+": "+board.Subject(s.Goal), 72))
	if summary := text.Line(scan.Redact(s.Verdicts.Summary), 1500); summary != "" {
		fmt.Fprintf(&b, "The worker's summary:\n> %s\n\n", strings.ReplaceAll(ansi.Wrap(summary, 70, ""), "\n", "\n> "))
	}
	for _, e := range s.Criteria() {
		fmt.Fprintf(&b, "- %s: %s\n", e.State, text.Line(s.Done[e.Index].Text, 200))
	}
	b.WriteString("\n" + trailers(run, s))
	b.WriteString(credit("Bob-Critic", s.Verdicts.Audited.Critics))
	b.WriteString(RecordTrailer + record + "\n")
	return b.String()
}

// The trailers that tie a merge to its record.
const (
	RunTrailer    = "Bob-Run: "
	RecordTrailer = "Bob-Record: " // the last line
)

func trailers(run string, s state.Sprint) string {
	return fmt.Sprintf("%s\nBob-Sprint: %s\n%s", RunTrailer+run, s.ID, credit("Bob-Author", s.Usage.Authors))
}

func credit(key string, models []journal.ModelRef) string {
	var b strings.Builder
	for _, m := range models {
		fmt.Fprintf(&b, "%s: %s\n", key, text.Line(m.Model+" ("+m.Family+")", 200))
	}
	return b.String()
}
