package manager

import (
	"fmt"
	"slices"
	"strings"

	"bob/internal/journal"
	"bob/internal/plain"
	"bob/internal/state"
)

const (
	mostIdle     = 2 // rounds in a row that change nothing
	mostDisputes = 2 // times that a declined finding comes back
)

// impasse decides whether another round would only spend money, and if so words
// a question for someone who has seen none of the work.
func impasse(s state.Sprint, rounds int) (journal.Halted, bool) {
	disputed := slices.ContainsFunc(s.Findings, func(f state.Finding) bool { return f.Blocks() && f.Disputes >= mostDisputes })
	ask := func(why journal.Why, what, question string) (journal.Halted, bool) {
		return journal.Halted{Why: why, Text: what + "\n\n" + obstacles(s) + "\n" + question}, true
	}
	switch {
	case disputed:
		return ask(journal.Stalemate, "The worker and the critic disagree, and neither gives way.", "Who is right?")
	case s.Idle >= mostIdle:
		return ask(journal.Stalemate, fmt.Sprintf("The worker has changed nothing in %d rounds.", s.Idle), "What should it do differently?")
	case s.Round-s.Granted >= rounds:
		return ask(journal.RoundsSpent, fmt.Sprintf("The sprint has not converged in %s.", plain.Count(s.Round-s.Granted, "round")),
			"What should the worker do differently? Any answer gives it as many rounds again.")
	}
	return journal.Halted{}, false
}

func obstacles(s state.Sprint) string {
	var b strings.Builder
	item := func(text string) {
		b.WriteString("- " + strings.ReplaceAll(plain.Clip(strings.TrimSpace(text), 1200), "\n", "\n  ") + "\n")
	}
	for _, p := range s.Problems {
		item(p.Detail)
	}
	for _, claim := range s.Refuted() {
		item("Not shown to be true: " + claim)
	}
	for _, f := range s.Findings {
		if !f.Blocks() {
			continue
		}
		text := fmt.Sprintf("The critic's %s (%s), at %s:%d: %s", f.ID, f.Severity, f.File, f.Line, f.Problem)
		if f.Declined != "" {
			text += "\nThe worker declined it: " + f.Declined
		}
		item(text)
	}
	return b.String()
}
