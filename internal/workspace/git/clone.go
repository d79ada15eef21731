package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"bob/internal/lang"
)

// Clone is a run's own bare repository. Garbage collection is off, so every commit that the journal names stays available.
type Clone struct {
	dir  string
	git  runner
	user UserRepo
	// baseCommit is the user's commit from which the clone was made. It is empty if the user had no commit.
	baseCommit string

	// publishMu makes calls of Publish take turns, and guards published.
	publishMu sync.Mutex
	// published is the last commit that was copied to the user's repository.
	published string

	// fetchMu makes calls of FetchRemote take turns.
	fetchMu sync.Mutex
	cache   outputCache
}

// attributes override any .gitattributes, which a worker could write. With them no filter or driver runs,
// bytes are kept as they are, and no file can be hidden from a diff.
const attributes = "* -text -filter -ident -working-tree-encoding !eol !diff !merge !conflict-marker-size\n"

// IgnoreArtifacts keeps build artifacts out of commits. Some names mark an artifact only at the top of the
// repository or of the project, whose folder is dir.
func (c *Clone) IgnoreArtifacts(dir string) error {
	patterns := append(lang.Artifacts(dir), ".DS_Store")
	return os.WriteFile(c.excludeFile(), []byte(strings.Join(patterns, "\n")+"\n"), 0o600)
}

func (c *Clone) excludeFile() string { return filepath.Join(c.dir, "info", "exclude") }

// Open returns the clone in dir. If it is missing or incomplete, Open creates it from a commit of the user's
// repository. Only the process that has locked the run may call it.
func Open(ctx context.Context, dir string, user UserRepo, commit string) (*Clone, error) {
	c := &Clone{dir: dir, git: isolated(dir), user: user, baseCommit: commit}
	// The attributes are written last, so they also mark the clone as complete.
	marker := filepath.Join(dir, "info", "attributes")
	if _, err := os.Stat(marker); err == nil {
		return c, nil
	}
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(filepath.Dir(marker), 0o700)); err != nil {
		return nil, err
	}
	if err := c.git.exec(ctx, "init", "--quiet", "--bare", "--template=", "--object-format="+user.format); err != nil {
		return nil, err
	}
	if commit != "" {
		if err := c.fetchBase(ctx, commit); err != nil {
			return nil, err
		}
	}
	if err := c.IgnoreArtifacts(""); err != nil {
		return nil, err
	}
	if err := os.WriteFile(marker+".new", []byte(attributes), 0o600); err != nil {
		return nil, err
	}
	return c, os.Rename(marker+".new", marker)
}

// historyDepth is how many commits are fetched, and so how many a worker's `git log` can see.
const historyDepth = 200

func (c *Clone) fetchBase(ctx context.Context, commit string) error {
	// The user's repository may be a partial clone, which lacks the files of older commits. Then one commit has to do.
	if err := c.fetch(ctx, c.user.GitDir, commit, historyDepth); err != nil {
		if err := c.fetch(ctx, c.user.GitDir, commit, 1); err != nil {
			return err
		}
	}
	return c.fetchSubmodules(ctx, c.user.Root, commit)
}

func (c *Clone) fetch(ctx context.Context, from, commit string, depth int) error {
	// It is safe to turn off safe.directory here, because Find has already checked that the user trusts this
	// repository.
	const server = "git -c 'safe.directory=*' -c uploadpack.allowAnySHA1InWant=true upload-pack"
	return c.git.exec(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules",
		fmt.Sprint("--depth=", depth), "--upload-pack="+server, from, commit)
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
		if err := c.fetch(ctx, filepath.Join(dir, ".git"), f.ID, 1); err != nil {
			continue // The submodule stays an empty folder, as it is for the user.
		}
		if err := c.fetchSubmodules(ctx, dir, f.ID); err != nil {
			return err
		}
	}
	return nil
}

// Objects returns the clone's object folder, which git inside the sandbox must be able to read.
func (c *Clone) Objects() string { return filepath.Join(c.dir, "objects") }

// Base returns the commit that the run builds on. If the user has no commit, that is an empty one dated
// started, so that its id is the same after a crash.
func (c *Clone) Base(ctx context.Context, started time.Time) (string, error) {
	if c.baseCommit != "" {
		return c.baseCommit, nil
	}
	empty, err := c.git.line(ctx, "hash-object", "-w", "-t", "tree", "--stdin")
	if err != nil {
		return "", err
	}
	date := fmt.Sprintf("@%d +0000", started.Unix())
	return c.git.withEnv("GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date).line(ctx, "commit-tree", "-m", "Start", empty)
}

// Commit creates a commit of a tree and returns its id. It moves no branch.
func (c *Clone) Commit(ctx context.Context, tree, parent, message string) (string, error) {
	id, err := c.git.run(ctx, message, "commit-tree", "-p", parent, tree)
	return strings.TrimSpace(id), err
}

// Merge merges two commits without a checkout. It returns the merged tree, and the files in which that tree
// has conflicts. Between conflict markers, ours comes first.
func (c *Clone) Merge(ctx context.Context, ours, theirs string) (tree string, conflicts []string, err error) {
	out, err := c.git.list(ctx, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
	switch {
	case len(out) == 0 || (err != nil && !isExitOne(err)):
		return "", nil, errors.Join(errors.New("git could not merge"), err)
	case err != nil && len(out) == 1:
		// The conflict is between folders, so git names no file.
		return out[0], []string{"."}, nil
	}
	return out[0], out[1:], nil
}

// Overlay returns the tree of a commit with some files replaced.
func (c *Clone) Overlay(ctx context.Context, commit string, files []File) (string, error) {
	dir, err := os.MkdirTemp(c.dir, "overlay")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	g := c.git.withEnv("GIT_INDEX_FILE=" + filepath.Join(dir, "index"))
	if err := g.exec(ctx, "read-tree", commit); err != nil {
		return "", err
	}
	if err := c.updateIndex(ctx, g, files); err != nil {
		return "", err
	}
	return g.line(ctx, "write-tree")
}

// updateIndex writes files into the index of g, and removes those whose mode is Absent.
func (c *Clone) updateIndex(ctx context.Context, g runner, files []File) error {
	nullID := strings.Repeat("0", 40)
	if c.user.format == "sha256" {
		nullID = strings.Repeat("0", 64)
	}
	var input strings.Builder
	for _, f := range files {
		fmt.Fprintf(&input, "%s %s\t%s\x00", f.Mode, cmp.Or(f.ID, nullID), f.Path)
	}
	_, err := g.run(ctx, input.String(), "update-index", "--add", "--replace", "-z", "--index-info")
	return err
}

// WithContent stores content in the clone, and returns f with that content.
func (c *Clone) WithContent(ctx context.Context, f File, content string) (File, error) {
	id, err := c.git.run(ctx, content, "hash-object", "-w", "--stdin")
	f.ID = strings.TrimSpace(id)
	return f, err
}

// Pack returns a pack of the objects that a commit adds to its base, for Unpack.
func (c *Clone) Pack(ctx context.Context, base, commit string) ([]byte, error) {
	pack, err := c.git.run(ctx, commit+"\n^"+base+"\n", "pack-objects", "--quiet", "--revs", "--thin", "--stdout")
	return []byte(pack), err
}

// PackTree returns a pack of the objects that are in tree but not in the known tree or commit, for Unpack.
func (c *Clone) PackTree(ctx context.Context, known, tree string) ([]byte, error) {
	return c.Pack(ctx, known+"^{tree}", tree)
}

// Unpack adds the objects of a pack to the clone. The sender need not be trusted, since an object's id is the hash of its content.
func (c *Clone) Unpack(ctx context.Context, pack []byte) error {
	_, err := c.git.run(ctx, string(pack), "unpack-objects", "-q", "--strict")
	return err
}

// Fetch copies another of the user's commits into the clone, unless it is already there.
func (c *Clone) Fetch(ctx context.Context, commit string) error {
	if have, err := c.git.resolve(ctx, commit+"^{commit}"); have != "" || err != nil {
		return err
	}
	return c.fetchBase(ctx, commit)
}
