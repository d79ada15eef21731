package state

import (
	"slices"

	"bob/internal/record/journal"
)

// Workspace describes what a sprint's lane contains.
type Workspace struct {
	// Base is the commit of the integration branch that the lane starts from.
	Base string
	// RunBase is the commit that the whole run builds on.
	RunBase string
	// Tree is the lane's content when the last round ended. It is empty before that.
	Tree string
	// ReportedTree is the last tree for which the worker's list of files was true. Empty stands for Base.
	ReportedTree string
	// CriteriaTrueAtBase holds the indexes of the run criteria that passed before any work.
	CriteriaTrueAtBase []int
	// Conflicts lists the files in which a merge has left conflict markers.
	Conflicts []string
	// AddedNeeds lists the needs that the sprint got after it began.
	AddedNeeds []string
	// Behind is set while the lane lacks the work of some of AddedNeeds.
	Behind bool
	// StartOver is set when the lane's work is to be set aside for a new attempt.
	StartOver bool
}

func (w *Workspace) apply(event journal.Event, before *Sprint) {
	switch e := event.(type) {
	case journal.RoundStarted:
		w.Base = e.Base
		if e.Round == before.Rounds.AttemptStart+1 {
			w.CriteriaTrueAtBase = e.CriteriaTrueAtBase
		}
	case journal.WorkSubmitted:
		w.Tree = e.Tree
	case journal.TasksJoined:
		w.Tree = e.Tree
		w.ReportedTree = e.Tree
	case journal.GatesRan:
		wrongReport := slices.ContainsFunc(e.Checks, func(c journal.Check) bool { return c.Gate == journal.GateReport && !c.Passed })
		if before.Verdicts.isCurrent(e.Commit) && !wrongReport {
			w.ReportedTree = w.Tree
		}
	case journal.MergeRejected:
		w.moveTo(e.Base, e.Tree, e.Conflicts)
	case journal.LaneRebased:
		w.moveTo(e.Base, e.Tree, e.Conflicts)
		w.Behind = false
		w.StartOver = false
		if startsNewAttempt(e) {
			w.AddedNeeds = nil
		}
		// Every criterion of the final review was met by an earlier sprint, so the repairs may break none.
		if before.Final {
			w.CriteriaTrueAtBase = nil
			for i := range before.Done {
				w.CriteriaTrueAtBase = append(w.CriteriaTrueAtBase, i)
			}
		}
	case journal.MoveDecided:
		if e.Move == journal.Split {
			w.StartOver = true
		}
	}
}

// moveTo gives the lane a new base, and the tree of its work merged with that base.
func (w *Workspace) moveTo(base, tree string, conflicts []string) {
	w.Base = base
	w.Tree = tree
	w.ReportedTree = tree
	w.Conflicts = conflicts
}

// CommitRange returns two commits that differ by the sprint's work, or "" twice if it has none.
// Once the sprint has merged, they are commits of the integration branch, which every machine has.
func (s Sprint) CommitRange() (from, to string) {
	merged := s.Verdicts.Merged
	switch {
	case merged != nil && merged.Commit == s.Workspace.Base:
		// A final review that changed nothing has no commit of its own.
		return s.Workspace.Base, s.Workspace.Base
	case merged != nil:
		return merged.Commit + "^", merged.Commit
	case s.Verdicts.Submitted != nil:
		return s.Workspace.Base, s.Verdicts.Submitted.Commit
	}
	return "", ""
}
