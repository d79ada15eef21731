package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bob/internal/record/journal"
)

// history is a graph of the user's commits.
type history struct {
	// commits has the newest first, and each commit before its parents.
	commits []string
	parents map[string][]string
	// shallow lists the commits whose parents are left out.
	shallow []string
}

// history returns the given commits with all their ancestors.
func (u UserRepo) history(ctx context.Context, tips []string) (history, error) {
	out, err := u.local().run(ctx, joinLines(tips), "rev-list", "--date-order", "--parents", "--stdin")
	h := history{parents: map[string][]string{}}
	for line := range strings.Lines(out) {
		ids := strings.Fields(line)
		h.commits = append(h.commits, ids[0])
		h.parents[ids[0]] = ids[1:]
	}
	h.shallow = slices.DeleteFunc(readShallow(u.GitDir), func(id string) bool { return h.parents[id] == nil })
	return h, err
}

// cut keeps the newest commits: historyDepth of them, or as many as include all the needed ones. So every path from a
// needed commit to another is kept, which makes git count the commits between them as it does for the user.
func (h *history) cut(needed []string) {
	position := make(map[string]int, len(h.commits))
	for i, id := range h.commits {
		position[id] = i
	}
	end := min(historyDepth, len(h.commits))
	for _, id := range needed {
		end = max(end, position[id]+1)
	}
	h.shallow = slices.DeleteFunc(h.shallow, func(id string) bool { return position[id] >= end })
	// Git can only leave out all the parents of a commit, so it is the parents of the kept commits that end the history.
	for _, id := range h.commits[:end] {
		for _, parent := range h.parents[id] {
			if position[parent] >= end {
				h.shallow = append(h.shallow, parent)
				h.parents[parent] = nil
			}
		}
	}
	slices.Sort(h.shallow)
	h.shallow = slices.Compact(h.shallow)
}

// distancesFrom maps a commit and its ancestors to the depth at which a fetch of it gets them, which is 1 for itself.
func (h *history) distancesFrom(commit string) map[string]int {
	distances := map[string]int{commit: 1}
	for queue := []string{commit}; len(queue) > 0; queue = queue[1:] {
		for _, parent := range h.parents[queue[0]] {
			if distances[parent] == 0 {
				distances[parent] = distances[queue[0]] + 1
				queue = append(queue, parent)
			}
		}
	}
	return distances
}

// nearestTags returns the newest ancestor of a commit that has a tag, and the newest that has an annotated one.
func (h *history) nearestTags(commit string, tags []journal.Tag) (nearest []string) {
	ancestors := h.distancesFrom(commit)
	tagged, annotated := map[string]bool{}, map[string]bool{}
	for _, tag := range tags {
		if ancestors[tag.Commit] > 0 {
			tagged[tag.Commit] = true
			annotated[tag.Commit] = annotated[tag.Commit] || tag.Object != ""
		}
	}
	for _, set := range []map[string]bool{tagged, annotated} {
		if i := slices.IndexFunc(h.commits, func(id string) bool { return set[id] }); i >= 0 {
			nearest = append(nearest, h.commits[i])
		}
	}
	return nearest
}

// readShallow lists the commits of a repository whose parents it lacks.
func readShallow(gitDir string) []string {
	data, _ := os.ReadFile(filepath.Join(gitDir, "shallow")) // Only a shallow repository has the file.
	return strings.Fields(string(data))
}

func joinLines(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return strings.Join(items, "\n") + "\n"
}
