package gate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/record/journal"
	"bob/internal/workspace/git"
)

// checkReport compares the worker's list of changed files with the diff.
// A file that the worker left out must be named in later rounds too, until one of its lists is correct.
// It may name the lock file of a changed manifest or leave it out, because it cannot know what bob does to that.
func checkReport(ctx context.Context, sub submission) (result, error) {
	if sub.inspecting {
		return result{}, nil
	}
	sinceLastReport, err := sub.repo.Changes(ctx, cmp.Or(sub.sprint.Workspace.ReportedTree, sub.base), sub.commit)
	if err != nil {
		return result{}, err
	}
	reported := sub.sprint.Verdicts.Submitted.Report.Files
	isReported := setOf(reported)
	changedInLane := setOf(git.Paths(sub.changes))
	changedLately := setOf(git.Paths(sinceLastReport))
	required := filter(git.Paths(sinceLastReport), func(path string) bool { return changedInLane[path] && !sub.locks.Has(path) })
	unreported := filter(required, func(path string) bool { return !isReported[path] })
	unchanged := filter(reported, func(path string) bool { return !changedInLane[path] && !changedLately[path] && !sub.locks.Has(path) })

	var faults []string
	advice := ""
	if len(unreported) > 0 {
		faults = append(faults, "changed but not named: "+text.List(unreported, maxListed))
		advice += " If one of those is only scratch, remove it instead."
	}
	if len(unchanged) > 0 {
		faults = append(faults, "named but not changed (or ignored by git): "+text.List(unchanged, maxListed))
		advice += cmp.Or(submoduleAdvice(sub.files, unchanged), " If you meant to change a file that did not change, do so now.")
	}
	if len(faults) == 0 {
		return resultOf(pass(journal.GateReport, "the worker's list of files matches the diff")), nil
	}
	return resultOf(fail(journal.GateReport, "%s\nIn finish, files must name: %s.%s No test has been run yet.",
		strings.Join(faults, "; "), cmp.Or(text.List(required, 200), "nothing"), advice)), nil
}

// submoduleAdvice returns advice for a worker who has named a file that lies in a submodule, or else "".
func submoduleAdvice(files []git.File, named []string) string {
	for _, f := range files {
		within := func(path string) bool { return strings.HasPrefix(path+"/", f.Path+"/") }
		if f.Mode == git.Submodule && slices.ContainsFunc(named, within) {
			return " " + f.Path + " is a submodule, which is another repository: " +
				"nothing that you change in it is kept, or seen by the checks. " +
				"Undo that, and if the task needs it, call ask."
		}
	}
	return ""
}
