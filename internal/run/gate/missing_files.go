package gate

import (
	"context"
	"fmt"

	"bob/internal/base/text"
	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/workspace/git"
)

// warnOfMissingFiles warns of files that the user's tests may need, and that no checkout of the commit has
// as the user sees them.
func (r *Runner) warnOfMissingFiles(ctx context.Context, b board.Board, commit string) error {
	submodules, err := r.clone.EmptySubmodules(ctx, commit)
	if err != nil {
		return err
	}
	pointers, err := r.clone.LFSPointers(ctx, commit)
	if err != nil {
		return err
	}
	var warnings []journal.Event
	if len(submodules) > 0 {
		warnings = append(warnings, journal.Warned{
			Text: "submodules that you have not checked out are empty for the tests: " + text.List(submodules, 5) +
				"\nIf a test needs one, run `git submodule update --init --recursive`, and start a new run.",
		})
	}
	if len(pointers) > 0 {
		warnings = append(warnings, journal.Warned{
			Text: "files in Git LFS are only pointers for the tests: " + text.List(pointers, 5) +
				"\nA test that needs their content fails, and so guards nothing.",
		})
	}
	warnings = append(warnings, filterWarnings(r.clone.Filters(), b)...)
	if len(warnings) == 0 {
		return nil
	}
	return r.log.Append(ctx, warnings...)
}

// filterWarnings names the files that checkouts have in their filtered form, and the sprints whose paths cover any under a filter.
func filterWarnings(filters git.Filters, b board.Board) (warnings []journal.Event) {
	files := filters.Files()
	if stored := filter(files, func(name string) bool { return filters.Of(name) != git.LFS }); len(stored) > 0 {
		warnings = append(warnings, journal.Warned{
			Text: "bob runs no git filter, so the tests see these files as they are committed, which may be encrypted: " +
				text.List(stored, 5),
		})
	}
	for _, s := range b.Sprints {
		if covered := filter(files, s.Allows); len(covered) > 0 {
			warnings = append(warnings, journal.Warned{
				Text: fmt.Sprintf("%s cannot change files that are under a git filter or in Git LFS: %s", s.ID, text.List(covered, 5)) +
					"\nIf its task needs that, its worker will ask you.",
			})
		}
	}
	return warnings
}
