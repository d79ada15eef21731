package status

import "bob/internal/base/text"

// GitCommands is what to type after `git` to take in a run's work. Each is empty where it does not apply.
type GitCommands struct{ Fetch, Review, Merge string }

// Git names a shared run's work by its commit. Another machine may have gone
// on with the run, and left the branch of this one behind.
func (out Run) Git() (g GitCommands) {
	if out.Count(Green) == 0 {
		return g
	}
	head := out.Branch
	if out.Remote != "" {
		head = text.ShortCommit(out.Tip)
		g.Fetch = "fetch " + text.ShellQuote(out.Remote) + " " + out.Branch + ":" + out.Branch
	}
	g.Review = "log -p --reverse " + text.ShortCommit(out.Base) + ".." + head
	if out.State == Green {
		g.Merge = "merge " + head
	}
	return g
}
