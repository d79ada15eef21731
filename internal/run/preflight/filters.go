package preflight

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"bob/internal/base/usage"
	"bob/internal/config/board"
	"bob/internal/record/journal"
	"bob/internal/workspace/git"
)

// CheckFilters refuses a board that asks for a change to files under a git filter, which bob could never commit.
// A path that also covers other files is allowed, and the baseline warns of it.
func CheckFilters(ctx context.Context, user git.UserRepo, view *journal.RepoView, b board.Board) error {
	filters, files, err := user.Filters(ctx, user.Head, view.Filters)
	if err != nil || filters.Empty() {
		// A partial clone may lack an attribute file. The run's own clone downloads it, and enforces it all the same.
		return ctx.Err()
	}
	for _, s := range b.Sprints {
		for _, pattern := range s.Paths {
			file := filteredExample(filters, files, pattern)
			if file == "" {
				continue
			}
			fix := "Take it out of the sprint's `paths`, and make that change yourself"
			if filters.Of(file) != git.LFS {
				fix += ". If the filter protects nothing, allow commits without it: `git config --add bob.optionalFilter NAME`"
			}
			return usage.Errorf("sprint %s cannot change %s: %s. %s", s.ID, pattern, filters.Refusal(file), fix)
		}
	}
	return nil
}

var wildcard = regexp.MustCompile(`[*?]+`)

// filteredExample returns a file that one of a sprint's paths covers, if that path covers only files under a filter.
func filteredExample(filters git.Filters, files []git.File, pattern string) (example string) {
	for _, f := range files {
		// A folder of filtered files often has a .gitattributes or a .gitkeep that is not.
		if !board.Match([]string{pattern}, f.Path) || strings.HasPrefix(path.Base(f.Path), ".git") {
			continue
		}
		if filters.Of(f.Path) == "" {
			return ""
		}
		example = f.Path
	}
	// The files that exist say nothing of those that the sprint may add, so the names of new ones are tried.
	name := path.Clean(wildcard.ReplaceAllString(pattern, "FILE"))
	candidates := []string{name, path.Join(name, "FILE")}
	i := slices.IndexFunc(candidates, func(file string) bool { return filters.Of(file) != "" })
	switch {
	case i < 0:
		return ""
	case example != "":
		return example
	}
	return candidates[i]
}
