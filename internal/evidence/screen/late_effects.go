package screen

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"bob/internal/evidence/screen/driver"
	"bob/internal/record/journal"
)

// withheldReason is the reason recorded for a step that tried something that the gate had not cleared.
func withheldReason(withheld []string) string {
	return "it tried something that was not permitted, so the same action now needs a person's approval for: " +
		strings.Join(withheld, ", ")
}

// verifiedStep is the latest verified action, whose effects may still be arriving.
type verifiedStep struct {
	// step is the step's number, or 0 if there is none.
	step    int
	effects driver.Effects
}

// recordLateEffects amends the latest verified step with what the page has tried since. A page may say "Saved" at once
// and send its request later. If that request is withheld, the trace and the model must both be told.
func (s *Session) recordLateEffects(ctx context.Context, now driver.Effects) error {
	known := s.lastVerified.effects
	unchanged := len(now.Notes) == len(known.Notes) && len(now.Withheld) == len(known.Withheld) && now.Wrote == known.Wrote
	if s.lastVerified.step == 0 || unchanged {
		return nil
	}
	s.lastVerified.effects = now
	step := s.trace.Steps[s.lastVerified.step-1]
	notes := now.Notes[len(known.Notes):]
	step.Wrote = now.Wrote
	if len(now.Withheld) > len(known.Withheld) {
		step.State = journal.StepFailed
		step.Withheld = convertStrings[string](now.Withheld)
		step.Reason = withheldReason(step.Withheld)
		notes = now.Notes
		why := strings.Join(slices.Concat([]string{step.Reason}, notes), "; ")
		s.pendingNotice += fmt.Sprintf("Step %d, %s, has since failed: %s.\n\n", step.N, step.Says, why)
	}
	step.Reason = strings.Join(slices.Concat([]string{step.Reason}, notes), "; ")
	return s.recordStep(ctx, step)
}
