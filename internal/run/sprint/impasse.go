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

// maxIdleRounds is how many rounds in a row may change nothing before the sprint halts.
const maxIdleRounds = 2

// impasse reports whether another round would only spend money.
// If so, it returns the halt, worded for a user who has seen none of the work.
func impasse(s state.Sprint, maxRounds int) (journal.SprintHalted, bool) {
	halt := func(why journal.HaltReason, cause, question string) journal.SprintHalted {
		return journal.SprintHalted{Why: why, Text: cause + "\n\n" + listObstacles(s) + "\n" + question}
	}
	deadlocked := slices.IndexFunc(s.Verdicts.Findings, state.Finding.Deadlocked)
	roundsUsed := s.Rounds.Current - s.Rounds.AllowanceStart
	switch {
	case nothingToDo(s):
		message := "There is nothing to do: every check of this sprint held before it began, and the worker changed nothing. " +
			"It says: " + text.Line(s.Verdicts.Submitted.Report.Summary, 600) + "\n\n" +
			"Say what is missing. Or take the sprint off the board, or give it a check that fails today, and use `bob resume --board FILE`."
		return journal.SprintHalted{Why: journal.NothingToDo, Text: message}, true
	case deadlocked >= 0:
		question := fmt.Sprintf("Who is right? If the worker is, add `--overrule %s` to your answer.", s.Verdicts.Findings[deadlocked].ID)
		return halt(journal.Stalemate, "The worker and the critic disagree, and neither gives way.", question), true
	case s.Rounds.Idle >= maxIdleRounds:
		cause := fmt.Sprintf("The worker has changed nothing in %d rounds.", s.Rounds.Idle)
		return halt(journal.Stalemate, cause, "What should it do differently?"), true
	case roundsUsed >= maxRounds:
		cause := fmt.Sprintf("The sprint has not converged in %s.", text.Count(roundsUsed, "round"))
		return halt(journal.RoundsSpent, cause, "What should the worker do differently? Any answer gives it as many rounds again."), true
	}
	return journal.SprintHalted{}, false
}

// nothingToDo reports whether the last round changed nothing, and every criterion that bob can check passed at the base.
func nothingToDo(s state.Sprint) bool {
	// After an answer, the worker gets a round in which to act on it.
	justAnswered := s.Rounds.Current == max(s.Rounds.AllowanceStart, s.Rounds.LastAgentAnswer)
	unchanged := slices.ContainsFunc(s.Verdicts.Problems, func(c journal.Check) bool { return c.Gate == journal.GateChange })
	if justAnswered || s.Verdicts.Submitted == nil || !unchanged {
		return false
	}
	for i, c := range s.Done {
		if c.Means != board.Manual && !slices.Contains(s.Workspace.CriteriaTrueAtBase, i) {
			return false
		}
	}
	return true
}

// listObstacles returns a bulleted list of the failed checks, refuted claims and open findings that keep a sprint from converging.
func listObstacles(s state.Sprint) string {
	var list strings.Builder
	add := func(item string) {
		item = text.Clip(strings.TrimSpace(item), 1200)
		list.WriteString("- " + strings.ReplaceAll(item, "\n", "\n  ") + "\n")
	}
	for _, check := range s.Verdicts.Problems {
		add(check.Detail)
	}
	for _, claim := range s.RefutedClaims() {
		add("Not shown to be true: " + claim)
	}
	for _, f := range s.Verdicts.Findings {
		if f.Blocks() {
			add(describeFinding(f))
		}
	}
	return list.String()
}

// describeFinding returns a finding with the worker's latest reason for declining it, and any ruling.
func describeFinding(f state.Finding) string {
	description := fmt.Sprintf("The critic's %s (%s), at %s:%d: %s", f.ID, f.Severity, f.File, f.Line, f.Problem)
	reason := f.Declined
	if f.Response.Action == journal.Declined {
		reason = f.Response.Reason
	}
	if reason != "" {
		description += "\nThe worker declined it: " + reason
	}
	if f.Ruling.Verdict != "" {
		description += "\n" + f.Ruling.String()
	}
	return description
}
