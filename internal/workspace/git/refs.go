package git

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"bob/internal/record/journal"
	"bob/internal/workspace/git/attributes"
)

// A view may come from a stranger's record. So its names and ids are checked before they are written anywhere, and it cannot
// bring into the sandbox a commit that is neither an ancestor of the base nor on the user's own trunk.

var (
	refName = regexp.MustCompile(`^[^\x00-\x20\x7f~^:?*\[\\]+$`)
	fullID  = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
)

func onlyIDs(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !fullID.MatchString(name) })
}

// laterTrunks returns the commits of the view's trunks that are ahead of the base, and that the user's trunk still contains.
func (c *Clone) laterTrunks(ctx context.Context, base string, view *journal.RepoView) (commits []string, err error) {
	var current []journal.Trunk
	for _, trunk := range view.Trunks {
		if trunk.Commit == trunk.Fork || !fullID.MatchString(trunk.Commit) || slices.Contains(commits, trunk.Commit) {
			continue
		}
		if current == nil {
			current, err = c.user.trunks(ctx, base, false)
			if err != nil {
				return nil, err
			}
		}
		contains := func(now journal.Trunk) bool {
			return c.user.local().exec(ctx, "merge-base", "--is-ancestor", trunk.Commit, now.Commit) == nil
		}
		if slices.ContainsFunc(current, contains) {
			commits = append(commits, trunk.Commit)
		}
	}
	return commits, nil
}

// originHead returns the remote ref of a view's first trunk, or "".
func originHead(view *journal.RepoView) string {
	if view == nil {
		return ""
	}
	for _, trunk := range view.Trunks {
		if strings.HasPrefix(trunk.Ref, "refs/remotes/") && refName.MatchString(trunk.Ref) {
			return trunk.Ref
		}
	}
	return ""
}

// packRefs returns a view's tags and trunks as a packed-refs file. A trunk whose commit the clone lacks ends at its fork.
func (c *Clone) packRefs(ctx context.Context, view *journal.RepoView) (string, error) {
	var ids []string
	for _, tag := range view.Tags {
		ids = append(ids, tag.Commit)
	}
	for _, trunk := range view.Trunks {
		ids = append(ids, trunk.Commit, trunk.Fork)
	}
	types, err := c.git.objectTypes(ctx, onlyIDs(ids))
	if err != nil {
		return "", err
	}
	tags := slices.DeleteFunc(slices.Clone(view.Tags), func(tag journal.Tag) bool {
		return types[tag.Commit] != "commit" || !refName.MatchString(tag.Name)
	})
	if err := c.storeAnnotations(ctx, tags); err != nil {
		return "", err
	}

	entries := map[string]string{}
	for _, tag := range tags {
		ref := "refs/tags/" + tag.Name
		entries[ref] = cmp.Or(tag.Object, tag.Commit) + " " + ref + "\n"
		if tag.Object != "" {
			entries[ref] += "^" + tag.Commit + "\n"
		}
	}
	for _, trunk := range view.Trunks {
		for _, commit := range []string{trunk.Fork, trunk.Commit} {
			if types[commit] == "commit" && refName.MatchString(trunk.Ref) {
				entries[trunk.Ref] = commit + " " + trunk.Ref + "\n"
			}
		}
	}
	var b strings.Builder
	for _, ref := range slices.Sorted(maps.Keys(entries)) {
		b.WriteString(entries[ref])
	}
	return "# pack-refs with: peeled fully-peeled sorted \n" + b.String(), nil
}

// storeAnnotations puts the objects of annotated tags into the clone. Where the user's own object is not at hand, as on a
// node, it makes one with the same name and date, which is all that `git describe` reads, and changes the tag's Object.
func (c *Clone) storeAnnotations(ctx context.Context, tags []journal.Tag) error {
	var ids []string
	for _, tag := range tags {
		if c.user.GitDir != "" && fullID.MatchString(tag.Object) {
			ids = append(ids, tag.Object)
		}
	}
	types, err := c.withUserObjects().objectTypes(ctx, ids)
	if err != nil {
		return err
	}
	if _, err := c.copyObjects(ctx, slices.DeleteFunc(ids, func(id string) bool { return types[id] != "tag" })); err != nil {
		return err
	}

	scratch, err := os.MkdirTemp(c.dir, "tags")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	var remade []*journal.Tag
	var paths []string
	for i, tag := range tags {
		if tag.Object == "" || types[tag.Object] == "tag" {
			continue
		}
		object := fmt.Sprintf("object %s\ntype commit\ntag %s\ntagger bob <bob@bob.invalid> %d +0000\n\n%[2]s\n",
			tag.Commit, tag.Name, max(tag.Time, 0))
		file := filepath.Join(scratch, strconv.Itoa(i))
		if err := os.WriteFile(file, []byte(object), 0o600); err != nil {
			return err
		}
		remade = append(remade, &tags[i])
		paths = append(paths, attributes.Quote(file))
	}
	if len(paths) == 0 {
		return nil
	}
	// Syncing thousands of small files would take seconds, and no event in the journal names these.
	out, err := c.git.run(ctx, joinLines(paths), "-c", "core.fsync=none", "hash-object", "-w", "-t", "tag", "--stdin-paths")
	for i, id := range strings.Fields(out) {
		remade[i].Object = id
	}
	return err
}
