package eventlog

import (
	"fmt"

	"bob/internal/base/text"
	"bob/internal/config/fleet"
	"bob/internal/record/journal"
)

// maxListedSprints limits the number of sprints that a line names.
const maxListedSprints = 8

// adviceLine describes what the conductor, the manager or the coordinator did. It returns the zero Line for any
// other event, and where no model answered in the role.
func (f *Formatter) adviceLine(event journal.Event) Line {
	switch e := event.(type) {
	case journal.BoardDrafted:
		return linef(Neutral, "draft %d, with %s, was reviewed by %s: %s", e.Round, text.Count(e.Sprints, "sprint"),
			modelNames(e.Critics), text.Count(len(e.Objections), "objection")).withDetail(e.Objections...)
	case journal.BoardPlanned:
		return linef(Quiet, "planned by %s, in %s", e.By.Model, e.Plan).withDetail(e.Idea)
	case journal.OrderChosen:
		if e.By.Model != "" {
			return linef(Neutral, "%s chose the order %s: %s", e.By.Model, text.List(e.Order, maxListedSprints), e.Reason)
		}
	case journal.MoveDecided:
		return linef(Warning, "%s decided on %s: %s", e.By.Model, DescribeMove(e.Move, e.Needs()), e.Reason).withDetail(e.Guidance)
	case journal.BriefWritten:
		return f.briefLine(e)
	case journal.ManagerReplied:
		question := "Q: " + text.Line(e.Question, maxWidth)
		answer := "A: " + text.Line(e.Text, maxWidth)
		return linef(Neutral, "%s answered the worker, from %s", e.By.Model, e.Source).withDetail(question, answer)
	case journal.SprintDivided:
		return dividedLine(e)
	case journal.TasksJoined:
		return linef(Neutral, "%s joined; one worker continues", text.Count(len(e.TaskResults), "task"))
	}
	return Line{}
}

func (f *Formatter) briefLine(e journal.BriefWritten) Line {
	if e.By.Model == "" {
		return Line{}
	}
	line := linef(Neutral, "briefed by %s", e.By.Model)
	if f.Full {
		return line.withDetail(e.Text)
	}
	return line
}

func dividedLine(e journal.SprintDivided) Line {
	var tasks []string
	for _, task := range e.Tasks {
		tasks = append(tasks, text.Line(task.ID+": "+text.List(task.Files, 10), maxWidth))
	}
	switch {
	case len(tasks) > 0:
		return linef(Neutral, "%s split it into %s: %s", e.By.Model, text.Count(len(tasks), "task"), e.Reason).withDetail(tasks...)
	case e.By.Model != "":
		return linef(Quiet, "%s did not split it: %s", e.By.Model, e.Reason)
	default:
		return Line{}
	}
}

// DescribeMove describes a decision of the conductor in a few words, such as "split (lexer, parser)".
func DescribeMove(move journal.Move, sprints []string) string {
	if len(sprints) == 0 {
		return string(move)
	}
	return fmt.Sprintf("%s (%s)", move, text.List(sprints, maxListedSprints))
}

// DescribeDictation says which advising model wrote some of a commit's code, and what follows from that.
func DescribeDictation(d journal.Dictation) string {
	description := fmt.Sprintf("%s:%d is code from %s, so %s is an author", d.File, d.Line, d.In, d.By.Model)
	if d.By.Tier == fleet.Frontier {
		description += ", and the build is not frontier-free"
	}
	return description
}
