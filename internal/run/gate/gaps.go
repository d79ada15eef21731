package gate

import (
	"context"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/record/journal"
	"bob/internal/workspace/git"
)

// warnOfGaps names what the user's tests may need and no checkout of a commit has.
func (s *site) warnOfGaps(ctx context.Context) error {
	clone := s.keeper.pool.Clone
	empty, err := clone.EmptySubmodules(ctx, s.commit)
	if err != nil {
		return err
	}
	pointers, err := clone.LFSPointers(ctx, s.commit)
	if err != nil {
		return err
	}
	var warnings []journal.Event
	if len(empty) > 0 {
		warnings = append(warnings, journal.Warned{Text: "submodules that you have not checked out are empty for the tests: " + text.List(empty, 5) +
			"\nIf a test needs one, run `git submodule update --init --recursive`, and start a new run."})
	}
	if len(pointers) > 0 {
		warnings = append(warnings, journal.Warned{Text: "files in Git LFS are only pointers for the tests: " + text.List(pointers, 5) +
			"\nA test that needs their content fails, and so guards nothing."})
	}
	if len(warnings) == 0 {
		return nil
	}
	return s.keeper.log.Append(ctx, warnings...)
}

// inSubmodules advises a worker who has named files that lie in a submodule, or returns "".
func (s *site) inSubmodules(ctx context.Context, names []string) (string, error) {
	files, err := s.files(ctx)
	for _, f := range files {
		if f.Mode == git.Submodule && slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name+"/", f.Path+"/") }) {
			return " " + f.Path + " is a submodule, which is another repository: nothing that you change in it is kept, or seen by the checks. " +
				"Undo that, and if the task needs it, call ask.", err
		}
	}
	return "", err
}
