package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"bob/internal/base/proc"
)

// UserRepo is the user's own repository.
type UserRepo struct {
	Root   string // of the working tree
	GitDir string // shared by all of its worktrees
	Head   string // the commit checked out; empty before the first
	format string // of its object names
}

// ErrNoRepository says that a folder is in no working tree that git will use.
var ErrNoRepository = errors.New("not in a git repository that bob can use")

// theirs is the one git that reads the user's settings, which say whose
// repositories to trust. It only looks names up.
func theirs(dir string) git {
	return git{dir: dir, env: append(proc.Environ("PATH", "HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "SUDO_UID"), "LC_ALL=C")}
}

// Find returns the repository around a folder.
func Find(ctx context.Context, dir string) (UserRepo, error) {
	g := theirs(dir)
	out, err := g.line(ctx, "rev-parse", "--path-format=absolute", "--show-object-format", "--show-toplevel", "--git-common-dir")
	if _, refused := errors.AsType[*exitError](err); refused {
		return UserRepo{}, fmt.Errorf("%w (%w); go to one, or run `git init`", ErrNoRepository, err)
	} else if err != nil {
		return UserRepo{}, err
	}
	parts := strings.Split(out, "\n")
	if len(parts) != 3 {
		return UserRepo{}, fmt.Errorf("%w: its path holds a line break, or git is older than 2.38", ErrNoRepository)
	}
	u := UserRepo{format: parts[0], Root: parts[1], GitDir: parts[2]}
	u.Head, err = g.resolve(ctx, "HEAD^{commit}")
	return u, err
}

// Committed returns what a commit has at a path on this machine, if anything.
func (u UserRepo) Committed(ctx context.Context, commit, path string) (content string, found bool, err error) {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		path = real
	}
	name, _ := filepath.Rel(u.Root, path) // both are absolute
	if commit == "" || !filepath.IsLocal(name) {
		return "", false, nil
	}
	g := isolated(u.GitDir)
	id, err := g.resolve(ctx, commit+":"+strings.TrimPrefix(filepath.Clean("/"+name), "/"))
	if id == "" {
		return "", false, err
	}
	content, err = g.feed(ctx, "", "cat-file", "-p", id)
	return content, true, err
}

// Create makes a new folder of bob's own into a repository, with one commit of its files.
func Create(ctx context.Context, dir string) error {
	g := isolated(filepath.Join(dir, ".git"))
	g.dir = dir
	return errors.Join(Init(ctx, dir), g.do(ctx, "add", "--all"), g.do(ctx, "commit", "--quiet", "--message=Start"))
}

// Init makes a folder of the user's into a repository, with no commit.
func Init(ctx context.Context, dir string) error {
	g := isolated(filepath.Join(dir, ".git"))
	g.dir = dir
	return g.do(ctx, "init", "--quiet", "--initial-branch=main", "--template=")
}

// CheckGit returns git's version, and an error if bob cannot work with it.
func CheckGit(ctx context.Context) (string, error) {
	out, err := git{env: proc.Environ("PATH")}.line(ctx, "version")
	if err != nil {
		return "", fmt.Errorf("%w; install git 2.38 or later", err)
	}
	var major, minor int
	if _, err := fmt.Sscanf(out, "git version %d.%d", &major, &minor); err != nil || major*1000+minor < 2038 {
		return "", fmt.Errorf("%s is too old to merge without a checkout; install git 2.38 or later", out)
	}
	return out, nil
}

// Publish makes a branch under bob/ in the user's repository point at a commit.
// It leaves alone a branch that they have checked out or committed to.
func (c *Clone) Publish(ctx context.Context, branch, commit string) error {
	if c.user.GitDir == "" {
		return nil // on a node
	}
	c.publishing.Lock()
	defer c.publishing.Unlock()
	user := isolated(c.user.GitDir)
	ref := "refs/heads/" + branch

	b, err := c.user.branch(ctx, branch)
	old := b.commit
	if err != nil || old == commit {
		return err
	}
	if b.worktree != "" {
		return fmt.Errorf("%s is checked out in %s, and bob moves no branch under you; run `git switch --detach` there", branch, b.worktree)
	}
	if old != "" {
		ours, err := c.git.resolve(ctx, old+"^{commit}")
		if err != nil {
			return err
		}
		if ours == "" || b.symref != "" {
			return fmt.Errorf("%s has commits that bob did not make; keep them with `git branch -m %s mine`", branch, branch)
		}
	}

	// Plumbing, because fetch and push would follow the repository's own settings.
	revs := commit + "\n"
	for _, theirs := range []string{c.fetched, old, c.published} { // without the last, each new lane would bring the whole run
		if theirs != "" {
			revs += "^" + theirs + "\n"
		}
	}
	pack, err := c.git.feed(ctx, revs, "pack-objects", "--quiet", "--revs", "--stdout")
	if err != nil {
		return err
	}
	if _, err := user.feed(ctx, pack, "unpack-objects", "-q"); err != nil {
		return err
	}
	if err := user.do(ctx, "update-ref", "--no-deref", "-m", "bob", ref, commit, old); err != nil {
		return fmt.Errorf("%w; bob needs the branch names under bob/ to be free", err)
	}
	c.published = commit
	return nil
}

// DeleteBranch deletes a branch under bob/, unless it has moved from a commit or is checked out.
func (u UserRepo) DeleteBranch(ctx context.Context, branch, commit string) (deleted bool, err error) {
	b, err := u.branch(ctx, branch)
	if err != nil || b != (branchState{commit: commit}) {
		return false, err
	}
	return true, isolated(u.GitDir).do(ctx, "update-ref", "--no-deref", "-d", "refs/heads/"+branch, commit)
}

type branchState struct{ commit, worktree, symref string }

func (u UserRepo) branch(ctx context.Context, name string) (branchState, error) {
	if !strings.HasPrefix(name, "bob/") {
		return branchState{}, fmt.Errorf("%s is not one of bob's branches", name)
	}
	out, err := isolated(u.GitDir).line(ctx, "for-each-ref", "--format=%(objectname)%00%(worktreepath)%00%(symref)", "refs/heads/"+name)
	commit, rest, _ := strings.Cut(out, "\x00")
	worktree, symref, _ := strings.Cut(rest, "\x00")
	return branchState{commit, worktree, symref}, err
}

// Unlock removes the locks that a killed git left on branches under a prefix.
func (u UserRepo) Unlock(prefix string) error {
	return removeLocks(filepath.Join(u.GitDir, "refs", "heads", prefix))
}

func removeLocks(dir string) error {
	return filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() && strings.HasSuffix(path, ".lock") {
			return os.Remove(path)
		}
		return nil // a folder that is not there holds no lock
	})
}
