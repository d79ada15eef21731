package screen

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"bob/internal/evidence/screen/driver"
	"bob/internal/record/journal"
)

// overreach is why a step fails that tried more than the gate saw.
func overreach(withheld []string) string {
	return "it tried more than was cleared, so the same action now needs a person's leave for: " + strings.Join(withheld, ", ")
}

// aftermath is the last action that was verified, whose effects may still be coming.
type aftermath struct {
	step    int // 0 while there is none
	effects driver.Effects
}

// catchUp amends the last action's step with what the page has tried since it was verified.
// A page may say "Saved" at once and send its request later, and that must not be withheld in silence.
func (s *Session) catchUp(ctx context.Context, now driver.Effects) error {
	known := s.aftermath.effects
	if s.aftermath.step == 0 || len(now.Notes) == len(known.Notes) && len(now.Withheld) == len(known.Withheld) && now.Wrote == known.Wrote {
		return nil
	}
	s.aftermath.effects = now
	step := s.trace.Steps[s.aftermath.step-1]
	notes := now.Notes[len(known.Notes):]
	step.Wrote = now.Wrote
	if len(now.Withheld) > len(known.Withheld) {
		step.State = journal.StepFailed
		step.Withheld = texts[string](now.Withheld)
		step.Reason = overreach(step.Withheld)
		notes = now.Notes
		s.news += fmt.Sprintf("Step %d, %s, has since failed: %s.\n\n", step.N, step.Says, strings.Join(slices.Concat([]string{step.Reason}, notes), "; "))
	}
	step.Reason = strings.Join(slices.Concat([]string{step.Reason}, notes), "; ")
	return s.record(ctx, step)
}
