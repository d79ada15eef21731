package eventlog

import (
	"fmt"
	"strings"

	"bob/internal/base/text"
	"bob/internal/config/fleet"
	"bob/internal/record/journal"
)

// ofCounsel tells what the judging models proposed, and how a person steered.
func (t *Formatter) ofCounsel(event journal.Event) Line {
	switch e := event.(type) {
	case journal.BoardDrafted:
		var critics []string
		for _, c := range e.Critics {
			critics = append(critics, c.Model)
		}
		return say(Neutral, "draft %d, of %s, was attacked by %s: %s", e.Round, text.Count(e.Sprints, "sprint"),
			strings.Join(critics, ", "), text.Count(len(e.Objections), "objection")).with(e.Objections...)
	case journal.BoardPlanned:
		return say(Quiet, "planned by %s, in %s", e.By.Model, e.Plan).with(e.Idea)
	case journal.OrderChosen:
		if e.By.Model != "" {
			return say(Neutral, "%s chose the order %s: %s", e.By.Model, text.List(e.Order, 8), e.Reason)
		}
	case journal.MoveDecided:
		return say(Warning, "%s decided on %s: %s", e.By.Model, DescribeMove(e.Move, e.Needs()), e.Reason).with(e.Guidance)
	case journal.BriefWritten:
		if e.By.Model != "" && t.Full {
			return say(Neutral, "briefed by %s", e.By.Model).with(e.Text)
		} else if e.By.Model != "" {
			return say(Neutral, "briefed by %s", e.By.Model)
		}
	case journal.ManagerReplied:
		return say(Neutral, "%s answered the worker, from %s", e.By.Model, e.Source).with("Q: "+text.Line(e.Question, width), "A: "+text.Line(e.Text, width))
	case journal.SprintDivided:
		var tasks []string
		for _, task := range e.Tasks {
			tasks = append(tasks, text.Line(task.ID+": "+text.List(task.Files, 10), width))
		}
		if len(tasks) > 0 {
			return say(Neutral, "%s split it into %s: %s", e.By.Model, text.Count(len(tasks), "task"), e.Reason).with(tasks...)
		} else if e.By.Model != "" {
			return say(Quiet, "%s left it whole: %s", e.By.Model, e.Reason)
		}
	case journal.TasksJoined:
		return say(Neutral, "%s joined; one worker goes on", text.Count(len(e.TaskResults), "task"))
	case journal.LaneRebased:
		if e.Aside != "" {
			return say(Neutral, "it starts afresh; the work so far is on %s", e.Aside)
		}
		return say(Neutral, "its lane now has what it needs").with(t.checks(e.Checks)...)
	case journal.NoteAdded:
		return say(Neutral, "sent a note").with(e.Text)
	case journal.RetryRequested:
		return say(Neutral, "retried")
	}
	return Line{}
}

// DescribeMove is a decision of the conductor's in a few words.
func DescribeMove(move journal.Move, sprints []string) string {
	if len(sprints) == 0 {
		return string(move)
	}
	return fmt.Sprintf("%s (%s)", move, text.List(sprints, 8))
}

// DescribeDictation says whose code has reached a commit, and how.
func DescribeDictation(d journal.Dictation) string {
	text := fmt.Sprintf("%s:%d is code from %s, so %s is an author", d.File, d.Line, d.In, d.By.Model)
	if d.By.Tier == fleet.Frontier {
		text += ", and the build is not frontier-free"
	}
	return text
}
