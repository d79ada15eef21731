package status

import "bob/internal/base/text"

// GitCommands holds the arguments to git with which the user fetches, reads and merges a run's work.
// Each is empty if it does not apply.
type GitCommands struct{ Fetch, Review, Merge string }

// Git returns the commands for the run's work.
//
// They name a shared run's work by its commit and not by its branch. Another machine may have continued the
// run, which leaves this machine's branch out of date.
func (r Run) Git() GitCommands {
	var commands GitCommands
	if r.Count(Green) == 0 {
		return commands
	}
	head := r.Branch
	if r.Remote != "" {
		head = text.ShortCommit(r.Tip)
		commands.Fetch = "fetch " + text.ShellQuote(r.Remote) + " " + r.Branch + ":" + r.Branch
	}
	commands.Review = "log -p --reverse " + text.ShortCommit(r.Base) + ".." + head
	if r.State == Green {
		commands.Merge = "merge " + head
	}
	return commands
}
