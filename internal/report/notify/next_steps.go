package notify

import (
	"fmt"
	"strings"

	"bob/internal/base/text"
	"bob/internal/record/journal"
	"bob/internal/report/status"
)

// This file builds the commands that a message suggests. Each names its run, so that it works from any folder.

func (t *tracker) followCommand() string { return "bob log --follow " + t.run.ID }

func (t *tracker) resumeCommand() string { return "bob resume " + t.run.ID }

// doubleCapCommand returns the command that doubles a cap.
func (t *tracker) doubleCapCommand(name journal.CapName) string {
	raise := status.CapRaise{Cap: name, To: journal.Dollars(2 * name.Of(t.run.Caps()))}
	return t.resumeCommand() + raise.Flag()
}

// unblockCommand returns the command that lets a halted sprint continue.
func (t *tracker) unblockCommand(sprint string, halt journal.SprintHalted) string {
	if halt.Why.NeedsAnswer() {
		return fmt.Sprintf(`bob answer --run %s %s "..."`, t.run.ID, text.ShellQuote(sprint))
	}
	return t.resumeCommand() + status.SuggestRaise(t.run, halt).Flag()
}

// commandsAfterEnd returns the commands to run once the process has ended.
// For an unfinished run, they are the answers among unblockCommands, followed by a command that resumes it.
func (t *tracker) commandsAfterEnd(current status.Run, unblockCommands []string) []string {
	switch {
	case t.jobKind() == journal.ScreenJob && current.State != jobFinished:
		return []string{t.resumeCommand() + " --wait"}
	case t.isJob() && t.jobKind() != journal.ResearchJob:
		// `bob resume` cannot continue such a job. Only the command that started it can.
		return []string{"bob log " + t.run.ID}
	case current.State == status.Green:
		git := "git -C " + text.ShellQuote(t.run.Repo) + " "
		return []string{git + current.Git().Review, git + current.Git().Merge}
	}
	var answers, resumes []string
	for _, command := range unblockCommands {
		if strings.HasPrefix(command, t.resumeCommand()) {
			resumes = append(resumes, command)
		} else {
			answers = append(answers, command)
		}
	}
	if len(resumes) == 0 {
		resumes = []string{t.resumeCommand()}
	}
	return append(answers, resumes...)
}
