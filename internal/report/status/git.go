package status

import "bob/internal/base/text"

// Git is what to type after `git` to take in a run's work. Each is empty where it does not apply.
type Git struct{ Fetch, Review, Merge string }

// Git names a shared run's work by its commit. Another machine may have gone
// on with the run, and left the branch of this one behind.
func (out Run) Git() (g Git) {
	if out.Count(Green) == 0 {
		return g
	}
	head := out.Branch
	if out.Remote != "" {
		head = text.Short(out.Tip)
		g.Fetch = "fetch " + text.Shell(out.Remote) + " " + out.Branch + ":" + out.Branch
	}
	g.Review = "log -p --reverse " + text.Short(out.Base) + ".." + head
	if out.State == Green {
		g.Merge = "merge " + head
	}
	return g
}
