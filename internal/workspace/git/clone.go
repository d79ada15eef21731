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
	"bob/internal/record/journal"
)

// Clone is a run's own bare repository. Garbage collection is off, so every commit that the journal names stays available.
type Clone struct {
	dir  string
	git  runner
	user UserRepo
	// baseCommit is the user's commit from which the clone was made. It is empty if the user had no commit.
	baseCommit string

	// attributes and packedRefs are the content of those files for git in the sandbox.
	attributes, packedRefs string
	// originHead is the ref for which origin/HEAD stands there, if there is a trunk.
	originHead string
	filters    Filters
	// promisor is the address from which the user's repository downloads files, if it is a partial clone.
	promisor string

	// publishMu makes calls of Publish take turns, and guards published.
	publishMu sync.Mutex
	// published is the last commit that was copied to the user's repository.
	published string

	// fetchMu makes calls of FetchRemote take turns.
	fetchMu sync.Mutex
	cache   outputCache
}

// IgnoreArtifacts keeps build artifacts out of commits. Some names mark an artifact only at the top of the
// repository or of the project, whose folder is dir.
func (c *Clone) IgnoreArtifacts(dir string) error {
	patterns := append(lang.Artifacts(dir), ".DS_Store")
	return os.WriteFile(c.excludeFile(), []byte(strings.Join(patterns, "\n")+"\n"), 0o600)
}

func (c *Clone) excludeFile() string { return filepath.Join(c.dir, "info", "exclude") }

// These files lie in a clone's folder. The attributes are written last, so they also mark the clone as complete.
const (
	attributesFile  = "info/attributes"
	sandboxRefsFile = "sandbox-refs"
)

// Open is [OpenView] with the repository as it is now.
func Open(ctx context.Context, dir string, user UserRepo, commit string) (*Clone, error) {
	view, err := user.View(ctx, commit, false)
	if err != nil {
		return nil, err
	}
	return OpenView(ctx, dir, user, commit, view)
}

// OpenView returns the clone in dir. If it is missing or incomplete, OpenView creates it from a commit of the user's
// repository, as [Clone.Adopt] describes. Only the process that has locked the run may call it.
func OpenView(ctx context.Context, dir string, user UserRepo, commit string, view *journal.RepoView) (*Clone, error) {
	c := &Clone{dir: dir, git: isolated(dir), user: user, baseCommit: commit, promisor: user.promisor(ctx)}
	if stored, err := os.ReadFile(filepath.Join(dir, attributesFile)); err == nil {
		refs, _ := os.ReadFile(filepath.Join(dir, sandboxRefsFile)) // A run with no view has no refs.
		c.attributes = string(stored)
		c.packedRefs = string(refs)
		c.originHead = originHead(view)
		_, _, err := c.loadFilters(ctx, commit, view)
		return c, err
	}
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(filepath.Join(dir, "info"), 0o700)); err != nil {
		return nil, err
	}
	if err := c.git.exec(ctx, "init", "--quiet", "--bare", "--template=", "--object-format="+user.format); err != nil {
		return nil, err
	}
	if err := c.IgnoreArtifacts(""); err != nil {
		return nil, err
	}
	return c, c.Adopt(ctx, commit, view)
}

// Adopt makes every later checkout look like the user's clone of a commit: it has the view's history, tags and trunk, and
// obeys the commit's attributes. The commit is empty if the user had none, and the view is nil for a run that recorded none.
// No checkout may be in use.
func (c *Clone) Adopt(ctx context.Context, commit string, view *journal.RepoView) (err error) {
	if commit != "" && c.user.GitDir != "" {
		if err := c.copyBase(ctx, commit, view); err != nil {
			return err
		}
	}
	if view != nil {
		c.originHead = originHead(view)
		c.packedRefs, err = c.packRefs(ctx, view)
		if err != nil {
			return err
		}
	}
	if err := c.writeFile(sandboxRefsFile, c.packedRefs); err != nil {
		return err
	}
	return c.TrustAttributes(ctx, commit, view)
}

// copyBase copies a commit and its view's history from the user's repository.
func (c *Clone) copyBase(ctx context.Context, commit string, view *journal.RepoView) error {
	if view != nil && fullID.MatchString(commit) && c.user.Has(ctx, commit) {
		trunks, err := c.laterTrunks(ctx, commit, view)
		if err != nil {
			return err
		}
		if err := c.copyHistory(ctx, append(trunks, commit), onlyIDs(view.Shallow)); err != nil {
			return err
		}
		for _, trunk := range trunks {
			// Few commands read the trunk's files, so a run goes on without those that cannot be downloaded.
			_ = c.completeFiles(ctx, trunk)
		}
	}
	if err := c.Fetch(ctx, commit); err != nil {
		return err
	}
	// A fetch checks the objects of all history that no ref leads to, and a partial clone lacks some.
	return c.git.exec(ctx, "update-ref", "refs/base", commit)
}

// TrustAttributes makes every later checkout obey the attributes of a commit that the clone has, and no others.
// With a nil view, no file is converted. No checkout may be in use.
func (c *Clone) TrustAttributes(ctx context.Context, commit string, view *journal.RepoView) error {
	files, sources, err := c.loadFilters(ctx, commit, view)
	if err != nil {
		return err
	}
	c.attributes = unconvertedAttributes
	if view != nil {
		c.attributes, err = c.trustedAttributes(ctx, files, sources, c.filters)
		if err != nil {
			return err
		}
	}
	return c.writeFile(attributesFile, c.attributes)
}

// loadFilters sets the clone's filters, and returns what [Clone.attributeFiles] does.
func (c *Clone) loadFilters(ctx context.Context, commit string, view *journal.RepoView) ([]File, map[string]string, error) {
	if view == nil {
		settings, err := c.user.filterSettings(ctx)
		if err != nil {
			return nil, nil, err
		}
		view = &journal.RepoView{Filters: settings}
	}
	files, sources, err := c.attributeFiles(ctx, commit)
	c.filters = newFilters(view.Filters, sources, files)
	return files, sources, err
}

// HideRefs leaves the tags and the trunk out of every later checkout. Work on an old commit needs that if they would give away
// what came after it.
func (c *Clone) HideRefs() { c.packedRefs = "" }

// writeFile replaces one of the clone's own files atomically.
func (c *Clone) writeFile(name, content string) error {
	path := filepath.Join(c.dir, name)
	if err := os.WriteFile(path+".new", []byte(content), 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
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
	if len(files) == 0 {
		return nil
	}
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
