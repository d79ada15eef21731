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
func impasse(s state.Sprint, rounds int) (journal.SprintHalted, bool) {
	deadlocked := slices.IndexFunc(s.Verdicts.Findings, state.Finding.Deadlocked)
	ask := func(why journal.HaltReason, what, question string) (journal.SprintHalted, bool) {
		return journal.SprintHalted{Why: why, Text: what + "\n\n" + obstacles(s) + "\n" + question}, true
	}
	switch {
	case nothingToDo(s):
		return journal.SprintHalted{Why: journal.NothingToDo, Text: "There is nothing to do: every check of this sprint held before it began, and the worker changed nothing. It says: " +
			text.Line(s.Verdicts.Submitted.Report.Summary, 600) + "\n\nSay what is missing. Or take the sprint off the board, or give it a check that fails today, and use `bob resume --board FILE`."}, true
	case deadlocked >= 0:
		return ask(journal.Stalemate, "The worker and the critic disagree, and neither gives way.",
			fmt.Sprintf("Who is right? If the worker is, add `--overrule %s` to your answer.", s.Verdicts.Findings[deadlocked].ID))
	case s.Rounds.Idle >= mostIdle:
		return ask(journal.Stalemate, fmt.Sprintf("The worker has changed nothing in %d rounds.", s.Rounds.Idle), "What should it do differently?")
	case s.Rounds.Current-s.Rounds.AllowanceStart >= rounds:
		return ask(journal.RoundsSpent, fmt.Sprintf("The sprint has not converged in %s.", text.Count(s.Rounds.Current-s.Rounds.AllowanceStart, "round")),
			"What should the worker do differently? Any answer gives it as many rounds again.")
	}
	return journal.SprintHalted{}, false
}

// nothingToDo reports whether the last round found all that can be checked already true.
func nothingToDo(s state.Sprint) bool {
	if s.Rounds.Current == max(s.Rounds.AllowanceStart, s.Rounds.LastAgentAnswer) || s.Verdicts.Submitted == nil || !slices.ContainsFunc(s.Verdicts.Problems, func(c journal.Check) bool { return c.Gate == journal.GateChange }) {
		return false
	}
	for i, c := range s.Done {
		if c.Means != board.Manual && !slices.Contains(s.Workspace.CriteriaTrueAtBase, i) {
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
	for _, p := range s.Verdicts.Problems {
		item(p.Detail)
	}
	for _, claim := range s.RefutedClaims() {
		item("Not shown to be true: " + claim)
	}
	for _, f := range s.Verdicts.Findings {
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
