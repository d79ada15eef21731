package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"bob/internal/base/usage"
	"bob/internal/workspace/git"
	"bob/internal/workspace/sandbox"
)

// UserFiles are the untracked files of the user's checkout that every checkout gets. The zero value has none.
type UserFiles struct {
	user git.UserRepo
	// granted is sorted by path. The files are read once, so that all checkouts of a process have the same.
	granted []grantedFile
}

type grantedFile struct {
	path, content string
	mode          fs.FileMode
}

// These limits keep a checkout quick to make.
const (
	maxGrantedFiles = 10_000
	maxGrantedBytes = 100 << 20
)

// ReadUserFiles reads the untracked files that the fleet's patterns match. A folder stands for all of its files.
// A pattern that matches nothing is no error, because one fleet serves many repositories.
func ReadUserFiles(ctx context.Context, user git.UserRepo, box *sandbox.Sandbox, patterns []string) (UserFiles, error) {
	files := UserFiles{user: user}
	names := matchFiles(user.Root, patterns)
	if len(names) == 0 {
		return files, nil
	}
	tracked, err := user.TrackedFiles(ctx)
	if err != nil {
		return files, err
	}
	slices.Sort(tracked)
	size := int64(0)
	for _, name := range names {
		source := filepath.Join(user.Root, name)
		info, err := os.Stat(source)
		if err != nil || !info.Mode().IsRegular() || isTracked(tracked, name) || !box.MayCopy(source) {
			continue
		}
		size += info.Size()
		if size > maxGrantedBytes || len(files.granted) == maxGrantedFiles {
			return files, usage.Errorf("the fleet's sandbox.files matches more than %d files or %d MiB, which every checkout would copy; "+
				"name fewer, or move the data out of the repository and list it under sandbox.read", maxGrantedFiles, maxGrantedBytes>>20)
		}
		content, err := os.ReadFile(source)
		if err != nil {
			return files, usage.Errorf("the fleet's sandbox.files matches a file that bob cannot read: %v; correct its mode, or the pattern", err)
		}
		files.granted = append(files.granted, grantedFile{path: name, content: box.WithoutKeys(string(content)), mode: info.Mode().Perm()})
	}
	return files, nil
}

// isTracked reports whether the sorted list has the file, or a submodule or link above it.
func isTracked(tracked []string, name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if _, found := slices.BinarySearch(tracked, name); found {
			return true
		}
	}
	return false
}

// matchFiles returns the sorted paths under root that match a pattern, or lie in a folder that does.
func matchFiles(root string, patterns []string) (names []string) {
	tree := os.DirFS(root)
	for _, pattern := range patterns {
		// The pattern was checked with the fleet, and a folder that cannot be read has no matches.
		matches, _ := doublestar.Glob(tree, path.Clean(pattern), doublestar.WithNoFollow())
		for _, match := range matches {
			_ = fs.WalkDir(tree, match, func(name string, entry fs.DirEntry, err error) error {
				if err == nil && !entry.IsDir() && !strings.Contains("/"+strings.ToLower(name)+"/", "/.git/") {
					names = append(names, name)
				}
				return nil
			})
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (f UserFiles) paths() []string {
	paths := make([]string, len(f.granted))
	for i, file := range f.granted {
		paths[i] = file.path
	}
	return paths
}

// WithheldFiles lists the ignored files of the user's checkout that checkouts do not get, and that sandbox.files could grant.
// A folder that is ignored whole is listed alone, and ends in /.
func (p *Pool) WithheldFiles(ctx context.Context) ([]string, error) {
	user := p.UserFiles.user
	if user.Root == "" {
		return nil, nil
	}
	ignored, err := user.IgnoredFiles(ctx)
	granted := p.UserFiles.paths()
	return slices.DeleteFunc(ignored, func(name string) bool {
		isGranted := func(file string) bool { return containsPath(strings.TrimSuffix(name, "/"), file) }
		return slices.ContainsFunc(granted, isGranted) || !p.Sandbox.MayCopy(filepath.Join(user.Root, name))
	}), err
}

// GrantsFingerprint returns a text that changes with the names of what the fleet grants. It is empty if that is nothing.
func (p *Pool) GrantsFingerprint() string {
	names := p.UserFiles.paths()
	if p.Sandbox != nil {
		names = append(names, p.Sandbox.Granted()...)
	}
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf("%q", names)
}

// grantedListFile lies beside a working copy, and lists every granted file that it was ever given. A lane outlasts the
// process, and a later one may have another fleet, or none.
const grantedListFile = "granted.json"

func (c *Checkout) readGrantedList() ([]string, error) {
	data, err := os.ReadFile(filepath.Join(c.root, grantedListFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var names []string
	err = errors.Join(err, json.Unmarshal(data, &names))
	return names, err
}

// copyGrantedFiles writes the granted files into the working copy, in place of any earlier version. A file that the
// checked-out commit has stays as it is.
func (c *Checkout) copyGrantedFiles(ctx context.Context) error {
	if len(c.pool.UserFiles.granted) == 0 {
		return nil
	}
	names, err := c.readGrantedList()
	if err != nil {
		return err
	}
	names = append(names, c.pool.UserFiles.paths()...)
	slices.Sort(names)
	list, _ := json.Marshal(slices.Compact(names)) // A list of text always encodes.
	if err := writeAtomically(filepath.Join(c.root, grantedListFile), list); err != nil {
		return err
	}
	tracked, err := c.trackedFiles(ctx)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(c.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, file := range c.pool.UserFiles.granted {
		// A link among the folders would put the file at another path, where it could be committed.
		if isTracked(tracked, file.path) || !hasOnlyFoldersAbove(root, file.path) {
			continue
		}
		if err := errors.Join(root.MkdirAll(path.Dir(file.path), 0o755), root.RemoveAll(file.path)); err != nil {
			return err
		}
		if err := root.WriteFile(file.path, []byte(file.content), file.mode); err != nil {
			return err
		}
	}
	return nil
}

// trackedFiles returns the sorted paths in the checkout's index.
func (c *Checkout) trackedFiles(ctx context.Context) ([]string, error) {
	tree, err := c.Tree(ctx)
	if err != nil {
		return nil, err
	}
	files, err := c.pool.Clone.Files(ctx, tree)
	names := make([]string, len(files))
	for i, f := range files {
		names[i] = f.Path
	}
	slices.Sort(names)
	return names, err
}

func hasOnlyFoldersAbove(root *os.Root, name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := root.Lstat(dir); !errors.Is(err, fs.ErrNotExist) && (err != nil || !info.IsDir()) {
			return false
		}
	}
	return true
}

// Status returns what has changed in the working copy. A granted file is never new, whatever .gitignore says.
func (c *Checkout) Status(ctx context.Context) (git.Status, error) {
	granted, err := c.readGrantedList()
	if err != nil {
		return git.Status{}, err
	}
	status, err := c.Worktree.Status(ctx)
	status.New = slices.DeleteFunc(status.New, func(name string) bool {
		_, found := slices.BinarySearch(granted, name)
		return found
	})
	return status, err
}
