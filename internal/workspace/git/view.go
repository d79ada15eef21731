package git

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"bob/internal/record/journal"
)

// A repository of up to maxWholeKiB and maxWholeCommits is copied with its whole history. Of a larger one, checkouts
// have the last historyDepth commits, and as many more as `git describe` and `git merge-base` need.
const (
	maxWholeKiB     = 100 << 10
	maxWholeCommits = 20_000
	historyDepth    = 200
)

// View returns what checkouts of a commit are to show of the repository. The commit is empty if there is none yet.
//
// If the run is shared, its trunk ends where the commit forked from it. Nodes could not fetch later commits unless bob
// pushed them, and every machine must see the same.
func (u UserRepo) View(ctx context.Context, commit string, shared bool) (*journal.RepoView, error) {
	settings, err := u.filterSettings(ctx)
	view := &journal.RepoView{Filters: settings}
	if commit == "" || err != nil {
		return view, err
	}
	view.Trunks, err = u.trunks(ctx, commit, shared)
	if err != nil {
		return nil, err
	}
	tips := []string{commit}
	for _, trunk := range view.Trunks {
		tips = append(tips, trunk.Commit)
	}
	h, err := u.history(ctx, tips)
	if err != nil {
		return nil, err
	}
	tags := u.tags(ctx)
	if u.isLarge(ctx, h) {
		needed, err := u.commitsBetween(ctx, commit, slices.Concat(tips[1:], h.nearestTags(commit, tags)))
		if err != nil {
			return nil, err
		}
		h.cut(append(needed, tips...))
	}
	ancestors := h.distancesFrom(commit)
	view.Tags = slices.DeleteFunc(tags, func(tag journal.Tag) bool { return ancestors[tag.Commit] == 0 })
	view.Shallow = h.shallow
	if len(h.shallow) > 0 {
		for _, distance := range ancestors {
			view.Depth = max(view.Depth, distance)
		}
	}
	return view, nil
}

// trunks returns the local and the remote ref of origin's default branch, and of the first branch with a usual name
// for a trunk. If only one ref of a pair exists, it stands for both.
func (u UserRepo) trunks(ctx context.Context, commit string, forkOnly bool) (trunks []journal.Trunk, err error) {
	const local, remote = "refs/heads/", "refs/remotes/origin/"
	g := u.local()
	head, _ := g.line(ctx, "symbolic-ref", "--quiet", remote+"HEAD") // Many repositories have no such ref.
	originDefault := strings.TrimPrefix(head, remote)
	usual := []string{"main", "master", "trunk", "develop"}
	args := []string{"for-each-ref", "--format=%(refname) %(objectname)"}
	for _, name := range append(usual, cmp.Or(originDefault, "main")) {
		args = append(args, local+name, remote+name)
	}
	out, err := g.line(ctx, args...)
	if err != nil {
		return nil, err
	}
	ids := map[string]string{}
	for line := range strings.SplitSeq(out, "\n") {
		ref, id, _ := strings.Cut(line, " ")
		ids[ref] = id
	}
	exists := func(name string) bool { return ids[local+name]+ids[remote+name] != "" }
	names := []string{originDefault}
	if i := slices.IndexFunc(usual, exists); i >= 0 && usual[i] != originDefault {
		names = append(names, usual[i])
	}
	forks := map[string]string{commit: commit}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return !exists(name) }) {
		for _, ref := range []string{local + name, remote + name} {
			id := cmp.Or(ids[ref], ids[local+name], ids[remote+name])
			if _, known := forks[id]; !known {
				forks[id], err = g.line(ctx, "merge-base", commit, id)
				if err != nil && !isExitOne(err) {
					return nil, err
				}
			}
			trunk := journal.Trunk{Ref: ref, Commit: id, Fork: forks[id]}
			if forkOnly {
				trunk.Commit = trunk.Fork
			}
			if trunk.Commit != "" {
				trunks = append(trunks, trunk)
			}
		}
	}
	return trunks, nil
}

// tags lists the repository's tags. If git cannot list them, as when one is broken, there are none: few projects need them.
func (u UserRepo) tags(ctx context.Context) (tags []journal.Tag) {
	g := u.local()
	const format = "--format=%(refname:strip=2) %(objectname) %(*objectname) %(*objecttype) %(taggerdate:unix)"
	out, _ := g.run(ctx, "", "for-each-ref", format, "refs/tags")
	for line := range strings.Lines(out) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), " ")
		if len(fields) != 5 {
			continue
		}
		tag := journal.Tag{Name: fields[0], Commit: fields[1]}
		if target := fields[2]; target != "" {
			tag.Object = fields[1]
			tag.Commit = target
			tag.Time, _ = strconv.ParseInt(fields[4], 10, 64) // Very old tags have no date.
		}
		if fields[3] == "tag" {
			tag.Commit, _ = g.resolve(ctx, tag.Object+"^{commit}") // A tag with no commit is on no ancestor, and is dropped.
			// The inner tag is not copied, so the outer one is made anew. That happens to any Object that is not a tag's.
			tag.Object = tag.Commit
		}
		tags = append(tags, tag)
	}
	return tags
}

// isLarge reports whether copying the whole of a history would take too long.
func (u UserRepo) isLarge(ctx context.Context, h history) bool {
	if len(h.commits) <= historyDepth || len(h.commits) > maxWholeCommits {
		return len(h.commits) > maxWholeCommits
	}
	out, err := u.local().run(ctx, "", "count-objects", "-v")
	totalKiB := 0
	for line := range strings.Lines(out) {
		var name string
		var size int
		if _, err := fmt.Sscan(line, &name, &size); err == nil && (name == "size:" || name == "size-pack:") {
			totalKiB += size
		}
	}
	return err != nil || totalKiB > maxWholeKiB
}

// commitsBetween lists the commits that lie between one commit and any of the others, with those at which they meet.
func (u UserRepo) commitsBetween(ctx context.Context, commit string, others []string) (between []string, err error) {
	for _, other := range slices.Compact(others) {
		out, err := u.local().run(ctx, "", "rev-list", "--boundary", commit+"..."+other)
		if err != nil {
			return nil, err
		}
		between = append(between, strings.Fields(strings.ReplaceAll(out, "-", ""))...)
	}
	return between, nil
}
