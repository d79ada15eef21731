package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bob/internal/base/text"
	"bob/internal/workspace/git/attributes"
)

// Objects are copied from the user's repository by a git that runs in the clone and borrows the user's object folder. A fetch
// would instead run git in their repository, where a partial clone would download what it lacks, or fail.

// withUserObjects returns a runner for the clone that also sees the user's objects.
func (c *Clone) withUserObjects() runner {
	return c.git.withEnv("GIT_ALTERNATE_OBJECT_DIRECTORIES=" + attributes.Quote(filepath.Join(c.user.GitDir, "objects")))
}

// Fetch copies another of the user's commits into the clone, with its files and submodules.
func (c *Clone) Fetch(ctx context.Context, commit string) error {
	have, err := c.git.resolve(ctx, commit+"^{commit}")
	if err != nil {
		return err
	}
	if have == "" {
		if err := c.fetchHistory(ctx, commit); err != nil {
			return err
		}
	}
	if err := c.completeFiles(ctx, commit); err != nil {
		return err
	}
	return c.fetchSubmodules(ctx, c.user.Root, commit)
}

func (c *Clone) fetchHistory(ctx context.Context, commit string) error {
	if !areIDs([]string{commit}) || !c.user.Has(ctx, commit) {
		return fmt.Errorf("%s lacks the commit %s; fetch it", c.user.Root, text.Line(commit, 64))
	}
	h, err := c.user.history(ctx, []string{commit})
	if err != nil {
		return err
	}
	if c.user.isLarge(ctx, h) {
		h.cut(nil)
	}
	return c.copyHistory(ctx, []string{commit}, h.shallow)
}

// copyHistory copies commits with their ancestors as far as the shallow ones, and all of their files that the user has.
func (c *Clone) copyHistory(ctx context.Context, tips, shallow []string) error {
	shallow = slices.Concat(shallow, readShallow(c.user.GitDir))
	boundary := filepath.Join(c.dir, "shallow.copy")
	if err := os.WriteFile(boundary, []byte(joinLines(shallow)), 0o600); err != nil {
		return err
	}
	defer os.Remove(boundary)
	source := c.withUserObjects().withEnv("GIT_SHALLOW_FILE=" + boundary)
	out, err := source.run(ctx, joinLines(tips), "rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--stdin")
	if err != nil {
		return err
	}
	copied, err := c.copyObjects(ctx, strings.Fields(out))
	if err != nil {
		return err
	}
	return c.markShallow(slices.DeleteFunc(shallow, func(id string) bool { return !copied[id] }))
}

// copyObjects copies those of the user's objects that the clone lacks, and returns them as a set.
func (c *Clone) copyObjects(ctx context.Context, ids []string) (map[string]bool, error) {
	present, err := c.git.objectTypes(ctx, ids)
	ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return present[id] != "" })
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	copied := make(map[string]bool, len(ids))
	for _, id := range ids {
		copied[id] = true
	}
	// With no window, git keeps the deltas that it has and spends no time on a search for more.
	_, err = c.withUserObjects().run(ctx, joinLines(ids),
		"pack-objects", "--quiet", "--window=0", "--delta-base-offset", filepath.Join(c.Objects(), "pack", "pack"))
	return copied, err
}

// objectTypes maps those of the ids that exist to their types.
func (g runner) objectTypes(ctx context.Context, ids []string) (map[string]string, error) {
	types := map[string]string{}
	if len(ids) == 0 {
		return types, nil
	}
	out, err := g.run(ctx, joinLines(ids), "cat-file", "--buffer", "--batch-check=%(objectname) %(objecttype)")
	for line := range strings.Lines(out) {
		if id, kind, _ := strings.Cut(strings.TrimSpace(line), " "); kind != "missing" {
			types[id] = kind
		}
	}
	return types, err
}

// markShallow records that the parents of some commits are left out.
func (c *Clone) markShallow(commits []string) error {
	if len(commits) == 0 {
		return nil
	}
	all := slices.Concat(readShallow(c.dir), commits)
	slices.Sort(all)
	return c.writeFile("shallow", joinLines(slices.Compact(all)))
}

// promisor returns the address from which a partial clone downloads what it lacks, or "" if the repository is not one.
func (u UserRepo) promisor(ctx context.Context) string {
	if u.GitDir == "" {
		return ""
	}
	g := withUserConfig(u.Root)
	// These look-ups fail if there is no such setting.
	out, _ := g.line(ctx, "config", "--get-regexp", `^(remote\..*\.promisor|extensions\.partialclone)$`)
	for line := range strings.Lines(out) {
		key, remote, _ := strings.Cut(strings.TrimSpace(line), " ")
		if name, isRemote := strings.CutPrefix(key, "remote."); isRemote {
			remote = strings.TrimSuffix(name, ".promisor")
		}
		if address, err := g.line(ctx, "remote", "get-url", "--", remote); err == nil {
			return address
		}
	}
	return ""
}

// completeFiles downloads, into the clone, the files of a commit that the user's partial clone lacks.
func (c *Clone) completeFiles(ctx context.Context, commit string) error {
	if c.promisor == "" {
		return nil
	}
	out, err := c.git.run(ctx, "", "rev-list", "--objects", "--no-walk", "--quiet", "--missing=print", commit)
	if out == "" || err != nil {
		return err
	}
	g := c.git.withRemoteAccess()
	// The address may be a path that starts at the user's repository.
	g.dir = c.user.Root
	// The server must not be told of the clone's commits, or it would take their files to be here.
	g.options = append(g.options, "-c", "fetch.negotiationAlgorithm=noop")
	_, err = g.run(ctx, strings.ReplaceAll(out, "?", ""),
		"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--stdin", "--", c.promisor)
	if err != nil && ctx.Err() == nil {
		// A comparison with the empty tree makes the user's git download every file in one request.
		return fmt.Errorf("this partial clone lacks files of commit %.10s, and bob could not download them (%w); "+
			"download them with `git diff --shortstat %s %.10[1]s`, and try again", commit, err, c.objectID("tree", nil))
	}
	return err
}

// fetchSubmodules fetches the submodules that the user has checked out, nested ones included.
func (c *Clone) fetchSubmodules(ctx context.Context, root, commit string) error {
	files, err := c.Files(ctx, commit)
	if err != nil {
		return err
	}
	for _, f := range files {
		if f.Mode != Submodule {
			continue
		}
		dir := filepath.Join(root, f.Path)
		// It is safe to turn off safe.directory here, because Find has already checked that the user trusts this repository.
		const server = "git -c 'safe.directory=*' -c uploadpack.allowAnySHA1InWant=true upload-pack"
		if have, _ := c.git.resolve(ctx, f.ID+"^{commit}"); have == "" {
			err := c.git.withEnv(onlyFileProtocol).exec(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head",
				"--no-recurse-submodules", "--depth=1", "--upload-pack="+server, filepath.Join(dir, ".git"), f.ID)
			if err != nil {
				continue // The submodule stays an empty folder, as it is for the user.
			}
		}
		if err := c.fetchSubmodules(ctx, dir, f.ID); err != nil {
			return err
		}
	}
	return nil
}
