package gate

import (
	"context"
	"strings"

	"bob/internal/base/text"
	"bob/internal/record/journal"
	"bob/internal/workspace/git"
)

// checkPaths requires every changed file to be within the sprint's paths and the project's folder.
// The lock file of a changed manifest may lie anywhere.
func checkPaths(_ context.Context, sub submission) (result, error) {
	outside := filter(git.Paths(sub.changes), func(path string) bool {
		return !sub.locks.Has(path) && (!sub.sprint.Allows(path) || !sub.board.Contains(path))
	})
	if len(outside) == 0 {
		return resultOf(pass(journal.GatePaths, "%s changed, all within the sprint's paths", text.Count(len(sub.changes), "file"))), nil
	}
	return resultOf(fail(journal.GatePaths, "changed outside the sprint's paths: %s\nOnly these may change: %s. "+
		"Put a file back with `git checkout HEAD -- FILE`, and remove a new one with `rm`.%s",
		text.List(outside, maxListed), strings.Join(sub.sprint.Paths, ", "), sub.askAdvice("If the task needs them, call ask."))), nil
}
