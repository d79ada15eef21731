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
)

// Worktree is a folder of files with an index that lies outside it. The folder
// is hostile ground, and its own .git is never read.
type Worktree struct {
	Dir   string
	index string
	clone *Clone
	git   git
}

// Worktree returns the worktree in a folder that exists.
func (c *Clone) Worktree(dir, index string) *Worktree {
	g := c.git.with("GIT_INDEX_FILE="+index, "GIT_WORK_TREE="+dir)
	g.dir = dir
	return &Worktree{Dir: dir, index: index, clone: c, git: g}
}

// Switch makes the index and the tracked files those of a commit or tree.
func (w *Worktree) Switch(ctx context.Context, rev string) error {
	return w.git.do(ctx, "read-tree", "--reset", "-u", "--no-recurse-submodules", rev)
}

// Replace puts other versions of some files in place, and removes the absent ones.
func (w *Worktree) Replace(ctx context.Context, files []File) error {
	var d Status
	for _, f := range files {
		if f.Mode == Absent {
			d.New = append(d.New, f.Path)
		} else {
			d.Tracked = append(d.Tracked, f.Path)
		}
	}
	if err := w.clone.place(ctx, w.git, files); err != nil {
		return err
	}
	return w.Discard(ctx, d)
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

// populateSubmodule gives it a decoy too, so that `git submodule update` finds nothing to do.
func (w *Worktree) populateSubmodule(ctx context.Context, f File) error {
	scratch, err := os.MkdirTemp(filepath.Dir(w.index), "submodule")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	sub := w.clone.Worktree(filepath.Join(w.Dir, f.Path), filepath.Join(scratch, "index"))
	if err := sub.Populate(ctx, f.ID); err != nil {
		return err
	}
	return sub.InitSandboxGit(ctx, f.ID)
}

// Status is where a folder differs from its index.
type Status struct {
	Tracked []string // changed or removed
	New     []string // and not ignored
}

// All lists both kinds.
func (d Status) All() []string { return slices.Concat(d.Tracked, d.New) }

// Without leaves some paths out.
func (d Status) Without(drop func(path string) bool) Status {
	return Status{slices.DeleteFunc(slices.Clone(d.Tracked), drop), slices.DeleteFunc(slices.Clone(d.New), drop)}
}

// Status finds what has changed. A repository that was made inside the folder
// loses its .git, so that its files count like any others. So does a submodule
// that was moved to another commit, which nobody else would have.
func (w *Worktree) Status(ctx context.Context) (Status, error) {
	entries, err := w.git.list(ctx, "ls-files", "-z", "-t", "--modified", "--others", "--exclude-standard")
	if err != nil {
		return Status{}, err
	}
	var d Status
	for _, entry := range entries {
		switch tag, name, _ := strings.Cut(entry, " "); {
		case strings.HasSuffix(name, "/") || tag != "?" && w.isRepository(name):
			if err := w.remove(path.Join(name, ".git")); err != nil {
				return Status{}, err
			}
			return w.Status(ctx)
		case tag == "?":
			d.New = append(d.New, name)
		default:
			d.Tracked = append(d.Tracked, name)
		}
	}
	return d, nil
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

// Stage takes changes into the index.
func (w *Worktree) Stage(ctx context.Context, d Status) error {
	// What lay in a folder that is now a file or link goes with --replace.
	fresh := map[string]bool{}
	for _, name := range d.New {
		fresh[name] = true
	}
	names := d.Without(func(name string) bool {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if fresh[dir] {
				return true
			}
		}
		return false
	}).All()
	if len(names) == 0 {
		return nil
	}
	_, err := w.git.feed(ctx, joinZ(names), "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	return err
}

// Unstage takes out of the index the files that are ignored and that a commit lacks.
func (w *Worktree) Unstage(ctx context.Context, commit string) error {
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
		_, err = w.git.feed(ctx, joinZ(ignored), "update-index", "--force-remove", "-z", "--stdin")
	}
	return err
}

// Discard undoes changes.
func (w *Worktree) Discard(ctx context.Context, d Status) error {
	if err := w.remove(d.New...); err != nil || len(d.Tracked) == 0 {
		return err
	}
	_, err := w.git.feed(ctx, joinZ(d.Tracked), "checkout-index", "--force", "-u", "-z", "--stdin")
	return err
}

// Tree returns the tree that the index holds.
func (w *Worktree) Tree(ctx context.Context) (string, error) {
	return w.clone.git.with("GIT_INDEX_FILE="+w.index).line(ctx, "write-tree")
}

// TreeWith returns the tree that the index would hold with the changes staged.
func (w *Worktree) TreeWith(ctx context.Context, d Status) (string, error) {
	scratch := w.clone.Worktree(w.Dir, w.index+".with")
	index, err := os.ReadFile(w.index)
	if err != nil {
		return "", err
	}
	if err := os.WriteFile(scratch.index, index, 0o600); err != nil {
		return "", err
	}
	if err := scratch.Stage(ctx, d); err != nil {
		return "", err
	}
	return scratch.Tree(ctx)
}

// Unlock removes the locks that a killed git left on the index.
func (w *Worktree) Unlock() error {
	var errs []error
	for _, suffix := range []string{".lock", ".with.lock", ".decoy.lock"} {
		errs = append(errs, os.RemoveAll(w.index+suffix))
	}
	return errors.Join(errs...)
}

// InitSandboxGit gives the folder a new .git, at a commit, for use inside the sandbox.
// It borrows the clone's objects, and whatever is done to it counts for nothing.
func (w *Worktree) InitSandboxGit(ctx context.Context, commit string) error {
	scratch := w.index + ".decoy"
	if err := w.clone.git.with("GIT_INDEX_FILE="+scratch).do(ctx, "read-tree", commit); err != nil {
		return err
	}
	index, err := os.ReadFile(scratch)
	if err != nil {
		return err
	}
	excludes, err := os.ReadFile(w.clone.excludes())
	if err != nil {
		return err
	}
	config := "[core]\nrepositoryformatversion = 0\n"
	if format := w.clone.user.format; format != "sha1" {
		config = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = " + format + "\n"
	}
	files := map[string]string{
		"HEAD": "ref: refs/heads/lane\n", "refs/heads/lane": commit + "\n", "index": string(index), "config": config,
		"objects/info/alternates": w.clone.Objects() + "\n", "info/exclude": string(excludes), "info/attributes": attributes,
	}
	if shallow, err := os.ReadFile(filepath.Join(w.clone.dir, "shallow")); err == nil {
		files["shallow"] = string(shallow)
	}

	root, err := os.OpenRoot(w.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	errs := []error{root.RemoveAll(".git")}
	for name, content := range files {
		errs = append(errs, root.MkdirAll(path.Dir(".git/"+name), 0o755), root.WriteFile(".git/"+name, []byte(content), 0o644))
	}
	return errors.Join(errs...)
}
