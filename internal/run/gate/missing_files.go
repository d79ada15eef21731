package gate

import (
	"context"

	"bob/internal/base/text"
	"bob/internal/record/journal"
)

// warnOfMissingFiles warns of files that the user's tests may need, and that no checkout of the commit has.
func (r *Runner) warnOfMissingFiles(ctx context.Context, commit string) error {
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
	if len(warnings) == 0 {
		return nil
	}
	return r.log.Append(ctx, warnings...)
}
