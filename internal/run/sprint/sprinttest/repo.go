package sprinttest

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"bob/internal/workspace/git"
	"bob/internal/workspace/scan"
)

// Files maps paths to contents.
type Files map[string]string

// Paths returns the paths in order.
func (f Files) Paths() []string { return slices.Sorted(maps.Keys(f)) }

// Secret is the text that [Repo.Scan] reports.
const Secret = "SECRET"

// Commit is a commit of a Repo.
type Commit struct {
	Parent, Message string
	Files           Files
}

// Repo is a git repository in memory, with the methods of git.Clone that the loops call. It merges whole files.
type Repo struct {
	base string

	mu sync.Mutex
	// objects has commits and trees by id. A tree is a Commit with only Files.
	objects    map[string]Commit
	branches   map[string]string
	publishErr error
}

func newRepo(files Files) *Repo {
	r := &Repo{objects: map[string]Commit{}, branches: map[string]string{}}
	r.base = r.store(Commit{Message: "Base", Files: files})
	return r
}

func (r *Repo) store(c Commit) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	id := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", c)))
	r.objects[id] = c
	return id
}

func (r *Repo) storeTree(files Files) string { return r.store(Commit{Files: maps.Clone(files)}) }

// Show returns a commit or a tree. The caller may change its files.
func (r *Repo) Show(rev string) Commit {
	r.mu.Lock()
	defer r.mu.Unlock()
	c := r.objects[rev]
	c.Files = maps.Clone(c.Files)
	return c
}

// Head returns the commit that a branch was last moved to, or "".
func (r *Repo) Head(branch string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.branches[branch]
}

// Branch returns the files on a branch, or nil if it does not exist.
func (r *Repo) Branch(branch string) Files { return r.Show(r.Head(branch)).Files }

// History returns the ids of a commit and its ancestors, the newest first.
func (r *Repo) History(commit string) []string {
	var ids []string
	for ; commit != ""; commit = r.Show(commit).Parent {
		ids = append(ids, commit)
	}
	return ids
}

// FailPublishing makes Publish return err from now on. Nil makes it work again.
func (r *Repo) FailPublishing(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.publishErr = err
}

// Base returns the first commit.
func (r *Repo) Base(context.Context, time.Time) (string, error) { return r.base, nil }

// Tree returns the tree of a commit or tree.
func (r *Repo) Tree(_ context.Context, rev string) (string, error) {
	return r.storeTree(r.Show(rev).Files), nil
}

// Commit stores a commit.
func (r *Repo) Commit(_ context.Context, tree, parent, message string) (string, error) {
	return r.store(Commit{Parent: parent, Message: message, Files: r.Show(tree).Files}), nil
}

// Publish moves a branch.
func (r *Repo) Publish(_ context.Context, branch, commit string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.publishErr == nil {
		r.branches[branch] = commit
	}
	return r.publishErr
}

// Files lists the files of a commit or tree. A file's id is its content.
func (r *Repo) Files(_ context.Context, rev string) ([]git.File, error) {
	content := r.Show(rev).Files
	var files []git.File
	for _, path := range content.Paths() {
		files = append(files, content.entry(path))
	}
	return files, nil
}

func (f Files) entry(path string) git.File {
	content, ok := f[path]
	if !ok {
		return git.File{Path: path, Mode: git.Absent}
	}
	return git.File{Path: path, Mode: git.Plain, ID: content}
}

// Read returns a file's content.
func (r *Repo) Read(_ context.Context, f git.File) (string, error) { return f.ID, nil }

// Changes lists the files that differ between two commits or trees.
func (r *Repo) Changes(_ context.Context, from, to string) ([]git.Change, error) {
	return diff(r.Show(from).Files, r.Show(to).Files), nil
}

func diff(before, after Files) []git.Change {
	both := Files{}
	maps.Copy(both, before)
	maps.Copy(both, after)
	var changes []git.Change
	for _, path := range both.Paths() {
		if before.entry(path) != after.entry(path) {
			changes = append(changes, git.Change{File: after.entry(path), Was: before.entry(path)})
		}
	}
	return changes
}

// Merge applies the changes that ours made to its parent to theirs. A file that both changed differently is a conflict.
func (r *Repo) Merge(_ context.Context, ours, theirs string) (tree string, conflicts []string, err error) {
	commit := r.Show(ours)
	merged := r.Show(theirs).Files
	for _, change := range diff(r.Show(commit.Parent).Files, commit.Files) {
		switch their := merged.entry(change.Path); {
		case their != change.Was && their != change.File:
			merged[change.Path] = "<<<<<<<\n" + change.ID + "=======\n" + their.ID + ">>>>>>>\n"
			conflicts = append(conflicts, change.Path)
		case change.Mode == git.Absent:
			delete(merged, change.Path)
		default:
			merged[change.Path] = change.ID
		}
	}
	return r.storeTree(merged), conflicts, nil
}

// Pack returns the commit's id in place of a pack.
func (r *Repo) Pack(_ context.Context, _, commit string) ([]byte, error) { return []byte(commit), nil }

// Scan reports each file that contains Secret.
func (r *Repo) Scan(_ context.Context, _, commit string, _ []string) ([]scan.Problem, error) {
	var problems []scan.Problem
	for path, content := range r.Show(commit).Files {
		if strings.Contains(content, Secret) {
			problems = append(problems, scan.Problem{File: path, Line: 1, What: "a secret"})
		}
	}
	return problems, nil
}
