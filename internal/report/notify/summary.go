package notify

import (
	"fmt"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/config/fleet"
	"bob/internal/record/journal"
	"bob/internal/record/state"
	"bob/internal/report/status"
)

// These limits keep a summary short enough for a phone.
const (
	maxListedSprints = 5
	maxLineWidth     = 240
)

// jobFinished is the state of a job that ran to its end. It says nothing about what the job found.
const jobFinished status.State = "finished"

var endPhrases = map[status.State]string{
	status.Green:       "is green",
	status.Failed:      "has failed",
	status.Waiting:     "waits for you",
	status.Interrupted: "was interrupted",
	jobFinished:        "has finished",
}

// endNotice says how the run or job ended. It returns the zero notice, which no target wants, if there is no news.
func (t *tracker) endNotice(unrecorded error) notice {
	current := status.Of(t.run, false)
	name := "the run"
	if t.isJob() {
		name = "the " + string(t.jobKind()) + " job"
		current.State, current.Reason = jobState(t.run)
	}
	if unrecorded != nil {
		current.State = status.Failed
		current.Reason = unrecorded.Error()
	}
	// A plan that succeeds is not reported, because the run that builds it is still to come.
	if t.jobKind() == journal.PlanJob && current.State == jobFinished {
		return notice{}
	}
	summary, unblockCommands := t.summary(current)
	subject := name + " " + endPhrases[current.State]
	m := t.message(fleet.OnEnd, "", subject, current.Reason+"\n"+summary, t.commandsAfterEnd(current, unblockCommands)...)
	m.State = current.State
	return notice{Message: m, topic: fmt.Sprint("end at ", t.run.Seq)}
}

// jobState returns the state in which a job ended, and a description of it.
func jobState(job *state.Run) (status.State, string) {
	const advice = "Run the same command again to continue."
	switch {
	case job.Ended == nil:
		return status.Failed, "It ended with an error. " + advice
	case job.Ended.Error != "":
		return status.Failed, job.Ended.Error
	case job.Ended.Stopped:
		return status.Interrupted, job.Subject + "\n" + advice
	default:
		return jobFinished, job.Subject
	}
}

// summary describes the state of the run. It also returns the commands that unblock the halted sprints that it lists.
func (t *tracker) summary(current status.Run) (content string, commands []string) {
	spent := fmt.Sprintf("%s of %s spent", current.Metered, current.Budget)
	if t.isJob() {
		return spent, nil
	}
	var lines []string
	for _, s := range current.All() {
		sprint, _ := t.run.Sprint(s.ID)
		switch {
		case sprint.Halt != nil:
			command := t.unblockCommand(s.ID, *sprint.Halt)
			if sprint.Halt.Why == journal.BudgetSpent {
				command = t.resumeCommand() + current.RaiseFlags()
			}
			if len(lines) < maxListedSprints && !slices.Contains(commands, command) {
				commands = append(commands, command)
			}
			lines = append(lines, text.Line(fmt.Sprintf("%s (%s): %s", s.ID, s.State, s.Reason), maxLineWidth))
		case s.State == status.Running:
			lines = append(lines, fmt.Sprintf("%s (%s): %s, round %d", s.ID, s.State, s.Stage, s.Round))
		}
	}
	if more := len(lines) - maxListedSprints; more > 0 {
		lines = append(lines[:maxListedSprints], fmt.Sprint("and ", more, " more"))
	}
	heading := fmt.Sprintf("%d of %s green, %s", current.Count(status.Green), text.Count(len(current.Sprints), "sprint"), spent)
	return strings.Join(slices.Insert(lines, 0, heading), "\n"), commands
}
