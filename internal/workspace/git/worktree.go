package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"bob/internal/record/journal"
)

// Worktree is a folder of files whose git index lies outside it. Untrusted commands write to the folder, so
// its own .git is never read, and files are removed through an [os.Root], which follows no link out of it.
type Worktree struct {
	Dir   string
	index string
	clone *Clone
	git   runner

	// filters and refusals are set by Stage: the filters that it applied, and why it withheld each path that it did.
	filters  Filters
	refusals map[string]string
}

// Worktree returns the worktree for a folder and an index file. The folder must exist before the worktree is
// used.
func (c *Clone) Worktree(dir, index string) *Worktree {
	g := c.git.withEnv("GIT_INDEX_FILE="+index, "GIT_WORK_TREE="+dir)
	g.dir = dir
	return &Worktree{Dir: dir, index: index, clone: c, git: g}
}

// Switch makes the index and the tracked files match a commit or tree.
func (w *Worktree) Switch(ctx context.Context, rev string) error {
	return w.git.exec(ctx, "read-tree", "--reset", "-u", "--no-recurse-submodules", rev)
}

// Replace writes other versions of some files, and removes those whose mode is Absent.
func (w *Worktree) Replace(ctx context.Context, files []File) error {
	var status Status
	for _, f := range files {
		if f.Mode == Absent {
			status.New = append(status.New, f.Path)
		} else {
			status.Tracked = append(status.Tracked, f.Path)
		}
	}
	if err := w.clone.updateIndex(ctx, w.git, files); err != nil {
		return err
	}
	return w.Discard(ctx, status)
}

// Populate fills an empty folder with a commit or tree, and its submodules.
func (w *Worktree) Populate(ctx context.Context, rev string) error {
	if err := w.Switch(ctx, rev); err != nil {
		return err
	}
	if _, err := os.Lstat(filepath.Join(w.Dir, ".gitmodules")); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	files, err := w.clone.Files(ctx, rev)
	if err != nil {
		return err
	}
	for _, f := range slices.DeleteFunc(files, func(f File) bool { return f.Mode != Submodule }) {
		commit, err := w.clone.git.resolve(ctx, f.ID+"^{commit}")
		if err == nil && commit != "" {
			err = w.populateSubmodule(ctx, f)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// populateSubmodule fills a submodule's folder. It gives it a .git too, so that `git submodule update` finds
// nothing to do.
func (w *Worktree) populateSubmodule(ctx context.Context, f File) error {
	scratch, err := os.MkdirTemp(filepath.Dir(w.index), "submodule")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	// A submodule has attributes of its own.
	infoAttributes := w.clone.attributes
	if infoAttributes != unconvertedAttributes {
		files, sources, err := w.clone.attributeFiles(ctx, f.ID)
		if err != nil {
			return err
		}
		infoAttributes, err = w.clone.trustedAttributes(ctx, files, sources, newFilters(journal.FilterSettings{}, sources, nil))
		if err != nil {
			return err
		}
	}
	borrower, err := w.clone.borrower(scratch, infoAttributes)
	if err != nil {
		return err
	}
	sub := borrower.Worktree(filepath.Join(w.Dir, f.Path), filepath.Join(scratch, "index"))
	if err := sub.Populate(ctx, f.ID); err != nil {
		return err
	}
	return sub.InitSandboxGit(ctx, f.ID)
}

// Status lists the paths at which a folder differs from its index.
type Status struct {
	// Tracked lists the files that were changed or removed.
	Tracked []string
	// New lists the files that are neither in the index nor ignored.
	New []string
}

// All returns the tracked and the new paths together.
func (status Status) All() []string { return slices.Concat(status.Tracked, status.New) }

// Without returns the status without the paths for which drop returns true.
func (status Status) Without(drop func(path string) bool) Status {
	return Status{slices.DeleteFunc(slices.Clone(status.Tracked), drop), slices.DeleteFunc(slices.Clone(status.New), drop)}
}

// Status returns what has changed in the folder.
//
// It deletes the .git of any repository that was created inside the folder, so that its files count like any
// others. It does the same for a submodule that was moved to another commit, because no other checkout could
// get that commit.
func (w *Worktree) Status(ctx context.Context) (Status, error) {
	entries, err := w.git.list(ctx, "ls-files", "-z", "-t", "--modified", "--others", "--exclude-standard")
	if err != nil {
		return Status{}, err
	}
	var status Status
	for _, entry := range entries {
		tag, name, _ := strings.Cut(entry, " ")
		nestedRepository := strings.HasSuffix(name, "/") || (tag != "?" && w.isRepository(name))
		switch {
		case nestedRepository:
			if err := w.remove(path.Join(name, ".git")); err != nil {
				return Status{}, err
			}
			return w.Status(ctx)
		case tag == "?":
			status.New = append(status.New, name)
		default:
			status.Tracked = append(status.Tracked, name)
		}
	}
	return status, nil
}

func (w *Worktree) isRepository(name string) bool {
	root, err := os.OpenRoot(w.Dir)
	if err != nil {
		return false
	}
	defer root.Close()
	info, err := root.Lstat(name)
	if err != nil || !info.IsDir() {
		return false
	}
	_, err = root.Lstat(name + "/.git")
	return err == nil
}

func (w *Worktree) remove(names ...string) error {
	root, err := os.OpenRoot(w.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range names {
		if err := root.RemoveAll(name); err != nil && !errors.Is(err, syscall.ENOTDIR) {
			return err
		}
	}
	return nil
}

// Stage adds changes to the index, except for those that [Worktree.Refusals] then explains.
func (w *Worktree) Stage(ctx context.Context, status Status) error {
	// Git refuses paths under a folder that has become a file or link. They are left out, and --replace
	// removes them.
	isNew := map[string]bool{}
	for _, name := range status.New {
		isNew[name] = true
	}
	free, byID := w.withhold(status)
	if err := w.clone.updateIndex(ctx, w.git, byID); err != nil {
		return err
	}
	names := free.Without(func(name string) bool {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if isNew[dir] {
				return true
			}
		}
		return false
	}).All()
	if len(names) == 0 {
		return nil
	}
	_, err := w.git.run(ctx, joinZ(names), "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	return err
}

// UnstageIgnored removes from the index the files that are ignored, unless the commit already tracks them.
func (w *Worktree) UnstageIgnored(ctx context.Context, commit string) error {
	ignored, err := w.git.list(ctx, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
	if err != nil || len(ignored) == 0 {
		return err
	}
	added, err := w.git.list(ctx, "diff-index", "-z", "--cached", "--name-only", "--no-renames", "--diff-filter=A", commit)
	if err != nil {
		return err
	}
	slices.Sort(added)
	ignored = slices.DeleteFunc(ignored, func(name string) bool {
		_, found := slices.BinarySearch(added, name)
		return !found
	})
	if len(ignored) > 0 {
		_, err = w.git.run(ctx, joinZ(ignored), "update-index", "--force-remove", "-z", "--stdin")
	}
	return err
}

// Discard removes the new files, and restores the tracked ones from the index.
func (w *Worktree) Discard(ctx context.Context, status Status) error {
	if err := w.remove(status.New...); err != nil || len(status.Tracked) == 0 {
		return err
	}
	_, err := w.git.run(ctx, joinZ(status.Tracked), "checkout-index", "--force", "-u", "-z", "--stdin")
	return err
}

// Tree writes the index as a tree and returns its id.
func (w *Worktree) Tree(ctx context.Context) (string, error) {
	return w.clone.git.withEnv("GIT_INDEX_FILE="+w.index).line(ctx, "write-tree")
}

// TreeWith returns the tree that the index would have with the changes staged. The index itself does not
// change.
func (w *Worktree) TreeWith(ctx context.Context, status Status) (string, error) {
	scratch := w.clone.Worktree(w.Dir, w.index+".with")
	if err := copyIndex(w.index, scratch.index); err != nil {
		return "", err
	}
	if err := scratch.Stage(ctx, status); err != nil {
		return "", err
	}
	return scratch.Tree(ctx)
}

// copyIndex copies an index with its time. Git compares a file's content only if the file is as new as the index, and
// otherwise trusts its size and time. A newer copy would hide an edit of the same size made in the second of the last Stage.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to, data, 0o600); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

// Unlock removes the locks that a killed git left on the index.
func (w *Worktree) Unlock() error {
	var errs []error
	for _, suffix := range []string{".lock", ".with.lock", ".decoy.lock"} {
		errs = append(errs, os.RemoveAll(w.index+suffix))
	}
	return errors.Join(errs...)
}

// InitSandboxGit gives the folder a new .git whose HEAD is commit, so that git works for commands inside the
// sandbox. That repository borrows the clone's objects. bob never reads it, so nothing that a command does to
// it affects a result.
func (w *Worktree) InitSandboxGit(ctx context.Context, commit string) error {
	scratch := w.index + ".decoy"
	if err := w.clone.git.withEnv("GIT_INDEX_FILE="+scratch).exec(ctx, "read-tree", commit); err != nil {
		return err
	}
	index, err := os.ReadFile(scratch)
	if err != nil {
		return err
	}
	excludes, err := os.ReadFile(w.clone.excludeFile())
	if err != nil {
		return err
	}
	files := w.clone.gitDirFiles()
	files["refs/heads/lane"] = commit + "\n"
	files["index"] = string(index)
	files["info/exclude"] = string(excludes)
	if shallow := readShallow(w.clone.dir); len(shallow) > 0 {
		files["shallow"] = joinLines(shallow)
	}
	if w.clone.packedRefs != "" {
		files["packed-refs"] = w.clone.packedRefs
	}
	if w.clone.packedRefs != "" && w.clone.originHead != "" {
		files["refs/remotes/origin/HEAD"] = "ref: " + w.clone.originHead + "\n"
	}
	return writeGitDir(w.Dir, files)
}

// gitDirFiles returns the files of a repository that borrows the clone's objects and has its attributes.
func (c *Clone) gitDirFiles() map[string]string {
	config := "[core]\nrepositoryformatversion = 0\n"
	if format := c.user.format; format != "sha1" {
		config = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = " + format + "\n"
	}
	return map[string]string{
		"HEAD":                    "ref: refs/heads/lane\n",
		"config":                  config,
		"objects/info/alternates": c.Objects() + "\n",
		attributesFile:            c.attributes,
	}
}

// writeGitDir replaces the .git of a folder with one that has the given files.
func writeGitDir(dir string, files map[string]string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	errs := []error{root.RemoveAll(".git"), root.MkdirAll(".git/refs", 0o755)}
	for name, content := range files {
		errs = append(errs, root.MkdirAll(path.Dir(".git/"+name), 0o755), root.WriteFile(".git/"+name, []byte(content), 0o644))
	}
	return errors.Join(errs...)
}
