package eventlog

import (
	"fmt"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/record/journal"
)

// maxSummaryWidth limits the length of the worker's summary in a line.
const maxSummaryWidth = 160

// sprintLine describes a step of a sprint, or the user's steering of it. It returns the zero Line for any other event.
func (f *Formatter) sprintLine(event journal.Event) Line {
	switch e := event.(type) {
	case journal.RoundStarted:
		return linef(Neutral, "round %d", e.Round)
	case journal.WorkSubmitted:
		return submittedLine(e)
	case journal.GatesRan:
		return f.gatesLine(e.Checks)
	case journal.CommitAudited:
		return auditLine("audited", e)
	case journal.BranchReviewed:
		return auditLine("the whole branch was reviewed", e.CommitAudited)
	case journal.Canary:
		return canaryLine(e)
	case journal.DisputesSettled:
		var rulings []string
		for _, r := range e.Rulings {
			rulings = append(rulings, text.Line(r.String(), maxWidth))
		}
		return linef(Neutral, "%s considered", text.Count(len(rulings), "disputed finding")).withDetail(rulings...)
	case journal.LaneRebased:
		if e.Aside != "" {
			return linef(Neutral, "a new attempt starts; the earlier work is kept on %s", e.Aside)
		}
		return linef(Neutral, "its lane was updated from the integration branch").withDetail(f.checkLines(e.Checks)...)
	case journal.MergeRejected:
		return linef(Bad, "sent back at integration").withDetail(f.checkLines(e.Checks)...)
	case journal.SprintMerged:
		return linef(Quiet, "merged as %s", text.ShortCommit(e.Commit)).withDetail(f.checkLines(e.Checks)...)
	case journal.MergePublished:
		return linef(Good, "green")
	case journal.LessonJudged:
		if e.Refused != "" {
			return linef(Neutral, "a lesson from %s was not kept: %s", e.Finding, e.Refused).withDetail(e.Text)
		}
		return linef(Neutral, "learned from %s, as %s: %s", e.Finding, e.Entry, e.Text)
	case journal.SprintHalted:
		if e.Why == journal.Failure {
			return linef(Bad, "failed").withDetail(e.Text)
		}
		return linef(Warning, "waiting for you").withDetail(e.Text)
	case journal.AnswerGiven:
		return linef(Neutral, "answered%s", byActor(e.By)).withDetail(e.Text)
	case journal.NoteAdded:
		return linef(Neutral, "received a note").withDetail(e.Text)
	case journal.RetryRequested:
		return linef(Neutral, "retried")
	}
	return Line{}
}

func submittedLine(e journal.WorkSubmitted) Line {
	var details []string
	for _, r := range e.Report.Findings {
		details = append(details, text.Line(fmt.Sprintf("%s %s: %s", r.ID, r.Action, r.Reason), maxWidth))
	}
	tone := Neutral
	for _, d := range e.Dictated {
		tone = Warning
		details = append(details, text.Line(DescribeDictation(d), maxWidth))
	}
	return linef(tone, "the worker says: %s", text.Line(e.Report.Summary, maxSummaryWidth)).withDetail(details...)
}

// gatesLine lists the checks that failed. If all passed, only the full log lists more than the flaky tests.
func (f *Formatter) gatesLine(checks []journal.Check) Line {
	if failed := journal.Failures(checks); len(failed) > 0 {
		return linef(Bad, "refused by the gates").withDetail(f.checkLines(failed)...)
	}
	if !f.Full {
		checks = slices.DeleteFunc(slices.Clone(checks), func(c journal.Check) bool { return c.Gate != journal.GateFlaky })
	}
	return linef(Neutral, "gates passed").withDetail(f.checkLines(checks)...)
}

// checkLines describes each check: in whole for the full log, and otherwise by its first line.
func (f *Formatter) checkLines(checks []journal.Check) []string {
	var lines []string
	for _, c := range checks {
		detail := strings.TrimSpace(c.Detail + "\n" + c.Private)
		if !f.Full {
			first, _, _ := strings.Cut(detail, "\n")
			detail = text.Line(first, maxWidth)
		}
		lines = append(lines, string(c.Gate)+": "+detail)
	}
	return lines
}

// auditLine describes an audit or the final review. what is the start of the line.
func auditLine(what string, e journal.CommitAudited) Line {
	tone := Neutral
	var details []string
	for _, f := range e.Findings {
		details = append(details, text.Line(fmt.Sprintf("%s (%s) %s:%d: %s", f.ID, f.Severity, f.File, f.Line, f.Problem), maxWidth))
		if f.Severity.Serious() {
			tone = Bad
		}
	}
	for _, c := range e.Criteria {
		if c.State == journal.False {
			tone = Bad
			details = append(details, text.Line(fmt.Sprintf("criterion %d is %s", c.Index+1, c.Reason), maxWidth))
		}
	}
	return linef(tone, "%s by %s: %s", what, modelNames(e.Critics), text.Count(len(e.Findings), "finding")).withDetail(details...)
}

func canaryLine(e journal.Canary) Line {
	switch {
	case e.Critic.Model == "":
		return linef(Quiet, "no canary could be tried on this commit")
	case e.Caught:
		return linef(Neutral, "canary: %s caught the bug planted in a throwaway copy", e.Critic.Model)
	default:
		return linef(Warning, "canary: %s missed the bug planted in a throwaway copy", e.Critic.Model).withDetail(e.Bug.String())
	}
}

func modelNames(models []journal.ModelRef) string {
	var names []string
	for _, m := range models {
		names = append(names, m.Model)
	}
	return strings.Join(names, ", ")
}
