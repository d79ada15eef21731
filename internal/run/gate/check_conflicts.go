package gate

import (
	"context"
	"regexp"
	"slices"

	"bob/internal/base/text"
	"bob/internal/record/journal"
)

// conflictMarker matches a line that git wrote around a conflict. In bob's merges it is labelled with a commit id.
var conflictMarker = regexp.MustCompile(`(?m)^(<{7}|>{7}) [0-9a-f]{40}`)

// checkConflicts refuses conflict markers in the files in which a merge left some. It returns a check only if it fails.
func checkConflicts(ctx context.Context, sub submission) (result, error) {
	var unresolved []string
	for _, c := range sub.changes {
		if !c.Mode.Regular() || !slices.Contains(sub.sprint.Workspace.Conflicts, c.Path) {
			continue
		}
		content, err := sub.repo.Read(ctx, c.File)
		if err != nil {
			return result{}, err
		}
		if conflictMarker.MatchString(content) {
			unresolved = append(unresolved, c.Path)
		}
	}
	if len(unresolved) == 0 {
		return result{}, nil
	}
	return resultOf(fail(journal.GateConflict, "conflict markers are left in %s\n"+
		"Keep what both sides meant, and remove the <<<<<<<, ======= and >>>>>>> lines.", text.List(unresolved, maxListed))), nil
}
