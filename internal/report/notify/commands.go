package notify

import (
	"fmt"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/record/journal"
	"bob/internal/report/status"
)

// Each command names its run, so that it works from any folder.

func (n *news) watch() string { return "bob log --follow " + n.run.ID }

func (n *news) resume() string { return "bob resume " + n.run.ID }

// double raises a cap that is nearly spent.
func (n *news) double(flag string) string {
	name := journal.CapNamedIn(flag)
	return n.resume() + status.CapRaise{Cap: name, To: journal.Dollars(2 * name.Of(n.run.Caps()))}.Flag()
}

func (n *news) wayOut(sprint string, h journal.SprintHalted) string {
	if h.Why.NeedsAnswer() {
		return fmt.Sprintf(`bob answer --run %s %s "..."`, n.run.ID, text.ShellQuote(sprint))
	}
	return n.resume() + status.RaiseOf(n.run, h).Flag()
}

// afterwards adds to the ways out what to do now that the process is gone.
func (n *news) afterwards(now status.Run, waysOut []string) []string {
	resumes := func(command string) bool { return strings.HasPrefix(command, n.resume()) }
	switch git := "git -C " + text.ShellQuote(n.run.Repo); {
	case n.job() == journal.ScreenJob && now.State != finished:
		return []string{n.resume() + " --wait"}
	case n.isJob() && n.job() != journal.ResearchJob: // only its own command goes on with it
		return []string{"bob log " + n.run.ID}
	case now.State == status.Green:
		return []string{git + " " + now.Git().Review, git + " " + now.Git().Merge}
	}
	answers := slices.DeleteFunc(slices.Clone(waysOut), resumes)
	rest := slices.DeleteFunc(waysOut, func(command string) bool { return !resumes(command) })
	if len(rest) == 0 {
		rest = []string{n.resume()}
	}
	return append(answers, rest...)
}
