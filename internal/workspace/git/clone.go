package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// Clone is a run's own bare repository. Nothing in it is ever collected, so
// every commit that the journal names stays there.
type Clone struct {
	dir        string
	git        git
	user       UserRepo
	fetched    string // the user's commit that it began with; empty if they had none
	publishing sync.Mutex
	published  string // the last commit that the user was given
	following  sync.Mutex
	answers    answers
}

// attributes outrank any .gitattributes: no filter or driver runs, bytes are
// kept as they are, and no file can be hidden from a diff.
const attributes = "* -text -filter -ident -working-tree-encoding !eol !diff !merge !conflict-marker-size\n"

// litter is what tools leave behind and nobody means to commit.
const litter = `__pycache__/
*.py[co]
*.egg-info/
.pytest_cache/
.mypy_cache/
.ruff_cache/
.hypothesis/
.tox/
.coverage
.venv/
node_modules/
**/target/classes/
**/target/test-classes/
**/target/surefire-reports/
**/target/maven-status/
.DS_Store
`

// IgnoreArtifacts keeps litter out of commits. Some folders are litter only at the
// top of the repository or of the project, which is in dir.
func (c *Clone) IgnoreArtifacts(dir string) error {
	patterns := litter
	for _, name := range []string{"venv", "target"} {
		patterns += "/" + name + "/\n" + path.Join("/", dir, name) + "/\n"
	}
	return os.WriteFile(c.excludes(), []byte(patterns), 0o600)
}

func (c *Clone) excludes() string { return filepath.Join(c.dir, "info", "exclude") }

// Open returns the clone in dir, and first makes it if need be, from a commit of
// the user's repository. Only the process that holds the run may call it.
func Open(ctx context.Context, dir string, user UserRepo, commit string) (*Clone, error) {
	c := &Clone{dir: dir, git: isolated(dir), user: user, fetched: commit}
	whole := filepath.Join(dir, "info", "attributes") // written last
	if _, err := os.Stat(whole); err == nil {
		return c, nil
	}
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(filepath.Dir(whole), 0o700)); err != nil {
		return nil, err
	}
	if err := c.git.do(ctx, "init", "--quiet", "--bare", "--template=", "--object-format="+user.format); err != nil {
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
	if err := os.WriteFile(whole+".new", []byte(attributes), 0o600); err != nil {
		return nil, err
	}
	return c, os.Rename(whole+".new", whole)
}

// history is how many commits a worker's `git log` can see.
const history = 200

func (c *Clone) fetchBase(ctx context.Context, commit string) error {
	// A partial clone lacks the files of older commits.
	if c.fetch(ctx, c.user.GitDir, commit, history) != nil {
		if err := c.fetch(ctx, c.user.GitDir, commit, 1); err != nil {
			return err
		}
	}
	return c.fetchSubmodules(ctx, c.user.Root, commit)
}

func (c *Clone) fetch(ctx context.Context, from, commit string, depth int) error {
	// Find has already checked that the user trusts this repository.
	const server = "git -c 'safe.directory=*' -c uploadpack.allowAnySHA1InWant=true upload-pack"
	return c.git.do(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules",
		fmt.Sprint("--depth=", depth), "--upload-pack="+server, from, commit)
}

// fetchSubmodules brings the submodules that the user has checked out.
func (c *Clone) fetchSubmodules(ctx context.Context, root, commit string) error {
	files, err := c.Files(ctx, commit)
	if err != nil {
		return err
	}
	for _, f := range files {
		dir := filepath.Join(root, f.Path)
		if f.Mode != Submodule || c.fetch(ctx, filepath.Join(dir, ".git"), f.ID, 1) != nil {
			continue // it stays an empty folder, as it is for them
		}
		if err := c.fetchSubmodules(ctx, dir, f.ID); err != nil {
			return err
		}
	}
	return nil
}

// Objects is the folder that git needs to read inside the sandbox.
func (c *Clone) Objects() string { return filepath.Join(c.dir, "objects") }

// Base returns the commit that the run builds on: the user's, or an empty one
// that is the same whenever it is made.
func (c *Clone) Base(ctx context.Context, started time.Time) (string, error) {
	if c.fetched != "" {
		return c.fetched, nil
	}
	empty, err := c.git.line(ctx, "hash-object", "-w", "-t", "tree", "--stdin")
	if err != nil {
		return "", err
	}
	date := fmt.Sprintf("@%d +0000", started.Unix())
	return c.git.with("GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date).line(ctx, "commit-tree", "-m", "Start", empty)
}

// Commit makes a commit of a tree.
func (c *Clone) Commit(ctx context.Context, tree, parent, message string) (string, error) {
	id, err := c.git.feed(ctx, message, "commit-tree", "-p", parent, tree)
	return strings.TrimSpace(id), err
}

// Merge returns the tree that joins two commits, and the files in which that
// tree has conflicts. In a conflict's markers, ours comes first.
func (c *Clone) Merge(ctx context.Context, ours, theirs string) (tree string, conflicts []string, err error) {
	out, err := c.git.list(ctx, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
	switch {
	case len(out) == 0 || err != nil && !saidNo(err):
		return "", nil, errors.Join(errors.New("git could not merge"), err)
	case err != nil && len(out) == 1:
		return out[0], []string{"."}, nil // a conflict of folders, which no file shows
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
	g := c.git.with("GIT_INDEX_FILE=" + filepath.Join(dir, "index"))
	if err := g.do(ctx, "read-tree", commit); err != nil {
		return "", err
	}
	if err := c.place(ctx, g, files); err != nil {
		return "", err
	}
	return g.line(ctx, "write-tree")
}

// place puts files into an index, and takes the absent ones out.
func (c *Clone) place(ctx context.Context, g git, files []File) error {
	none := strings.Repeat("0", map[string]int{"sha1": 40, "sha256": 64}[c.user.format])
	var input strings.Builder
	for _, f := range files {
		fmt.Fprintf(&input, "%s %s\t%s\x00", f.Mode, cmp.Or(f.ID, none), f.Path)
	}
	_, err := g.feed(ctx, input.String(), "update-index", "--add", "--replace", "-z", "--index-info")
	return err
}

// WithContent returns a file with other content.
func (c *Clone) WithContent(ctx context.Context, f File, content string) (File, error) {
	id, err := c.git.feed(ctx, content, "hash-object", "-w", "--stdin")
	f.ID = strings.TrimSpace(id)
	return f, err
}

// Pack returns all that a commit adds to its base, for Unpack.
func (c *Clone) Pack(ctx context.Context, base, commit string) ([]byte, error) {
	pack, err := c.git.feed(ctx, commit+"\n^"+base+"\n", "pack-objects", "--quiet", "--revs", "--thin", "--stdout")
	return []byte(pack), err
}

// Unpack takes in a pack, whose objects vouch for themselves by their names.
func (c *Clone) Unpack(ctx context.Context, pack []byte) error {
	_, err := c.git.feed(ctx, string(pack), "unpack-objects", "-q", "--strict")
	return err
}

// Fetch brings in another of the user's commits.
func (c *Clone) Fetch(ctx context.Context, commit string) error {
	if have, err := c.git.resolve(ctx, commit+"^{commit}"); have != "" || err != nil {
		return err
	}
	return c.fetchBase(ctx, commit)
}
