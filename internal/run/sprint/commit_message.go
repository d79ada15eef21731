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

// These trailers tie a commit on the integration branch to its run's journal. RecordTrailer starts the message's last line.
const (
	RunTrailer    = "Bob-Run: "
	RecordTrailer = "Bob-Record: "
)

// laneMessage returns the message of a commit on a lane's branch.
func laneMessage(run string, s state.Sprint, subject string) string {
	return fmt.Sprintf("%s: %s, not yet accepted\n\n%s", s.ID, subject, sprintTrailers(run, s))
}

// MergeMessage returns the message of a sprint's commit on the integration branch. It ends with the digest of the run's
// journal so far, by which a later change to the journal can be detected.
func MergeMessage(run, digest string, s state.Sprint) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n\n", text.Line(s.ID+": "+board.Subject(s.Goal), 72))
	if summary := text.Line(scan.Redact(s.Verdicts.Summary), 1500); summary != "" {
		// Every line of the summary is quoted, so that none can pass for a trailer.
		quoted := strings.ReplaceAll(ansi.Wrap(summary, 70, ""), "\n", "\n> ")
		fmt.Fprintf(&b, "The worker's summary:\n> %s\n\n", quoted)
	}
	for _, evidence := range s.Criteria() {
		fmt.Fprintf(&b, "- %s: %s\n", evidence.State, text.Line(s.Done[evidence.Index].Text, 200))
	}
	b.WriteString("\n" + sprintTrailers(run, s))
	b.WriteString(modelTrailers("Bob-Critic", s.Verdicts.Audited.Critics))
	b.WriteString(RecordTrailer + digest + "\n")
	return b.String()
}

func sprintTrailers(run string, s state.Sprint) string {
	return fmt.Sprintf("%s\nBob-Sprint: %s\n%s", RunTrailer+run, s.ID, modelTrailers("Bob-Author", s.Usage.Authors))
}

func modelTrailers(key string, models []journal.ModelRef) string {
	var b strings.Builder
	for _, m := range models {
		fmt.Fprintf(&b, "%s: %s\n", key, text.Line(m.Model+" ("+m.Family+")", 200))
	}
	return b.String()
}
