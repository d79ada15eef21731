package sprint

import (
	"fmt"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/record/state"
)

const mostIdle = 2 // rounds in a row that change nothing

// impasse decides whether another round would only spend money, and if so words
// a question for someone who has seen none of the work.
func impasse(s state.Sprint, rounds int) (journal.Halted, bool) {
	deadlocked := slices.IndexFunc(s.Findings, state.Finding.Deadlocked)
	ask := func(why journal.Why, what, question string) (journal.Halted, bool) {
		return journal.Halted{Why: why, Text: what + "\n\n" + obstacles(s) + "\n" + question}, true
	}
	switch {
	case nothingToDo(s):
		return journal.Halted{Why: journal.NothingToDo, Text: "There is nothing to do: every check of this sprint held before it began, and the worker changed nothing. It says: " +
			text.Line(s.Submitted.Account.Summary, 600) + "\n\nSay what is missing. Or take the sprint off the board, or give it a check that fails today, and use `bob resume --board FILE`."}, true
	case deadlocked >= 0:
		return ask(journal.Stalemate, "The worker and the critic disagree, and neither gives way.",
			fmt.Sprintf("Who is right? If the worker is, add `--overrule %s` to your answer.", s.Findings[deadlocked].ID))
	case s.Idle >= mostIdle:
		return ask(journal.Stalemate, fmt.Sprintf("The worker has changed nothing in %d rounds.", s.Idle), "What should it do differently?")
	case s.Round-s.Granted >= rounds:
		return ask(journal.RoundsSpent, fmt.Sprintf("The sprint has not converged in %s.", text.Count(s.Round-s.Granted, "round")),
			"What should the worker do differently? Any answer gives it as many rounds again.")
	}
	return journal.Halted{}, false
}

// nothingToDo reports whether the last round found all that can be checked already true.
func nothingToDo(s state.Sprint) bool {
	if s.Round == max(s.Granted, s.Prompted) || s.Submitted == nil || !slices.ContainsFunc(s.Problems, func(c journal.Check) bool { return c.Gate == journal.GateChange }) {
		return false
	}
	for i, c := range s.Done {
		if c.Means != board.Manual && !slices.Contains(s.Held, i) {
			return false
		}
	}
	return true
}

func obstacles(s state.Sprint) string {
	var b strings.Builder
	item := func(content string) {
		b.WriteString("- " + strings.ReplaceAll(text.Clip(strings.TrimSpace(content), 1200), "\n", "\n  ") + "\n")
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
		if f.Response.Action == journal.Declined {
			f.Declined = f.Response.Reason
		}
		if f.Declined != "" {
			text += "\nThe worker declined it: " + f.Declined
		}
		if f.Ruling.Verdict != "" {
			text += "\n" + f.Ruling.String()
		}
		item(text)
	}
	return b.String()
}
